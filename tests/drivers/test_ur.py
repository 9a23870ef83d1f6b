"""The arm's driver, through the real ur_rtde, against the emulator."""

import os
import socket
from contextlib import closing
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from tests.emulated import (
    PARK,
    PATIENCE_S,
    SITE,
    grasp_motion,
    hop,
    needs_hardware_libraries,
    paused_in,
    prepared,
    run,
)
from tests.scripted import wait_until
from wallgrasp.devices.faults import HaltedError, RobotError
from wallgrasp.drivers.ur import dashboard, robotiq
from wallgrasp.drivers.ur.line import Line
from wallgrasp.drivers.ur.process import Controller
from wallgrasp.drivers.ur.robot import UrRobot
from wallgrasp.drivers.ur.robotiq import Squeeze
from wallgrasp.emulator.cell import EmulatedCell, emulated_arm
from wallgrasp.emulator.faults import Fault
from wallgrasp.emulator.network import HOSTS
from wallgrasp.emulator.remote import start_emulator
from wallgrasp.geometry.kinematics import Branch
from wallgrasp.geometry.motion import Activate, Motion, Phase
from wallgrasp.geometry.poses import coincide, shifted, tool_pose
from wallgrasp.geometry.site import Pace

pytestmark = needs_hardware_libraries


def assert_refused(cell, motion, words):
    moved_s = cell.emulator.truth().moved_s
    with pytest.raises(RobotError, match=words):
        cell.robot.prepare(motion)
    wait_until(lambda: not cell.emulator.truth().program_running)
    assert cell.emulator.truth().moved_s == moved_s


def test_the_flange_is_read_in_local_mode_whichever_tcp_is_active(emulated):
    pose, arm = tool_pose((0.1, 0.2, 0.05), 0.5, 1.2), emulated.robot.arm
    for _ in ("the pendant's TCP", "the driver's"):
        emulated.emulator.use_pendant(remote=False)
        emulated.emulator.hand_guide(pose)
        assert coincide(emulated.robot.posture().flange_to_base, arm.flange_to_base(pose), 1e-6)
        assert not emulated.emulator.truth().program_running
        emulated.emulator.use_pendant(remote=True)
        emulated.emulator.hand_guide(PARK)
        run(emulated.robot, hop((0.01, 0, 0)))


def test_the_payload_is_set_and_the_program_ends_with_the_motion(emulated):
    emulated.robot.arm = replace(emulated.robot.arm, payload_kg=1.37)
    with prepared(emulated.robot, hop()):
        assert emulated.emulator.truth().program_running
    truth = emulated.emulator.truth()
    assert (truth.payload_kg, truth.program_running) == (1.37, False)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Fault.LOCAL_MODE, "local mode"),
        (Fault.PROTECTIVE_STOP, "protective stop"),
        (Fault.EMERGENCY_STOP, "emergency stop"),
        (Fault.GRIPPER_FAULT, r"fault 14 \(overcurrent\)"),
        (Fault.GRIPPER_INACTIVE, "not activated"),
    ],
)
def test_an_arm_that_is_not_ready_is_refused_with_the_reason(emulated, fault, words):
    emulated.emulator.inject(fault)
    assert_refused(emulated, grasp_motion(), words)


def test_the_controller_checks_the_whole_motion_before_any_of_it(emulated):
    emulated.emulator.use_pendant(ceiling_m=PARK[2, 3] + 0.05)
    assert_refused(emulated, Motion(hop().steps, if_held=hop((0, 0, 0.1)).steps), "safety limits")


def test_a_motion_out_of_reach_another_branch_and_another_model_are_refused(emulated):
    arm = emulated.robot.arm
    assert_refused(emulated, hop((2.0, 0, 0)), "out of reach")
    emulated.robot.arm = replace(arm, park_joints_rad=arm.joints(PARK, Branch(-1, -1, 1)))
    assert_refused(emulated, hop(), "flipped")
    emulated.robot.arm = replace(arm, model="UR5e")
    assert_refused(emulated, hop(), "is a UR10e, but arm.model is UR5e")


def test_someone_elses_program_is_left_running(emulated):
    with socket.create_connection((emulated.emulator.host, 30003)) as script:
        script.sendall(b"def theirs():\n  sleep(1000)\nend\n")
        wait_until(lambda: emulated.emulator.truth().program_running)
    with pytest.raises(RobotError, match="Another program"):
        emulated.robot.prepare(hop())
    assert emulated.emulator.truth().program_running


