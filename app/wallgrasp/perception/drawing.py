"""Pictures for people: a frame, its height map, and a Prediction's Q maps over that."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from wallgrasp.geometry.arrays import Field, Grey, Points, Rgb
from wallgrasp.geometry.grid import MAP_GRID, WORKSPACE_M
from wallgrasp.wire.prediction import Prediction

MARGIN_M = 0.08
"""How much of the height map a sheet shows around the workspace."""
EXTENT_M = (MAP_GRID.origin_m, WORKSPACE_M - MAP_GRID.origin_m)
PIXELS_PER_M = 800
SIDE_PX = round((WORKSPACE_M + 2 * MARGIN_M) * PIXELS_PER_M)
RELIEF_PX = round(MAP_GRID.cells * MAP_GRID.cell_m * PIXELS_PER_M)
GREY_OF_HEIGHT = ((0.003, 0.009, 0.03, 0.10), (40, 80, 150, 220))
"""Heights in metres and their greys: flat through the table's noise, steep for a low wall."""
OPACITY_OF_Q = ((0.0, 0.25), (0.55, 0.95))
"""The height map shows through where there is no Q to read."""
VIEW_WIDTH_PX = 848
SHEET_COLUMNS = 4
BAND_PX = 40

Color = tuple[int, int, int]
WHITE: Color = (255, 255, 255)
INK: Color = (14, 17, 22)
PALE: Color = (200, 208, 218)
GOAL: Color = (62, 207, 142)
ACTION: Color = (255, 106, 61)
"""Outside the scale's hues, and outlined so that it does not depend on hue at all."""

_HATCHING = np.where(np.add.outer(*[np.arange(RELIEF_PX)] * 2) % 12 > 1, 20, 48).astype(np.uint8)
_RAMP = np.arange(256, dtype=np.uint8)[None]
SCALE = cv2.applyColorMap(_RAMP, cv2.COLORMAP_VIRIDIS)[0, :, ::-1]
"""Q from 0 to 1, the same in every picture. Viridis reads alike with any colour vision."""


def scale_colors(count: int) -> list[str]:
    """Evenly spaced CSS colours of the scale, for a legend."""
    return [f"#{bytes(color).hex()}" for color in _colored(np.linspace(0, 1, count))]


