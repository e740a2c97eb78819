"""Keeps a search on its constraints: waypoints are projected onto them, and lines are checked."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.jit.lanes import Lanes, LaneTable, less, maximum, minimum, square_root
from robotic_arm_ik.base.vectors import Vector, add_scaled, cross, dot, load, norm, scale
from robotic_arm_ik.collision.geometry.layout import CYLINDER, Row
from robotic_arm_ik.collision.spheres.checker_builder import for_float32
from robotic_arm_ik.collision.spheres.distances import beyond_faces, to_core
from robotic_arm_ik.collision.spheres.kinematics import frame_at
from robotic_arm_ik.lie.frames import Frame, load_frame, rotate, untransform
from robotic_arm_ik.model.forward_kinematics import forward_kinematics, point_jacobian
from robotic_arm_ik.planning.constraints.constraint import POSE_SLACK
from robotic_arm_ik.planning.sampling.space import Space

_ROOM = 0.25  # of a region's inset: what a line keeps from its border, at the full clearance
_NEWTON_STEPS = 10
_LONGEST_STEP = 0.5  # rad
_NEAR_ENOUGH = 0.1  # of the inset
_WORK = 60  # of one Newton step, in the checker's tests


@inlined
def _in_base(region: Row, frame: Frame) -> Vector:
    return add_scaled(rotate(frame[0], load(region["vector"], 0)), frame[1], region["vector"][3])


@subroutine
def lanes_inside(space: Space, frames: LaneTable, margin: Lanes, live: int) -> int:
    """Return those of the `live` lanes that are in all regions, by more for a larger margin."""
    room = minimum(maximum(margin, 0.0) * (_ROOM / space.clearance), _ROOM)
    for region in space.regions:
        vector = _in_base(region, frame_at(frames, region["frame"]))
        pose, half = for_float32(region)
        point = untransform(pose, vector)
        x, y, z = beyond_faces(point, region["kind"], half)
        within = minimum(maximum(maximum(x, y), z), 0.0)
        distance = square_root(to_core(point, region["kind"], half)) + within - region["margin"]
        live &= less(distance + room * region["inset"], POSE_SLACK)
    return live


@inlined
def _beyond(value: float, half: float) -> float:
    return value - min(max(value, -half), half)


@inlined
def _way_out(region: Row, point: Vector) -> Vector:
    """The offset of a point, in the region's frame, from the nearest point of the smaller solid."""
    core_inset = 0.0 if region["margin"] else region["inset"]
    half = add_scaled(load(region["half"], 0), (1.0, 1.0, 1.0), -core_inset)
    x, y, z = _beyond(point[0], half[0]), _beyond(point[1], half[1]), _beyond(point[2], half[2])
    if region["kind"] == CYLINDER:
        share = max(1.0 - half[0] / (math.hypot(point[0], point[1]) + 1e-12), 0.0)
        x, y = share * point[0], share * point[1]
    rim = max(region["margin"] - region["inset"], 0.0)
    return scale((x, y, z), max(1.0 - rim / (norm((x, y, z)) + 1e-12), 0.0))


@inlined
def _newton_step(space: Space, region: Row, q: Array) -> bool:
    """Move q toward a region by the least joint motion. Return whether it was already there."""
    forward_kinematics(space.joints, q, space.frames)
    vector = _in_base(region, load_frame(space.frames[region["frame"]], 0))
    pose, columns = load_frame(region["pose"], 0), space.columns
    error = rotate(pose[0], _way_out(region, untransform(pose, vector)))
    if norm(error) <= _NEAR_ENOUGH * region["inset"]:
        return True
    point_jacobian(space.joints, space.frames, region["frame"], vector, columns)
    steepness = 1e-18
    for joint, column in enumerate(columns):
        rate = load(column, 3) if region["vector"][3] else cross(load(column, 0), vector)
        column[0] = (
            dot(rate, error) / space.survey.weights[joint]
        )  # the gradient of half the error squared
        steepness += column[0] ** 2
    length = min(dot(error, error) / steepness, _LONGEST_STEP / math.sqrt(steepness))
    for joint, column in enumerate(columns):
        moved = q[joint] - length * column[0] / space.survey.weights[joint]
        q[joint] = min(max(moved, space.limits[0, joint]), space.limits[1, joint])
    return False


@subroutine
def project(space: Space, q: Array) -> int:
    """Move a waypoint into all regions, as far as a few steps can. Return the work done."""
    for step in range(_NEWTON_STEPS):
        is_inside = True
        for region in space.regions:
            is_inside &= _newton_step(space, region, q)
        if is_inside:
            return (step + 1) * len(space.regions) * _WORK
    return _NEWTON_STEPS * len(space.regions) * _WORK
