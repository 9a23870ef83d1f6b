// What is drawn over every picture of the table. `project` takes [x, y, z] in metres to the picture.

import { shape } from "./dom.js";

export const WORKSPACE_M = 0.4;
const CORNERS = [[0, 0], [WORKSPACE_M, 0], [WORKSPACE_M, WORKSPACE_M], [0, WORKSPACE_M]];

export const corners = (project, outline, z = 0) => outline.map(([x, y]) => project([x, y, z])).join(" ");

export const outlined = (project, kind, outline, z) =>
  shape("polygon", { class: kind, points: corners(project, outline, z) });

export const groundMarks = (project, zones) => [
  outlined(project, "workspace", CORNERS),
  ...zones.map((zone) => outlined(project, zone.kind, zone.outline_m)),
];

export const goalMarks = (project, { goal, target }) =>
  goal ? [outlined(project, "goal-mark", goal.outline_m, target.height_m)] : [];

export const targetMarks = (project, { target }) =>
  target ? [outlined(project, "target", target.outline_m, target.height_m)] : [];

/** The wall that the action relies on, the tool as it lands, and the fingertip's path. */
export function actionMarks(project, { action, target }) {
  if (!action) return [];
  const { wall, expected_outline_m: expected } = action;
  return [
    ...(wall ? [outlined(project, "wall", wall.outline_m, wall.height_m)] : []),
    ...(expected ? [outlined(project, "expected", expected, target.height_m)] : []),
    outlined(project, "footprint", action.footprint_m),
    ...arrow(project, action, "path"),
  ];
}

export function arrow(project, { x_m, y_m, angle_deg, start_m }, kind) {
  const behind = (metres, degrees) => {
    const angle = ((angle_deg + degrees) * Math.PI) / 180;
    return [x_m - metres * Math.cos(angle), y_m - metres * Math.sin(angle)];
  };
  const tip = [x_m, y_m];
  const lines = [[start_m ?? behind(0.05, 0), tip], [behind(0.02, 30), tip, behind(0.02, -30)]];
  const d = lines.map((line) => `M${corners(project, line)}`).join("");
  return [shape("path", { class: "halo", d }), shape("path", { class: kind, d })];
}
