import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp
from support.arms import load

from robotic_arm_ik import InputError, lie
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.ros.scene.frame_tree import FrameTree, TransformSample, pose_in_base

ARM = load("industrial_arm")
MEASURED = JointStates(ARM.robot)
MEASURED.update(ARM.joint_names, ARM.home, (), 10.0, 10.0)
TURNS = Rotation.from_rotvec([[0.1, 0.2, 0.3], [1.0, -0.5, 0.2]])


@pytest.fixture
def tree():
    tree = FrameTree()
    tree.add("base_link", TransformSample(0, "world", (1, 0, 0), (0, 0, 0, 1)), static=True)
    tree.add("lens", TransformSample(0, "tool0", (0, 0, 0.1), (0, 0, 0, 1)), static=True)
    tree.add("moon", TransformSample(0, "earth", (0, 0, 0), (0, 0, 0, 1)), static=True)
    for stamp, x, turn in ((11.0, 4, TURNS[1]), (10.5, 2, TURNS[0])):
        tree.add("camera", TransformSample(stamp, "world", (x, 0, 0), turn.as_quat()), static=False)
    return tree


def test_a_moving_frame_is_taken_at_the_stamp(tree):
    pose = pose_in_base(tree, ARM, MEASURED, "", "camera", 10.625, 0.5)
    assert pose[:3, 3] == pytest.approx([1.5, 0, 0])
    assert pose[:3, :3] == pytest.approx(Slerp([0, 1], TURNS)(0.25).as_matrix())


def test_the_robots_joints_stand_in_for_missing_tf(tree):
    pose = pose_in_base(tree, ARM, MEASURED, "", "lens", 10.0, 0.5)
    assert pose == pytest.approx(ARM.fk(ARM.home) @ lie.pose((0, 0, 0.1)))


@pytest.mark.parametrize(
    ("time", "turned"), [(9.65, 0.25), (9.8, 0.2), (9.9, 0.0), (10.0, 0.0), (10.1, 0.0)]
)
def test_past_the_end_of_tf_a_joint_is_taken_from_the_nearer_source(tree, time, turned):
    joint = ARM.robot.joints[ARM.joint_names[0]]
    for stamp, angle in ((9.6, 0.3), (9.7, 0.2)):
        pose = joint.child_in_parent(ARM.home[0] + angle)
        tree.add(
            joint.child,
            TransformSample(stamp, joint.parent, pose[:3, 3], lie.quaternion(pose)),
            False,
        )
    expected = ARM.fk(ARM.home + turned * np.eye(ARM.dof)[0])
    assert pose_in_base(tree, ARM, MEASURED, "", "tool0", time, 0.5) == pytest.approx(expected)


@pytest.mark.parametrize("frame", ["left/tool0", "tool0"])
def test_a_prefix_may_be_left_out(frame):
    pose = pose_in_base(FrameTree(), ARM, MEASURED, "left/", frame, 10.0, 0.5)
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
        pose_in_base(tree, ARM, MEASURED, "", frame, time, 0.5)
