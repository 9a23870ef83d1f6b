// The operator's side of an episode. The server's state is the truth; this only follows it.

import { post, propose, watchState } from "./api.js";
import { wireStop } from "./bar.js";
import { ARMING_MS, byId, onPress } from "./dom.js";
import { showHistory } from "./history.js";
import { fetchProposal, markPictures, onMapClick, showPictures } from "./pictures.js";
import { randomScene, showSimulator } from "./simulator.js";
import { showStatus } from "./status.js";

const MAX_ACTIONS = 15;

let state = null;
let linked = false;
let shown = null; // The proposal whose pictures are up.
let loadingId = null;
let armedId = null;
let spentId = null; // Answered from here, though the state may not say so yet.
let approvedId = null; // The run that this page started and has yet to see end.
let choosing = false; // Whether the operator picked this episode's object.
let actions = 0;
let working = false;
let outcome = null;
let notice = "";

/** Runs until the session ends. */
export async function run() {
  const commands = {
    approve,
    reject: () => post(`/proposals/${spend()}/reject`),
    look,
    recover,
    reset: () => post("/reset"),
    "new-scene": newScene,
  };
  for (const [id, work] of Object.entries(commands)) onPress(byId(id), () => command(work));
  onMapClick((point) => byId("look").disabled || command(() => look(point)));
  wireStop((warning) => {
    notice = warning;
    update();
  });
  await watchState(onState);
}

function onState(next) {
  const before = state;
  linked = next !== null;
  state = next ?? state;
  showHistory(next);
  showSimulator(next);
  if (next) noteChanges(before);
  update();
  const opened = next && !before;
  if (opened && state.mode === "idle" && !state.proposal && canGrasp()) command(look);
}

const canGrasp = () => state.robot !== "none" && !state.locked && !state.needs_recovery;

function noteChanges(before) {
  if (state.proposal || state.latch) outcome = null;
  else if (before && state.run?.ended_at !== before.run?.ended_at) outcome = state.run?.state;
  if (state.proposal && state.proposal.id !== loadingId) load(state.proposal.id);
}

async function load(id) {
  loadingId = id;
  const loaded = await fetchProposal(id).catch(() => null);
  if (loadingId !== id) return;
  if (!loaded) {
    loadingId = null; // If it still stands, the next state tries again.
    return;
  }
  shown = loaded.proposal;
  if (loaded.camera) showPictures(loaded);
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
  showStatus({ state, linked, proposal, working, armed, outcome, notice });
  const running = state?.run?.proposal_id === shown?.id && !state?.run?.ended_at;
  markPictures(linked && !shown?.motion && (stands || running));
  if (linked && !working) continueEpisode();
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
    notice = `Not grasped in ${MAX_ACTIONS} actions. Check the object and the wall.`;
    update();
  } else {
    command(() => look(choosing ? pushedTo(shown) : null));
  }
}

/** About where a proposal's push leaves the middle of its target. */
function pushedTo({ action, target }) {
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
async function look(point = null) {
  spend();
  choosing = point !== null;
  await propose({ target_m: point });
}

async function recover() {
  spend();
  await post("/proposals/recovery");
}

async function newScene() {
  actions = 0;
  const { mode } = await post("/sim/scene", randomScene());
  if (mode === "idle") await look();
}

async function command(work) {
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
