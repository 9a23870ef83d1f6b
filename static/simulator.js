// The simulator's panel: a moving picture while the tool moves, and a still one otherwise.

import { byId, element, write } from "./dom.js";
import { Film } from "./film.js";

const FRAME_MS = 60;
const film = new Film(byId("view"), FRAME_MS);

export function showSimulator(state) {
  if (!showWorld(state)) return;
  const { suites, scene } = state.simulation;
  if (byId("suite").length === 0) {
    const option = (suite) => element("option", { selected: suite === scene?.suite }, suite);
    byId("suite").append(...suites.map(option));
  }
  write("scene", scene ? `${scene.suite}, seed ${scene.seed}` : "");
}

/** Says whether there is one to show. `changes` counts those that the state does not tell of. */
export function showWorld(state, changes = 0) {
  if (state) byId("simulator").hidden = !state.simulation;
  if (!state?.simulation) {
    film.pause();
    return false;
  }
  const key = [state.simulation.scene, state.mode, state.run?.id, state.proposal?.id, changes];
  film.show("/sim/view", key, ["running", "stopping"].includes(state.mode));
  return true;
}

export const randomScene = () => ({
  suite: byId("suite").value,
  seed: Math.floor(Math.random() * 100_000),
});
