// Lets an outline on a chart be slid and turned, by pointer or by keyboard.

import { ARROWS, CELL_M, fromAbove } from "./chart.js";
import { shape } from "./dom.js";
import { corners } from "./marks.js";

const LEAST_DRAG_M = 0.004;
const TURN_KEYS = { "[": 15, "]": -15 };
const HANDLE_M = 0.012;

export class Draggable {
  #chart;
  #body = shape("polygon");
  #handle = shape("circle", { class: "handle", r: 1.8 });
  #middle;
  #dragged = false;

  /** `onMove` gets `shift_m` and `turn_deg`. The outline stays where it was let go until `place`. */
  constructor(chart, kind, label, onMove) {
    const keys = "Arrow keys slide it, and square brackets turn it";
    this.#chart = chart;
    this.node = shape("g", { class: `draggable ${kind}`, tabindex: 0, role: "application", "aria-label": label, "aria-description": keys }, this.#body, this.#handle);
    this.node.addEventListener("pointerdown", (event) => this.#drag(event, onMove));
    this.node.addEventListener("click", (event) => this.#dragged && event.stopPropagation());
    this.node.addEventListener("keydown", (event) => {
      const shift_m = ARROWS[event.key]?.map((sign) => sign * CELL_M * (event.shiftKey ? 5 : 1));
      if ((!shift_m && !TURN_KEYS[event.key]) || this.node.closest(".frozen")) return;
      event.preventDefault();
      onMove({ shift_m: shift_m ?? [0, 0], turn_deg: TURN_KEYS[event.key] ?? 0 });
    });
  }

  place(outline) {
    this.#middle = centroid(outline);
    const edge = outline[0].map((metres, axis) => (metres + outline[1][axis]) / 2);
    const out = edge.map((metres, axis) => metres - this.#middle[axis]);
    const [cx, cy] = fromAbove(edge.map((metres, axis) => metres + (HANDLE_M * out[axis]) / Math.hypot(...out)));
    this.#body.setAttribute("points", corners(fromAbove, outline));
    for (const entry of Object.entries({ cx, cy })) this.#handle.setAttribute(...entry);
    this.node.removeAttribute("transform");
  }

  #drag(down, onMove) {
    const from = this.#chart.under(down);
    const bearing = ([x, y]) => (Math.atan2(y - this.#middle[1], x - this.#middle[0]) * 180) / Math.PI;
    const holding = new AbortController();
    const on = (name, listener) => this.node.addEventListener(name, listener, { signal: holding.signal });
    let move;
    this.#dragged = false;
    this.node.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      const to = this.#chart.under(event);
      const shift = to.map((metres, axis) => metres - from[axis]);
      const turn = ((bearing(to) - bearing(from) + 540) % 360) - 180;
      this.#dragged ||= Math.hypot(...shift) > LEAST_DRAG_M;
      if (!this.#dragged) return;
      move = down.target === this.#handle ? { shift_m: [0, 0], turn_deg: turn } : { shift_m: shift, turn_deg: 0 };
      this.node.setAttribute("transform", `translate(${fromAbove(move.shift_m)}) rotate(${-move.turn_deg} ${fromAbove(this.#middle)})`);
    });
    on("pointerup", () => move && onMove(move));
    on("pointercancel", () => this.node.removeAttribute("transform"));
    on("lostpointercapture", () => holding.abort());
  }
}

export function moved(outline, { shift_m, turn_deg }) {
  const [x, y] = centroid(outline);
  const move = new DOMMatrix().translate(x + shift_m[0], y + shift_m[1]).rotate(turn_deg).translate(-x, -y);
  return outline.map((corner) => move.transformPoint(new DOMPoint(...corner))).map((point) => [point.x, point.y]);
}

/** Of the area, which is what the server turns an outline about. */
export function centroid(outline) {
  const sums = [0, 0, 0];
  outline.forEach(([x, y], index) => {
    const [u, v] = outline.at(index - 1);
    [x + u, y + v, 3].forEach((term, axis) => (sums[axis] += term * (u * y - x * v)));
  });
  return [sums[0] / sums[2], sums[1] / sums[2]];
}
