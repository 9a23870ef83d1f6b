// What every page has: the top bar with Stop, the devices' troubles, and the last refusal.

import { caller, post, watchState } from "./api.js";
import { byId, element, onPress, write } from "./dom.js";
import { MODES, ROBOTS } from "./words.js";

/** Stop is not a command: it waits for none, and is never disabled. */
export function wireStop(onUnconfirmed) {
  const stop = () =>
    post("/stop").catch((error) =>
      onUnconfirmed(`Stop was not confirmed. Use the emergency stop. ${error.message}`),
    );
  byId("stop").addEventListener("click", stop);
  addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && stop());
}

export const operates = () => caller.role === "operator";

/** For a page that only has the bar to run. `attempt` shows a failure as the notice. */
export function followCell(onState = () => {}) {
  const moment = { state: null, linked: false, notice: "" };
  const warn = (notice) => showBar(Object.assign(moment, { notice }));
  const attempt = async (work) => {
    warn("");
    await work().catch((error) => warn(error.message));
  };
  wireStop(warn);
  onPress(byId("reset"), () => attempt(() => post("/reset")));
  const ended = watchState((state) => {
    showBar(Object.assign(moment, { state: state ?? moment.state, linked: state !== null }));
    onState(state);
  });
  return { attempt, ended };
}

export function showBar({ state, linked, working, notice }) {
  const troubled = state?.mode === "idle" && state.troubles.length > 0;
  label("mode", MODES[linked ? (troubled ? "troubled" : state.mode) : "lost"]);
  write("notice", notice);
  byId("notice").hidden = !notice;
  byId("reset").disabled = !(linked && operates() && !working && state.mode === "latched");
  if (!state) return;

  label("robot", ROBOTS[state.robot]);
  document.body.dataset.robot = state.robot;
  document.title = `${ROBOTS[state.robot][0]} · wallgrasp`;
  byId("to-commissioning").hidden = !["ur", "emulated"].includes(state.robot);
  showTroubles(state.troubles.filter((trouble) => trouble !== state.latch?.detail));
  write("caller", operates() ? caller.name : `${caller.name}, viewer`);
  write("model", `Model: ${state.model}`);
}

function label(id, [text, tone]) {
  write(id, text);
  byId(id).dataset.tone = tone;
}

function showTroubles(troubles) {
  const list = byId("troubles");
  list.hidden = troubles.length === 0;
  if (list.textContent === troubles.join("")) return;
  list.replaceChildren(...troubles.map((trouble) => element("li", {}, trouble)));
}
