"""A joint stays near a value, as in MoveIt's JointConstraint."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.constraint import Constraint, Evaluation

_SLACK = 1e-9


@dataclass(frozen=True)
class JointConstraint(Constraint):
    """The joint is between `position - below` and `position + above`, in rad or m."""

    joint: Joint
    position: float
    below: float
    above: float

    def __str__(self) -> str:
        return f"the constraint on {self.joint.name}"

    def centre_near(self, value: Array | float) -> Array:
        """The centre nearest to a value: a continuous joint has one in every turn."""
        turns = np.round((value - self.position) / (2 * np.pi))
        return self.position + 2 * np.pi * turns * (self.joint.kind == "continuous")

    def evaluate(self, state: RobotState, names: Sequence[str], rows: Array) -> Evaluation:
        joint = self.joint
        if joint.driver in names:
            values = joint.multiplier * rows[:, names.index(joint.driver)] + joint.offset
        else:
            values = np.full(len(rows), state.robot.joint_value(joint, state.positions))
        off = values - self.centre_near(values)
        return (off <= self.above + _SLACK) & (off >= -self.below - _SLACK), abs(off)


def on_joints(constraints: Iterable[Constraint], names: Sequence[str]) -> list[JointConstraint]:
    """The joint constraints among them that are on the named joints."""
    return [c for c in constraints if isinstance(c, JointConstraint) and c.joint.name in names]


def narrowed_solver(solver: IKSolver, constraints: Iterable[Constraint], seed: Array) -> IKSolver:
    """A solver with the joint constraints as its limits: a filter seldom hits a narrow one."""
    arm = solver.arm
    if not (own := on_joints(constraints, arm.joint_names)):
        return solver
    joints = dict(arm.robot.joints)
    for constraint in own:
        joint = joints[constraint.joint.name]
        centre = float(constraint.centre_near(seed[arm.joint_names.index(joint.name)]))
        lower = max(joint.lower, centre - constraint.below)
        upper = min(joint.upper, centre + constraint.above)
        if lower <= upper and math.isfinite(upper - lower):
            kind = "revolute" if joint.kind == "continuous" else joint.kind
            joints[joint.name] = replace(joint, kind=kind, lower=lower, upper=upper)
    narrow = Arm(replace(arm.robot, joints=joints), arm.base, arm.tip, arm.tool)
    tolerances = solver.position_tolerance, solver.rotation_tolerance
    return IKSolver(narrow, "jacobian", solver.goal, *tolerances)
