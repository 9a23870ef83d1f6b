// The console's live picture: the camera with the proposal on it, or the simulator from the side.

import { byId, onPress, write } from "./dom.js";
import { Film } from "./film.js";
import { drawOnView, objectUnder } from "./view.js";

const CAMERA_MS = 250;
const SIDE_MS = 60;
const overlay = byId("overlay");
const cameraFilm = new Film(byId("camera"), CAMERA_MS);
const sideFilm = new Film(byId("side"), SIDE_MS);

let wanted = null; // Until the operator says, the side view shows whenever the simulated tool moves.
let last = null;
let drawn = [];

export function wireWatch(onObject) {
  for (const name of ["camera", "side"]) {
    onPress(byId(`watch-${name}`), () => {
      wanted = name;
      showWatch(last);
    });
  }
  onPress(overlay, (event) => last.camera && onObject(objectUnder(overlay, last.camera, event)));
}

/** `camera` is the pose last seen in this scene, and `prediction` what stands or runs. */
export function showWatch(moment) {
  const { state, linked, camera, prediction } = (last = moment);
  const moving = ["running", "stopping"].includes(state.mode);
  const side = Boolean(state.simulation) && (wanted ? wanted === "side" : moving);
  const key = [state.simulation?.revision, moving, state.run?.id];
  // An approval's second look must not have to wait for the camera.
  const live = linked && state.mode !== "checking";
  if (live && side) sideFilm.show("/sim/view", key, moving);
  else sideFilm.pause();
  if (live && !side) cameraFilm.show("/camera", key, moving || !state.simulation);
  else cameraFilm.pause();

  byId("watch-choice").hidden = !state.simulation;
  byId("watch-camera").ariaPressed = !side;
  byId("watch-side").ariaPressed = side;
  document.querySelector(".watch").dataset.view = side ? "side" : "camera";
  write("watch-note", !linked ? "No link" : cameraFilm.failure && !side ? "No picture" : live ? "Live" : "Paused");
  byId("watch-note").title = cameraFilm.failure;

  const marks = [camera, JSON.stringify(state.zones), prediction];
  if (marks.some((mark, index) => mark !== drawn[index])) drawOnView(overlay, camera, state.zones, prediction);
  drawn = marks;
}
