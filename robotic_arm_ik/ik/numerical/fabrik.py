"""Forward and backward reaching inverse kinematics (FABRIK), for position goals.

FABRIK moves points, as if every joint were a ball joint. Here the forward pass instead fits each
real joint, on its axis and within its limits, to the points that the backward pass asks for.
"""

from robotic_arm_ik.base.jit import inlined
from robotic_arm_ik.base.vectors import add_scaled, load, norm, store, subtract
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.numerical.joint_fit import fit_joint

_POINT_WEIGHT = 0.1  # of each joint's position in the fit; the tool's is 1


@inlined
def fabrik_sweep(problem: Problem, work: WorkMemory) -> None:
    """Make one backward and one forward pass."""
    _reach_backward(problem, work)
    for joint in range(problem.dof):
        fit_joint(problem, work, joint, _POINT_WEIGHT)


@inlined
def _reach_backward(problem: Problem, work: WorkMemory) -> None:
    """Drags the chain after its tool, which is on the target, keeping the lengths of the links."""
    for row in range(problem.chain_rows - 2, -1, -1):
        point, leader = load(work.points[row], 0), load(work.wanted_points[row + 1], 0)
        length = norm(subtract(point, load(work.points[row + 1], 0)))
        back = subtract(point, leader)
        store(work.wanted_points[row], 0, add_scaled(leader, back, length / (norm(back) + 1e-100)))
