// The poke skill's goal: an outline dragged on the plan of the table, or a picture saved earlier.

import { download } from "./api.js";
import { byId, onPress, shape } from "./dom.js";
import { Draggable, moved } from "./drag.js";

export class Goal {
  layer = shape("g");
  active = false; // Whether the operator has chosen to poke.
  #outline = null;
  #picture = null; // Kept, since it may show more objects than the one being poked.
  #handle;

  /** `ask` looks again, and is told whether to keep to the same object. */
  constructor(chart, ask, warn) {
    this.#handle = new Draggable(chart, "goal", "Goal", (by) => {
      this.#picture = null;
      this.#place(moved(this.#outline, by));
      ask(true);
    });
    this.#handle.node.addEventListener("click", (event) => event.stopPropagation());
    for (const skill of ["grasp", "poke"]) {
      onPress(byId(`skill-${skill}`), () => {
        this.active = skill === "poke";
        this.forget();
        ask(false);
      });
    }
    onPress(byId("save-goal"), () => download("/camera/depth", "goal_depth.png").catch(({ message }) => warn(message)));
    onPress(byId("use-goal"), () => byId("goal-file").click());
    byId("goal-file").addEventListener("change", ({ target }) => {
      [this.#picture] = target.files;
      target.value = "";
      if (this.#picture) ask(false);
    });
  }

  /** With no goal yet, the object is asked to stay, which puts an outline on it to be dragged. */
  request(options) {
    const form = new FormData();
    const goal = this.#picture ? null : this.#outline ? { outline_m: this.#outline } : {};
    form.set("options", JSON.stringify(this.active ? { ...options, skill: "poke", goal } : options));
    if (this.active && this.#picture) form.set("goal_depth", this.#picture);
    return form;
  }

  /** Follows the server, so that every page shows the same goal. */
  follow({ skill, goal }) {
    const freeing = goal?.to_grasp;
    this.active = skill === "poke" && !freeing;
    if (goal || !this.active) this.#place(this.active ? goal.outline_m : null);
  }

  forget() {
    this.#picture = null;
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
    this.#outline = outline;
    if (outline) this.#handle.place(outline);
    if (Boolean(outline) !== this.layer.hasChildNodes()) this.layer.replaceChildren(...(outline ? [this.#handle.node] : []));
  }
}