def test_nothing_moves_unprepared_or_towards_a_pose_that_is_not_a_number(emulated):
    with pytest.raises(RobotError, match="not prepared"):
        emulated.robot.travel(shifted(PARK, (0.1, 0, 0)), 0.1, 50, Event())
    with prepared(emulated.robot, hop()), pytest.raises(RobotError, match="not a number"):
        emulated.robot.travel(shifted(PARK, (np.nan, 0, 0)), 0.1, 50, Event())


def test_a_motion_can_activate_the_gripper(emulated):
    emulated.emulator.inject(Fault.GRIPPER_INACTIVE)
    run(emulated.robot, Motion((Activate(Phase.PARK),)))
    assert run(emulated.robot, grasp_motion())
    assert emulated.emulator.truth().peak_force_n < 50


def test_a_halt_ends_an_activations_stroke(emulated):
    halt, emulator = Event(), emulated.emulator
    emulator.inject(Fault.GRIPPER_INACTIVE)
    with paused_in(emulated, Motion((Activate(Phase.PARK),)), halt, 0.1) as running:
        halt.set()
    with pytest.raises(HaltedError):
        running.result(PATIENCE_S)
    until_s = emulator.truth().time_s + 2
    wait_until(lambda: emulator.truth().time_s > until_s, 0.1)
    assert 0.01 < emulator.truth().opening_m < 0.08


def test_a_tcp_left_by_another_program_is_not_taken_for_exact(emulated):
    run(emulated.robot, hop((0.01, 0, 0)))
    assert emulated.robot.posture().exact
    with closing(UrRobot(emulated.robot.controller, emulated.robot.arm, SITE)) as restarted:
        assert not restarted.posture().exact


def test_a_low_speed_slider_stretches_the_deadline(emulated):
    emulated.emulator.use_pendant(speed_slider=0.05)
    started_s = emulated.emulator.truth().time_s
    run(emulated.robot, hop((0.1, 0, 0)))
    assert emulated.emulator.truth().moved_s - started_s > 15


def test_a_halt_brakes_the_arm_within_its_stopping_time(emulated):
    halt = Event()
    with paused_in(emulated, hop((0.5, 0, 0)), halt) as running:
        halted_s = emulated.emulator.truth().time_s
        halt.set()
    with pytest.raises(HaltedError):
        running.result(PATIENCE_S)
    assert 0 < emulated.emulator.truth().moved_s - halted_s <= 0.3


def test_the_gripper_is_sent_its_speed_and_force(emulated):
    robot, host = emulated.robot, emulated.emulator.host
    controller = replace(robot.controller, squeeze=Squeeze(speed=90, force=17))
    with closing(UrRobot(controller, robot.arm, SITE)) as gentle:
        run(gentle, Motion((Activate(Phase.PARK),)))
    with closing(Line(host, robotiq.PORT, PATIENCE_S)) as line:
        assert (line.ask("GET SPE"), line.ask("GET FOR")) == ("SPE 90", "FOR 17")


def test_a_cb3_needs_coarser_force_limits_and_then_grasps():
    arm = emulated_arm(SITE, "UR10")
    with (
        start_emulator(arm, SITE, None) as emulator,
        closing(EmulatedCell(emulator, arm, SITE)) as cell,
    ):
        identity = cell.robot.identity()
        assert (identity.model, identity.version, identity.remote) == ("UR10", (3, 15), True)
        assert_refused(cell, grasp_motion(), "cannot feel 8 N")
        assert run(cell.robot, grasp_motion(replace(SITE, pace=Pace(touch_limit_n=15))))


def test_an_absent_controller_is_named_by_its_address():
    host = HOSTS[-1 - os.getpid() % 100]
    robot = UrRobot(Controller(host), emulated_arm(SITE), SITE)
    with closing(robot), socket.socket() as reserved:
        # Bound and not listening: it refuses connections, and no emulator can move in.
        reserved.bind((host, dashboard.PORT))
        with pytest.raises(RobotError, match=f"No UR dashboard answers at {host}"):
            robot.prepare(hop())
        with pytest.raises(RobotError, match=f"No UR controller answers at {host}"):
            robot.posture()
