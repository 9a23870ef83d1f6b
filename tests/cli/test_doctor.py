import os
import socket

from tests.emulated import needs_hardware_libraries
from wallgrasp.cell.commissioning.checkup import PORTS
from wallgrasp.emulator.network import HOSTS


def states(printed):
    return {line[8:23].strip(): line[:8].strip() for line in printed.splitlines()}


def test_a_simulated_cell_has_nothing_to_check(wallgrasp):
    assert "no links to check" in wallgrasp("doctor")[0]


@needs_hardware_libraries
def test_the_emulated_cell_passes_every_check(wallgrasp):
    code, printed = wallgrasp("doctor", "--robot", "emulated", "--data-dir", "data")
    assert (code, set(states(printed).values())) == (0, {"ok"})


@needs_hardware_libraries
def test_with_nothing_connected_each_missing_link_is_named(wallgrasp, tmp_path):
    host = HOSTS[-1 - os.getpid() % 100]
    (tmp_path / "cell.toml").write_text(
        f"robot = 'ur'\n[arm]\nhost = '{host}'\nmodel = 'UR5e'\n[camera]\nserial = 'absent'"
    )
    with socket.socket() as reserved:
        reserved.bind((host, next(iter(PORTS))))  # It refuses, and no emulator can move in.
        code, printed = wallgrasp("doctor", "--data-dir", "data")
    failed = [link for link, state in states(printed).items() if state != "skipped"]
    assert (code, failed) == (1, ["USB", "Ports", "Calibration"])
    assert f"Nothing answers at {host}" in printed
