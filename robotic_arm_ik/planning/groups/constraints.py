"""Constraints on joints, positions and orientations, judged as MoveIt judges them.

Each `judge` takes (n, len(names)) rows of joint values, with all other joints as in a posture,
and gives for each row whether the constraint holds and how far the row is from its centre.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.collision.geometry.shapes import Box, Cylinder, Sphere
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.planning.groups.posture import Posture, Tip

Verdict = tuple[BoolArray, Array]
Region = tuple[Box | Cylinder | Sphere, Array]  # and its pose

_JOINT_SLACK = 1e-9
_POSE_SLACK = 1e-5  # so that IK, with its own tolerance, can meet a tolerance of zero


@dataclass(frozen=True)
class JointConstraint:
    joint: Joint
    position: float
    below: float
    above: float

    def __str__(self) -> str:
        return f"the constraint on {self.joint.name}"

    def centre_near(self, value: Array | float) -> Array:
        """A continuous joint meets the constraint once in every turn."""
        turns = np.round((value - self.position) / (2 * np.pi))
        return self.position + 2 * np.pi * turns * (self.joint.kind == "continuous")

    def judge(self, posture: Posture, names: Sequence[str], rows: Array) -> Verdict:
        joint = self.joint
        if joint.driver in names:
            values = joint.multiplier * rows[:, names.index(joint.driver)] + joint.offset
        else:
            values = np.full(len(rows), posture.robot.joint_value(joint, posture.positions))
        off = values - self.centre_near(values)
        return (off <= self.above + _JOINT_SLACK) & (off >= -self.below - _JOINT_SLACK), abs(off)


@dataclass(frozen=True, eq=False)
class PositionConstraint:
    """A point that the tip carries lies in any of the regions."""

    tip: Tip
    point: Array
    regions: Sequence[Region]

    def __str__(self) -> str:
        return f"the position constraint on {self.tip.link}"

    def judge(self, posture: Posture, names: Sequence[str], rows: Array) -> Verdict:
        points = posture.pose(self.tip, names, rows)[:, :3] @ np.append(self.point, 1.0)
        local = [(points - pose[:3, 3]) @ pose[:3, :3] for _, pose in self.regions]
        inside = [_contains(shape, part) for (shape, _), part in zip(self.regions, local)]
        return np.any(inside, axis=0), np.linalg.norm(local, axis=2).min(axis=0)


@dataclass(frozen=True, eq=False)
class OrientationConstraint:
    """The turn from `pose` to the tip is within a tolerance about each axis.

    It is measured in intrinsic XYZ Euler angles or, given `vector_axes`, as a rotation vector,
    which that matrix takes from the axes of `pose` to those of the tolerances.
    """

    tip: Tip
    pose: Array
    tolerances: Array
    vector_axes: Array | None = None

    def __str__(self) -> str:
        return f"the orientation constraint on {self.tip.link}"

    def judge(self, posture: Posture, names: Sequence[str], rows: Array) -> Verdict:
        turns = self.pose[:3, :3].T @ posture.pose(self.tip, names, rows)[:, :3, :3]
        if self.vector_axes is None:
            roll = np.arctan2(-turns[:, 1, 2], turns[:, 2, 2])
            yaw = np.arctan2(-turns[:, 0, 1], turns[:, 0, 0])
            angles = np.column_stack([roll, np.arcsin(turns[:, 0, 2].clip(-1, 1)), yaw])
        else:
            angles = np.array([lie.log(turn) for turn in turns]) @ self.vector_axes.T
        return (abs(angles) - self.tolerances).max(axis=1) <= _POSE_SLACK, abs(angles).sum(axis=1)


Constraint = JointConstraint | PositionConstraint | OrientationConstraint


def first_broken(
    constraints: Sequence[Constraint], posture: Posture, names: Sequence[str], rows: Array
) -> tuple[Constraint, int] | None:
    """The first constraint that any row breaks, and the first row that does."""
    for constraint in constraints:
        holds, _ = constraint.judge(posture, names, rows)
        if not holds.all():
            return constraint, int(holds.argmin())
    return None


def half_extents(shape: Box | Cylinder | Sphere) -> Array:
    if isinstance(shape, Box):
        return np.array(shape.size) / 2
    height = shape.length / 2 if isinstance(shape, Cylinder) else shape.radius
    return np.array([shape.radius, shape.radius, height])


def _contains(shape: Box | Cylinder | Sphere, points: Array) -> BoolArray:
    inside = (abs(points) - half_extents(shape)).max(axis=1) <= _POSE_SLACK
    if isinstance(shape, Box):
        return inside
    across = points if isinstance(shape, Sphere) else points[:, :2]
    return inside & (np.linalg.norm(across, axis=1) <= shape.radius + _POSE_SLACK)
