import numpy as np
import pytest

from tests.scenes import box, guard
from wallgrasp.policy.scores import Scores
from wallgrasp.policy.targets import doubted_if_unsure


@pytest.mark.parametrize(("mark", "doubted"), [(0.97, False), (0.8, True)])
def test_a_target_that_the_network_is_unsure_of_is_doubted(mark, doubted):
    scene = guard(box()).scene
    target = scene.target
    scores = Scores(None, None, np.float32(mark) * target.mask, None)
    assert bool(doubted_if_unsure(target, scores, scene.map).doubt) == doubted
