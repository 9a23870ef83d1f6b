import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from wallgrasp.drivers.ur.frames import from_ur, tcp_pose, tcp_to_flange, to_ur
from wallgrasp.geometry.arm import Arm, nominal_tool_to_flange
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.geometry.tool import Tool

ARM = Arm("UR5e", nominal_tool_to_flange(Tool()), tool_pose((0.3, -0.2, 0), np.pi / 2, 0))


@pytest.mark.parametrize("angle_rad", [0, 1e-9, 0.5, 2.1, np.pi - 1e-6, np.pi])
def test_a_rotation_vector_means_what_scipy_means_even_at_a_half_turn(angle_rad):
    for axis in np.random.default_rng(0).normal(size=(20, 3)):
        pose = np.eye(4)
        pose[:3, :3] = Rotation.from_rotvec(angle_rad * axis / np.linalg.norm(axis)).as_matrix()
        assert np.allclose(Rotation.from_rotvec(to_ur(pose)[3:]).as_matrix(), pose[:3, :3])
        assert np.allclose(from_ur(to_ur(pose)), pose)


def test_the_tcp_is_the_lower_fingertip_with_the_flanges_axes():
    assert to_ur(tcp_to_flange(ARM)) == pytest.approx([0.0425, 0, 0.155, 0, 0, 0])


def test_the_tcps_z_runs_along_the_fingers_in_the_bases_frame():
    pose = tcp_pose(ARM, tool_pose((0.1, 0.0, 0.0), 0.0, np.radians(30)))
    assert pose[:3] == pytest.approx([0.3, -0.1, 0])
    assert Rotation.from_rotvec(pose[3:]).apply([0, 0, 1]) == pytest.approx([0, 0.75**0.5, -0.5])
