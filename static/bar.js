// What every page has: the top bar with Stop, the devices' troubles, and the last refusal.

import { post } from "./api.js";
import { byId, element, write } from "./dom.js";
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

export function showBar({ state, linked, working, notice }) {
  label("mode", MODES[linked ? state.mode : "lost"]);
  write("notice", notice);
  byId("notice").hidden = !notice;
  byId("reset").disabled = !(linked && !working && state.mode === "latched");
  if (!state) return;

  label("robot", ROBOTS[state.robot]);
  document.body.dataset.robot = state.robot;
  document.title = `${ROBOTS[state.robot][0]} · wallgrasp`;
  byId("pages").hidden = !["ur", "emulated"].includes(state.robot);
  showTroubles(state.troubles.filter((trouble) => trouble !== state.latch?.detail));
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
