"""Finds the configuration of a group that meets a pose, or a set of constraints."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.ik.result import IKResult
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.groups.constraints import (
    Constraint,
    JointConstraint,
    OrientationConstraint,
    PositionConstraint,
    first_broken,
    half_extents,
)
from robotic_arm_ik.planning.groups.planning_groups import PlanningGroup
from robotic_arm_ik.planning.groups.posture import Posture, Tip
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.targets import in_collision, require_orientation

_SAMPLES = 24  # further targets within a goal's tolerances
_WIDE = 0.01  # m or rad: a smaller tolerance is not worth searching


@dataclass(frozen=True)
class GoalSearch:
    """From `start`, for configurations that are free in `scene`, if given, and keep `constraints`.

    `deadline` is on the monotonic clock.
    """

    group: PlanningGroup
    start: Posture
    scene: Scene | None
    constraints: Sequence[Constraint] = ()
    deadline: float = math.inf

    def at_pose(self, tip: Tip, target: Array, goal: str = "") -> IKResult:
        """The nearest such solution. The very nearest is tried however late it is."""
        solver, seed = self.group.solver(tip, goal), self.start.values(self.group.joint_names)
        if solver.arm.base != self.start.robot.root:
            target = lie.inverse(self.start.pose(Tip(solver.arm.base))) @ target
        may_miss = solver.goal == "position_first" and not goal
        max_error = self.group.options.max_orientation_error if may_miss else math.inf
        nearest = solver.solve(target, seed)
        if not nearest.success:
            raise RefusalError(str(nearest.status), nearest.message)
        require_orientation(nearest.rotation_error, max_error)
        if self._allows(nearest.q):
            return nearest
        other = self._narrowed(solver, seed).solve(target, seed, accept=self._allows_in_time)
        if other.success and other.rotation_error <= max_error:
            return other
        raise self._why_not(nearest.q)

    def meeting(self, aim: Sequence[Constraint]) -> Array:
        """The centre of further constraints if that will do, and else somewhere within them."""
        search, refusal = replace(self, constraints=(*aim, *self.constraints)), None
        for tip, target, goal in self._targets(aim):
            self.require_time()
            try:
                return search.at_pose(tip, target, goal).q
            except RefusalError as error:
                refusal = refusal or error
        if refusal is None:
            return replace(self, constraints=aim)._at_joint_values()
        self.require_time()
        raise refusal

    def require_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise RefusalError("timed_out", "the time allowed ran out")

    def _at_joint_values(self) -> Array:
        """Not checked for collisions: the move there is, and may only be easing off a contact."""
        names, limits = self.group.joint_names, self.group.arm.limits
        q = self.start.values(names)
        for constraint in self._on_own_joints():
            index = names.index(constraint.joint.name)
            q[index] = constraint.centre_near(q[index])
        q = q.clip(limits.lower, limits.upper)
        if broken := first_broken(self.constraints, self.start, names, q[None]):
            raise RefusalError(
                "invalid_goal",
                f"{broken[0]} cannot be met by group {self.group.name!r} within its limits",
            )
        return q

    def _targets(self, aim: Sequence[Constraint]) -> Iterator[tuple[Tip, Array, str]]:
        """Poses to try, each with what of it is to be met."""
        position = next((c for c in aim if isinstance(c, PositionConstraint)), None)
        turn = next((c for c in aim if isinstance(c, OrientationConstraint)), None)
        placed = position or turn
        if placed is None:
            return
        tip = placed.tip
        if position is not None and position.point.any():
            offset = np.eye(4) if tip.offset is None else tip.offset
            tip = Tip(tip.link, offset @ lie.pose(position.point))
        centre = self.start.pose(tip)
        goals, spread = ["position"], np.zeros(3)
        if turn is not None:
            turned = self.start.pose(turn.tip)[:3, :3].T @ centre[:3, :3]
            centre[:3, :3] = turn.pose[:3, :3] @ turned
            goals = ["pose" if self.group.arm.dof >= 6 else "position_first"]
            spread = np.minimum(turn.tolerances, np.pi)
            goals += ["axis"] * bool(spread[2] >= 3.14) + ["position"] * bool(spread.min() > 1.57)
        regions = [(half_extents(s), pose) for s, pose in position.regions] if position else []
        regions = regions or [(np.full(3, 0.2), centre.copy())]  # near where the tip is
        for _, pose in regions:
            centre[:3, 3] = pose[:3, 3]
            yield from ((tip, centre.copy(), goal) for goal in goals)
        if max(spread.max(), *(half.max() for half, _ in regions)) > _WIDE:
            for index, shares in enumerate(np.random.default_rng(0).uniform(-1, 1, (_SAMPLES, 6))):
                half, pose = regions[index % len(regions)]
                target = centre @ lie.pose(rpy=shares[:3] * spread)
                target[:3, 3] = pose[:3, :3] @ (shares[3:] * half) + pose[:3, 3]
                yield tip, target, goals[0]

    def _on_own_joints(self) -> list[JointConstraint]:
        joints = (c for c in self.constraints if isinstance(c, JointConstraint))
        return [c for c in joints if c.joint.name in self.group.joint_names]

    def _narrowed(self, solver: IKSolver, seed: Array) -> IKSolver:
        """With joint constraints as limits: a filter alone would seldom hit a narrow one."""
        arm, constraints = solver.arm, self._on_own_joints()
        if not constraints:
            return solver
        joints = dict(arm.robot.joints)
        for constraint in constraints:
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

    def _allows(self, q: Array) -> bool:
        if self.scene is not None and self.scene.in_collision(q):
            return False
        return first_broken(self.constraints, self.start, self.group.joint_names, q[None]) is None

    def _allows_in_time(self, q: Array) -> bool:
        self.require_time()
        return self._allows(q)

    def _why_not(self, q: Array) -> RefusalError:
        if broken := first_broken(self.constraints, self.start, self.group.joint_names, q[None]):
            return RefusalError(
                "rejected", f"no IK solution will do; the nearest breaks {broken[0]}"
            )
        return in_collision(self.scene.contacts(q) if self.scene else [])
