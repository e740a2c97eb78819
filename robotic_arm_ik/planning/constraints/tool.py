"""Constraints on the tool along a whole move, for `Planner.plan`."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry import shapes
from robotic_arm_ik.collision.geometry.solids import solids_of, transformed
from robotic_arm_ik.lie.poses import pose as pose_at
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.constraints.tool_region import ToolRegion

MIN_TOLERANCE = 1e-3  # rad
MAX_CONSTRAINTS = 16

_CONVEX = shapes.Box, shapes.Sphere, shapes.Cylinder, shapes.Capsule, shapes.HalfSpace


class ToolConstraint(ABC):
    """Something that the tool must keep from the start of a move to its end."""

    @abstractmethod
    def on(self, arm: Arm) -> ToolRegion:
        """Return the constraint for one arm's tool.

        Args:
            arm: The arm.
        """


@dataclass(frozen=True, init=False)
class KeepAxis(ToolConstraint):
    """An axis of the tool stays near a direction, as when a cup is carried upright.

    Args:
        axis: The axis (3,) in the tool's frame, of any length.
        direction: Where it points (3,), in the arm's base frame.
        tolerance: The largest angle between the two, in rad, from 0.001 to π.

    Raises:
        InputError: A vector is zero or malformed, or the tolerance is out of range.
    """

    axis: tuple[float, ...]
    direction: tuple[float, ...]
    tolerance: float

    def __init__(
        self, axis: ArrayLike = (0, 0, 1), direction: ArrayLike = (0, 0, 1), tolerance: float = 0.1
    ) -> None:
        vars(self).update(
            axis=as_direction(axis, "axis"),
            direction=as_direction(direction, "direction"),
            tolerance=as_number(tolerance, "tolerance", MIN_TOLERANCE, math.pi),
        )

    def on(self, arm: Arm) -> ToolRegion:
        """Return the constraint for one arm: the axis's tip stays in a ball about the direction's.

        Args:
            arm: The arm.
        """
        ball = shapes.Sphere(2 * math.sin(self.tolerance / 2))
        return tool_region("KeepAxis", arm, (*self.axis, 0.0), ball, pose_at(self.direction))


@dataclass(frozen=True, init=False, eq=False)
class StayInside(ToolConstraint):
    """The tool's origin stays inside a shape.

    Args:
        shape: A Box, Sphere, Cylinder, Capsule or HalfSpace.
        pose: Its pose (4, 4) in the arm's base frame. By default it is at the base.

    Raises:
        InputError: The shape is of another kind, or the pose is not a rigid transform.
    """

    shape: shapes.Shape
    pose: Array

    def __init__(self, shape: shapes.Shape, pose: ArrayLike | None = None) -> None:
        if not isinstance(shape, _CONVEX):
            raise InputError(
                f"StayInside takes a Box, Sphere, Cylinder, Capsule or HalfSpace, not {shape!r:.60}"
            )
        vars(self).update(shape=shape, pose=shapes.placement(np.eye(4) if pose is None else pose))

    def on(self, arm: Arm) -> ToolRegion:
        """Return the constraint for one arm's tool.

        Args:
            arm: The arm.
        """
        return tool_region("StayInside", arm, (0.0, 0.0, 0.0, 1.0), self.shape, self.pose)


def as_regions(constraints: object, arm: Arm) -> list[ToolRegion]:
    """Check one constraint or a list of them, and bind each to the arm."""
    return [constraint.on(arm) for constraint in as_constraints(constraints)]


def as_constraints(constraints: object) -> tuple[ToolConstraint, ...]:
    """Check one constraint or a list of them."""
    given: list[Any] = list(constraints) if isinstance(constraints, list | tuple) else [constraints]
    if len(given) > MAX_CONSTRAINTS:
        raise InputError(f"there are {len(given)} constraints; the limit is {MAX_CONSTRAINTS}")
    for constraint in given:
        if not isinstance(constraint, ToolConstraint):
            raise InputError(
                f"a constraint must be a KeepAxis or StayInside, not {constraint!r:.60}"
            )
    return tuple(given)


def tool_region(
    name: str, arm: Arm, vector: ArrayLike, shape: shapes.Shape, pose: Array
) -> ToolRegion:
    """The region that a convex shape fills, at a pose in the base's frame."""
    solid = solids_of(shape).rows.copy()
    solid["pose"] = transformed(pose, solid["pose"])
    return ToolRegion(name, arm, np.array(vector), solid[0])


def as_direction(vector: ArrayLike, name: str) -> tuple[float, ...]:
    """Check a vector (3,), and give it a length of 1."""
    values = as_array(vector, name, (3,))
    if not values.any():
        raise InputError(f"{name} must not be zero")
    values = values / abs(values).max()  # so that its length can neither overflow nor vanish
    return tuple((values / math.hypot(*values)).tolist())
