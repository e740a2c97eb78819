"""Moves one joint, on its axis and within its limits, to bring points nearest to their targets."""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import ZERO, add_scaled, cross, dot, load, store, subtract
from robotic_arm_ik.ik.common.chain_kinematics import next_frame
from robotic_arm_ik.ik.common.joint_values import clamped, nearest_equivalent
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import angle_of
from robotic_arm_ik.lie.frames import load_frame
from robotic_arm_ik.model.forward_kinematics import DRIVER, MULTIPLIER, SLIDES

_LONGEST_COUPLED_MOVE = 0.5


@subroutine
def place_points(problem: Problem, work: WorkMemory) -> None:
    """Sets each joint's position and axis, and the tool's position."""
    frame = load_frame(problem.chain[0], 0)
    for row in range(problem.chain_rows):
        store(work.axes[row], 0, frame[0][2])
        store(work.points[row], 0, frame[1])
        if row + 1 < problem.chain_rows:
            frame = next_frame(problem, work, row, frame)


@subroutine
def fit_joint(problem: Problem, work: WorkMemory, joint: int, point_weight: float) -> None:
    """Fit by least squares. The tool has weight 1, and each later joint has `point_weight`."""
    if problem.idle[joint]:
        return
    own_row, rows = 0, 0
    for row in range(problem.chain_rows - 1):
        if problem.chain[row, DRIVER] == joint:
            own_row, rows = row, rows + 1
    own = problem.chain[own_row]
    if rows == 1 and not own[SLIDES] and own[MULTIPLIER] == 1.0:
        move = _best_rotation(problem, work, own_row, point_weight)
    else:
        move = _best_linear_move(problem, work, joint, point_weight)
    value = nearest_equivalent(problem, joint, work.q[joint] + move, work.seed[joint])
    work.q[joint] = clamped(problem, joint, value)
    place_points(problem, work)


@inlined
def _best_rotation(problem: Problem, work: WorkMemory, row: int, point_weight: float) -> float:
    axis, pivot = load(work.axes[row], 0), load(work.points[row], 0)
    tool = problem.chain_rows - 1
    sine, cosine = 0.0, 1e-18  # points on the axis ask for no turn
    for point in range(row + 1 if point_weight else tool, tool + 1):
        weight = 1.0 if point == tool else point_weight
        actual = cross(axis, subtract(load(work.points[point], 0), pivot))
        wanted = subtract(load(work.wanted_points[point], 0), pivot)
        sine += weight * dot(actual, wanted)
        cosine += weight * dot(actual, cross(axis, wanted))
    return angle_of(complex(cosine, sine))


@inlined
def _best_linear_move(problem: Problem, work: WorkMemory, joint: int, point_weight: float) -> float:
    """Return a move that is exact for a prismatic joint, and first-order for one with mimics."""
    tool = problem.chain_rows - 1
    gain, effort = 0.0, 1e-18
    omega = sweep = ZERO  # the joint's spatial twist, as far as this point
    for point in range(1, tool + 1):
        row = problem.chain[point - 1]
        if row[DRIVER] == joint:
            axis, pivot = load(work.axes[point - 1], 0), load(work.points[point - 1], 0)
            sweep = add_scaled(sweep, axis if row[SLIDES] else cross(pivot, axis), row[MULTIPLIER])
            omega = add_scaled(omega, axis, 0.0 if row[SLIDES] else row[MULTIPLIER])
        weight = 1.0 if point == tool else point_weight
        if weight:
            position = load(work.points[point], 0)
            velocity = add_scaled(sweep, cross(omega, position), 1.0)
            gain += weight * dot(velocity, subtract(load(work.wanted_points[point], 0), position))
            effort += weight * dot(velocity, velocity)
    return min(max(gain / effort, -_LONGEST_COUPLED_MOVE), _LONGEST_COUPLED_MOVE)
