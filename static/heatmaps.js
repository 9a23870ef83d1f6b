// One Q heatmap for each push direction, over the height map.

import { CELL_M, Chart, fromAbove } from "./chart.js";
import { byId, element, shape } from "./dom.js";
import { WORKSPACE_M, actionMarks, arrow, groundMarks, targetMarks } from "./marks.js";
import { degrees, point } from "./words.js";

const MARGIN_CM = 6;
const SCALE = [...byId("scale").children].map((stop) => stop.getAttribute("stop-color"));

let figures = [];

/** `onPick` gets an action, and whether it lies on the target. */
export function showHeatmaps(prediction, zones, onPick = () => {}) {
  // The same figures are kept from one proposal to the next, and with them the keyboard's place.
  if (figures.map(({ angle }) => angle).join() !== prediction.angles_deg.join()) {
    figures = prediction.angles_deg.map((angle) => new Heatmap(angle));
    byId("heatmaps").replaceChildren(...figures.map(({ figure }) => figure));
  }
  figures.forEach((figure, index) => figure.show(prediction, prediction.q_maps[index], zones, onPick));
}

/** Draws a candidate on its direction's map, until the next call. */
export function highlight(action) {
  for (const figure of figures) figure.highlight(action);
}

class Heatmap {
  #readout = element("output", { className: "muted" });
  #tag = element("b", { className: "tag" });
  #preview = shape("g");

  constructor(angle) {
    const heading = element("b", { className: "heading", ariaHidden: "true" }, "→");
    heading.style.rotate = `${-angle}deg`;
    this.angle = angle;
    this.chart = new Chart(`Q heatmap for pushes at ${degrees(angle)}`, MARGIN_CM);
    const caption = element("figcaption", {}, heading, element("b", {}, degrees(angle)), this.#tag, this.#readout);
    this.figure = element("figure", {}, caption, this.chart.svg);
    this.#readout.ariaLive = "off";
    this.chart.svg.addEventListener("focus", () => (this.#readout.ariaLive = "polite"));
    this.chart.svg.addEventListener("blur", () => (this.#readout.ariaLive = "off"));
  }

  show(prediction, q, zones, onPick) {
    const chosen = prediction.action?.angle_deg === this.angle;
    const [target] = targetMarks(fromAbove, prediction);
    const side = 100 * WORKSPACE_M;
    this.figure.classList.toggle("chosen", chosen);
    this.#tag.textContent = chosen ? "Chosen" : "";
    this.chart.showGround(prediction.pictures);
    this.chart.marks.replaceChildren(
      shape("image", { class: "heat", href: painted(q), x: 0, y: -side, width: side, height: side }),
      ...groundMarks(fromAbove, zones),
      target ?? "",
      ...(chosen ? actionMarks(fromAbove, prediction) : []),
      this.#preview,
    );
    this.highlight(null);

    this.chart.onPoint = (at) => {
      const [column, row] = at?.map((metres) => Math.floor(metres / CELL_M)) ?? [];
      const value = q[row]?.[column];
      const cell = { x_m: (column + 0.5) * CELL_M, y_m: (row + 0.5) * CELL_M };
      this.#tag.hidden = value !== undefined;
      this.#readout.value =
        value === undefined ? `best ${Math.max(...q.flat()).toFixed(2)}` : `${point(cell)} cm · Q ${value.toFixed(2)}`;
    };
    this.chart.onPoint(null);
    this.chart.onPick = ([x_m, y_m]) =>
      onPick({ x_m, y_m, angle_deg: this.angle }, target?.isPointInFill(new DOMPoint(...fromAbove([x_m, y_m]))));
  }

  highlight(action) {
    const kind = action?.reason ? "refused" : "other";
    this.#preview.replaceChildren(...(action?.angle_deg === this.angle ? arrow(fromAbove, action, kind) : []));
  }
}

/** The height map shows through where there is no Q to read. */
function painted(q) {
  const canvas = element("canvas", { width: q.length, height: q.length });
  const brush = canvas.getContext("2d", { willReadFrequently: true });
  q.forEach((values, row) =>
    values.forEach((value, column) => {
      brush.globalAlpha = Math.min(0.45 + 2 * value, 1);
      brush.fillStyle = SCALE[Math.round(value * (SCALE.length - 1))];
      brush.fillRect(column, q.length - 1 - row, 1, 1);
    }),
  );
  return canvas.toDataURL();
}
