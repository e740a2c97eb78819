"""Tells a search where to look so that it keeps MoveIt's kinds of path constraint.

A search can keep to bounds on joints, and to convex regions of a link's points and axes. Those
only come near some constraints. That costs no safety: each path is checked against the real ones.
"""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.shapes import Box, Shape
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.planning.constraints.joint import on_joints
from robotic_arm_ik.planning.constraints.orientation import OrientationConstraint
from robotic_arm_ik.planning.constraints.position import PositionConstraint, half_extents
from robotic_arm_ik.planning.constraints.tool import tool_region
from robotic_arm_ik.planning.constraints.tool_region import ToolRegion
from robotic_arm_ik.planning.state_validator import StateValidator
from robotic_arm_ik.trajectory.bounds import HIGH, LOW, POSITION, Bounds

_NARROWEST = 1e-4  # m or rad
_FREE = 2.0  # a half width that no unit vector reaches
_ROOM = 1.02  # around the ends of the path
_STEEPEST = 1.0  # rad of pitch that the other two angles allow for


def search_bounds(bounds: Bounds, validator: StateValidator, start: Array) -> Bounds:
    """The bounds, with each joint's range narrowed to its constraints."""
    names = list(validator.joint_names)
    if not (constraints := on_joints(validator.constraints, names)):
        return bounds
    exact = bounds.exact.copy()
    for constraint in constraints:
        index = names.index(constraint.joint.name)
        centre, span = float(constraint.centre_near(start[index])), exact[:, POSITION, index]
        if constraint.joint.kind != "continuous" or constraint.below + constraint.above < math.tau:
            span[LOW] = max(span[LOW], centre - constraint.below)
            span[HIGH] = min(span[HIGH], centre + constraint.above)
    return Bounds(exact).including(start)


def search_regions(arm: Arm, validator: StateValidator, ends: Array) -> list[ToolRegion]:
    """The regions for the validator's constraints. They hold the valid configurations `ends`."""
    regions = []
    for constraint in validator.constraints:
        if isinstance(constraint, ToolRegion):
            regions.append(constraint)
        elif isinstance(constraint, PositionConstraint | OrientationConstraint):
            with suppress(InputError):  # the arm does not move that link as a chain's tip
                regions += _regions_of(constraint, arm, validator, ends)
    return regions


def _regions_of(
    constraint: PositionConstraint | OrientationConstraint,
    arm: Arm,
    validator: StateValidator,
    ends: Array,
) -> Iterator[ToolRegion]:
    state, tip = validator.state, constraint.tip
    assert state is not None
    chain, to_base = _chain_to(tip, arm), lie.inverse(state.link_pose(arm.base))
    if isinstance(constraint, PositionConstraint):
        shape, pose = _around(constraint)
        yield tool_region(str(constraint), chain, (*constraint.point, 1.0), shape, to_base @ pose)
        return
    axes, tolerances = _as_euler_angles(constraint)
    frame = lie.pose()
    frame[:3, :3] = constraint.pose[:3, :3] @ axes
    turns = frame[:3, :3].T @ tip.pose(state, arm.joint_names, ends)[:, :3, :3] @ axes
    for column, lower, upper in _axis_boxes(tolerances):
        lower = np.minimum(lower, _ROOM * turns[:, :, column].min(axis=0))
        upper = np.maximum(upper, _ROOM * turns[:, :, column].max(axis=0))
        pose = to_base @ frame @ lie.pose((lower + upper) / 2)
        pose[:3, 3] -= to_base[:3, 3]  # a direction has no origin
        yield tool_region(str(constraint), chain, (*axes[:, column], 0.0), Box(upper - lower), pose)


def _chain_to(tip: LinkFrame, arm: Arm) -> Arm:
    """An arm whose tool is that frame. From one base, all arms number their frames alike."""
    return Arm(arm.robot, arm.base, tip.link, tip.offset)


def _around(constraint: PositionConstraint) -> tuple[Shape, Array]:
    """The one region, or else the box around all of them."""
    if len(constraint.regions) == 1:
        return constraint.regions[0]
    centres = np.array([pose[:3, 3] for _, pose in constraint.regions])
    halves = np.array([abs(pose[:3, :3]) @ half_extents(s) for s, pose in constraint.regions])
    lower, upper = (centres - halves).min(axis=0), (centres + halves).max(axis=0)
    return Box(upper - lower), lie.pose((lower + upper) / 2)


def _as_euler_angles(constraint: OrientationConstraint) -> tuple[Array, Array]:
    """The axes (3, 3) and the tolerances (3,) of XYZ Euler angles that are near the constraint."""
    tolerances = constraint.tolerances.clip(_NARROWEST, np.pi)
    if constraint.vector_axes is None:
        return np.eye(3), tolerances
    # The loosest axis goes last. A turn about it mixes the other two parts of a rotation vector.
    order = np.argsort(tolerances)[[1, 0, 2]]
    axes, (roll, pitch, yaw) = constraint.vector_axes.T[:, order], tolerances[order]
    axes[:, 0] *= np.linalg.det(axes)
    mixing = 1 + 0.4 * yaw
    roll, pitch = (each / mixing if each < np.pi else each for each in (roll, pitch))
    return axes, np.array([roll, pitch, yaw])


def _axis_boxes(tolerances: Array) -> Iterator[tuple[int, Array, Array]]:
    """For some columns of Rx(roll) Ry(pitch) Rz(yaw), the corners of a box that each keeps to.

    The z column is (sin pitch, -sin roll cos pitch, cos roll cos pitch), and the first row is
    (cos pitch cos yaw, -cos pitch sin yaw, sin pitch).
    """
    roll, pitch, yaw = tolerances
    level = math.cos(min(pitch, _STEEPEST))

    def half_width(angle: float, scale: float) -> float:
        return scale * math.sin(angle) if angle < np.pi / 2 else _FREE

    if pitch < np.pi / 2 or roll < 3.0:
        half = np.array([half_width(pitch, 1.0), half_width(roll, level), _FREE])
        yield 2, np.append(-half[:2], min(math.cos(roll), 0.0) if roll < 3.0 else -_FREE), half
    if yaw < np.pi / 2:
        half = np.array([half_width(yaw, level), _FREE, _FREE])
        yield 1, -half, half
    elif yaw < 3.0:
        yield 0, np.array([math.cos(yaw), -_FREE, -_FREE]), np.full(3, _FREE)
