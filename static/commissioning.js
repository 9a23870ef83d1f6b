// The operator's side of the guided calibration. The server's progress is the truth.

import { download, get, post, put, remove, watchState } from "./api.js";
import { showBar, wireStop } from "./bar.js";
import { ARMING_MS, byId, onPress } from "./dom.js";
import { clickOnPicture, outlineApron, showSight, showWorld } from "./sight.js";
import { STEPS, dueStep, showSteps } from "./steps.js";

const DRAFT = "/calibration/draft";

let state = null;
let linked = false;
let progress = null;
let step = null;
let motion = null; // The last Motion proposed from this page. No other can be approved here.
let armed = false;
let working = false;
let refreshing = false;
let commands = 0;
let notice = "";

const ACTIONS = {
  begin: () => advance(post(DRAFT)),
  "begin-camera": () => advance(post(DRAFT, { keep_arm: true })),
  discard: () => confirm("Discard every pose recorded so far?") && follow(remove(DRAFT)),
  print: () => download("/calibration/sheets.pdf", "wallgrasp-sheets.pdf"),
  guide: (spot) => post("/sim/hand", { do: spot }),
  record: (spot) => follow(post(`${DRAFT}/poses/${spot}`)),
  "lay-board": () => post("/sim/hand", { do: "lay_board" }),
  bump: () => post("/sim/hand", { do: "bump_camera" }),
  photograph: () => follow(post(`${DRAFT}/picture`)),
  save: () => advance(post(`${DRAFT}/save`)),
  activation: () => propose("activation"),
  park: () => propose("park"),
  "test-middle": () => propose("touch-test", { right: 0.5, down: 0.5 }),
  approve: () => answer("approve"),
  reject: () => answer("reject"),
  pass: () => follow(post("/calibration/touch-test", { passed: true })),
  fail: () => follow(post("/calibration/touch-test", { passed: false })),
  next: () => (step = STEPS[STEPS.indexOf(step) + 1]),
};

/** Runs until the session ends. */
export async function run() {
  for (const button of document.querySelectorAll("[data-do]")) {
    const spot = button.closest("[data-spot]")?.dataset.spot;
    onPress(button, () => command(() => ACTIONS[button.dataset.do](spot)));
  }
  for (const button of document.querySelectorAll(".rail button")) {
    onPress(button, () => command(() => (step = button.dataset.step)));
  }
  onPress(byId("reset"), () => command(() => post("/reset")));
  onPress(byId("camera"), (event) => {
    const click = clickOnPicture(event);
    if (click) command(() => propose("touch-test", click));
  });
  onSubmit("payload", ({ mass, x, y, z }) =>
    put(`${DRAFT}/payload`, { mass_kg: +mass, centre_m: [x, y, z].map((mm) => mm / 1000) }),
  );
  onSubmit("apron", ({ width }) => put(`${DRAFT}/apron`, { apron_m: width / 100 }));
  byId("apron").addEventListener("input", outlineApron);
  outlineApron();
  wireStop((warning) => {
    notice = warning;
    update();
  });
  await watchState(onState);
}

function onState(next) {
  linked = next !== null;
  state = next ?? state;
  update();
  if (linked && !working && !refreshing) refresh();
}

/** Another page may have changed it. An answer that a command has overtaken is dropped. */
async function refresh() {
  const asked = commands;
  refreshing = true;
  try {
    const latest = await get("/calibration");
    if (asked === commands && !working) progress = latest;
    if (progress) step ??= dueStep(progress);
  } catch (error) {
    if (!progress) notice = error.message;
  }
  refreshing = false;
  update();
}

function update() {
  const proposal = motion && motion.id === state?.proposal?.id ? motion : null;
  const moment = { state, linked, working, notice, progress, step, proposal, armed };
  showBar(moment);
  showSteps(moment);
  if (!progress) return;
  showSight(moment, commands);
  showWorld(linked ? state : null, commands);
}

async function follow(call) {
  progress = await call;
}

async function advance(call) {
  await follow(call);
  step = dueStep(progress);
}

async function propose(kind, body) {
  armed = false;
  const proposed = (motion = await post(`/proposals/${kind}`, body));
  setTimeout(() => {
    armed ||= motion === proposed;
    update();
  }, ARMING_MS);
}

async function answer(verb) {
  armed = false;
  await post(`/proposals/${motion.id}/${verb}`);
}

async function command(work) {
  if (working) return;
  working = true;
  notice = "";
  update();
  try {
    await work();
  } catch (error) {
    notice = error.message;
  }
  working = false;
  commands += 1;
  update();
}

function onSubmit(id, send) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    command(() => follow(send(Object.fromEntries(new FormData(event.target)))));
  });
}
