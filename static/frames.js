// The page that takes a frame's files, and shows what POST /predict makes of them.

import { post } from "./api.js";
import { followCell } from "./bar.js";
import { showCandidates } from "./candidates.js";
import { byId, onPress, showPicture, write } from "./dom.js";
import { showHeatmaps } from "./heatmaps.js";
import { drawOnView } from "./view.js";
import { judgement } from "./words.js";

/** The first pattern that a file's name fits says which part it is. */
const PARTS = [
  ["camera_info", /\.ya?ml$/i],
  ["camera", /\.json$/i],
  ["depth", /depth|\.(npy|tiff?)$/i],
  ["color", /colou?r|rgb|\.jpe?g$/i],
];
const form = byId("frame");

let asked = 0;

export async function run() {
  const { attempt, ended } = followCell();
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    attempt(() => take([...event.dataTransfer.files]));
  });
  for (const name of ["change", "submit"]) {
    form.addEventListener(name, (event) => {
      event.preventDefault();
      attempt(predict);
    });
  }
  onPress(byId("clear"), () => attempt(() => predict(form.reset())));
  await ended;
}

async function take(files) {
  const found = new Map();
  for (const file of files) {
    const [part] = PARTS.find(([, pattern]) => pattern.test(file.name)) ?? [];
    if (!part) throw new Error(`The name ${file.name} does not say if it is depth or colour. Give it with its own button.`);
    if (found.has(part)) throw new Error(`Both ${found.get(part).name} and ${file.name} look like ${part}. Drop one frame at a time.`);
    found.set(part, file);
  }
  // The colour of the frame before must not be laid over a new depth.
  if (found.has("depth") && form.elements.depth.files.length) form.elements.color.value = "";
  for (const [part, file] of found) {
    const one = new DataTransfer();
    one.items.add(file);
    form.elements[part].files = one.files;
  }
  await predict();
}

async function predict() {
  const turn = ++asked;
  const { apron, directions, ...inputs } = Object.fromEntries(new FormData(form));
  const files = Object.entries(inputs).filter(([, file]) => file.name);
  document.querySelector("main").classList.add("waiting");
  if (!inputs.depth.name || !inputs.camera.name || !form.reportValidity()) return;

  const body = new FormData();
  for (const entry of files) body.set(...entry);
  const all = Array.from({ length: directions }, (_, step) => (360 * step) / directions);
  body.set("options", JSON.stringify({ apron_m: apron / 100, ...(directions && { angles_deg: all }) }));
  const prediction = await post("/predict?pictures=true", body);
  if (turn === asked) show(prediction);
}

function show(prediction) {
  const [headline, reason, tone] = judgement(prediction);
  document.querySelector("main").classList.remove("waiting");
  document.querySelector(".answer").dataset.tone = tone;
  write("headline", headline);
  write("reason", reason);
  showPicture(byId("camera"), prediction.pictures.camera);
  drawOnView(byId("overlay"), prediction.camera, [], prediction);
  showHeatmaps(prediction, []);
  showCandidates(prediction);
}
