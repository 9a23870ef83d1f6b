// A simulated cell's scene: choosing a suite, and moving its objects and walls by hand.

import { get, post } from "./api.js";
import { byId, element, onPress, shape, write } from "./dom.js";
import { Draggable } from "./drag.js";

const SEEDS = 100_000;

export class Things {
  layer = shape("g");
  #chart;
  #change;
  #handles = [];
  #things = [];
  #key;

  constructor(chart, change, onNewScene) {
    this.#chart = chart;
    this.#change = change;
    const scene = () => ({ suite: byId("suite").value, seed: Math.floor(Math.random() * SEEDS) });
    onPress(byId("new-scene"), () => change(() => post("/sim/scene", scene()).then(onNewScene)));
  }

  show({ simulation, run, mode }, editable) {
    byId("staging").hidden = !simulation;
    if (!simulation) return;
    const { suites, scene, revision } = simulation;
    if (byId("suite").length === 0) byId("suite").append(...suites.map((suite) => element("option", {}, suite)));
    if (revision !== this.#key?.revision && scene) byId("suite").value = scene.suite;
    write("scene", scene ? `Seed ${scene.seed}` : "");
    byId("new-scene").disabled = !editable;
    this.layer.classList.toggle("frozen", !editable);

    const key = { revision, run: `${run?.id} ${run?.phase} ${mode === "running"}` };
    if (key.revision === this.#key?.revision && key.run === this.#key.run) return;
    this.#key = key;
    get("/sim/things").then(
      (things) => key === this.#key && this.#place(things),
      () => (this.#key = undefined), // The next state tries again.
    );
  }

  #place(things) {
    const kinds = (list) => list.map(({ fixed }) => fixed).join();
    if (kinds(things) !== kinds(this.#things)) {
      this.#handles = things.map(({ fixed }, index) => {
        const [kind, name] = fixed ? ["fixed", "Wall"] : ["loose", "Object"];
        return new Draggable(this.#chart, kind, `${name} ${index + 1}`, (by) => this.#move(index, by));
      });
      this.layer.replaceChildren(...this.#handles.map(({ node }) => node).reverse());
    }
    this.#things = things;
    things.forEach(({ outline_m }, index) => this.#handles[index].place(outline_m));
  }

  async #move(index, by) {
    await this.#change(async () => this.#place(await post(`/sim/things/${index}/move`, by)));
    this.#place(this.#things); // If it was refused, back to where it is.
  }
}
