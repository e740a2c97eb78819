"""Chooses what a closed form leaves open: held joints, the swivel, and joints at a singularity."""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.ik.analytic.candidates import solve_ideal_arm, solve_with_held_joints
from robotic_arm_ik.ik.analytic.geometry import SWIVEL, Geometry
from robotic_arm_ik.ik.analytic.subproblems import take_candidate_nearest
from robotic_arm_ik.ik.analytic.swivel_7r import swivel_of
from robotic_arm_ik.ik.common.joint_values import copy_joints, distance_from_seed, range_near_seed
from robotic_arm_ik.ik.common.pose_error import measure_error
from robotic_arm_ik.ik.common.problem import CLAMPED, IGNORED, POSE, Problem, WorkMemory
from robotic_arm_ik.ik.common.solutions import add_solution, check_solution, nearest_index
from robotic_arm_ik.ik.common.trigonometry import TURN, wrapped
from robotic_arm_ik.ik.numerical.levenberg_marquardt import (
    FINE_PRECISION,
    NEARBY_COST,
    SMALL_MOVE_COST,
    solve_locally,
)
from robotic_arm_ik.lie.frames import load_frame

TRIALS = 120
# A solution is a jump if it is farther than this many times the least motion, plus this much.
_JUMP_RATIO, _JUMP_MARGIN = 4.0, 0.03
_FAR = 1.0  # before a redundant arm moves this far, it also tries from a seed that is less near


@subroutine
def guess_joints(
    problem: Problem, geometry: Geometry, work: WorkMemory, swivel: float, trial: int
) -> None:
    """Set the guess for a trial: the seed's values, then ever farther ones, the swivel first."""
    share = min(2.0 * trial / TRIALS, 1.0)
    work.swivel = swivel + min(2.0 * share, 1.0) * TURN * (_low_discrepancy(trial, 0) - 0.5)
    if geometry.family == SWIVEL:
        share = max(2.0 * share - 1.0, 0.0)
    for joint in range(problem.dof):
        work.guess[joint] = work.seed[joint]
        if share > 0.0:
            first, last = range_near_seed(problem, work, joint, share)
            place = _low_discrepancy(trial, joint + (geometry.family == SWIVEL))
            work.guess[joint] = first + (last - first) * place


@inlined
def _low_discrepancy(trial: int, dimension: int) -> float:
    """Return a Kronecker sequence's value in [0, 1): multiples of an irrational, evenly spread."""
    steps = (0.6180339887, 0.4142135624, 0.7320508076, 0.6457513111, 0.3166247904, 0.1622776602)
    return trial * steps[dimension % len(steps)] % 1.0


@inlined
def continue_from_seed(problem: Problem, geometry: Geometry, work: WorkMemory) -> bool:
    """Add the solution of least motion where the closed form's would be a jump.

    That happens when a held or free joint has to give way: at a limit, at a singularity, or at
    the end of the arm's reach. Return whether it was added, and so is the current configuration.
    """
    copy_joints(problem, work.seed, work.q)
    if work.goal == POSE:
        if work.least_distance < _JUMP_MARGIN:
            return False
        far = geometry.redundant and work.least_distance > _FAR
        if measure_error(problem, work) > (SMALL_MOVE_COST if far else NEARBY_COST):
            return False
    work.limits = CLAMPED
    solve_locally(problem, work, FINE_PRECISION)
    motion = distance_from_seed(problem, work)
    jumps = work.least_distance > _JUMP_RATIO * motion + _JUMP_MARGIN
    wanted = jumps or work.goal != POSE
    return wanted and check_solution(problem, work) and add_solution(problem, work)


@subroutine
def restore_swivel(problem: Problem, geometry: Geometry, work: WorkMemory, swivel: float) -> None:
    """Refinement shifts the swivel a little, which along a path would add up to a drift.

    So the nearest solution is solved again, aiming off by as much.
    """
    nearest = nearest_index(work)
    copy_joints(problem, work.solutions[nearest], work.q)
    for _ in range(2):
        shift = wrapped(swivel_of(geometry, work.q) - swivel)
        if abs(shift) > 0.1:
            return
        work.swivel -= shift
        solve_ideal_arm(problem, geometry, work, load_frame(work.target, 0))
        if take_candidate_nearest(problem, work, work.solutions[nearest]) > 0.5:
            return
        work.limits = IGNORED
        solve_with_held_joints(problem, geometry, work)
    if check_solution(problem, work):
        copy_joints(problem, work.q, work.solutions[nearest])
        work.distances[nearest] = distance_from_seed(problem, work)
        work.least_distance = work.distances[nearest_index(work)]
