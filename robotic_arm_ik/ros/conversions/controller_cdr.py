"""Reads a serialized JointTrajectoryControllerState (CDR) without making its message objects.

A controller sends hundreds a second, and rclpy takes ten times as long to convert one.
"""

import struct
from typing import NamedTuple

from control_msgs.msg import JointTrajectoryControllerState

from robotic_arm_ik.ros.conversions.joint_state_cdr import read_joint_names

# These follow the joints' names. Releases differ in which there are.
_POINTS = [
    name
    for name, kind in JointTrajectoryControllerState.get_fields_and_field_types().items()
    if kind == "trajectory_msgs/JointTrajectoryPoint"
]
_ARRAYS_IN_A_POINT = 4  # positions, velocities, accelerations and effort


class ControllerState(NamedTuple):
    """The fields that we use."""

    stamp: float
    joint_names: list[bytes]
    reference: tuple[float, ...]  # positions
    output: tuple[float, ...]
    has_time_from_start: bool  # in its feedback


def read_controller_state(message: bytes) -> ControllerState:
    data, order = message[4:], "<" if message[1] else ">"
    count = struct.Struct(order + "I").unpack_from
    sec, nanosec = struct.unpack_from(order + "iI", data)
    names, at = read_joint_names(data, order)
    positions, has_time = {}, {}
    for point in _POINTS:
        for array in range(_ARRAYS_IN_A_POINT):
            (size,), at = count(data, at), at + 4
            at += at % 8 if size else 0
            if array == 0:
                positions[point] = struct.unpack_from(f"{order}{size}d", data, at)
            at += 8 * size
        has_time[point], at = any(data[at : at + 8]), at + 8
    reference = positions["reference"] or positions.get("desired", ())  # early Humble fills that
    stamp = sec + nanosec * 1e-9
    return ControllerState(stamp, names, reference, positions["output"], has_time["feedback"])
