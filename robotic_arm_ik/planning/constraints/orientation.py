"""A link stays near an orientation, as in MoveIt's OrientationConstraint."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.constraint import POSE_SLACK, Constraint, Evaluation


@dataclass(frozen=True, eq=False)
class OrientationConstraint(Constraint):
    """The rotation from `pose` to the tip is within `tolerances` (3,), in rad about each axis.

    It is measured in intrinsic XYZ Euler angles or, given `vector_axes`, as a rotation vector,
    which that matrix takes from the axes of `pose` to those of the tolerances.
    """

    tip: LinkFrame
    pose: Array
    tolerances: Array
    vector_axes: Array | None = None

    def __str__(self) -> str:
        return f"the orientation constraint on {self.tip.link}"

    def evaluate(self, state: RobotState, names: Sequence[str], rows: Array) -> Evaluation:
        turns = self.pose[:3, :3].T @ self.tip.pose(state, names, rows)[:, :3, :3]
        if self.vector_axes is None:
            roll = np.arctan2(-turns[:, 1, 2], turns[:, 2, 2])
            yaw = np.arctan2(-turns[:, 0, 1], turns[:, 0, 0])
            angles = np.column_stack([roll, np.arcsin(turns[:, 0, 2].clip(-1, 1)), yaw])
        else:
            angles = np.array([lie.log(turn) for turn in turns]) @ self.vector_axes.T
        return (abs(angles) - self.tolerances).max(axis=1) <= POSE_SLACK, abs(angles).sum(axis=1)
