// The poke skill's goal: an outline dragged on the plan of the table, or a picture saved earlier.

import { download } from "./api.js";
import { byId, onPress, shape } from "./dom.js";
import { Draggable, moved } from "./drag.js";

export class Goal {
  layer = shape("g");
  active = false; // Whether the operator has chosen to poke.
  outline = null;
  #handle;

  /** `ask` looks again, with a saved picture if it is given one. */
  constructor(chart, ask, warn) {
    this.#handle = new Draggable(chart, "goal", "Goal", (by) => {
      this.#place(moved(this.outline, by));
      ask();
    });
    for (const skill of ["grasp", "poke"]) {
      onPress(byId(`skill-${skill}`), () => {
        this.active = skill === "poke";
        this.#place(null);
        ask();
      });
    }
    onPress(byId("save-goal"), () => download("/camera/depth", "goal_depth.png").catch(({ message }) => warn(message)));
    onPress(byId("use-goal"), () => byId("goal-file").click());
    byId("goal-file").addEventListener("change", ({ target }) => {
      if (target.files.length) ask(target.files[0]);
      target.value = "";
    });
  }

  /** With no goal yet, the object is asked to stay, which puts an outline on it to be dragged. */
  get options() {
    return this.active ? { skill: "poke", goal: this.outline ? { outline_m: this.outline } : {} } : {};
  }

  /** Follows the server, so that every page shows the same goal. */
  follow({ skill, goal }) {
    const freeing = goal?.to_grasp;
    this.active = skill === "poke" && !freeing;
    if (goal || !this.active) this.#place(this.active ? goal.outline_m : null);
  }

  forget() {
    this.#place(null);
  }

  show(editable) {
    for (const skill of ["grasp", "poke"]) {
      byId(`skill-${skill}`).ariaPressed = this.active === (skill === "poke");
      byId(`skill-${skill}`).disabled = !editable;
    }
    byId("use-goal").disabled = !editable;
    this.layer.classList.toggle("frozen", !editable);
    document.querySelector("main").classList.toggle("poking", this.active);
  }

  #place(outline) {
    this.outline = outline;
    if (outline) this.#handle.place(outline);
    if (Boolean(outline) !== this.layer.hasChildNodes()) this.layer.replaceChildren(...(outline ? [this.#handle.node] : []));
  }
}
