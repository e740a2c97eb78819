"""Asks an arm's family for candidates, and keeps those that hold on the real arm."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.analytic.geometry import (
    GENERAL,
    SKEW_SPHERICAL_WRIST,
    SMALL_ARM,
    SPHERICAL_WRIST,
    THREE_PARALLEL,
    Geometry,
)
from robotic_arm_ik.ik.analytic.six_axes import (
    propose_skew_spherical,
    propose_spherical,
    propose_three_parallel,
)
from robotic_arm_ik.ik.analytic.small_arms import propose_small_arm
from robotic_arm_ik.ik.analytic.swivel import propose_swivel
from robotic_arm_ik.ik.descent import POLISHED, approach
from robotic_arm_ik.ik.joint_values import clamp, copy_joints, distance_from_seed, turn_toward_seed
from robotic_arm_ik.ik.pose_error import goal_is_met, measure, within
from robotic_arm_ik.ik.problem import CLAMPED, IGNORED, POSE, Problem, Work
from robotic_arm_ik.ik.solutions import check, keep
from robotic_arm_ik.ik.tool_motion import frame_at
from robotic_arm_ik.ik.trigonometry import wrapped
from robotic_arm_ik.lie.frames import Frame, compose, load_frame, relative

_ON_A_LIMIT = 1e-2  # near a singularity, a solution this far outside may have a twin inside
_SMALL_CORRECTION = 0.05
_LONG_WAY = 0.005


@subroutine
def propose_ideal(problem: Problem, geometry: Geometry, work: Work, target: Frame) -> None:
    """Adds the ideal arm's solutions to the candidates. Held joints must be in hand."""
    base = frame_at(problem, work, geometry.first)
    motion = compose(relative(base, target), load_frame(geometry.tool_inverse, 0))
    if geometry.family == SMALL_ARM:
        propose_small_arm(problem, geometry, work, motion)
    elif geometry.family == SPHERICAL_WRIST:
        propose_spherical(problem, geometry, work, motion)
    elif geometry.family == SKEW_SPHERICAL_WRIST:
        propose_skew_spherical(problem, geometry, work, motion)
    elif geometry.family == THREE_PARALLEL:
        propose_three_parallel(problem, geometry, work, motion)
    else:
        propose_swivel(problem, geometry, work, motion)


@subroutine
def sift(problem: Problem, geometry: Geometry, work: Work, nearest_only: bool) -> None:
    """Turns the candidates into checked solutions."""
    exact = geometry.deviation == 0.0 and geometry.family != GENERAL
    for candidate in range(work.candidate_count):
        for joint in range(problem.dof):
            own = work.candidates[candidate, joint]
            work.q[joint] = work.seed[joint] if problem.idle[joint] else own
        excess = turn_toward_seed(problem, work)
        if work.goal == POSE:
            if excess > geometry.slack:
                continue
            if (
                nearest_only
                and distance_from_seed(problem, work) > work.least_distance + geometry.slack
            ):
                continue
        if exact or work.goal != POSE:
            clamp(problem, work)
        cost = measure(problem, work)
        if within(problem, work, 1e-6 if exact else 10 * POLISHED) and (exact or excess == 0.0):
            work.delicate |= not keep(problem, work)
        elif work.goal != POSE or cost < _worth_refining(problem, geometry) ** 2:
            known = refine(problem, geometry, work)
            if known and work.goal == POSE and not (exact or geometry.redundant):
                _seek_twin(problem, geometry, work, work.candidates[candidate])
    work.candidate_count = 0


@subroutine
def refine(problem: Problem, geometry: Geometry, work: Work) -> bool:
    """Moves a candidate onto the real arm. Returns whether it led to a solution already known.

    Anything but a small correction to a new solution is noted as delicate.
    """
    copy_joints(problem, work.q, work.set_aside)
    work.limits = IGNORED if work.goal == POSE else CLAMPED
    correct(problem, geometry, work)
    converged = goal_is_met(problem, work)
    for joint in range(problem.dof):
        work.delicate |= abs(work.q[joint] - work.set_aside[joint]) > _SMALL_CORRECTION
    work.delicate |= not converged
    excess = turn_toward_seed(problem, work)
    if converged and excess < _ON_A_LIMIT:
        if excess > 0.0:
            clamp(problem, work)
            work.limits = CLAMPED
            correct(problem, geometry, work)
        if check(problem, work) and not keep(problem, work):
            work.delicate = True
            return True
    return False


@inlined
def _seek_twin(problem: Problem, geometry: Geometry, work: Work, start: Array) -> None:
    """Near a singularity solutions come in close pairs, and both candidates may lead to one.

    A long way from the start to the solution in hand runs along the pair: look beyond either end.
    """
    copy_joints(problem, work.q, work.previous)
    way = 0.0
    for joint in range(problem.dof):
        way = max(way, abs(wrapped(start[joint] - work.q[joint])))
    if _LONG_WAY < way < 0.5:
        for side in (1.0, -1.0):
            stretch = side * max(3.0, _SMALL_CORRECTION / way)
            for joint in range(problem.dof):
                found = work.previous[joint]
                work.q[joint] = found + stretch * wrapped(start[joint] - found)
            refine(problem, geometry, work)


@subroutine
def correct(problem: Problem, geometry: Geometry, work: Work) -> None:
    """A descent that leaves the held joints alone."""
    for joint in range(problem.dof):
        work.frozen[joint] = geometry.held[joint]
    approach(problem, work, POLISHED)
    for joint in range(problem.dof):
        work.frozen[joint] = False


@inlined
def _worth_refining(problem: Problem, geometry: Geometry) -> float:
    """The weighted error up to which a candidate may stand for a real solution."""
    if geometry.family == GENERAL:
        return 0.3
    tolerances = problem.position_tolerance / problem.length + problem.rotation_tolerance
    return 1e-3 + 10.0 * tolerances + 3.0 * math.sqrt(geometry.deviation)
