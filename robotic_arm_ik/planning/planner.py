"""From a goal to a trajectory that is within the limits and free of collisions."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_number, as_pose, as_poses
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.lie.poses import angle_between
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.cartesian.move import CartesianMove
from robotic_arm_ik.planning.cartesian.tool_path import PATHS, ToolPath
from robotic_arm_ik.planning.joint_moves import JointMoves, Start
from robotic_arm_ik.planning.plan import Plan, PlanStatus
from robotic_arm_ik.trajectory.bounds import ACCELERATION, Bounds
from robotic_arm_ik.trajectory.inputs import as_rows, as_times, check_count, within_size
from robotic_arm_ik.trajectory.motion_profile import with_lead_in
from robotic_arm_ik.trajectory.points import controller_points, interpolate
from robotic_arm_ik.trajectory.profiles import PROFILES
from robotic_arm_ik.trajectory.profiles.constant_acceleration import JERK_NOT_HONOURED
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.collision import Scene

MAX_STOPS = 10_000  # waypoints or poses in one plan


def default_goal(arm: Arm) -> str:
    return "pose" if arm.dof >= 6 else "position_first"


class Planner:
    """Plans moves of one arm. It keeps no state between calls, so threads may share it.

    `limits` tighten or replace the arm's velocity, acceleration and jerk limits, and can only
    tighten its position limits. At a `speed_scale` of 0.5 every move takes twice as long.

    A `start` is a configuration at rest, or the rest of a running move as a Trajectory.
    """

    def __init__(
        self,
        arm: Arm,
        scene: "Scene | None" = None,
        *,
        limits: Limits | None = None,
        profile: str = "minimum_snap",
        speed_scale: float = 1.0,
        solver: IKSolver | None = None,
    ) -> None:
        if not isinstance(arm, Arm):
            raise InputError(f"arm must be an Arm, as from Arm.from_urdf, not {arm!r:.60}")
        for name, part in (("scene", scene), ("solver", solver)):
            if part is not None and not _is_for(part, arm):
                raise InputError(f"the {name} must be one for {arm!r}, not {part!r:.80}")
        self.arm, self.scene = arm, scene
        self.profile = as_choice(profile, "profile", PROFILES)
        self.speed_scale = as_number(speed_scale, "speed_scale", 1e-4, 1.0)
        self._given_limits = limits
        self.limits = _merged(arm, limits).scaled(self.speed_scale)
        if solver is not None:
            self.solver = solver
        style, bounds, note = PROFILES[profile], Bounds.of(self.limits, arm.dof), ""
        if not style.is_smooth and np.isfinite(self.limits.jerk).any():
            bounds, note = bounds.up_to(ACCELERATION), JERK_NOT_HONOURED
        self._moves = JointMoves(style, bounds, arm.joint_names, scene, note)

    @cached_property
    def solver(self) -> IKSolver:
        """By default, an arm of under 6 joints meets positions, and orientations as it can."""
        return IKSolver(self.arm, goal=default_goal(self.arm))

    @cached_property
    def unscaled(self) -> "Planner":
        """The same without the speed scale, which must not lengthen a stop."""
        return Planner(self.arm, self.scene, limits=self._given_limits, profile=self.profile)

    def to_joints(
        self, goal: ArrayLike, start: ArrayLike | Trajectory, *, min_duration: float = 0.0
    ) -> Plan:
        """From rest, a straight line in joint space. From a running move, a blend.

        A shorter move is eased toward `min_duration`, so that a stream's small steps run together.
        """
        if min_duration:
            min_duration = as_number(min_duration, "min_duration", 0.0, 60.0)
        stops = as_array(goal, "goal", (self.arm.dof,))[None]
        return self._moves.through(stops, self._start(start), min_duration)

    def through(
        self, waypoints: ArrayLike, start: ArrayLike | Trajectory, times: ArrayLike | None = None
    ) -> Plan:
        """From the start through waypoints (n, dof), at `times` from the start or else quickly.

        A waypoint at time 0 must be the start. Given times count from rest: a running move brakes.
        """
        check_count(waypoints, "waypoints", MAX_STOPS)
        stops = as_rows(waypoints, "waypoints", self.arm.dof)
        if times is None:
            return self._moves.through(stops, self._start(start))
        return self._moves.at_times(stops, as_times(times, len(stops)), self._start(start))

    def to_pose(self, pose: ArrayLike, start: ArrayLike | Trajectory) -> Plan:
        """To the collision-free IK solution nearest the start, or nearest a running move's goal."""
        target, begin = as_pose(pose), self._start(start)
        seed = begin(begin.duration) if isinstance(begin, Trajectory) else begin
        result = self.solver.solve(target, seed=seed)
        if result.success and not self._moves.allows(result.q):
            allowed = self.solver.solve(target, seed=seed, accept=self._moves.allows)
            if not allowed.success:  # an arm that starts in contact may still ease off
                easing = self._moves.through(result.q[None], begin)
                return easing if easing.success else self._moves.why_not(result.q)
            result = allowed
        if not result.success:
            return Plan(PlanStatus(result.status), result.message)
        return self._noting_orientation(self._moves.through(result.q[None], begin), target)

    def along(
        self,
        poses: ArrayLike,
        start: ArrayLike | Trajectory,
        path: str = "line",
        speed: float | None = None,
        *,
        partial: bool = False,
    ) -> Plan:
        """The tool from where it is through poses (n, 4, 4), by straight lines or screw motions.

        `speed` caps the tool's speed in m/s. With `partial`, a refused plan holds the part that
        can be done. A running move brakes first, and a joint outside its limits first comes inside.
        """
        check_count(poses, "poses", MAX_STOPS)
        targets = as_poses(as_array(poses, "poses", (None, 4, 4), (4, 4)).reshape(-1, 4, 4))
        if len(targets) == 0:
            raise InputError("poses must not be empty")
        within_size(targets, "poses")
        as_choice(path, "path", PATHS)
        speed = None if speed is None else as_number(speed, "speed", 1e-6)
        moves, lead_in = self._moves, self._moves.rest_inside(self._start(start))
        if fault := moves.hit(lead_in):
            return fault[0]
        q = lead_in(lead_in.duration)
        tool_path = ToolPath(np.vstack((self.arm.fk(q)[None], targets)), path, self.solver.goal)
        bounds, is_smooth = moves.bounds.including(q), moves.style.is_smooth
        move = CartesianMove(self.solver, tool_path, bounds, is_smooth, speed, moves.fault)
        plan = move.plan(q, partial)
        if plan.trajectory is None:
            return plan
        whole = with_lead_in(lead_in, plan.trajectory)
        if not plan.success:
            return replace(plan, trajectory=whole)
        return self._noting_orientation(moves.solved(whole), targets[-1])

    def retime(self, waypoints: ArrayLike, tolerance: float = 0.02) -> Plan:
        """Another planner's path (n, dof), from rest at its first row, with its corners rounded.

        The move stays within `tolerance` of the lines between the waypoints, and nearer if it
        would collide otherwise.
        """
        points = as_rows(waypoints, "waypoints", self.arm.dof)
        return self._moves.near(points, as_number(tolerance, "tolerance", 1e-6))

    def check(self, trajectory: Trajectory) -> Plan:
        """Whether a given trajectory keeps the limits and is free of collisions."""
        if not isinstance(trajectory, Trajectory):
            raise InputError(f"trajectory must be a Trajectory, not {trajectory!r:.60}")
        self._start(trajectory)
        fault = self._moves.fault(trajectory)
        return fault[0] if fault else Plan(PlanStatus.SOLVED, "", trajectory, 1.0)

    def brake(self, start: ArrayLike | Trajectory) -> Trajectory:
        """To rest within the limits, on the running move's own path. It never fails."""
        return self._moves.brake(self._start(start))

    def warm_up(self) -> None:
        """Compile or load all that planning needs, so that no later call waits for it."""
        home = self.arm.home
        near = (home + 0.05).clip(self.arm.limits.lower, self.arm.limits.upper)
        if self.scene is not None:
            self.scene.warm_up()
        self.solver.warm_up()
        planner = Planner(self.arm, solver=self.solver)
        move = planner.through([near, home], home).trajectory or Trajectory.hold(home)
        planner.to_pose(self.arm.fk(near), move.between(move.duration / 4, move.duration))
        planner.along(self.arm.fk(near), home)
        planner.retime([home, near])
        interpolate(controller_points(move, planner.limits))

    def _start(self, start: ArrayLike | Trajectory) -> Start:
        if not isinstance(start, Trajectory):
            return as_array(start, "start", (self.arm.dof,))
        if start.dof != self.arm.dof:
            raise InputError(f"the trajectory has {start.dof} joints, and the arm {self.arm.dof}")
        return start

    def _noting_orientation(self, plan: Plan, target: Array) -> Plan:
        if self.solver.goal != "position_first" or plan.trajectory is None:
            return plan
        reached = self.arm.fk(plan.trajectory(plan.trajectory.duration))
        missed = np.degrees(angle_between(reached, target))
        if missed < 0.05:
            return plan
        note = f"the orientation is {missed:.1f}° from the one asked for"
        return replace(plan, message="; ".join(filter(None, (plan.message, note))))


def _is_for(part: object, arm: Arm) -> bool:
    other = getattr(part, "arm", None)
    return other is arm or (isinstance(other, Arm) and other.joint_names == arm.joint_names)


def _merged(arm: Arm, limits: Limits | None) -> Limits:
    if limits is None:
        return arm.limits
    if not isinstance(limits, Limits):
        raise InputError(f"limits must be a Limits, not {limits!r:.60}")
    given, own = limits.for_joints(arm.dof), arm.limits
    rates = {
        name: np.where(np.isfinite(getattr(given, name)), getattr(given, name), getattr(own, name))
        for name in ("velocity", "acceleration", "jerk")
    }
    return Limits(np.maximum(given.lower, own.lower), np.minimum(given.upper, own.upper), **rates)
