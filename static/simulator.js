// The simulator's panel: a moving picture while the tool moves, and a still one otherwise.

import { picture } from "./api.js";
import { byId, element, showPicture, write } from "./dom.js";

const FRAME_MS = 60;
let moving = false;
let filming = false;
let wanted;
let shown;

export function showSimulator(state) {
  moving = ["running", "stopping"].includes(state?.mode);
  if (!state) {
    shown = undefined;
    return;
  }
  byId("simulator").hidden = !state.simulation;
  if (!state.simulation) return;

  const { suites, scene } = state.simulation;
  if (byId("suite").length === 0) {
    const option = (suite) => element("option", { selected: suite === scene?.suite }, suite);
    byId("suite").append(...suites.map(option));
  }
  write("scene", scene ? `${scene.suite}, seed ${scene.seed}` : "");
  wanted = JSON.stringify([scene, state.mode, state.run?.id, state.proposal?.id]);
  if (!filming) film();
}

export const randomScene = () => ({
  suite: byId("suite").value,
  seed: Math.floor(Math.random() * 100_000),
});

/** One picture at a time, so that a slow link drops frames and Stop always has a connection. */
async function film() {
  filming = true;
  try {
    while (moving || shown !== wanted) {
      const pause = new Promise((resolve) => setTimeout(resolve, FRAME_MS));
      const taken = wanted;
      showPicture(byId("view"), await picture("/sim/view"));
      shown = taken;
      await pause;
    }
  } catch {
    shown = undefined; // The next state tries again.
  } finally {
    filming = false;
  }
}
