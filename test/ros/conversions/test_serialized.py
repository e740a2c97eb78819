"""What we read and write as bytes is what rclpy's own conversion gives."""

import numpy as np
import pytest
from control_msgs.msg import JointTrajectoryControllerState
from rclpy.serialization import deserialize_message, serialize_message
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from robotic_arm_ik import lie
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.ros.conversions.controller_cdr import read_controller_state
from robotic_arm_ik.ros.conversions.joint_state_cdr import JointStateReader
from robotic_arm_ik.ros.conversions.messages import seconds, to_time, xyz, xyzw
from robotic_arm_ik.ros.conversions.templates import joint_state_template, packed_seconds
from robotic_arm_ik.ros.conversions.transforms import JointTransforms


def names_of_any_length(random):
    return [f"{'ö' * random.integers(9)}j{index}" for index in range(random.integers(1, 9))]


@pytest.mark.parametrize("seed", range(10))
def test_a_template_takes_new_numbers_and_stamps(seed):
    random = np.random.default_rng(seed)
    names = names_of_any_length(random)
    template = joint_state_template(names)
    for stamp in (0.0, 1800.25):
        numbers = random.normal(size=2 * len(names)).tolist()
        template.fill(numbers)
        state = deserialize_message(template.stamped(packed_seconds(stamp)), JointState)
        assert state.name == names and [*state.position, *state.velocity] == numbers
        assert seconds(state.header.stamp) == stamp


@pytest.mark.parametrize("seed", range(20))
def test_a_controller_state_is_read_whichever_fields_are_filled(seed):
    random = np.random.default_rng(seed)
    state = JointTrajectoryControllerState(joint_names=names_of_any_length(random))
    state.header.stamp, state.header.frame_id = to_time(12.5), "x" * (seed % 5)
    for point in (state.reference, state.feedback, state.error, state.output):
        point.time_from_start.nanosec = int(random.integers(2))
        for array in (point.positions, point.velocities, point.accelerations, point.effort):
            array.extend(random.normal(size=len(state.joint_names) * random.integers(2)))
    assert read_controller_state(serialize_message(state)) == (
        12.5,
        [name.encode() for name in state.joint_names],
        tuple(state.reference.positions),
        tuple(state.output.positions),
        bool(state.feedback.time_from_start.nanosec),
    )


def test_joint_states_are_read_as_their_names_stay_or_change():
    random, reader = np.random.default_rng(0), JointStateReader()
    choices = [[], ["a"], ["a", "b"], *(names_of_any_length(random) for _ in range(5))]
    for number in range(300):
        if number % 3 == 0:
            names, frame = choices[random.integers(len(choices))], "x" * random.integers(6)
        state = JointState(name=names)
        state.header.stamp, state.header.frame_id = to_time(number + 0.25), frame
        for array in (state.position, state.velocity, state.effort):
            array.extend(random.normal(size=random.choice([0, 1, len(names)])))
        read = reader.read(serialize_message(state))
        assert read[:3] == (names, tuple(state.position), tuple(state.velocity))
        assert read.stamp == number + 0.25


def test_the_transforms_of_tilted_joints():
    random = np.random.default_rng(0)
    joints = []
    for index, kind in enumerate(["revolute", "prismatic", "continuous"] * 3):
        origin, axis = lie.exp(random.normal(size=6)), random.normal(size=3)
        name, axis = f"j{index}", axis / np.linalg.norm(axis)
        joints.append(Joint(name, kind, "parent", name, origin, "", name, axis=axis))
    transforms = JointTransforms(joints, "arm/")
    for values in random.uniform(-7, 7, (3, len(joints))).tolist():
        message = deserialize_message(transforms.message(values, packed_seconds(3)), TFMessage)
        for joint, value, edge in zip(joints, values, message.transforms, strict=True):
            expected = joint.child_in_parent(value)
            rotation = Rotation.from_quat(xyzw(edge.transform.rotation)).as_matrix()
            assert rotation == pytest.approx(expected[:3, :3])
            assert xyz(edge.transform.translation) == pytest.approx(expected[:3, 3])
            assert (edge.child_frame_id, edge.header.stamp.sec) == (f"arm/{joint.name}", 3)
