"""The drawing that labs make the fingertip from must be the tool that the guard sweeps."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from wallgrasp.geometry.tool import Tool

DRAWING = ElementTree.parse(Path(__file__).parents[2] / "docs/images/fingertip.svg")


def test_its_outlines_and_dimensions_are_the_default_tools():
    tool = Tool()
    for name, slab in tool.parts(tool.opening_m).items():
        corners = DRAWING.find(f".//*[@data-part='{name}']").get("points").split()
        drawn_mm = np.array([corner.split(",") for corner in corners], float)
        assert drawn_mm == pytest.approx(1000 * slab.profile_m)

    written = {text.text for text in DRAWING.iterfind(".//{*}text") if text.text.isdecimal()}
    sizes_m = tool.finger_length_m, tool.finger_width_m, tool.finger_thickness_m
    assert written == {f"{1000 * m:g}" for m in (*sizes_m, tool.tip_thickness_m, tool.opening_m)}
