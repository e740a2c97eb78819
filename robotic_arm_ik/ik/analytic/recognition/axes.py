"""An arm's joint axes as lines in space, and how nearly they are parallel or meet."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.problem_setup import size_of
from robotic_arm_ik.lie.frames import packed
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.forward_kinematics import DRIVER, MULTIPLIER, SLIDES
from robotic_arm_ik.model.kinematic_tree import LinkKinematics

NEARLY_IDEAL = 0.01  # in radians, or in parts of the arm's size: up to here an arm is nearly ideal


class Axes:
    """The chain from row `first` on, with q zero, in the frame of that row's joint."""

    def __init__(self, arm: Arm, first: int) -> None:
        rows = arm.chain[first:].copy()
        self.up = rows[0, 2:9:3].copy() if first == 0 else np.array([0.0, 0.0, 1.0])
        rows[0, :12] = packed(np.eye(4))
        self.first = first
        self.count = len(rows) - 1
        self.frames = LinkKinematics.of_chain(rows).poses(np.zeros((1, arm.dof)))[0]
        self.directions = self.frames[:-1, :3, 2]
        self.points = self.frames[:, :3, 3]  # one on each axis, then the tool's origin
        self.slides = rows[:-1, SLIDES] != 0
        # How much each row moves for each joint of q.
        self.coupling = np.eye(arm.dof)[rows[:-1, DRIVER].astype(int)] * rows[:-1, MULTIPLIER, None]
        self.size = size_of(arm)

    def tilt(self, rows: Sequence[int]) -> float:
        """The sine of the largest angle between the first of these axes and another."""
        crossed = np.cross(self.directions[rows[0]], self.directions[list(rows)])
        return float(np.linalg.norm(crossed, axis=1).max())

    def parallel(self, *rows: int) -> bool:
        return self.tilt(rows) < NEARLY_IDEAL

    def intersection(self, *rows: int) -> tuple[Array, float]:
        """The point nearest to these axes, and by what part of the arm's size they miss it."""
        if any(self.tilt(pair) < 10 * NEARLY_IDEAL for pair in pairwise(rows)):
            return self.points[rows[0]], np.inf
        directions, points = self.directions[list(rows)], self.points[list(rows), :, None]
        across = np.eye(3) - directions[:, :, None] * directions[:, None, :]
        centre = np.linalg.solve(across.sum(axis=0), (across @ points).sum(axis=0))
        miss = np.linalg.norm(across @ (points - centre), axis=1).max()
        return centre[:, 0], float(2 * miss / self.size)

    def closest_point(self, row: int, point: Array) -> Array:
        """The point on an axis that is nearest to a given one."""
        direction = self.directions[row]
        return self.points[row] + direction * (direction @ (point - self.points[row]))
