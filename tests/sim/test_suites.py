import gymnasium
import numpy as np
import pytest
import shapely
from gymnasium.utils.env_checker import check_env

from tests.scenes import D400, SITE, frame, slanting
from wallgrasp.perception.heightmap import survey
from wallgrasp.sim.env import WallGraspEnv
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.suites import EVALUATION_SEEDS, SUITES, TRAINING_SEEDS, VALIDATION_SEEDS, lay_out
from wallgrasp.wire.errors import InputError


@pytest.mark.parametrize("suite", SUITES)
def test_a_seed_fixes_the_scene_and_its_noise(suite):
    first, again, other = (
        Episode(lay_out(suite, seed), SITE, (160, 120)).camera.capture() for seed in (7, 7, 8)
    )
    assert np.array_equal(first.depth, again.depth)
    assert np.array_equal(first.color, again.color)
    assert not np.array_equal(first.depth, other.depth)


@pytest.mark.parametrize("suite", SUITES)
def test_objects_start_clear_of_everything_else(suite):
    for seed in VALIDATION_SEEDS[:40]:
        laid = lay_out(suite, seed)
        fixed = shapely.union_all([shapely.Polygon(solid.footprint_m) for solid in laid.solids])
        assert not any(fixed.intersects(shapely.Polygon(flat.outline_m)) for flat in laid.objects)


def test_the_papers_suites_have_the_papers_walls():
    low, tall = (
        [lay_out(suite, seed).solids for seed in VALIDATION_SEEDS[:40]] for suite in ("low", "tall")
    )
    assert {len(walls) for walls in low} == {1, 2}
    assert all(0.005 <= wall.size_m[2] <= 0.03 for walls in low for wall in walls)
    assert {(wall.size_m[0], wall.size_m[2]) for (wall,) in tall} == {(0.05, 0.25)}


def test_training_never_draws_an_evaluation_scene():
    assert (
        EVALUATION_SEEDS.stop
        <= VALIDATION_SEEDS.start
        < VALIDATION_SEEDS.stop
        <= TRAINING_SEEDS.start
    )
    assert WallGraspEnv().reset(seed=0)[1]["scene"] in TRAINING_SEEDS


def test_an_unknown_suite_is_told_the_known_ones():
    with pytest.raises(InputError, match="low, tall, varied"):
        lay_out("lo", 1)


def test_the_tables_noise_is_that_measured_on_a_d400():
    assert 0.0014 < survey(frame(noise=D400, camera=slanting(0, 20)), SITE).noise_m < 0.0024


def test_the_environment_passes_gymnasiums_checks():
    env = gymnasium.make("WallGrasp-v0", suite="varied").unwrapped
    check_env(env, skip_render_check=True)
    assert env.action_space.nvec.tolist() == [3, 40, 40]


def test_the_environment_ends_after_fifteen_actions_without_a_grasp():
    env = WallGraspEnv()
    env.reset(options={"scene": 0})
    steps = [env.step(np.array([0, 0, 0])) for _ in range(15)]
    assert [step[1:4] for step in steps] == [(0, False, False)] * 14 + [(0, False, True)]
