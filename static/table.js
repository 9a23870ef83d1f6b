// The console's plan of the table: the last look from above, with the zones and a simulator's things.

import { Chart, fromAbove } from "./chart.js";
import { byId, shape } from "./dom.js";
import { Goal } from "./goal.js";
import { actionMarks, groundMarks, targetMarks } from "./marks.js";
import { Things } from "./things.js";
import { Zones } from "./zones.js";

const MARGIN_CM = 11;

export class Table {
  #chart = new Chart("The table from above", MARGIN_CM);
  #proposal = shape("g");
  #drawn;

  /** `change` runs a call that voids the proposal, and `onObject` gets a point that was clicked. */
  constructor(change, onObject, onGoal, warn) {
    const chart = this.#chart;
    this.things = new Things(chart, change, () => this.goal.forget());
    this.zones = new Zones(chart, change);
    this.goal = new Goal(chart, onGoal, warn);
    chart.marks.append(...groundMarks(fromAbove, []), this.zones.layer, this.things.layer, this.#proposal, this.goal.layer, this.zones.sketch);
    chart.onPick = (point) => (this.zones.drawing ? this.zones.addCorner(point) : onObject(point));
    byId("plan").append(chart.svg);
  }

  /** `editable` says whether the cell would take a change now. */
  show({ state, prediction }, editable) {
    this.zones.show(state.zones, editable);
    this.things.show(state, editable);
    this.goal.show(!byId("look").disabled);
    if (prediction === this.#drawn) return;
    this.#drawn = prediction;
    if (prediction) this.#chart.showGround(prediction.pictures);
    const marks = prediction ? [targetMarks, actionMarks].flatMap((draw) => draw(fromAbove, prediction)) : [];
    this.#proposal.replaceChildren(...marks);
  }
}
