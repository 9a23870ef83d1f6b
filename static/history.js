// The table of recent runs.

import { get } from "./api.js";
import { byId, element, write } from "./dom.js";
import { RESULTS, degrees, point } from "./words.js";

const TIME = { timeStyle: "medium", hourCycle: "h23" };
const DAY = { month: "short", day: "numeric" };
let wanted;

/** Fetches the runs again whenever the latest one has changed. */
export async function showHistory(state) {
  const key = state && `${state.run?.id} ${state.run?.state}`;
  if (key === wanted) return;
  wanted = key;
  if (!state) return;
  try {
    const runs = await get("/runs");
    if (key === wanted) showRuns(runs);
  } catch {
    wanted = undefined; // The next state tries again.
  }
}

function showRuns(runs) {
  const grasped = runs.filter((run) => run.state === "grasped").length;
  write("tally", runs.length ? `${grasped} grasped in the last ${runs.length}` : "");
  byId("runs").replaceChildren(...(runs.length ? runs.flatMap(rows) : [note("No runs yet.")]));
}

function rows(run) {
  const started = new Date(run.started_at);
  const today = started.toDateString() === new Date().toDateString();
  const [text, tone] = RESULTS[run.state];
  const result = element("td", { className: "result" }, text);
  result.dataset.tone = tone;
  const row = element(
    "tr",
    { title: `Run ${run.id} on ${run.robot}, approved by ${run.approved_by}` },
    element("td", {}, started.toLocaleString(undefined, today ? TIME : DAY)),
    result,
    element("td", {}, run.action ? `${point(run.action)} at ${degrees(run.action.angle_deg)}` : run.kind),
    element("td", {}, run.ended_at ? `${((new Date(run.ended_at) - started) / 1000).toFixed(1)} s` : "–"),
  );
  return run.detail ? [row, note(run.detail, "detail")] : [row];
}

function note(text, className = "") {
  return element("tr", { className }, element("td", { colSpan: 4, className: "muted" }, text));
}
