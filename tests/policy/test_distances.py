import numpy as np
import pytest
import torch
from scipy.ndimage import distance_transform_edt

from wallgrasp.policy import distances


def test_the_distance_to_the_nearest_wall_is_euclidean():
    walls = np.random.default_rng(0).random((40, 40)) < 0.004
    chance = torch.from_numpy(np.kron(walls, np.ones((2, 2), np.float32)))
    found = distances.to_nearest(chance[None, None])[0, 0, ::2, ::2] * distances.FAR
    wanted = (2 * distance_transform_edt(~walls)).clip(max=distances.FAR)
    assert found.numpy() == pytest.approx(wanted, abs=1e-3)


def test_runs_along_a_row_end_at_the_marks():
    marked = torch.tensor([False, True, False, False, True, False])
    far = distances.FAR
    assert (distances.back_to(marked) * far).tolist() == [far, 0, 1, 2, 0, 1]
    assert (distances.on_to(marked) * far).tolist() == [1, 0, 2, 1, 0, far]
