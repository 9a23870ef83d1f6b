// The calibration page's pictures: the camera's, what it covers from above, and the emulated cell.

import { byId, write } from "./dom.js";
import { Film } from "./film.js";
import { WORKSPACE_M } from "./marks.js";

const FRAME_MS = 500;
const WORLD_MS = 60;
const image = byId("camera");
const film = new Film(image, FRAME_MS);
const world = new Film(byId("view"), WORLD_MS);

export function showSight({ state, linked, progress, step }, changes) {
  const coverage = step === "apron" && progress.draft?.stages.camera.state === "done";
  // An approval's second look must not have to wait for the camera.
  const still = linked && ["idle", "proposed", "latched"].includes(state.mode);
  if (!still) film.pause();
  else if (coverage) film.show("/calibration/draft/coverage", changes, false);
  else film.show("/calibration/view", [changes, progress.test_point_m], !progress.rehearsal);

  const aiming = still && step === "test" && ["untested", "ready"].includes(progress.status);
  image.classList.toggle("aiming", aiming);
  write("sight-title", coverage ? "Coverage, from above" : "Camera");
  const live = aiming ? "Click a point inside the outline" : "";
  write("sight-note", coverage ? "Hatched: not seen" : still ? live : "Paused");
}

/** `changes` counts those that the state does not tell of. */
export function showWorld(state, changes) {
  if (state) byId("simulator").hidden = !state.simulation;
  if (!state?.simulation) return world.pause();
  const key = [state.simulation.revision, state.mode, state.run?.id, changes];
  world.show("/sim/view", key, ["running", "stopping"].includes(state.mode));
}

export function outlineApron() {
  const width = Math.max(0, byId("apron").elements.width.valueAsNumber || 0);
  const side = 100 * WORKSPACE_M + 2 * width;
  const box = { x: -width, y: -width, width: side, height: side };
  for (const [name, cm] of Object.entries(box)) byId("apron-outline").setAttribute(name, cm);
}

/** Where a click fell on the picture itself, which may not fill its element; or null. */
export function clickOnPicture({ offsetX, offsetY }) {
  const { clientWidth, clientHeight, naturalWidth, naturalHeight } = image;
  const scale = Math.min(clientWidth / naturalWidth, clientHeight / naturalHeight);
  const right = 0.5 + (offsetX - clientWidth / 2) / (scale * naturalWidth);
  const down = 0.5 + (offsetY - clientHeight / 2) / (scale * naturalHeight);
  const inside = [right, down].every((share) => share >= 0 && share <= 1);
  return inside && image.classList.contains("aiming") ? { right, down } : null;
}
