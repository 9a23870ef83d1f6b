// The operator's side of an episode. The server's state is the truth; this only follows it.

import { downloadSnapshot, get, post, watchState } from "./api.js";
import { operates, wireStop } from "./bar.js";
import { showCandidates } from "./candidates.js";
import { ARMING_MS, byId, onPress } from "./dom.js";
import { centroid } from "./drag.js";
import { showHeatmaps } from "./heatmaps.js";
import { showRecentRuns } from "./runs.js";
import { showStatus } from "./status.js";
import { showStoryboard } from "./storyboard.js";
import { Table } from "./table.js";
import { showWatch, wireWatch } from "./watch.js";

const MAX_ACTIONS = 15;

let state = null;
let linked = false;
let shown = null; // The last proposal loaded.
let seen = null; // The last one with a look, whose pictures are up.
let seenRevision;
let loadingId = null;
let armedId = null;
let spentId = null; // Answered from here, though the state may not say so yet.
let approvedId = null; // The run that this page started and has yet to see end.
let choosing = false; // Whether the operator picked this episode's object.
let actions = 0;
let working = false;
let outcome = null;
let notice = "";

const table = new Table(change, chooseObject, (same) => command(() => look(same && seen.target ? centroid(seen.target.outline_m) : null)), warn);

/** Runs until the session ends. */
export async function run() {
  const commands = {
    approve,
    reject: () => post(`/proposals/${spend()}/reject`),
    look,
    recover,
    reset: () => post("/reset"),
  };
  for (const [id, work] of Object.entries(commands)) onPress(byId(id), () => command(work));
  onPress(byId("snapshot"), () => downloadSnapshot(seen.id).catch((error) => warn(error.message)));
  wireWatch(chooseObject);
  wireStop(warn);
  await watchState(onState);
}

function onState(next) {
  const before = state;
  linked = next !== null;
  state = next ?? state;
  showRecentRuns(next);
  if (next) noteChanges(before);
  update();
  const opened = next && !before;
  if (opened && state.mode === "idle" && !state.proposal && canGrasp()) command(look);
}

const canGrasp = () => operates() && state.robot !== "none" && !state.locked && !state.needs_recovery;

function noteChanges(before) {
  if (state.proposal || state.latch) outcome = null;
  else if (before && state.run?.ended_at !== before.run?.ended_at) outcome = state.run?.state;
  if (state.proposal && state.proposal.id !== loadingId) load(state.proposal.id);
}

async function load(id) {
  loadingId = id;
  const revision = state.simulation?.revision;
  const loaded = await get(`/proposals/${id}?pictures=true`).catch(() => null);
  if (loadingId !== id) return;
  if (!loaded) {
    loadingId = null; // If it still stands, the next state tries again.
    return;
  }
  shown = loaded;
  if (loaded.pictures) {
    [seen, seenRevision] = [loaded, revision];
    const pokes = seen.skill === "poke";
    if (pokes) showStoryboard(seen, state.zones);
    else showHeatmaps(seen, state.zones, pickCell);
    document.querySelector("main").dataset.skill = seen.skill;
    showCandidates(seen, pokes ? null : choose);
    table.goal.follow(seen);
    byId("snapshot").disabled = false;
  }
  update();
  setTimeout(() => {
    armedId = id;
    update();
  }, ARMING_MS);
}

function update() {
  const stands = shown && shown.id === state.proposal?.id && shown.id !== spentId;
  const proposal = stands ? shown : null;
  const armed = armedId === shown?.id;
  const running = shown && state.run?.proposal_id === shown.id && !state.run.ended_at;
  const underWay = running || state?.mode === "checking" || shown?.id === state?.proposal?.id;
  const prediction = linked && underWay && shown === seen ? seen : null;
  const camera = seenRevision === state?.simulation?.revision ? seen?.camera : null;
  const viewer = !operates();
  const moment = { state, linked, proposal, prediction, camera, working, armed, outcome, notice, viewer };
  showStatus(moment);
  document.querySelector("main").classList.toggle("stale", !prediction);
  if (!state || state.robot === "none") return;
  showWatch(moment);
  table.show(moment, linked && !working && !viewer && ["idle", "proposed", "latched"].includes(state.mode));
  if (linked && !working) continueEpisode();
}

function warn(text) {
  notice = text;
  update();
}

function chooseObject([x_m, y_m]) {
  choose({ x_m, y_m });
}

function pickCell(action, onTarget) {
  choose(onTarget ? action : { ...action, angle_deg: null });
}

/** If nothing safe comes of it, the proposal stands. With none standing, the cell looks again. */
function choose({ x_m, y_m, angle_deg }) {
  if (byId("look").disabled || state.needs_recovery) return;
  const id = state.proposal?.id;
  command(async () => {
    if (table.goal.active) {
      table.goal.forget();
      return look([x_m, y_m]);
    }
    if (!id || id !== seen?.id) return look([x_m, y_m], angle_deg == null ? null : { x_m, y_m, angle_deg });
    await post(`/proposals/${id}/choose`, { x_m, y_m, angle_deg });
    [spentId, choosing] = [id, true];
  });
}

/** After a push, ask for the next proposal. Only ever asks: approving is the operator's. */
function continueEpisode() {
  const { run, mode } = state;
  if (run?.id !== approvedId || !run.ended_at) return;
  approvedId = null;
  if (run.state !== "pushed" || mode !== "idle") {
    actions = 0;
  } else if (actions >= MAX_ACTIONS) {
    actions = 0;
    warn(`Not done in ${MAX_ACTIONS} actions. Check the object, and what is around it.`);
  } else {
    command(() => look(choosing ? pushedTo(shown) : null));
  }
}

/** About where a proposal's push leaves the middle of its target. */
function pushedTo({ action, target }) {
  if (action.expected_outline_m) return centroid(action.expected_outline_m);
  const angle = (action.angle_deg * Math.PI) / 180;
  const ahead = [Math.cos(angle), Math.sin(angle)];
  const along = ([x, y]) => x * ahead[0] + y * ahead[1];
  const pushed = along([action.x_m, action.y_m]) - Math.min(...target.outline_m.map(along));
  const slid = Math.min(pushed, action.wall?.gap_m ?? pushed);
  return ahead.map((share, axis) => {
    const ends = target.outline_m.map((corner) => corner[axis]);
    return (Math.min(...ends) + Math.max(...ends)) / 2 + slid * share;
  });
}

function spend() {
  spentId = shown?.id;
  return spentId;
}

async function approve() {
  approvedId = (await post(`/proposals/${spend()}/approve`)).id;
  actions += 1;
}

/** At the object under a point, or else at the most promising one. */
async function look(point = null, action = null) {
  spend();
  choosing = point !== null;
  await post("/proposals", table.goal.request({ target_m: point, action }));
}

async function recover() {
  spend();
  await post("/proposals/recovery");
}

/** Of the scene or the zones, which voids the proposal. */
function change(work) {
  return command(async () => {
    await work();
    actions = 0;
    if (!state.latch && !state.locked) await look();
  });
}

async function command(work) {
  if (working) return;
  working = true;
  notice = "";
  outcome = null;
  update();
  try {
    await work();
  } catch (error) {
    notice = error.message;
    if (error.status === 0) spentId = null; // It may never have arrived.
  }
  working = false;
  update();
}
