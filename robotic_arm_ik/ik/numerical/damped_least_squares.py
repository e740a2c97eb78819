"""One step of damped least squares, within the joint limits: Δq = Jᵀ (J Jᵀ + λ I)⁻¹ e.

J is the goal's Jacobian, e the weighted pose error and λ the damping.
"""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import ZERO, Vector, add_scaled, load, store
from robotic_arm_ik.ik.common.joint_values import clamped, nearest_equivalent
from robotic_arm_ik.ik.common.problem import IGNORED, WRAPPED, Problem, WorkMemory

Block = tuple[Vector, Vector, Vector]

_LEAST_DAMPING = 1e-14  # keeps the 6×6 system positive definite under rounding


@subroutine
def take_step(problem: Problem, work: WorkMemory, damping: float) -> None:
    """Move the current configuration, using the error and Jacobian that `linearise` set."""
    blocked = True
    while blocked:
        _solve_normal_equations(problem, work, damping + _LEAST_DAMPING)
        blocked = False
        for joint in range(problem.dof):
            step = 0.0
            for i in range(6):
                step += work.columns[joint, i] * work.multipliers[i]
            value = work.q[joint] + step
            allowed = _allowed(problem, work, joint, value)
            work.stepped[joint] = allowed
            if allowed == work.q[joint] and value != allowed:
                # It pushes against its limit: solve again for what the others can do without it.
                blocked = True
                for i in range(6):
                    work.columns[joint, i] = 0.0
    for joint in range(problem.dof):
        work.q[joint] = work.stepped[joint]


@inlined
def _allowed(problem: Problem, work: WorkMemory, joint: int, value: float) -> float:
    if work.limits == IGNORED or problem.lower[joint] <= value <= problem.upper[joint]:
        return value
    if work.limits == WRAPPED:
        value = nearest_equivalent(problem, joint, value, work.seed[joint])
    return clamped(problem, joint, value)


@inlined
def _solve_normal_equations(problem: Problem, work: WorkMemory, damping: float) -> None:
    """Solve (J Jᵀ + λ I) y = e by Gaussian elimination. The compiler unrolls the loops."""
    normal, y = work.normal, work.multipliers
    _fill_normal_matrix(problem, work)
    for i in range(6):
        y[i] = work.error[i]
        normal[i, i] += damping
    for pivot in range(6):
        inverse = 1.0 / max(normal[pivot, pivot], damping)
        normal[pivot, pivot] = inverse
        for i in range(6):
            if i > pivot:
                factor = normal[pivot, i] * inverse
                y[i] -= factor * y[pivot]
                for k in range(6):
                    if k >= i:
                        normal[i, k] -= factor * normal[pivot, k]
    for back in range(6):
        i = 5 - back
        for k in range(6):
            if k > i:
                y[i] -= normal[i, k] * y[k]
        y[i] *= normal[i, i]


@inlined
def _fill_normal_matrix(problem: Problem, work: WorkMemory) -> None:
    """The upper 3×3 blocks of J Jᵀ, summed in registers."""
    angular = mixed = linear = (ZERO, ZERO, ZERO)
    for joint in range(problem.dof):
        omega, velocity = load(work.columns[joint], 0), load(work.columns[joint], 3)
        angular = _add_outer_product(angular, omega, omega)
        mixed = _add_outer_product(mixed, omega, velocity)
        linear = _add_outer_product(linear, velocity, velocity)
    _store_block(work.normal, 0, 0, angular)
    _store_block(work.normal, 0, 3, mixed)
    _store_block(work.normal, 3, 3, linear)


@inlined
def _add_outer_product(rows: Block, a: Vector, b: Vector) -> Block:
    return add_scaled(rows[0], b, a[0]), add_scaled(rows[1], b, a[1]), add_scaled(rows[2], b, a[2])


@inlined
def _store_block(matrix: Array, row: int, column: int, rows: Block) -> None:
    store(matrix[row], column, rows[0])
    store(matrix[row + 1], column, rows[1])
    store(matrix[row + 2], column, rows[2])
