"""Cyclic coordinate descent (CCD), for position goals."""

from robotic_arm_ik.base.jit import inlined
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.numerical.joint_fit import fit_joint


@inlined
def ccd_sweep(problem: Problem, work: WorkMemory) -> None:
    """Move each joint, from the tip to the base, to bring the tool nearest to the target."""
    for joint in range(problem.dof - 1, -1, -1):
        fit_joint(problem, work, joint, 0.0)
