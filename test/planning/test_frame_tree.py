import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp
from support.arms import load

from robotic_arm_ik import InputError, lie
from robotic_arm_ik.planning.frame_tree import FrameTree, Sample, pose_in_base

ARM = load("industrial_arm")
POSITIONS = dict(zip(ARM.joint_names, ARM.home))
TURNS = Rotation.from_rotvec([[0.1, 0.2, 0.3], [1.0, -0.5, 0.2]])


@pytest.fixture
def tree():
    tree = FrameTree()
    tree.add("base_link", Sample(0, "world", (1, 0, 0), (0, 0, 0, 1)), static=True)
    tree.add("lens", Sample(0, "tool0", (0, 0, 0.1), (0, 0, 0, 1)), static=True)
    tree.add("moon", Sample(0, "earth", (0, 0, 0), (0, 0, 0, 1)), static=True)
    for stamp, x, turn in ((11.0, 4, TURNS[1]), (10.5, 2, TURNS[0])):
        tree.add("camera", Sample(stamp, "world", (x, 0, 0), turn.as_quat()), static=False)
    return tree


def test_a_moving_frame_is_taken_at_the_stamp(tree):
    pose = pose_in_base(tree, ARM, POSITIONS, "", "camera", 10.625, 0.5)
    assert pose[:3, 3] == pytest.approx([1.5, 0, 0])
    assert pose[:3, :3] == pytest.approx(Slerp([0, 1], TURNS)(0.25).as_matrix())


def test_the_robots_joints_stand_in_for_missing_tf(tree):
    pose = pose_in_base(tree, ARM, POSITIONS, "", "lens", 10.0, 0.5)
    assert pose == pytest.approx(ARM.fk(ARM.home) @ lie.pose((0, 0, 0.1)))


@pytest.mark.parametrize("frame", ["left/tool0", "tool0"])
def test_a_prefix_may_be_left_out(frame):
    pose = pose_in_base(FrameTree(), ARM, POSITIONS, "left/", frame, 10.0, 0.5)
    assert pose == pytest.approx(np.array(ARM.fk(ARM.home)))


@pytest.mark.parametrize(
    ("frame", "time", "cause"),
    [
        ("camra", 10.6, "did you mean 'camera'"),
        ("camera", 9.0, "not at 9.000"),
        ("camera", 12.0, "not at 12.000"),
        ("moon", 10.6, "not connected"),
    ],
)
def test_a_frame_that_cannot_be_known_is_refused(tree, frame, time, cause):
    with pytest.raises(InputError, match=cause):
        pose_in_base(tree, ARM, POSITIONS, "", frame, time, 0.5)
