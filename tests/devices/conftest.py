import pytest

from tests.emulated import (  # noqa: F401
    SCENE,
    SITE,
    emulated,
    emulated_cell,
    needs_hardware_libraries,
)
from wallgrasp.sim.cell import SimCell


@pytest.fixture(params=["simulated", pytest.param("drivers", marks=needs_hardware_libraries)])
def cell(request):
    """The simulated devices, then the UR and RealSense drivers on the emulator."""
    if request.param == "drivers":
        return request.getfixturevalue("emulated")
    cell = SimCell(SITE, None)
    cell.lay_scene(*SCENE)
    return cell
