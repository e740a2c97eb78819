"""Trajectories that come from another planner, or go to one."""

from collections.abc import Callable, Sequence

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.joint_units import joint_units
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.cells import even_cuts, split_at
from robotic_arm_ik.trajectory.inputs import MAX_POINTS
from robotic_arm_ik.trajectory.limit_check import time_scale
from robotic_arm_ik.trajectory.points import Points, interpolate
from robotic_arm_ik.trajectory.trajectory import Trajectory

_AT_REST = 0.01  # rad/s; planners that sample a curve leave a trace of speed at its ends
_STANDING = 1e-3  # rad or m within which a joint that is not ours may be named
_SAME = 1e-9
_ROUNDING = 1e-13  # rad or m


def points_on_chain(path: JointPath, chain: Sequence[str], q: Array) -> Points:
    """A path's points for the whole chain, whose unnamed joints stay at q.

    Joints off the chain may be named if they do not move.
    """
    names = list(dict.fromkeys(path.names))
    given = path.points(names)
    for name, travel in zip(names, np.ptp(given.positions, axis=0)):
        if name not in chain and (travel > _STANDING or set(chain).isdisjoint(names)):
            raise InputError(f"{name!r} is not among the joints that we move: {', '.join(chain)}")
    if not names:
        raise InputError("the trajectory names no joints")
    picks = np.array([[name == own for own in chain] for name in names], dtype=float)
    rates = (None if table is None else table @ picks for table in given[2:])
    return Points(given.times, given.positions @ picks + q * ~picks.any(axis=0), *rates)


def expand_to_chain(
    move: Trajectory, names: Sequence[str], chain: Sequence[str], q: Array
) -> Trajectory:
    """Turn a move of the named joints into one of the whole chain, with the others at `q`."""
    coefficients = np.zeros((*move.coefficients.shape[:2], len(chain)))
    coefficients[:, 0] = q
    coefficients[:, :, [chain.index(name) for name in names]] = move.coefficients
    return Trajectory(move.breakpoints, coefficients, move.times)


def plan_external(planner: Planner, points: Points, start: Array, tolerance: float) -> Plan:
    """Check another planner's points as a controller would run them, slowing them if need be.

    Points without velocities or times have corners that no speed would make smooth, so they are
    retimed. A first point within `tolerance` of the start is reached by a small move of its own.
    """
    first = points.positions[0]
    gaps = abs(first - start) / joint_units(planner.arm)
    if gaps.max() > tolerance:
        joint = int(gaps.argmax())
        return Plan(
            Status.START_MISMATCH,
            f"the trajectory starts with {planner.arm.joint_names[joint]} at {first[joint]:.4g}, "
            f"but the arm is at {start[joint]:.4g}; plan again from where it is",
        )
    if points.velocities is None or not points.times.any():
        plan = planner.retime(np.vstack((start, points.positions)))
        if plan.trajectory is None or not 0 < plan.trajectory.duration < points.times[-1]:
            return plan
        return planner.check(plan.trajectory.slowed(points.times[-1] / plan.trajectory.duration))
    if points.times[0] > 0:
        rates = (t if t is None else np.vstack((np.zeros_like(start), t)) for t in points[2:])
        points = Points(np.append(0.0, points.times), np.vstack((start, points.positions)), *rates)
    move = interpolate(_ending_at_rest(points))
    if abs(move(0.0) - start).max() > _SAME:
        lead_in = planner.to_joints(first, start)
        if lead_in.trajectory is None:
            return lead_in
        move = lead_in.trajectory.then(move)
    plan = planner.check(move)
    if plan.status not in (Status.TOO_FAST, Status.TORQUE_LIMIT):
        return plan
    move = move.slowed(max(time_scale(move, Bounds.of(planner.limits, move.dof)), 1.0))
    if (torque := planner._motion_context().torque) is not None:
        from robotic_arm_ik.trajectory.torque_check import torque_time_scales

        needed = torque_time_scales(move, torque).max()
        move = move.slowed(needed) if 1 < needed < np.inf else move
    return planner.check(move)


def _ending_at_rest(points: Points) -> Points:
    assert points.velocities is not None
    velocities = points.velocities.copy()
    speed = abs(velocities[[0, -1]]).max()
    if speed > _AT_REST:
        raise InputError(
            f"the trajectory must start and end at rest, not at a speed of {speed:.3g}"
        )
    velocities[[0, -1]] = 0.0
    return points._replace(velocities=velocities)


def without_cruising_breakpoints(move: Trajectory) -> Trajectory:
    """The same curve, with each stretch at a constant velocity as one piece.

    A searched move has many short pieces, and each costs a point in a message.
    """
    spans, pieces = np.diff(move.breakpoints), move.coefficients
    if len(pieces) == 1:
        return move
    bends = abs(pieces[:, 2:]).max(axis=2) * spans[:, None] ** np.arange(2, pieces.shape[1])
    cruises = bends.sum(axis=1) < _ROUNDING
    goes_on = cruises[1:] & cruises[:-1] & (abs(np.diff(pieces[:, 1], axis=0)).max(axis=1) < _SAME)
    kept = np.append(True, ~goes_on)
    merged = pieces[kept]
    merged[np.append(goes_on, False)[kept], 2:] = 0.0
    return Trajectory.trusted(move.breakpoints[np.append(kept, True)], merged, move.times)


def subdivide(move: Trajectory, shares: Callable[[Array], Array]) -> Trajectory:
    """The same curve in shorter pieces, for clients that look only at a message's points.

    `shares` takes breakpoints (n + 1,) and gives the length of each piece (n,), where 1 is the
    longest that is allowed.
    """
    times = move.breakpoints
    while (counts := np.ceil(shares(times)).clip(1)).max() > 1:
        if counts.sum() >= MAX_POINTS:
            raise InputError(f"the move needs more points than the limit of {MAX_POINTS}")
        times = even_cuts(times, counts)
    return split_at(move, times)
