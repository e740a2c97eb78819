"""Takes a path that MoveIt planned, and gives it back smooth, within limits and checked again."""

from moveit_msgs.msg import RobotTrajectory
from trajectory_msgs.msg import JointTrajectory

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.external_trajectories import points_on_chain
from robotic_arm_ik.planning.joint_path import JointPath, joint_order
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.conversions.messages import from_trajectory, to_trajectory
from robotic_arm_ik.trajectory.points import controller_points
from robotic_arm_ik.trajectory.trajectory import Trajectory


def retime(
    planner: Planner, path: RobotTrajectory | JointTrajectory, tolerance: float = 0.02
) -> Plan:
    """Time a path that came as a message, as `Planner.retime` does.

    Args:
        planner: It gives the limits, the profile and the scene.
        path: The waypoints. Its joints may be in any order, and its times are not used.
        tolerance: How far the move may be from the path, as a distance in joint values.

    Returns:
        The plan, or the reason why there is none.

    Raises:
        InputError: The message is malformed, lacks one of the arm's joints, or moves another.
    """
    given, chain = read_path(path), planner.arm.joint_names
    joint_order(given.names, chain, others=True)
    return planner.retime(
        points_on_chain(given, chain, planner.arm.default_seed).positions, tolerance
    )


def to_message(planner: Planner, trajectory: Trajectory) -> RobotTrajectory:
    """Turn a trajectory into a message for move_group's execute_trajectory.

    Args:
        planner: It gives the joint names, and the limits that the points must keep.
        trajectory: A move of the planner's arm, such as `plan.trajectory`.

    Returns:
        The message, with a zero stamp, which means "start now".

    Raises:
        InputError: The move needs over 100,000 points.
    """
    points = controller_points(trajectory, planner.limits)
    return RobotTrajectory(joint_trajectory=to_trajectory(points, planner.arm.joint_names))


def read_path(message: RobotTrajectory | JointTrajectory) -> JointPath:
    if isinstance(message, JointTrajectory):
        return from_trajectory(message)
    if not isinstance(message, RobotTrajectory):
        raise InputError(f"a path is a RobotTrajectory or a JointTrajectory, not {message!r:.60}")
    if message.multi_dof_joint_trajectory.points:
        raise InputError("trajectories of planar or floating joints are not supported")
    return from_trajectory(message.joint_trajectory)
