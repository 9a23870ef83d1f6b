from dataclasses import replace

import pytest

from tests.scenes import D400, layout
from wallgrasp.sim.cell import SimCell, simulated_site


@pytest.fixture(scope="module")
def look():
    """Frames of some things under these Fittings, with the camera's true pose unless told one."""
    sim = SimCell(simulated_site(), None)

    def look(fittings, *things, count=1, believed=None):
        sim.fit(fittings)
        sim.lay(layout(*things, noise=D400))
        frames = [sim.camera.capture() for _ in range(count)]
        return [replace(frame, camera=believed or frame.camera) for frame in frames]

    return look
