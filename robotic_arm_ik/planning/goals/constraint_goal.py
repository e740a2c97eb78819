"""A goal given as constraints, as in a MoveIt request."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.constraint import Constraint
from robotic_arm_ik.planning.constraints.joint import on_joints
from robotic_arm_ik.planning.constraints.orientation import OrientationConstraint
from robotic_arm_ik.planning.constraints.position import PositionConstraint, half_extents
from robotic_arm_ik.planning.context import Start, final_configuration
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.state_validator import StateValidator

_SAMPLES = 24  # further poses within a goal's tolerances
WIDE = 0.01  # m or rad: a smaller tolerance is not worth searching


@dataclass(eq=False)
class ConstraintGoal(Goal):
    """The arm meets all `constraints`: at their centre if it can, and else somewhere within.

    Constraints on a position, an orientation or a joint say where to look. Every other kind only
    filters what is found there.
    """

    arm: Arm
    constraints: Sequence[Constraint]
    pose_goal: Callable[[RobotState, LinkFrame, Array, str], PoseGoal]  # as a PlanningGroup's

    @property
    def tip(self) -> LinkFrame:
        """The frame that the goal places. For joint values, that is the arm's last link."""
        tips = (each.tip for each in self.constraints if hasattr(each, "tip"))
        return next(tips, LinkFrame(self.arm.tip))

    def configurations(self, validator: StateValidator, start: Start) -> Iterator[Array]:
        state, seed = validator.state, final_configuration(start)
        assert state is not None
        with_goal = validator._replace(constraints=(*self.constraints, *validator.constraints))
        refusals = []
        for tip, target, ik_goal in self._poses(state, _SAMPLES):
            validator.check_deadline()
            try:
                goal = self.pose_goal(state, tip, target, ik_goal)
                solutions = goal.configurations(with_goal, seed)
                nearest = next(solutions)
            except RefusalError as refusal:
                refusals.append(refusal)
            else:
                yield nearest
                yield from solutions
                return
        if refusals:
            validator.check_deadline()
            raise refusals[0]
        yield self._joint_values(validator, seed)

    def _joint_values(self, validator: StateValidator, seed: Array) -> Array:
        """Not checked for collisions: the move there is, and may only be easing off a contact."""
        names, limits, q = self.arm.joint_names, self.arm.limits, seed.copy()
        for constraint in on_joints(self.constraints, names):
            index = names.index(constraint.joint.name)
            q[index] = constraint.centre_near(q[index])
        q = q.clip(limits.lower, limits.upper)
        if broken := validator._replace(constraints=self.constraints).broken_constraint(q[None]):
            message = f"{broken} cannot be met within the limits of the group's joints"
            raise RefusalError(Status.INVALID_GOAL, message)
        validator.require_constraints(q, Status.GOAL_BREAKS_PATH, "the goal")
        return q

    def _poses(self, state: RobotState, samples: int) -> Iterator[tuple[LinkFrame, Array, str]]:
        """Poses to try, each with the IK goal that says how much of it is to be met."""
        position = next((c for c in self.constraints if isinstance(c, PositionConstraint)), None)
        turn = next((c for c in self.constraints if isinstance(c, OrientationConstraint)), None)
        placed = position or turn
        if placed is None:
            return
        tip = placed.tip
        if position is not None and position.point.any():
            offset = np.eye(4) if tip.offset is None else tip.offset
            tip = LinkFrame(tip.link, offset @ lie.pose(position.point))
        centre = tip.pose(state)
        goals, spread = ["position"], np.zeros(3)
        if turn is not None:
            turned = turn.tip.pose(state)[:3, :3].T @ centre[:3, :3]
            centre[:3, :3] = turn.pose[:3, :3] @ turned
            goals = ["pose" if self.arm.dof >= 6 else "position_first"]
            spread = np.minimum(turn.tolerances, np.pi)
            goals += ["axis"] * bool(spread[2] >= 3.14) + ["position"] * bool(spread.min() > 1.57)
        regions = [(half_extents(s), pose) for s, pose in position.regions] if position else []
        regions = regions or [(np.full(3, 0.2), centre.copy())]  # near where the tip is
        for _, pose in regions:
            centre[:3, 3] = pose[:3, 3]
            yield from ((tip, centre.copy(), goal) for goal in goals)
        if max(spread.max(), *(half.max() for half, _ in regions)) > WIDE:
            for index, shares in enumerate(np.random.default_rng(0).uniform(-1, 1, (samples, 6))):
                half, pose = regions[index % len(regions)]
                target = centre @ lie.pose(rpy=shares[:3] * spread)
                target[:3, 3] = pose[:3, :3] @ (shares[3:] * half) + pose[:3, 3]
                yield tip, target, goals[0]
