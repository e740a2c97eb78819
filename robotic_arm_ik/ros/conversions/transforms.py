"""A robot's joints as TF messages."""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from tf2_msgs.msg import TFMessage

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.ros.conversions.messages import fill_xyz, fill_xyzw
from robotic_arm_ik.ros.conversions.templates import MessageTemplate


def pose_numbers(pose: Array) -> list[float]:
    """A (4, 4) pose as x, y, z and the quaternion x, y, z, w."""
    return [*pose[:3, 3].tolist(), *lie.quaternion(pose).tolist()]


def to_transform(
    parent: str, child: str, numbers: Sequence[float], stamp: Time
) -> TransformStamped:
    """The child's frame in the parent's, from its `pose_numbers`."""
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp = parent, stamp
    fill_xyz(message.transform.translation, numbers[:3])
    fill_xyzw(message.transform.rotation, numbers[3:])
    return message


class JointTransforms:
    """The serialized TFMessage of some moving joints, with `prefix` before each frame."""

    def __init__(self, joints: Sequence[Joint], prefix: str) -> None:
        def build(stamp: Time, numbers: list[float]) -> TFMessage:
            transforms = [
                to_transform(prefix + joint.parent, prefix + joint.child, row, stamp)
                for joint, row in zip(joints, np.reshape(numbers, (-1, 7)).tolist())
            ]
            return TFMessage(transforms=transforms)

        self.joints = joints
        self._template = MessageTemplate(build, 7 * len(joints))
        self._terms = np.reshape([_terms(joint) for joint in joints], (-1, 4, 7))
        self._values: list[float] | None = None

    def message(self, values: list[float], stamp: bytes) -> bytes:
        """For these values of the joints, in rad or m."""
        if values != self._values:
            self._values, half = values, np.array(values) / 2
            weights = np.array([np.ones_like(half), values, np.cos(half), np.sin(half)])
            self._template.fill(np.einsum("tj,jtn->jn", weights, self._terms).ravel().tolist())
        return self._template.stamped(stamp)


def _terms(joint: Joint) -> Array:
    """At a value v, a joint's `pose_numbers` are these four rows times 1, v, cos ½v and sin ½v."""
    terms = np.zeros((4, 7))
    terms[0] = pose_numbers(joint.origin)
    if joint.kind == "prismatic":
        terms[1, :3] = joint.origin[:3, :3] @ joint.axis
    else:
        vector, scalar = terms[0, 3:6].copy(), terms[0, 6]
        terms[2, 3:], terms[0, 3:] = (*vector, scalar), 0.0
        terms[3, 3:] = *(scalar * joint.axis + np.cross(vector, joint.axis)), -vector @ joint.axis
    return terms
