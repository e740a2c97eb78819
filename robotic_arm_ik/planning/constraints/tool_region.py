"""A point or a direction of the tool stays in a convex solid, proved along a whole move."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.layout import CYLINDER, ORIGIN, Row
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.forward_kinematics import DRIVER, MULTIPLIER, OFFSET, SLIDES
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.constraint import POSE_SLACK, Constraint, Evaluation
from robotic_arm_ik.trajectory.bounds import POSITION, VELOCITY
from robotic_arm_ik.trajectory.limit_check import widen_to_fit
from robotic_arm_ik.trajectory.trajectory import Trajectory

_FIRST_INTERVALS = 128
_PARTS = np.array([-0.75, -0.25, 0.25, 0.75])  # the middles of an interval's quarters
_MOST_INTERVALS = 600_000


@dataclass(frozen=True, eq=False)
class ToolRegion(Constraint):
    """The tool's pose times `vector` (4,) lies in `solid`, which is given in the base's frame.

    The vector's last number is 1 for a point, and 0 for a direction.
    """

    name: str
    arm: Arm
    vector: Array
    solid: Row

    def __str__(self) -> str:
        return self.name

    def evaluate(self, state: RobotState, names: Sequence[str], rows: Array) -> Evaluation:
        distances = self._signed_distances(rows)
        return distances <= POSE_SLACK, distances

    def first_breach(
        self, state: RobotState, names: Sequence[str], move: Trajectory
    ) -> float | None:
        """An interval is proved if its middle is deeper inside than the vector can travel in it."""
        speed, half = self._top_speed(move), move.duration / (2 * _FIRST_INTERVALS)
        times = half * np.arange(1, 2 * _FIRST_INTERVALS, 2)
        while 0 < len(times) < _MOST_INTERVALS:
            room = 2 * POSE_SLACK - self._signed_distances(move(times))
            if room.min() < POSE_SLACK:
                return float(times[(room < POSE_SLACK).argmax()])
            times = (times[room < speed * half, None] + half * _PARTS).ravel()
            half /= len(_PARTS)
        return float(times[0]) if len(times) else None

    def _signed_distances(self, rows: Array) -> Array:
        pose, half = self.solid["pose"].reshape(4, 3), self.solid["half"]
        points = self.arm.tool_kinematics.poses(np.ascontiguousarray(rows))[:, 0, :3] @ self.vector
        local = (points - pose[3]) @ pose[:3].T
        if self.solid["kind"] == CYLINDER:
            local[:, 0], local[:, 1] = np.hypot(local[:, 0], local[:, 1]), 0.0
        beyond = abs(local) - half
        outside = np.linalg.norm(beyond.clip(min=0), axis=1)
        return outside + beyond.max(axis=1).clip(max=0) - self.solid["margin"]

    def _top_speed(self, move: Trajectory) -> float:
        """The sum over the joints of the highest rate times the lever."""
        peaks = abs(widen_to_fit(np.zeros((2, 4, move.dof)), move)).max(axis=0)
        joints, slides = self.arm.chain[:-1], self.arm.chain[:-1, SLIDES]
        position, rate = peaks[[POSITION, VELOCITY]][:, joints[:, DRIVER].astype(int)]
        gain = abs(joints[:, MULTIPLIER])
        if not self.vector[3]:
            return float((gain * rate) @ (1 - slides))
        links = np.linalg.norm(self.arm.chain[1:, ORIGIN : ORIGIN + 3], axis=1)
        links += slides * (gain * position + abs(joints[:, OFFSET]))
        return float((gain * rate) @ np.where(slides, 1.0, np.cumsum(links[::-1])[::-1]))
