// What the operator reads, and in which tone, for each thing that the server can say.

export const point = (action) => `${(action.x_m * 100).toFixed(1)}, ${(action.y_m * 100).toFixed(1)}`;
export const degrees = (angle) => `${Number(angle.toFixed(1))}°`;

export const away = (goal) => `${(100 * goal.distance_m).toFixed(1)} cm, ${Math.abs(goal.turn_deg).toFixed(0)}° away`;

export const MODES = {
  idle: ["Ready", "go"],
  troubled: ["Not ready", "danger"],
  proposed: ["Awaiting approval", "go"],
  checking: ["Checking", "busy"],
  running: ["Moving", "busy"],
  stopping: ["Stopping", "danger"],
  latched: ["Latched", "danger"],
  lost: ["No link", "danger"],
};

export const RESULTS = {
  running: ["Running", "busy"],
  stopping: ["Stopping", "danger"],
  grasped: ["Grasped", "go"],
  pushed: ["Pushed", "busy"],
  done: ["Done", "go"],
  stopped: ["Stopped", "caution"],
  failed: ["Failed", "danger"],
  interrupted: ["Interrupted", "danger"],
};

export const POKE_STAGES = {
  Approach: ["approach"],
  Land: ["descend"],
  Poke: ["poke"],
  Lift: ["back_out", "lift"],
  Park: ["park"],
};

export const STAGES = {
  Approach: ["approach"],
  Land: ["descend", "touch_down", "hover"],
  Shovel: ["shovel"],
  Close: ["close"],
  Lift: ["lift", "back_out"],
  Deliver: ["carry", "set_down", "release"],
  Park: ["park"],
};

const PHASES = {
  approach: "Flying to the landing point.",
  descend: "Coming down.",
  touch_down: "Feeling for the table.",
  hover: "Rising to hover.",
  poke: "Poking.",
  shovel: "Sliding the lower fingertip towards the point.",
  close: "Closing the fingers.",
  lift: "Lifting.",
  back_out: "Backing away.",
  carry: "Carrying the object to the drop-off.",
  set_down: "Setting the object down.",
  release: "Opening the fingers.",
  park: "Returning to park.",
};

const LATCHES = { stop: "Stopped", fault: "Fault", interrupted: "Interrupted" };
const NO_ACTION = {
  no_target: "Nothing to pick",
  no_wall: "No wall to push against",
  no_safe_action: "No safe action",
};

export const KINDS = {
  grasp: "Grasp",
  poke: "Poke",
  recovery: "Recover to park",
  activation: "Activate the gripper",
  park: "Go to park",
  touch_test: "Touch test",
};

export const ROBOTS = {
  sim: ["Simulated", "busy"],
  emulated: ["Emulated arm", "busy"],
  ur: ["Real arm", "caution"],
  none: ["No robot", "plain"],
};

export function judgement({ status, reason, action, goal }) {
  if (status === "at_goal") return ["At the goal", `${reason} Drag the goal to move it again.`, "go"];
  if (action && goal) return [goal.to_grasp ? "Poke it free" : "Poke towards the goal", reason, "go"];
  if (!action) return [NO_ACTION[status], reason, "caution"];
  return [action.expect === "grasp" ? "Shovel and grasp" : "Push towards the wall", reason, "go"];
}

/** The headline, the sentence under it and the tone. `proposal` is the one that stands, if any. */
export function verdict({ state, linked, proposal, working, outcome, viewer }) {
  if (!linked) {
    return ["No link to the server", "This page cannot stop the arm. Trying again.", "danger"];
  }
  if (state.robot === "none") {
    return ["Prediction only", "This server has no robot. Drop files on the Frames page, or send them to POST /predict.", "plain"];
  }
  if (state.mode === "stopping") return ["Stopping", "Waiting for the arm to be still.", "danger"];
  if (state.latch) {
    const { cause, detail } = state.latch;
    return [LATCHES[cause], `${detail} Nothing moves until you press Reset.`, "danger"];
  }
  if (state.mode === "checking") return ["Checking", "The last checks before moving.", "busy"];
  if (state.mode === "running") return ["Moving", PHASES[state.run.phase] ?? "Starting.", "busy"];
  if (proposal?.motion) return [KINDS[proposal.kind], proposal.reason, "caution"];
  if (proposal) return judgement(proposal);
  if (working || state.proposal) return ["Looking", "", "busy"];
  if (state.needs_recovery) {
    return ["Not parked", "The last run left the tool away from park. Press Recover for a way back.", "caution"];
  }
  if (state.locked) return ["Not commissioned", state.locked, "caution"];
  if (outcome === "grasped") return ["Grasped", "The object is at the drop-off.", "go"];
  if (viewer) return ["No proposal", "Only an operator can ask for one. You can watch, and stop.", "plain"];
  if (outcome === "done") return ["Parked", "Press Look again for a proposal.", "go"];
  return ["No proposal", "Press Look again for a new one.", "plain"];
}
