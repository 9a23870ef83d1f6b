// The history page: filtered runs, their figures, and one run's pictures.

import { download, downloadSnapshot, fileUrl, get } from "./api.js";
import { followCell } from "./bar.js";
import { byId, element, onPress, showPicture, write } from "./dom.js";
import { cell, did, note, onRunChange, result, started, took } from "./runs.js";
import { drawOnView } from "./view.js";
import { KINDS, RESULTS, ROBOTS } from "./words.js";

const PAGE = 50;
const form = byId("filter");

let starts = [null]; // For each page so far, the id of the run before it.
let listed = [];
let selected = null;
let asked = 0;
let selections = 0;

export async function run() {
  const { attempt, ended } = followCell(onRunChange(refresh));
  const option = ([value, text]) => element("option", { value }, [text].flat()[0]);
  for (const [name, words] of Object.entries({ state: RESULTS, kind: KINDS })) {
    form.elements[name].append(...Object.entries(words).filter(([value]) => value !== "stopping").map(option));
  }
  const turnTo = (pages) => {
    starts = pages;
    attempt(refresh);
  };
  for (const name of ["input", "submit"]) {
    form.addEventListener(name, (event) => {
      event.preventDefault();
      turnTo([null]);
    });
  }
  onPress(byId("older"), () => turnTo([...starts, listed.at(-1).id]));
  onPress(byId("newer"), () => turnTo(starts.slice(0, -1)));
  onPress(byId("export"), () => attempt(() => download(`/runs/export.csv?${filter()}`, "wallgrasp-runs.csv")));
  onPress(byId("snapshot"), () => attempt(() => downloadSnapshot(selected.proposal_id)));
  await ended;
}

/** The dates are this browser's days, both included. */
function filter() {
  const { since, until, ...rest } = Object.fromEntries(new FormData(form));
  const given = {
    ...rest,
    approved_by: rest.approved_by.trim(),
    since: since && new Date(`${since}T00:00`).toJSON(),
    until: until && new Date(`${until}T24:00`).toJSON(),
  };
  return new URLSearchParams(Object.entries(given).filter(([, value]) => value));
}

async function refresh() {
  const turn = ++asked;
  const page = new URLSearchParams([...filter(), ["limit", PAGE + 1]]);
  if (starts.at(-1)) page.set("before", starts.at(-1));
  const [runs, summary] = await Promise.all([get(`/runs?${page}`), get(`/runs/summary?${filter()}`)]);
  if (turn !== asked) return;
  listed = runs.slice(0, PAGE);
  byId("runs").replaceChildren(...(runs.length ? listed.map(row) : [note("No runs match.")]));
  byId("older").disabled = runs.length <= PAGE;
  byId("newer").disabled = starts.length === 1;
  showSummary(summary);
  select(listed.find(({ id }) => id === selected?.id) ?? listed[0] ?? null);
}

function row(run) {
  const open = element("button", { className: "link" }, started(run));
  const node = element("tr", { id: `run-${run.id}` }, cell(open), result(run), cell(did(run)), cell(run.approved_by), cell(ROBOTS[run.robot][0]), cell(took(run)));
  node.addEventListener("click", () => select(run, true));
  return node;
}

function showSummary({ runs, states, success_rate, cycle_time_s }) {
  write("count", runs.toLocaleString());
  write("grasped", (states.grasped ?? 0).toLocaleString());
  write("success", success_rate === null ? "–" : `${Math.round(100 * success_rate)}%`);
  write("cycle", cycle_time_s === null ? "–" : `${cycle_time_s.toFixed(1)} s`);
}

async function select(run, afresh = false) {
  const same = !afresh && run?.id === selected?.id && run?.state === selected?.state;
  selected = run;
  for (const node of byId("runs").rows) node.ariaCurrent = node.id === `run-${run?.id}` ? "true" : null;
  document.querySelector(".run").hidden = !run;
  if (same || !run) return;
  write("run-title", `${RESULTS[run.state][0]}, ${started(run)}`);
  write("run-facts", `${KINDS[run.kind]}, approved by ${run.approved_by}.${run.model ? ` Model ${run.model}.` : ""}`);
  showLook(null, [null, null], run);
  const kept = (fetch, name) => (run.action ? fetch(`/runs/${run.id}/${name}`).catch(() => null) : null);
  const turn = ++selections;
  const [prediction, ...pictures] = await Promise.all([kept(get, "prediction"), kept(fileUrl, "before"), kept(fileUrl, "after")]);
  if (turn === selections) showLook(prediction, pictures, run);
  else pictures.forEach(URL.revokeObjectURL);
}

function showLook(prediction, pictures, run) {
  write("run-reason", [prediction?.reason, run.detail].filter(Boolean).join(" "));
  ["before", "after"].forEach((name, index) => showPicture(byId(name), pictures[index]));
  drawOnView(byId("overlay"), prediction?.camera, [], prediction);
  byId("snapshot").disabled = !prediction;
}
