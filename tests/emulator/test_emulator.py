"""The emulator itself: where it listens, and the controller behaviour that the tests rely on."""

import multiprocessing
import socket
import struct
from ipaddress import ip_address
from multiprocessing import AuthenticationError

import pytest

from tests.emulated import PARK, SITE, grasp_motion, hop, needs_hardware_libraries, prepared, run
from wallgrasp.devices.faults import DeviceError
from wallgrasp.drivers.ur.frames import tcp_pose, tcp_to_flange, to_ur
from wallgrasp.emulator import controller as ur
from wallgrasp.emulator.cell import emulated_arm
from wallgrasp.emulator.remote import Emulator, start_emulator
from wallgrasp.geometry.poses import coincide, shifted
from wallgrasp.sim.suites import lay_out
from wallgrasp.sim.world import World
from wallgrasp.wire.errors import InputError

ARM, FAR = emulated_arm(SITE), shifted(PARK, (0.3, 0, 0))


def command(controller, code, *numbers):
    registers = {f"input_double_register_{k}": number for k, number in enumerate(numbers)}
    for written in (code, 0):
        controller.write(registers | {"input_int_register_0": written, "input_int_register_1": 1})
        controller.tick()


def ticked(controller, ticks):
    for _ in range(ticks):
        controller.tick()
    return controller.world.tool_to_workspace


@pytest.fixture
def moving():
    controller = ur.Controller(ARM, World(lay_out("low", 0), SITE.tool, PARK))
    controller.load_program()
    command(controller, 29, *to_ur(tcp_to_flange(ARM)))
    command(controller, 3, *tcp_pose(ARM, FAR), 0.25, 1.0)
    ticked(controller, 30)
    return controller


def test_without_a_watchdog_a_move_outlives_its_client(moving):
    assert coincide(ticked(moving, 200), FAR, 1e-4)


def test_a_starved_watchdog_ends_the_program_and_its_move(moving):
    command(moving, 35, 10.0)
    assert not coincide(ticked(moving, 200), FAR, 0.1)
    assert moving.program is None


def test_a_move_paused_by_a_safeguard_resumes_unasked(moving):
    moving.enter_safety_mode(ur.SAFEGUARD_STOP)
    assert not coincide(ticked(moving, 200), FAR, 0.1)
    moving.enter_safety_mode(ur.NORMAL)
    assert coincide(ticked(moving, 200), FAR, 1e-4)


def test_driving_into_the_table_is_a_protective_stop(moving):
    command(moving, 3, *tcp_pose(ARM, shifted(FAR, (-0.1, 0, -0.5))), 0.25, 1.0)
    ticked(moving, 300)
    assert moving.outputs()["safety_mode"] == ur.PROTECTIVE_STOP


def test_two_emulators_take_two_loopback_addresses_and_leave_no_process():
    before = set(multiprocessing.active_children())
    with start_emulator(ARM, SITE, None) as one, start_emulator(ARM, SITE, None) as other:
        assert one.host != other.host
        assert all(ip_address(emulator.host).is_loopback for emulator in (one, other))
        with pytest.raises(AuthenticationError):
            Emulator(one.address, other.key).truth()
        assert coincide(one.truth().tool_to_workspace, PARK)
    assert set(multiprocessing.active_children()) == before
    with pytest.raises(DeviceError, match="process has ended"):
        one.truth()


@needs_hardware_libraries
def test_rubbish_on_its_ports_does_not_disturb_it(emulated):
    for port in (30004, 30003, 29999, 63352):
        for rubbish in (struct.pack(">HB", 4, ord("U")) + b"\x63", b"\0\0\xff\n", b"SET POS x\n"):
            with socket.create_connection((emulated.emulator.host, port)) as connection:
                connection.sendall(rubbish)
    assert run(emulated.robot, grasp_motion())


@needs_hardware_libraries
def test_bad_requests_are_refused_in_one_line(emulated):
    with pytest.raises(InputError, match="no suite 'nope'"):
        emulated.lay_scene("nope", 0)
    with pytest.raises(InputError, match="out of the arm's reach"):
        emulated.emulator.hand_guide(shifted(PARK, (3, 0, 0)))
    with prepared(emulated.robot, hop()), pytest.raises(InputError, match="while a program runs"):
        emulated.emulator.hand_guide(PARK)
