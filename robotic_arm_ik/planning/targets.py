"""From a target pose to joint values that an arm may be sent to."""

import math
from collections.abc import Sequence

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.exact.contact import Contact
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.ik.result import IKResult
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.lie.poses import angle_between
from robotic_arm_ik.planning.branch_guard import BranchGuard
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.plan import Plan


class TargetSolver:
    """IK that refuses a collision, a far-off orientation and, if told to, a change of branch."""

    def __init__(
        self,
        solver: IKSolver,
        scene: Scene | None = None,
        max_orientation_error: float = math.radians(15),
        allow_branch_change: bool = True,
    ) -> None:
        self.solver, self._scene = solver, scene
        self._max_orientation_error = (
            max_orientation_error if solver.goal == "position_first" else math.inf
        )
        self._allow_branch_change = allow_branch_change

    def solve(self, target: Array, seed: Array) -> IKResult:
        """A successful result, or a RefusalError."""
        if self._allow_branch_change:
            return self._solve(target, seed, None)
        return self._solve(target, seed, BranchGuard(self.solver, target, seed))

    def _solve(self, target: Array, seed: Array, guard: BranchGuard | None) -> IKResult:
        result = self.solver.solve(target, seed=seed)
        if not result.success:
            raise RefusalError(str(result.status), result.message)
        require_orientation(result.rotation_error, self._max_orientation_error)
        if guard is not None and (objection := guard.objection(result.q)):
            result = self.solver.solve(target, seed=seed, accept=guard.allows)
            if not result.success or result.rotation_error > self._max_orientation_error:
                self._solve(target, seed, None)  # if no branch would do, that is the cause
                raise RefusalError("branch_change", objection)
        scene = self._scene
        if scene is None or not scene.in_collision(result.q):
            return result

        def is_free(q: Array) -> bool:
            return not scene.in_collision(q) and (guard is None or guard.allows(q))

        free = self.solver.solve(target, seed=seed, accept=is_free)
        if free.success and free.rotation_error <= self._max_orientation_error:
            return free
        raise in_collision(scene.contacts(result.q))


def in_collision(contacts: Sequence[Contact]) -> RefusalError:
    """For a target without a free solution, from the contacts of the nearest."""
    bodies = ", ".join(f"{c.first} hits {c.second}" for c in contacts[:3])
    return RefusalError("collision", f"no IK solution is free: in the nearest, {bodies}", contacts)


def require_orientations(
    plan: Plan, solver: IKSolver, poses: Sequence[Array] | Array, max_error: float
) -> None:
    """For a plan along `poses`, whose orientations a small arm meets only as nearly as it can."""
    move = plan.trajectory
    if plan.success and move is not None and solver.goal == "position_first":
        reached = solver.arm.fk(move(move.times[-len(poses) :]))
        require_orientation(max(map(angle_between, reached, poses)), max_error)


def require_orientation(error: float, max_error: float) -> None:
    if error > max_error:
        raise RefusalError(
            "orientation_error",
            f"the position is within reach, but the nearest orientation there is "
            f"{math.degrees(error):.1f}° off, and max_orientation_error is "
            f"{math.degrees(max_error):.1f}°",
        )
