"""A point on a link stays in a region, as in MoveIt's PositionConstraint."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.collision.geometry.shapes import Box, Cylinder, Sphere
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.constraint import POSE_SLACK, Constraint, Evaluation

Region = tuple[Box | Cylinder | Sphere, Array]  # a shape, and its pose in the root link's frame


@dataclass(frozen=True, eq=False)
class PositionConstraint(Constraint):
    """The `point` (3,), given in m in the tip's frame, lies in any of the regions."""

    tip: LinkFrame
    point: Array
    regions: Sequence[Region]

    def __str__(self) -> str:
        return f"the position constraint on {self.tip.link}"

    def evaluate(self, state: RobotState, names: Sequence[str], rows: Array) -> Evaluation:
        points = self.tip.pose(state, names, rows)[:, :3] @ np.append(self.point, 1.0)
        local = [(points - pose[:3, 3]) @ pose[:3, :3] for _, pose in self.regions]
        inside = [_contains(shape, part) for (shape, _), part in zip(self.regions, local)]
        return np.any(inside, axis=0), np.linalg.norm(local, axis=2).min(axis=0)


def half_extents(shape: Box | Cylinder | Sphere) -> Array:
    """Half the size (3,) of the box around a shape."""
    if isinstance(shape, Box):
        return np.array(shape.size) / 2
    height = shape.length / 2 if isinstance(shape, Cylinder) else shape.radius
    return np.array([shape.radius, shape.radius, height])


def _contains(shape: Box | Cylinder | Sphere, points: Array) -> BoolArray:
    inside = (abs(points) - half_extents(shape)).max(axis=1) <= POSE_SLACK
    if isinstance(shape, Box):
        return inside
    across = points if isinstance(shape, Sphere) else points[:, :2]
    return inside & (np.linalg.norm(across, axis=1) <= shape.radius + POSE_SLACK)
