// The table from above, in centimetres, with a cursor that the pointer or the arrow keys move.

import { locate, shape } from "./dom.js";
import { WORKSPACE_M } from "./marks.js";

export const CELL_M = 0.01;
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const TICKS_CM = [0, 10, 20, 30, 40];

export const fromAbove = ([x, y]) => [100 * x, -100 * y];

export class Chart {
  onPoint = () => {};
  onPick = () => {};
  #ground = shape("image", { class: "ground" });
  #cursor = shape("circle", { class: "cursor", r: 1.1, visibility: "hidden" });
  #at = [WORKSPACE_M / 2 + CELL_M / 2, WORKSPACE_M / 2 + CELL_M / 2];

  constructor(label, marginCm) {
    const side = 100 * WORKSPACE_M + 2 * marginCm;
    this.marks = shape("g");
    this.svg = shape(
      "svg",
      { class: "chart", viewBox: `${-marginCm - 1} ${marginCm + 1 - side} ${side} ${side}`, tabindex: 0, role: "application", "aria-label": label },
      this.#ground,
      axes(),
      this.marks,
      this.#cursor,
    );
    this.svg.addEventListener("pointermove", (event) => this.#point(this.under(event)));
    for (const name of ["pointerleave", "blur"]) this.svg.addEventListener(name, () => this.#point(null));
    this.svg.addEventListener("click", (event) => event.detail <= 1 && this.onPick(this.under(event)));
    this.svg.addEventListener("keydown", (event) => event.target === this.svg && this.#press(event));
  }

  showGround({ height_map, extent_m: [least, most] }) {
    const side = 100 * (most - least);
    const box = { href: height_map, x: 100 * least, y: -100 * most, width: side, height: side };
    for (const entry of Object.entries(box)) this.#ground.setAttribute(...entry);
  }

  /** In metres. */
  under(event) {
    const [x, y] = locate(this.svg, event);
    return [x / 100, -y / 100];
  }

  #press(event) {
    const step = ARROWS[event.key]?.map((sign) => sign * CELL_M * (event.shiftKey ? 5 : 1));
    if (step) this.#point(this.#at.map((metres, axis) => metres + step[axis]));
    else if (event.key !== "Enter") return;
    else if (!event.repeat) this.onPick(this.#at);
    event.preventDefault();
  }

  #point(at) {
    this.#at = at ?? this.#at;
    const [cx, cy] = fromAbove(this.#at);
    const place = { cx, cy, visibility: at ? "visible" : "hidden" };
    for (const entry of Object.entries(place)) this.#cursor.setAttribute(...entry);
    this.onPoint(at);
  }
}

const axes = () =>
  shape(
    "g",
    { class: "axes", "aria-hidden": true },
    shape("path", { d: TICKS_CM.map((cm) => `M${cm} 0v1M0 ${-cm}h-1`).join("") }),
    ...TICKS_CM.flatMap((cm) => [
      shape("text", { x: cm, y: 3.6, "text-anchor": "middle" }, cm),
      shape("text", { x: -1.6, y: 0.8 - cm, "text-anchor": "end" }, cm),
    ]),
    shape("text", { x: -1.6, y: 3.6, "text-anchor": "end" }, "cm"),
  );
