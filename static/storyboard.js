// In place of the heatmaps, for a poke: the poke itself, its expected result, and the goal.

import { Chart, fromAbove } from "./chart.js";
import { byId, element } from "./dom.js";
import { arrow, groundMarks, outlined, targetMarks } from "./marks.js";
import { away } from "./words.js";

const MARGIN_CM = 6;
const TITLES = ["This poke", "Expected after it", "Goal"];

const panels = TITLES.map((title) => {
  const [chart, note] = [new Chart(title, MARGIN_CM), element("output", { className: "muted" })];
  chart.svg.removeAttribute("tabindex");
  chart.svg.setAttribute("role", "img");
  byId("storyboard").append(element("figure", {}, element("figcaption", {}, element("b", {}, title), note), chart.svg));
  return { chart, note };
});

export function showStoryboard(prediction, zones) {
  const { action, goal } = prediction;
  const goalMark = () => (goal ? outlined(fromAbove, "goal-mark", goal.outline_m) : "");
  const marks = [
    [...targetMarks(fromAbove, prediction), ...(action ? arrow(fromAbove, action, "path") : [])],
    [goalMark(), action ? outlined(fromAbove, "expected", action.expected_outline_m) : ""],
    [goalMark()],
  ];
  panels.forEach(({ chart }, index) => {
    chart.showGround(prediction.pictures);
    chart.marks.replaceChildren(...groundMarks(fromAbove, zones), ...marks[index]);
  });
  panels.at(-1).note.value = goal ? away(goal) : "";
}
