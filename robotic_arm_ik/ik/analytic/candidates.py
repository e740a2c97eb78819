"""Gets candidates from an arm's closed form, and keeps those that solve the real arm."""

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
from robotic_arm_ik.ik.analytic.ideal_6r import (
    solve_skew_spherical,
    solve_spherical,
    solve_three_parallel,
)
from robotic_arm_ik.ik.analytic.small_arms import solve_small_arm
from robotic_arm_ik.ik.analytic.swivel_7r import solve_swivel
from robotic_arm_ik.ik.common.chain_kinematics import frame_at
from robotic_arm_ik.ik.common.joint_values import (
    clamp,
    copy_joints,
    distance_from_seed,
    wrap_toward_seed,
)
from robotic_arm_ik.ik.common.pose_error import errors_within, goal_is_met, measure_error
from robotic_arm_ik.ik.common.problem import CLAMPED, IGNORED, POSE, Problem, WorkMemory
from robotic_arm_ik.ik.common.solutions import add_solution, check_solution
from robotic_arm_ik.ik.common.trigonometry import wrapped
from robotic_arm_ik.ik.numerical.levenberg_marquardt import FINE_PRECISION, solve_locally
from robotic_arm_ik.lie.frames import Frame, compose, load_frame, relative

_ON_A_LIMIT = 1e-2  # near a singularity, a solution this far outside may have a twin inside
_SMALL_CORRECTION = 0.05
_MIN_PAIR_DISTANCE = 0.005


@subroutine
def solve_ideal_arm(problem: Problem, geometry: Geometry, work: WorkMemory, target: Frame) -> None:
    """Add the ideal arm's solutions to the candidates, with held joints as they are now."""
    base = frame_at(problem, work, geometry.first)
    motion = compose(relative(base, target), load_frame(geometry.tool_inverse, 0))
    if geometry.family == SMALL_ARM:
        solve_small_arm(problem, geometry, work, motion)
    elif geometry.family == SPHERICAL_WRIST:
        solve_spherical(problem, geometry, work, motion)
    elif geometry.family == SKEW_SPHERICAL_WRIST:
        solve_skew_spherical(problem, geometry, work, motion)
    elif geometry.family == THREE_PARALLEL:
        solve_three_parallel(problem, geometry, work, motion)
    else:
        solve_swivel(problem, geometry, work, motion)


@subroutine
def verify_candidates(
    problem: Problem, geometry: Geometry, work: WorkMemory, nearest_only: bool
) -> None:
    """Turns the candidates into checked solutions."""
    exact = geometry.deviation == 0.0 and geometry.family != GENERAL
    for candidate in range(work.candidate_count):
        for joint in range(problem.dof):
            own = work.candidates[candidate, joint]
            work.q[joint] = work.seed[joint] if problem.idle[joint] else own
        excess = wrap_toward_seed(problem, work)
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
        cost = measure_error(problem, work)
        if errors_within(problem, work, 1e-6 if exact else 10 * FINE_PRECISION) and (
            exact or excess == 0.0
        ):
            work.ill_conditioned |= not add_solution(problem, work)
        elif work.goal != POSE or cost < _max_candidate_error(problem, geometry) ** 2:
            known = refine(problem, geometry, work)
            if known and work.goal == POSE and not (exact or geometry.redundant):
                _find_close_solution(problem, geometry, work, work.candidates[candidate])
    work.candidate_count = 0


@subroutine
def refine(problem: Problem, geometry: Geometry, work: WorkMemory) -> bool:
    """Move a candidate onto the real arm. Return whether it led to a known solution.

    Anything but a small correction to a new solution sets `work.ill_conditioned`.
    """
    copy_joints(problem, work.q, work.saved_q)
    work.limits = IGNORED if work.goal == POSE else CLAMPED
    solve_with_held_joints(problem, geometry, work)
    converged = goal_is_met(problem, work)
    for joint in range(problem.dof):
        work.ill_conditioned |= abs(work.q[joint] - work.saved_q[joint]) > _SMALL_CORRECTION
    work.ill_conditioned |= not converged
    excess = wrap_toward_seed(problem, work)
    if converged and excess < _ON_A_LIMIT:
        if excess > 0.0:
            clamp(problem, work)
            work.limits = CLAMPED
            solve_with_held_joints(problem, geometry, work)
        if check_solution(problem, work) and not add_solution(problem, work):
            work.ill_conditioned = True
            return True
    return False


@inlined
def _find_close_solution(
    problem: Problem, geometry: Geometry, work: WorkMemory, start: Array
) -> None:
    """Look for a second solution close to the current one, as there is near a singularity.

    Both candidates may have led to the same solution. The way from `start` to it then runs along
    the pair, so this starts again from beyond either end.
    """
    copy_joints(problem, work.q, work.previous)
    way = 0.0
    for joint in range(problem.dof):
        way = max(way, abs(wrapped(start[joint] - work.q[joint])))
    if _MIN_PAIR_DISTANCE < way < 0.5:
        for side in (1.0, -1.0):
            stretch = side * max(3.0, _SMALL_CORRECTION / way)
            for joint in range(problem.dof):
                found = work.previous[joint]
                work.q[joint] = found + stretch * wrapped(start[joint] - found)
            refine(problem, geometry, work)


@subroutine
def solve_with_held_joints(problem: Problem, geometry: Geometry, work: WorkMemory) -> None:
    """Iterate to a solution without moving the held joints."""
    for joint in range(problem.dof):
        work.frozen[joint] = geometry.held[joint]
    solve_locally(problem, work, FINE_PRECISION)
    for joint in range(problem.dof):
        work.frozen[joint] = False


@inlined
def _max_candidate_error(problem: Problem, geometry: Geometry) -> float:
    """The weighted error up to which a candidate may stand for a real solution."""
    if geometry.family == GENERAL:
        return 0.3
    tolerances = problem.position_tolerance / problem.length + problem.rotation_tolerance
    return 1e-3 + 10.0 * tolerances + 3.0 * math.sqrt(geometry.deviation)
