// The calibration page's steps, drawn from one description of the moment.

import { operates } from "./bar.js";
import { byId, element, write } from "./dom.js";
import { verdict } from "./words.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const WHEN = { dateStyle: "medium", timeStyle: "short" };
let filledPayload;

export const STEPS = all(".rail button").map((button) => button.dataset.step);

/** The first that is not done; or, with all done, the summary at the start. */
export const dueStep = (progress) =>
  STEPS.find((step) => stateOf(step, progress) !== "done") ?? "start";

function stateOf(step, { status, draft }) {
  if (draft) {
    const saving = draft.stages.apron.state === "done" ? "open" : "waiting";
    return { start: "done", save: saving, test: "waiting" }[step] ?? draft.stages[step].state;
  }
  if (status === "uncalibrated") return step === "start" ? "open" : "waiting";
  return step === "test" && status === "untested" ? "open" : "done";
}

export function showSteps(moment) {
  const { progress, step } = moment;
  showMotion(moment);
  document.querySelector("main").classList.toggle("empty", !progress);
  if (!progress) return;

  for (const button of all(".rail button")) {
    button.dataset.state = stateOf(button.dataset.step, progress);
    button.lastChild.textContent = `, ${button.dataset.state}`;
    button.ariaCurrent = button.dataset.step === step ? "step" : null;
  }
  for (const section of all(".work > section")) section.hidden = section.dataset.step !== step;

  const { draft, saved } = progress;
  const stage = draft?.stages[step];
  write("refusal", stage?.reason ?? "");
  byId("refusal").hidden = !stage?.reason;
  showFigures("figures", stage?.figures ?? []);
  showFigures("all-figures", draft ? Object.values(draft.stages).flatMap((each) => each.figures) : saved?.figures ?? []);
  showFigures("saved-figures", draft ? [] : saved?.figures ?? []);
  showPoses(draft?.taught ?? {}, step);
  showForms(draft);
  showStanding(moment);
  showControls(moment);
}

function showControls({ state, linked, working, progress, step, proposal, armed }) {
  const { draft, saved } = progress;
  const still = linked && operates() && !working && ["idle", "proposed", "latched"].includes(state.mode);
  const ready = still && state.mode !== "latched";
  const editing = still && Boolean(draft);
  const calibrated = ["untested", "ready"].includes(progress.status);
  const enabled = {
    begin: still,
    "begin-camera": still,
    print: linked,
    photograph: editing && draft.stages.camera.state !== "waiting",
    save: editing && stateOf("save", progress) === "open",
    activation: ready && Boolean(draft ? draft.payload : saved),
    park: ready && calibrated,
    "test-middle": ready && calibrated,
    bump: still && calibrated,
    approve: ready && armed && Boolean(proposal),
    reject: ready && Boolean(proposal),
    pass: still,
    fail: still,
    next: !working && stateOf(step, progress) === "done",
  };
  const hidden = { begin: draft, "begin-camera": draft || !saved, discard: !draft, next: step === "test" || !draft };
  for (const button of all("[data-do]")) {
    button.disabled = !(enabled[button.dataset.do] ?? editing);
    button.hidden = Boolean(hidden[button.dataset.do]);
  }
  byId("payload").querySelector("button").disabled = !editing;
  byId("apron").querySelector("button").disabled = !editing || draft.stages.apron.state === "waiting";
  write("hint", working ? "Working…" : hint(progress, step));
}

function hint(progress, step) {
  if (!progress.draft && !["start", "test"].includes(step)) return "To change this, begin at Start.";
  return stateOf(step, progress) === "waiting" ? "An earlier step is not done yet." : "";
}

function showMotion({ state, linked, proposal }) {
  const shown = proposal || !linked || state.latch || ["checking", "running"].includes(state.mode);
  byId("motion").hidden = !shown;
  byId("answers").hidden = !(linked && proposal);
  if (!shown) return;
  const [headline, reason, tone] = verdict({ state, linked, proposal });
  write("headline", headline);
  write("reason", reason);
  write("expiry", linked && proposal ? `Expires in ${state.proposal.expires_in_s} s` : "");
  byId("motion").dataset.tone = tone;
}

function showStanding({ state, progress, notice }) {
  const { status, saved, awaits_verdict, true_miss_m } = progress;
  const since = saved && new Date(saved.saved_at).toLocaleString(undefined, WHEN);
  const away = state.needs_recovery ? " Go to park before the first grasp." : "";
  const text = {
    uncalibrated: state.locked ?? "",
    in_progress: "A calibration is in progress. Nothing grasps until it is saved or discarded.",
    untested: "Saved. Nothing grasps until a touch test has passed.",
    ready: `Calibrated ${since}. The cell may grasp.${away}`,
  }[status];
  for (const id of ["standing", "test-standing"]) {
    write(id, text);
    byId(id).dataset.tone = status === "ready" ? "go" : "caution";
  }
  byId("test-standing").hidden = awaits_verdict || Boolean(notice) || !byId("motion").hidden;
  byId("verdict").hidden = !awaits_verdict;
  write("true-miss", true_miss_m === null ? "" : `In the emulated cell it is ${(true_miss_m * 1000).toFixed(1)} mm to one side.`);
}

function showPoses(taught, step) {
  const spots = all(`[data-step="${step}"] li[data-spot]`).map((row) => row.dataset.spot);
  const due = spots.find((spot) => !(spot in taught));
  for (const node of all("[data-spot]")) {
    const { spot } = node.dataset;
    node.classList.toggle("due", spot.split(" ").includes(due));
    node.classList.toggle("taught", spot in taught);
    const output = node.querySelector("output");
    const text = spot in taught ? `✓ ${taught[spot] === null ? "Recorded" : `${taught[spot].toFixed(2)} mm`}` : "";
    if (output && output.value !== text) output.value = text;
  }
}

/** Only when the server's value changes, so that typing is never overwritten. */
function showForms(draft) {
  if (!draft?.stages.camera.figures.length) byId("apron").elements.looked.checked = false;
  if (!draft?.payload || JSON.stringify(draft.payload) === filledPayload) return;
  filledPayload = JSON.stringify(draft.payload);
  const { mass, x, y, z } = byId("payload").elements;
  mass.value = draft.payload.mass_kg;
  [x.value, y.value, z.value] = draft.payload.centre_m.map((metres) => +(metres * 1000).toFixed(1));
}

function showFigures(id, figures) {
  const rows = figures.map(({ label, value, unit }) => {
    const amount = unit === "%" ? `${value}%` : `${value.toFixed(2)}${unit === "°" ? "" : " "}${unit}`;
    return element("div", {}, element("dt", {}, label), element("dd", {}, amount));
  });
  if (byId(id).textContent !== rows.map((row) => row.textContent).join("")) byId(id).replaceChildren(...rows);
}
