"""The rule behind `allow_branch_change: false`: no flip of the arm, and no large swing."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.lie.poses import angle_between
from robotic_arm_ik.model.joint_units import METRES_PER_RADIAN, joint_units

FREE_SWING = math.radians(45)  # by which a joint may move for any target
SWING_PER_CHANGE = 4.0  # further radians for each radian by which the target changes

_ADVICE = "move there by joint values, or set allow_branch_change"


class BranchGuard:
    """Judges the IK solutions of `target` (4, 4) for an arm that is at `seed` (dof,).

    The branch labels alone would not do. Within one branch, a joint at its limit can unwind by a
    turn, and a wrist near its singularity can roll by half a turn.
    """

    def __init__(self, solver: IKSolver, target: Array, seed: Array) -> None:
        self._solver, self._target, self._seed = solver, target, seed
        self.branch, self._units = solver.branch(seed), joint_units(solver.arm)

    def allows(self, q: Array) -> bool:
        """Whether the arm may go to the solution `q`."""
        return not self.objection(q)

    def objection(self, q: Array) -> str:
        """Why the arm may not go to the solution `q`, or an empty string if it may."""
        if flipped := [label for label in self._solver.branch(q) if label not in self.branch]:
            return (
                f"the target needs a change of IK branch, to {' and '.join(flipped)}, which "
                f"swings the arm widely; {_ADVICE}"
            )
        swings = abs(q - self._seed) / self._units
        joint = int(swings.argmax())
        excess = swings[joint] - FREE_SWING
        if excess <= 0 or excess <= SWING_PER_CHANGE * self._change_of_target(q):
            return ""
        return (
            f"the target needs a large swing for a small change: "
            f"{self._solver.arm.joint_names[joint]} would go from {self._seed[joint]:.3f} to "
            f"{q[joint]:.3f}; {_ADVICE}"
        )

    def _change_of_target(self, q: Array) -> float:
        """In radians. A turn of the tool counts only as far as it is both asked for and made."""
        before, after = self._solver.arm.fk(np.array((self._seed, q)))
        target, goal = self._target, self._solver.goal
        if goal == "position":
            turn = 0.0
        elif goal == "axis":
            turn = math.acos(np.clip(before[:3, 2] @ target[:3, 2], -1.0, 1.0))
        else:
            turn = min(angle_between(before, target), angle_between(before, after))
        return turn + math.dist(before[:3, 3], target[:3, 3]) / METRES_PER_RADIAN
