from contextlib import closing

from tests.scripted import Hook, wait_until
from wallgrasp.cell.health import Health
from wallgrasp.devices.faults import CameraError


def test_a_trouble_comes_and_goes_while_another_probe_hangs():
    arm, camera = Hook(), Hook()
    camera.raises(CameraError("Unplugged."))
    with arm.held(), closing(Health([arm, camera], period_s=0.01)) as health:
        assert wait_until(lambda: health.troubles) == ["Unplugged."]
        camera.effect = lambda: None
        assert wait_until(lambda: health.troubles == [])
