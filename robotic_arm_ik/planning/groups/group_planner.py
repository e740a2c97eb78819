"""Moves of a group: to a goal given as constraints, or along poses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.planning.groups.constraints import Constraint, first_broken
from robotic_arm_ik.planning.groups.goals import GoalSearch
from robotic_arm_ik.planning.groups.posture import Tip
from robotic_arm_ik.planning.outcome import RefusalError, required
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.targets import require_orientations
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SAMPLE_STEP = 0.002  # rad or m between the places where path constraints are judged
_MOST_SAMPLES = 50_000


@dataclass(frozen=True)
class SpeedScaling:
    """What a request asks for. Each counts only where it is below our own setting."""

    velocity: float = 1.0  # shares of the limits
    acceleration: float = 1.0
    tip_speed: float | None = None  # m/s
    tip: Tip | None = None  # whose speed that is; by default the one that is moved


@dataclass(frozen=True)
class GroupMoves:
    """`search.constraints` hold along the whole move. `ours` has the node's limits and scale."""

    search: GoalSearch
    ours: Planner
    pace: SpeedScaling
    profile: str

    def to_goal(self, goals: Sequence[Sequence[Constraint]], straight: bool = False) -> Plan:
        """To the first of the alternative goals that a direct move reaches."""
        refusal = None
        self._require_kept(self._start[None], "start_breaks_path", "the start")
        for goal in goals:
            self.search.require_time()
            try:
                return self._to_goal(goal, straight)
            except RefusalError as error:
                refusal = refusal or error
        raise refusal or RefusalError("invalid_goal", "there are no goal constraints")

    def along(self, tip: Tip, poses: Array) -> Plan:
        """In straight lines as far as that goes: the plan has a trajectory even if refused."""
        self._require_kept(self._start[None], "start_breaks_path", "the start")
        solver = self.search.group.solver(tip)
        poses = lie.inverse(self.search.start.pose(Tip(solver.arm.base))) @ poses
        plan = self._planner(solver).along(
            poses, self._start, speed=self.pace.tip_speed, partial=True
        )
        require_orientations(plan, solver, poses, self.search.group.options.max_orientation_error)
        move = plan.trajectory or Trajectory.hold(self._start)
        return replace(plan, trajectory=self._finished(move, tip))

    @property
    def _start(self) -> Array:
        return self.search.start.values(self.search.group.joint_names)

    def _to_goal(self, goal: Sequence[Constraint], straight: bool) -> Plan:
        search, group = self.search, self.search.group
        q = search.meeting(goal)
        self._require_kept(q[None], "goal_breaks_path", "the goal")
        tip = next((part.tip for part in goal if hasattr(part, "tip")), group.tip)
        if straight:
            solver = group.solver(tip)
            plan = self._planner(solver).along(
                solver.arm.fk(q), self._start, speed=self.pace.tip_speed
            )
        else:
            plan = self._planner().to_joints(q, self._start)
        move = required(plan)
        if broken := first_broken(goal, search.start, group.joint_names, move([move.duration])):
            raise RefusalError("breaks_path", f"a straight line ends outside {broken[0]}")
        move = self._finished(move, tip)
        search.require_time()
        return replace(plan, trajectory=move)

    def _planner(self, solver: IKSolver | None = None) -> Planner:
        arm = self.search.group.arm if solver is None else solver.arm
        scene, limits = self.search.scene, self._limits()
        return Planner(arm, scene, limits=limits, profile=self.profile, solver=solver)

    def _limits(self) -> Limits:
        arm, ours, scale = self.search.group.arm, self.ours, self.ours.speed_scale
        shares = {
            "velocity": min(self.pace.velocity / scale, 1.0),
            "acceleration": min(self.pace.acceleration / scale**2, 1.0),
            "jerk": 1.0,
        }
        described, rates = arm.limits.scaled(scale), {}
        for rate, share in shares.items():
            by_name = dict(zip(arm.joint_names, getattr(described, rate)))
            by_name.update(zip(ours.arm.joint_names, getattr(ours.limits, rate)))
            rates[rate] = [share * by_name[name] for name in arm.joint_names]
        return Limits(**rates)

    def _finished(self, move: Trajectory, tip: Tip) -> Trajectory:
        """Checked against the path constraints, and slowed to the tip's speed."""
        search, top_speed = self.search, self.pace.tip_speed
        if move.duration == 0 or not (search.constraints or top_speed):
            return move
        fastest = abs(move(np.append(move.breakpoints, np.linspace(0, move.duration, 64)), 1)).max()
        count = min(64 + math.ceil(fastest * move.duration / _SAMPLE_STEP), _MOST_SAMPLES)
        rows = move(np.linspace(0, move.duration, count))
        self._require_kept(rows, "breaks_path", "the direct move")
        if top_speed is None:
            return move
        points = search.start.pose(self.pace.tip or tip, search.group.joint_names, rows)[:, :3, 3]
        speed = np.linalg.norm(np.diff(points, axis=0), axis=1).max() * (count - 1) / move.duration
        return move.slowed(1.002 * speed / top_speed) if speed > top_speed else move

    def _require_kept(self, rows: Array, code: str, what: str) -> None:
        search = self.search
        if broken := first_broken(search.constraints, search.start, search.group.joint_names, rows):
            raise RefusalError(code, f"{what} breaks {broken[0]}, which holds along the path")
