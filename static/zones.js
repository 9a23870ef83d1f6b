// Drawing, showing and deleting fixtures and keep-out zones on the plan of the table.

import { post, remove } from "./api.js";
import { fromAbove } from "./chart.js";
import { byId, onPress, shape, write } from "./dom.js";
import { outlined } from "./marks.js";

const NAMES = { fixture: "Fixture", keep_out: "Keep-out zone" };
const ADVICE = {
  fixture: "Click its corners. Once there is a fixture, only fixtures count as walls.",
  keep_out: "Click its corners. No tool or object will enter it.",
};

export class Zones {
  layer = shape("g");
  sketch = shape("g");
  drawing = null; // The kind, while one is being drawn.
  #chart;
  #corners = [];
  #selected = null;
  #editable = false;
  #shown;

  constructor(chart, change) {
    const form = byId("zone-form");
    this.#chart = chart;
    for (const kind of Object.keys(NAMES)) onPress(byId(`draw-${kind}`), () => this.#begin(kind));
    onPress(byId("zone-undo"), () => this.#redraw(this.#corners.pop()));
    for (const id of ["zone-cancel", "zone-close"]) onPress(byId(id), () => this.#begin(null));
    const settle = (call) => change(() => call().then(() => this.#begin(null)));
    onPress(byId("zone-delete"), () => settle(() => remove(`/zones/${this.#selected.id}`)));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const height_m = this.drawing === "fixture" ? form.elements.height.valueAsNumber / 1000 : null;
      const name = form.elements.label.value.trim() || null;
      settle(() => post("/zones", { kind: this.drawing, outline_m: this.#corners, height_m, name }));
    });
  }

  show(zones, editable) {
    this.#editable = editable;
    if (JSON.stringify(zones) !== this.#shown) {
      this.#shown = JSON.stringify(zones);
      this.#selected = null;
      this.layer.replaceChildren(...zones.map((zone) => this.#shape(zone)));
    }
    this.#redraw();
  }

  addCorner(point) {
    this.#redraw(this.#corners.push(point.map((metres) => +metres.toFixed(3))));
  }

  #begin(kind) {
    [this.drawing, this.#corners, this.#selected] = [kind, [], null];
    byId("zone-form").reset();
    this.#redraw();
    if (kind) this.#chart.svg.focus();
  }

  #shape(zone) {
    const node = outlined(fromAbove, `zone ${zone.kind}`, zone.outline_m);
    for (const entry of Object.entries({ tabindex: 0, role: "button", "aria-label": described(zone) })) node.setAttribute(...entry);
    const select = (event) => {
      if (this.drawing) return;
      event.stopPropagation();
      this.#selected = zone;
      this.#redraw();
    };
    node.addEventListener("click", select);
    node.addEventListener("keydown", (event) => event.key === "Enter" && select(event));
    return node;
  }

  #redraw() {
    const { drawing } = this;
    const zone = this.#selected;
    const dots = this.#corners.map(fromAbove).map(([cx, cy]) => shape("circle", { class: "corner", cx, cy, r: 0.7 }));
    this.sketch.replaceChildren(...(drawing ? [outlined(fromAbove, drawing, this.#corners), ...dots] : []));
    document.querySelector(".table").dataset.doing = drawing ? "drawing" : zone ? "zone" : "";
    write("zone-advice", ADVICE[drawing] ?? "");
    write("zone-name", zone ? described(zone) + (zone.id ? "" : ", from the settings") : "");
    for (const kind of Object.keys(NAMES)) {
      byId(`draw-${kind}`).ariaPressed = drawing === kind;
      byId(`draw-${kind}`).disabled = !this.#editable;
    }
    byId("zone-form").elements.height.disabled = drawing !== "fixture";
    byId("zone-save").disabled = !this.#editable || this.#corners.length < 3;
    byId("zone-delete").disabled = !(this.#editable && zone?.id);
  }
}

const described = ({ kind, name, height_m }) =>
  [NAMES[kind], name && `“${name}”`, height_m && `${Math.round(1000 * height_m)} mm high`].filter(Boolean).join(" ");
