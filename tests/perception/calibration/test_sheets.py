import re

import numpy as np
import pytest

from wallgrasp.perception.calibration import sheets


def test_both_pages_fit_a4_and_letter_at_ten_pixels_to_the_millimetre():
    pdf = sheets.printable_pdf()
    boxes = re.findall(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", pdf)
    assert np.array(boxes, float) * 25.4 / 72 == pytest.approx(np.array([(278, 210)] * 2))
    assert re.findall(rb"/Width (\d+)\s*/Height (\d+)", pdf) == [(b"2780", b"2100")] * 2


def test_the_corners_to_touch_are_the_patterns_black_corners():
    page = sheets.board_sheet()
    for x_m, y_m in sheets.BOARD_CORNERS_M:
        column, row = round(1390 + x_m * 1e4), round(1050 - y_m * 1e4)
        around = page[row - 10 : row + 10, column - 10 : column + 10]
        inward = around[:: int(np.sign(y_m)), :: -int(np.sign(x_m))][10:, 10:]
        assert (inward == 0).all()
        assert (around == 0).sum() == inward.size
