"""The emulator's process: its clock, and the port on which it is controlled.

The clock waits for the driver. While a program's watchdog is armed, a cycle runs only once the
client has answered the last, so a busy computer slows the emulated arm down and never trips the
watchdog. A client that has gone, or is cut off, is not waited for.
"""

import math
import time
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from threading import Thread

from wallgrasp.drivers.child import Parent
from wallgrasp.emulator.stage import Stage
from wallgrasp.geometry.arm import Arm
from wallgrasp.geometry.site import Site
from wallgrasp.sim.world import TICK_S
from wallgrasp.wire.errors import InputError

PATIENCE_S = 0.5
"""How long a cycle waits for a connected client. One that hangs trips the watchdog in the end."""
WAITING_SPEED = 4.0
"""The most while nothing moves, which would otherwise spin a core."""
MOST_CYCLES = 6
"""For one answer, in free flight when the clock is behind: well within the watchdog's time."""


def main(arm: Arm, site: Site, speed: float | None, key: bytes, parent: Parent) -> None:
    stage = Stage(arm, site)
    stage.expose()  # Compiles the renderer, so that the first look is not late.
    listener = Listener((stage.network.host, 0), backlog=16, authkey=key)
    Thread(target=_accept, args=(listener, stage), daemon=True).start()
    parent.send(listener.address)

    network, last_s = stage.network, time.monotonic()
    while parent.receive(0) is None:
        due_s = last_s + _period_s(stage, speed or math.inf)
        patient = _in_step(stage) and not network.heard
        wake_s = max(due_s, last_s + PATIENCE_S) if patient else due_s
        wait_s = TICK_S / 5 if stage.paused else min(wake_s - time.monotonic(), TICK_S)
        ready = network.wait(wait_s)
        with stage.lock:
            network.serve(ready)
            if stage.paused or (now_s := time.monotonic()) < wake_s:
                continue
            cycles = _run(stage, (now_s - due_s) * (speed or math.inf) / TICK_S)
            network.publish()
        last_s = now_s if patient else max(due_s + (cycles - 1) * (due_s - last_s), now_s - TICK_S)


def _in_step(stage: Stage) -> bool:
    program, network = stage.controller.program, stage.network
    armed = program and program.watchdog_s and not program.paused
    return bool(armed and network.controlled and not network.silent)


def _period_s(stage: Stage, speed: float) -> float:
    controller = stage.controller
    if not _in_step(stage):
        return TICK_S
    if controller.time_s < stage.eventful_until_s:
        return TICK_S / min(speed, stage.eventful_speed)
    busy = controller.servo.moving or controller.gripper.moving or controller.commanded
    return TICK_S / (speed if busy else min(speed, WAITING_SPEED))


def _run(stage: Stage, cycles_behind: float) -> int:
    """Samples are skipped only while they could tell the driver nothing new."""
    controller, cycles = stage.controller, 1
    felt_n = controller.world.force_n
    stage.tick()
    while (
        cycles < min(MOST_CYCLES, cycles_behind)
        and _in_step(stage)
        and controller.servo.moving
        and not stage.paused
        and controller.time_s > stage.eventful_until_s
        and math.dist(controller.world.force_n, felt_n) < 0.5
    ):
        stage.tick()
        cycles += 1
    return cycles


def _accept(listener: Listener, stage: Stage) -> None:
    while True:
        with suppress(AuthenticationError, EOFError, OSError):
            Thread(target=_answer, args=(listener.accept(), stage), daemon=True).start()


def _answer(connection: Connection, stage: Stage) -> None:
    with connection, suppress(EOFError, OSError):
        method, arguments = connection.recv()
        try:
            connection.send(getattr(stage, method)(*arguments))
        except InputError as error:
            connection.send(error)
