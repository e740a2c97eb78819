"""Publishes what becomes of a move: its status, its contacts and the tool's path."""

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from robotic_arm_ik.planning.outcome import Outcome
from robotic_arm_ik.ros.conversions.messages import to_pose
from robotic_arm_ik.ros.runtime.node import RELIABLE
from robotic_arm_ik.ros.runtime.status import StatusPublisher, request_stamp
from robotic_arm_ik.ros.scene.workcell import Workcell
from robotic_arm_ik.trajectory.trajectory import Trajectory

_PATH_POSES = 50


class MoveReporter:
    """Reports on `trajectory_status` and `planned_path`, for every source of requests."""

    def __init__(self, cell: Workcell, status: StatusPublisher) -> None:
        self._cell, self.status = cell, status
        self._paths = cell.node.create_publisher(Path, "planned_path", RELIABLE)

    def alert(self, outcome: Outcome) -> None:
        self.status.publish(outcome, "stop", request_stamp(self._cell.node, Time()))

    def report(self, outcome: Outcome, source: str, stamp: Time) -> None:
        self.status.publish(outcome, source, stamp)
        self._cell.display.show_contacts(outcome.contacts, self._cell.arm.base)

    def show_path(self, trajectory: Trajectory, stamp: Time) -> None:
        if not self._paths.get_subscription_count():
            return
        arm, path = self._cell.arm, Path()
        path.header.frame_id = self._cell.node.settings.frame_prefix + arm.base
        path.header.stamp = stamp
        poses = arm.fk(trajectory(np.linspace(0, trajectory.duration, _PATH_POSES)))
        path.poses.extend(PoseStamped(header=path.header, pose=to_pose(pose)) for pose in poses)
        self._paths.publish(path)
