// The other safe actions, and the good ones that the guard refused.

import { byId, element, onPress } from "./dom.js";
import { highlight } from "./heatmaps.js";
import { degrees, point } from "./words.js";

/** Without `onChoose` the alternatives are only listed. */
export function showCandidates({ alternatives, rejected }, onChoose) {
  const items = [
    ...alternatives.map((action) => item(action, onChoose && chooser(action, onChoose))),
    ...rejected.map((action) => item(action, element("p", { className: "why" }, `Refused: ${action.reason}`))),
  ];
  byId("candidates").replaceChildren(...(items.length ? items : [element("li", { className: "muted" }, "None.")]));
}

const named = (action) => `${point(action)} cm at ${degrees(action.angle_deg)}`;

function chooser(action, onChoose) {
  const button = element("button", { className: "small", ariaLabel: `Choose ${named(action)}` }, "Choose");
  onPress(button, () => onChoose(action));
  return button;
}

function item(action, last) {
  const score = element("span", { className: "muted" }, `Q ${action.q.toFixed(2)}${action.expect ? `, ${action.expect}` : ""}`);
  const row = element("li", action.reason ? { tabIndex: 0 } : {}, element("b", {}, named(action)), score, last ?? "");
  for (const name of ["pointerenter", "focusin"]) row.addEventListener(name, () => highlight(action));
  for (const name of ["pointerleave", "focusout"]) row.addEventListener(name, () => highlight(null));
  return row;
}
