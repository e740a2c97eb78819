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
    """As `Planner.retime`, from a message. Its joints may be in any order; its times are unused."""
    given, chain = read_path(path), planner.arm.joint_names
    joint_order(given.names, chain, others=True)
    return planner.retime(points_on_chain(given, chain, planner.arm.home).positions, tolerance)


def to_message(planner: Planner, trajectory: Trajectory) -> RobotTrajectory:
    """Ready for move_group's execute_trajectory."""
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
