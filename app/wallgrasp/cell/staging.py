"""The hand that sets a simulated cell's scene."""

from dataclasses import dataclass

from wallgrasp.devices.protocols import SimControl
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.wire.simulation import SimScene, Simulation


@dataclass
class Stagehand:
    sim: SimControl
    scene: SimScene | None = None
    revision: int = 0

    def describe(self) -> Simulation:
        return Simulation(suites=list(self.sim.suites), scene=self.scene, revision=self.revision)

    def lay(self, scene: SimScene) -> None:
        self.sim.lay_scene(scene.suite, scene.seed)
        self.scene, self.revision = scene, self.revision + 1

    def move(self, index: int, by: Displacement) -> None:
        self.sim.move_thing(index, by)
        self.revision += 1
