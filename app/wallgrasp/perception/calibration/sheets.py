"""What is printed: the ChArUco board, and the two markers that stay on the table.

A sheet's frame has its origin in the middle of the paper, x to the right and y up the page.
"""

from functools import cache
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from wallgrasp.geometry.arrays import Grey, Points

PIXEL_M = 0.0001
PAGE_M = 0.278, 0.210
"""It fits inside both A4 and US Letter."""
SQUARES, SQUARE_M = (7, 5), 0.036
MARKER_M, MARKER_PAPER_M = 0.072, 0.100
MARKER_IDS = 48, 49
"""Past the board's own."""

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
BOARD = cv2.aruco.CharucoBoard(SQUARES, SQUARE_M, 0.75 * SQUARE_M, DICTIONARY)

_BOARD_M = np.multiply(SQUARES, SQUARE_M)
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

BOARD_CORNERS_M: Points = _SQUARE * _BOARD_M
"""A, B, C and D: the pattern's outer corners, which the fingertip touches."""
CROSSINGS_M: Points = (np.asarray(BOARD.getChessboardCorners())[:, :2] - _BOARD_M / 2) * (1, -1)
"""Where four squares meet, by OpenCV's id."""
MARKER_CORNERS_M: Points = _SQUARE[::-1] * MARKER_M
"""In OpenCV's order."""


@cache
def board_sheet() -> Grey:
    page = Image.new("L", _pixels(*PAGE_M), 255)
    _paste(page, np.asarray(BOARD.generateImage(_pixels(*_BOARD_M)), np.uint8), 0.0)
    for letter, (x_m, y_m) in zip("ABCD", BOARD_CORNERS_M, strict=True):
        _write(page, letter, x_m - np.sign(x_m) * 0.003, y_m + np.sign(y_m) * 0.005, 0.006)
    note = f"wallgrasp board. Print at actual size: A to B is {1000 * _BOARD_M[0]:.0f} mm."
    _write(page, note, 0.0, -_BOARD_M[1] / 2 - 0.006, 0.003)
    return np.asarray(page)


@cache
def marker_sheet(marker_id: int) -> Grey:
    """One marker, as it is once cut out."""
    paper = Image.new("L", _pixels(MARKER_PAPER_M, MARKER_PAPER_M), 255)
    marker = DICTIONARY.generateImageMarker(marker_id, round(MARKER_M / PIXEL_M))
    _paste(paper, np.asarray(marker, np.uint8), 0.0)
    ImageDraw.Draw(paper).rectangle((0, 0, paper.width - 1, paper.height - 1), outline=0, width=2)
    return np.asarray(paper)


@cache
def printable_pdf() -> bytes:
    """Two pages at true scale: the board, then the markers."""
    markers = Image.new("L", _pixels(*PAGE_M), 255)
    for marker_id, x_m in zip(MARKER_IDS, (-0.06, 0.06), strict=True):
        _paste(markers, marker_sheet(marker_id), x_m)
    note = "wallgrasp markers. Cut along the thin lines, and tape them down for good."
    _write(markers, note, 0.0, -0.065, 0.004)
    first, second = (
        page.convert("1", dither=Image.Dither.NONE)
        for page in (Image.fromarray(board_sheet()), markers)
    )
    document = BytesIO()
    first.save(document, "PDF", resolution=0.0254 / PIXEL_M, save_all=True, append_images=[second])
    return document.getvalue()


def _pixels(width_m: float, height_m: float) -> tuple[int, int]:
    return round(width_m / PIXEL_M), round(height_m / PIXEL_M)


def _paste(page: Image.Image, pattern: Grey, x_m: float) -> None:
    rows, columns = pattern.shape
    left = (page.width - columns) // 2 + round(x_m / PIXEL_M)
    page.paste(Image.fromarray(pattern), (left, (page.height - rows) // 2))


def _write(page: Image.Image, text: str, x_m: float, y_m: float, size_m: float) -> None:
    at = page.width / 2 + x_m / PIXEL_M, page.height / 2 - y_m / PIXEL_M
    font = ImageFont.load_default(size_m / PIXEL_M)
    ImageDraw.Draw(page).text(at, text, fill=0, font=font, anchor="mm")
