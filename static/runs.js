// How a run reads in a table.

import { get } from "./api.js";
import { byId, element } from "./dom.js";
import { KINDS, RESULTS, degrees, point } from "./words.js";

const TIME = { timeStyle: "medium", hourCycle: "h23" };
const RECENT = 20;

export function started(run) {
  const date = new Date(run.started_at);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, today ? TIME : { ...TIME, dateStyle: "medium" });
}

export const took = ({ started_at, ended_at }) =>
  ended_at ? `${((new Date(ended_at) - new Date(started_at)) / 1000).toFixed(1)} s` : "–";

export const did = ({ kind, action }) => (action ? `${point(action)} at ${degrees(action.angle_deg)}` : KINDS[kind]);

export const cell = (...content) => element("td", {}, ...content);

export function result(run) {
  const [text, tone] = RESULTS[run.state];
  const node = element("td", { className: "result" }, text);
  node.dataset.tone = tone;
  return node;
}

export const note = (text, className = "") =>
  element("tr", { className }, element("td", { colSpan: 9, className: "muted" }, text));

/** Calls `refresh` whenever the latest run has changed, and again after a failure. */
export function onRunChange(refresh) {
  let known;
  return (state) => {
    const key = state && `${state.run?.id} ${state.run?.state}`;
    if (key === known) return;
    known = key;
    if (state) refresh(() => key === known).catch(() => (known = undefined));
  };
}

export const showRecentRuns = onRunChange(async (isCurrent) => {
  const runs = await get(`/runs?limit=${RECENT}`);
  const rows = runs.flatMap((run) => [
    element("tr", {}, cell(started(run)), result(run), cell(did(run)), cell(took(run))),
    ...(run.detail ? [note(run.detail, "detail")] : []),
  ]);
  if (isCurrent()) byId("runs").replaceChildren(...(runs.length ? rows : [note("No runs yet.")]));
});