def draw_heatmaps(height_m: Field, q_maps: Field | None, prediction: Prediction) -> Rgb:
    """Every direction's heatmap on one sheet, with titles and the scale; or a poke and its goal."""
    middle = slice((RELIEF_PX - SIDE_PX) // 2, (RELIEF_PX + SIDE_PX) // 2)
    ground = np.dstack([relief(height_m)[middle, middle]] * 3)
    if q_maps is None:
        for shape, color in ((prediction.goal, GOAL), (prediction.target, WHITE)):
            if shape:
                _outline(ground, _from_above(shape.outline_m), color, 2)
        if poke := prediction.action:
            _stroke(ground, *_from_above([poke.start_m, (poke.x_m, poke.y_m)]))
        return ground

    columns = min(len(q_maps), SHEET_COLUMNS)
    rows, row_px = math.ceil(len(q_maps) / columns), BAND_PX + SIDE_PX
    sheet = np.full((rows * row_px + 2 * BAND_PX, columns * SIDE_PX, 3), INK, np.uint8)
    for index, (q_map, angle_deg) in enumerate(zip(q_maps, prediction.angles_deg, strict=True)):
        top, left = index // columns * row_px, index % columns * SIDE_PX
        panel = _heatmap(ground, q_map, prediction, angle_deg)
        sheet[top + BAND_PX : top + row_px, left + 2 : left + SIDE_PX - 2] = panel[:, 2:-2]
        _write(sheet, f"{angle_deg:g} deg    best Q {q_map.max():.2f}", left + 12, top + 27, 0.6)

    top, action = rows * row_px, prediction.action
    _write(sheet, "Q  0", 12, top + 30, 0.55)
    sheet[top + 16 : top + 32, 60 : 60 + len(SCALE)] = SCALE
    _write(sheet, "1", 68 + len(SCALE), top + 30, 0.55)
    verdict = prediction.status.replace("_", " ")
    if action:
        verdict = (
            f"{action.expect} at ({action.x_m * 100:.1f}, {action.y_m * 100:.1f}) cm, "
            f"{action.angle_deg:g} deg, Q {action.q:.2f}"
        )
    _write(sheet, verdict, 12, top + 62, 0.55)
    return sheet


def photograph(depth: NDArray[Any], color: Rgb | None) -> Rgb:
    """A frame's colour, or else its depth in grey, no larger than a page shows it."""
    picture = _in_grey(depth) if color is None else color
    if (zoom := VIEW_WIDTH_PX / picture.shape[1]) >= 1:
        return picture
    return np.asarray(cv2.resize(picture, None, None, zoom, zoom, cv2.INTER_AREA), np.uint8)


def _heatmap(ground: Rgb, q_map: Field, prediction: Prediction, angle_deg: float) -> Rgb:
    picture, margin_px = ground.copy(), round(MARGIN_M * PIXELS_PER_M)
    inside = picture[margin_px:-margin_px, margin_px:-margin_px]
    zoom = len(inside) // len(q_map)
    cells = q_map[::-1]
    heat, opacity = (
        layer.repeat(zoom, axis=0).repeat(zoom, axis=1)
        for layer in (_colored(cells), np.interp(cells, *OPACITY_OF_Q).astype(np.float32))
    )
    inside[:] = cv2.blendLinear(heat, inside, opacity, 1 - opacity)

    for cm in range(0, round(WORKSPACE_M * 100) + 1, 10):
        x, y = _from_above((cm / 100, cm / 100)).round().astype(int).tolist()
        _write(picture, str(cm), x - 6 * len(str(cm)), SIDE_PX - 10, 0.6)
        _write(picture, str(cm), 8, y + 6, 0.6)
    _write(picture, "cm", 8, SIDE_PX - 10, 0.6)

    if prediction.target:
        _outline(picture, _from_above(prediction.target.outline_m), WHITE, 2)
    action = prediction.action
    if action and math.isclose(action.angle_deg, angle_deg, abs_tol=0.01):
        _stroke(picture, *_from_above([action.start_m, (action.x_m, action.y_m)]))
    return picture


def relief(height_m: Field) -> Grey:
    """The whole map, with y up. Higher is lighter, and what was not seen is hatched."""
    shown, size = height_m[::-1], (RELIEF_PX, RELIEF_PX)
    grey = np.interp(np.nan_to_num(shown), *GREY_OF_HEIGHT).astype(np.uint8)
    unseen = cv2.resize(np.isnan(shown).astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    return np.where(unseen, _HATCHING, cv2.resize(grey, size))


def _in_grey(depth: NDArray[Any]) -> Rgb:
    seen = np.isfinite(depth) & (depth > 0)
    near, far = np.percentile(depth[seen], (1, 99)) if seen.any() else (0, 1)
    grey = np.where(seen, np.interp(depth, (near, far), (255, 60)), 0)
    return np.dstack([grey.astype(np.uint8)] * 3)


def _colored(q: ArrayLike) -> Rgb:
    return np.asarray(SCALE[np.rint(np.clip(q, 0, 1) * 255).astype(np.uint8)], np.uint8)


def _from_above(points_m: ArrayLike) -> Points:
    pixels = (np.asarray(points_m, np.float64) + MARGIN_M) * PIXELS_PER_M
    return pixels * (1, -1) + (-0.5, SIDE_PX - 0.5)


def _whole(pixels: Points) -> NDArray[np.int32]:
    return np.rint(np.clip(pixels, -1e4, 1e4)).astype(np.int32)


def _outline(picture: Rgb, pixels: Points, color: Color, width: int) -> None:
    cv2.polylines(picture, [_whole(pixels)], True, color, width, cv2.LINE_AA)


def _stroke(picture: Rgb, start: Points, end: Points) -> None:
    """An arrow from where the fingertip lands to a ring at the action point."""
    ring_px = 8
    tip = end - (end - start) * (ring_px + 3) / max(float(np.linalg.norm(end - start)), 1)
    tail, head, centre = (_whole(point).tolist() for point in (start, tip, end))
    for color, width in ((INK, 7), (ACTION, 3)):
        cv2.arrowedLine(picture, tail, head, color, width, cv2.LINE_AA, tipLength=0.22)
        cv2.circle(picture, centre, ring_px, color, width - 1, cv2.LINE_AA)


def _write(picture: Rgb, text: str, x: int, y: int, size: float) -> None:
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, PALE, 1, cv2.LINE_AA)
