// A camera's picture with a Prediction drawn on it in perspective.

import { locate } from "./dom.js";
import { actionMarks, goalMarks, groundMarks, targetMarks } from "./marks.js";

const AXES = [0, 1, 2];
const USUAL_TOP_M = 0.03;

/** `overlay` is an <svg> that lies over the picture. */
export function drawOnView(overlay, camera, zones, prediction) {
  if (!camera) return overlay.replaceChildren();
  const { width, height } = camera.intrinsics;
  const project = (point) => toPixel(camera, point);
  overlay.setAttribute("viewBox", `-0.5 -0.5 ${width} ${height}`);
  overlay.replaceChildren(
    ...groundMarks(project, zones),
    ...(prediction ? [goalMarks, targetMarks, actionMarks].flatMap((draw) => draw(project, prediction)) : []),
  );
}

/** Where on the table an object is, if a click on the overlay fell on its top. */
export function objectUnder(overlay, { intrinsics: { fx, fy, cx, cy }, camera_to_workspace: pose }, event) {
  const [u, v] = locate(overlay, event);
  const ray = AXES.map((row) => pose[row][0] * ((u - cx) / fx) + pose[row][1] * ((v - cy) / fy) + pose[row][2]);
  const depth = (USUAL_TOP_M - pose[2][3]) / ray[2];
  return [0, 1].map((row) => pose[row][3] + depth * ray[row]);
}

function toPixel({ intrinsics: { fx, fy, cx, cy, distortion }, camera_to_workspace: pose }, point) {
  const along = (column) => AXES.reduce((sum, row) => sum + pose[row][column] * (point[row] - pose[row][3]), 0);
  const [x, y] = [0, 1].map((column) => along(column) / Math.max(along(2), 0.01));
  const [k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0] = distortion ?? [];
  const r2 = x * x + y * y;
  const radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  return [
    cx + fx * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)),
    cy + fy * (y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)),
  ];
}
