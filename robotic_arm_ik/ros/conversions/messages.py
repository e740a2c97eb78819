"""Between messages and the core's arrays."""

from collections.abc import Sequence
from typing import Any

from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Pose, Transform, Twist
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.trajectory.inputs import MAX_POINTS
from robotic_arm_ik.trajectory.points import Points


def seconds(time: Any) -> float:
    """A Time or a Duration message in s."""
    return float(time.sec + time.nanosec * 1e-9)


def to_time(value: float) -> Time:
    sec, nanosec = divmod(round(value * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def to_duration(value: float) -> Duration:
    sec, nanosec = divmod(round(value * 1e9), 10**9)
    return Duration(sec=sec, nanosec=nanosec)


def xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z


def xyzw(quaternion: Any) -> tuple[float, float, float, float]:
    return quaternion.x, quaternion.y, quaternion.z, quaternion.w


def fill_xyz(vector: Any, values: Sequence[float]) -> None:
    vector.x, vector.y, vector.z = values


def fill_xyzw(quaternion: Any, values: Sequence[float]) -> None:
    quaternion.x, quaternion.y, quaternion.z, quaternion.w = values


def from_pose(message: Pose) -> Array:
    """A Pose message as a (4, 4) matrix."""
    return lie.pose(xyz(message.position), quaternion=xyzw(message.orientation))


def to_pose(pose: Array) -> Pose:
    """A (4, 4) matrix as a Pose message."""
    message = Pose()
    fill_xyz(message.position, pose[:3, 3].tolist())
    fill_xyzw(message.orientation, lie.quaternion(pose).tolist())
    return message


def to_transform(pose: Array) -> Transform:
    """A (4, 4) matrix as a Transform message."""
    message = Transform()
    fill_xyz(message.translation, pose[:3, 3].tolist())
    fill_xyzw(message.rotation, lie.quaternion(pose).tolist())
    return message


def fill_twist(message: Twist, twist: Array) -> None:
    """Writes (ω, v) into a Twist message."""
    fill_xyz(message.angular, twist[:3].tolist())
    fill_xyz(message.linear, twist[3:].tolist())


def check_point_count(points: Sequence[Any]) -> None:
    """Raises `InputError` if a message has more points than the stated limit."""
    if len(points) > MAX_POINTS:
        raise InputError(f"the message has {len(points)} points, and the limit is {MAX_POINTS}")


def from_trajectory(message: JointTrajectory) -> JointPath:
    """A JointTrajectory message as a path of joint values."""
    points = message.points
    check_point_count(points)
    return JointPath(
        message.joint_names,
        [seconds(point.time_from_start) for point in points],
        [point.positions for point in points],
        [point.velocities for point in points],
        [point.accelerations for point in points],
        any(len(point.effort) for point in points),
    )


def to_trajectory(points: Points, joint_names: Sequence[str]) -> JointTrajectory:
    """A JointTrajectory with a zero stamp, which means "start now" whatever the clocks say."""
    message = JointTrajectory(joint_names=list(joint_names))
    for index, time in enumerate(points.times.tolist()):
        point = JointTrajectoryPoint(time_from_start=to_duration(time))
        # Appending bytes skips the setters' checks of each number.
        point.positions.frombytes(points.positions[index].tobytes())
        if points.velocities is not None:
            point.velocities.frombytes(points.velocities[index].tobytes())
        if points.accelerations is not None:
            point.accelerations.frombytes(points.accelerations[index].tobytes())
        message.points.append(point)
    return message
