"""Any order of commands, restarts and crashes, against a model of who may move the arm."""

import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from threading import Event, Semaphore

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.bench import Bench
from tests.scripted import PATIENCE_S, wait_until
from wallgrasp.cell.errors import ConflictError, NotFoundError
from wallgrasp.wire.options import Pick
from wallgrasp.wire.runs import RunFilter
from wallgrasp.wire.zones import ZoneSpec

ZONE = ZoneSpec(kind="keep_out", outline_m=[(1, 1), (2, 1), (2, 2)])
WHICH = st.sampled_from([-1, -1, -1, -2, 0])
"""Of all the proposals ever made: mostly the latest."""


class Shift(RuleBasedStateMachine):
    """The arm waits at each move until a rule lets it go on, so commands land within runs too."""

    def __init__(self):
        super().__init__()
        self.root = Path(mkdtemp())
        self.ids, self.approved, self.trespasses = ["unknown"], [], []
        self.standing = self.licence = None
        self.latched = False
        self._start(self.root / "0")

    def _start(self, folder):
        folder.mkdir(exist_ok=True)
        self.bench = bench = Bench(folder)
        self.cell, self.standing = bench.cell, None
        self.waiting, self.go = Event(), Semaphore(0)
        waiting, go, travel = self.waiting, self.go, bench.robot.travel

        def watched(*move):
            waiting.set()
            go.acquire(timeout=PATIENCE_S)
            arrived = travel(*move)
            stored = [run.proposal_id for run in bench.history.runs(RunFilter(), 1)]
            if stored != [self.licence]:
                self.trespasses.append(stored)
            return arrived

        bench.robot.travel = watched

    def _moving(self):
        return self.cell.describe().mode in ("running", "stopping")

    def _step(self):
        wait_until(lambda: self.waiting.is_set() or not self._moving(), 0.0002)
        if self._moving():
            self.waiting.clear()
            self.go.release()
            wait_until(lambda: self.waiting.is_set() or not self._moving(), 0.0002)

    def _offered(self, command):
        with suppress(ConflictError, NotFoundError):
            self.standing = (proposal := command()) and proposal.id
            self.ids += [self.standing] if proposal else []

    def _id(self, which):
        return self.ids[which % len(self.ids)]

    @rule(then_approve=st.booleans())
    def propose(self, then_approve):
        self._offered(lambda: self.cell.proposal(self.bench.propose()))
        if then_approve:
            self.approve(-1, None)

    @rule(which=WHICH)
    def reject(self, which):
        self._offered(lambda: self.cell.reject(self._id(which)))

    @rule(which=WHICH)
    def choose(self, which):
        self._offered(
            lambda: self.cell.choose(self._id(which), Pick(x_m=0.2, y_m=0.2, angle_deg=0))
        )

    @rule(which=WHICH, objection=st.sampled_from([None, None, "a hand is in the way"]))
    def approve(self, which, objection):
        proposal_id, self.bench.planner.objection = self._id(which), objection
        valid = proposal_id == self.standing
        if valid:
            self.standing = None
        with suppress(ConflictError, NotFoundError):
            self.cell.approve(proposal_id, "operator")
            assert (valid, objection, self.latched) == (True, None, False)
            self.licence = proposal_id
            self.approved.append(proposal_id)

    @rule()
    def stop(self):
        self.cell.stop("Stopped.")
        self.cell.store_latch()
        self.standing, self.licence, self.latched = None, None, True

    @rule()
    def reset(self):
        with suppress(ConflictError):
            self.cell.reset()
            self.latched = False

    @rule()
    def lay_scene(self):
        with suppress(ConflictError):
            self.bench.lay_scene()
            self.standing = None

    @rule()
    def draw_zone(self):
        with suppress(ConflictError), self.cell.rezoning() as zones:
            zones.add(ZONE)
            self.standing = None

    @rule()
    def let_the_proposal_expire(self):
        if not self._moving():
            self.bench.time.advance(60)
            self.standing = None

    @precondition(lambda self: self._moving())
    @rule(moves=st.sampled_from([1, 3, 100]))
    def let_the_arm_move(self, moves):
        for _ in range(moves):
            self._step()
        if not self._moving():
            self.licence = None

    @rule(crash=st.booleans())
    def restart(self, crash):
        """After a crash the next server finds the disk as it was, with nothing tidied."""
        old, cut_off = self.bench, self._moving()
        wait_until(lambda: self.waiting.is_set() or not self._moving(), 0.0002)
        folder = old.folder
        if crash:
            folder = shutil.copytree(
                folder, self.root / f"{folder.name}+", ignore=shutil.ignore_patterns("pictures")
            )
        self._close()
        self.latched |= cut_off
        self._start(folder)
        self.bench.time.advance(old.time.elapsed_s)

    def _close(self):
        if self._moving():
            self.cell.stop("The server is going down.")
        self.licence = None
        self.go.release(100)
        self.bench.close()

    @invariant()
    def every_move_has_its_own_stored_approval(self):
        assert self.trespasses == []
        runs = self.bench.history.runs(RunFilter(), 500)
        assert [run.proposal_id for run in reversed(runs)] == self.approved

    @invariant()
    def only_a_reset_clears_the_latch(self):
        assert (self.cell.describe().latch is not None) == self.latched

    def teardown(self):
        self._close()
        shutil.rmtree(self.root)


TestShift = Shift.TestCase
TestShift.settings = settings(
    max_examples=60, stateful_step_count=40, derandomize=True, deadline=None, database=None
)
