"""The library's front end to the planning pipeline. It checks input and picks a goal or a path."""

import copy
import threading
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from robotic_arm_ik.base.checks import as_array, as_choice, as_number, as_pose, as_poses
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit.parallel import compiling_in_parallel
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.payload import Payload, as_payload
from robotic_arm_ik.planning import time_parameterization, validation
from robotic_arm_ik.planning.arguments import (
    as_goal,
    as_joint_values,
    as_start,
    check_parts,
    merged_limits,
)
from robotic_arm_ik.planning.cartesian.tool_path import PATHS
from robotic_arm_ik.planning.context import PlanningContext, final_configuration
from robotic_arm_ik.planning.continuous_joints import describe_long_way, unwrap_waypoints
from robotic_arm_ik.planning.direct_moves import noting_orientation, plan_to_pose
from robotic_arm_ik.planning.geometric_path import (
    CartesianPath,
    PolylinePath,
    TimedWaypointPath,
    WaypointPath,
)
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.planning.goals.joint_goal import JointGoal
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.pipeline import direct_path, plan_to_goal
from robotic_arm_ik.planning.plan import Plan, with_note
from robotic_arm_ik.planning.sequences.moves import Move, MoveJ
from robotic_arm_ik.planning.state_validator import StateValidator, snapshot_of
from robotic_arm_ik.trajectory.inputs import as_rows, as_times, check_count, within_size
from robotic_arm_ik.trajectory.points import controller_points, interpolate
from robotic_arm_ik.trajectory.profiles import PROFILES
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.collision import Scene
    from robotic_arm_ik.planning.constraints.tool import ToolConstraint

MAX_STOPS = 10_000  # waypoints or poses in one plan


def default_goal(arm: Arm) -> str:
    """The IK goal for an arm: below 6 joints, the position and then the nearest orientation."""
    return "pose" if arm.dof >= 6 else "position_first"


class Planner:
    """Plans moves of one arm that keep its limits and are free of collisions.

    It keeps no state between calls, so threads may share it. Each call sees the scene as it was
    when the call began. A goal that cannot be met gives a `Plan` with the reason, and no exception.

    Args:
        arm: The arm to move.
        scene: What to check for collisions. Without one, nothing is checked.
        limits: They replace the arm's velocity, acceleration and jerk limits where they are
            finite, and can only tighten its position limits.
        profile: "minimum_snap", "constant_acceleration" or "time_optimal".
        speed_scale: From 0.0001 to 1. At 0.5 every move takes twice as long.
        solver: The IK solver for poses; see the attribute of that name for the default.
        check_torque: Whether moves slow down where a joint would exceed its effort limit.
        payload: What `check_torque` counts at the tool, besides the objects that the scene says
            are held: a mass in kg, or a `Payload` in the tool's frame.

    Raises:
        InputError: An argument is out of range, the scene or solver is for another arm, or
            torque is to be checked without real inertias and effort limits.

    Example:
        >>> import numpy as np
        >>> arm = Arm.from_urdf("industrial_arm")
        >>> plan = Planner(arm, speed_scale=0.5).to_joints(arm.home + 0.1, start=arm.home)
        >>> plan.success, bool(np.allclose(plan.trajectory(99.0), arm.home + 0.1))
        (True, True)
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
        check_torque: bool = False,
        payload: Payload | float = 0.0,
    ) -> None:
        check_parts(arm, scene=scene, solver=solver)
        self.arm, self.scene = arm, scene
        self._load_scene = scene  # its held objects count for torque, even if it is not checked
        self.profile = as_choice(profile, "profile", PROFILES)
        self.speed_scale = as_number(speed_scale, "speed_scale", 1e-4, 1.0)
        self._given_limits = limits
        self.limits = merged_limits(arm, limits).scaled(self.speed_scale)
        if solver is not None:
            self.solver = solver
        context = PlanningContext.create(StateValidator(arm.joint_names), self.limits, profile)
        validator = StateValidator(arm.joint_names, bounds=context.bounds)
        self._without_scene = context._replace(validator=validator)
        self.check_torque, self.payload = bool(check_torque), as_payload(payload)
        if self.check_torque:
            from robotic_arm_ik.planning.torque_limits import ArmTorqueLimits

            self._torque = ArmTorqueLimits(arm, self.payload)

    @cached_property
    def solver(self) -> IKSolver:
        """The IK solver. Below 6 joints, the default has the goal `position_first`."""
        return IKSolver(self.arm, goal=default_goal(self.arm))

    @cached_property
    def unscaled(self) -> "Planner":
        """This planner at a speed scale of 1, for braking: a low speed must not lengthen a stop."""
        planner = Planner(
            self.arm,
            self.scene,
            limits=self._given_limits,
            profile=self.profile,
            check_torque=self.check_torque,
            payload=self.payload,
        )
        planner._load_scene = self._load_scene
        return planner

    def plan(
        self,
        goal: ArrayLike | str | Goal,
        start: ArrayLike | Trajectory,
        constraints: "Sequence[ToolConstraint]" = (),
        timeout: float | None = None,
        seed: int = 0,
        *,
        cancel: threading.Event | None = None,
    ) -> Plan:
        """Plan a move that goes around obstacles. It is the direct move if that is free.

        Args:
            goal: Joint values (dof,) in rad or m, a pose (4, 4) of the tool, poses (n, 4, 4) of
                which any will do, or the name of a state in the scene's SRDF.
            start: Joint values (dof,) at rest, or what is left of a running move, from which the
                plan then blends into its detour.
            constraints: `KeepAxis` and `StayInside` constraints, which hold along the whole move.
            timeout: How long to search, in s. By default the search gives up after a fixed amount
                of work, about a second's, so that the same call always gives the same answer.
            seed: A whole number. Another seed gives another path.
            cancel: An event that ends the search within milliseconds when another thread sets it.

        Returns:
            The plan with its `path` and its `trajectory`, or the reason why there is none.

        Raises:
            InputError: An argument has the wrong shape or is out of range, the state is unknown,
                or there are over 256 poses or 16 constraints.

        Example:
            >>> import numpy as np
            >>> from robotic_arm_ik.collision import Scene, Sphere
            >>> arm = Arm.from_urdf("industrial_arm")
            >>> scene, swing = Scene(arm), np.array([0.8, 0, 0, 0, 0, 0])
            >>> scene.add("ball", Sphere(0.1), arm.fk(arm.home))
            >>> plan = Planner(arm, scene).plan(arm.home + swing, start=arm.home - swing)
            >>> plan.success, len(plan.path) > 2
            (True, True)
        """
        return self._search(goal, start, constraints, timeout, seed, cancel, is_timed=True)

    def find_path(
        self,
        goal: ArrayLike | str | Goal,
        start: ArrayLike | Trajectory,
        constraints: "Sequence[ToolConstraint]" = (),
        timeout: float | None = None,
        seed: int = 0,
        *,
        cancel: threading.Event | None = None,
    ) -> Plan:
        """Find the path that `plan` follows, and leave it without times.

        Args:
            goal: Joint values, a pose, poses or the name of a state, as for `plan`.
            start: Joint values (dof,), or a running move: then the path starts where braking ends.
            constraints: What must hold along the whole path.
            timeout: How long to search, in s.
            seed: A whole number. Another seed gives another path.
            cancel: An event that ends the search when another thread sets it.

        Returns:
            The plan with its `path` and no trajectory, or the reason why there is none.

        Raises:
            InputError: As for `plan`.
        """
        return self._search(goal, start, constraints, timeout, seed, cancel, is_timed=False)

    def to_joints(
        self, goal: ArrayLike, start: ArrayLike | Trajectory, *, min_duration: float = 0.0
    ) -> Plan:
        """Plan a move to joint values: straight in joint space, or a blend from a running move.

        Args:
            goal: Joint values (dof,), in rad or m.
            start: Joint values (dof,) at rest, or what is left of a running move.
            min_duration: In s, up to 60. A shorter move is eased toward this duration, so that
                the small steps of a stream of goals run together.

        Returns:
            The plan, or the reason why there is none.

        Raises:
            InputError: An argument has the wrong shape, or is not finite.
        """
        if min_duration:
            min_duration = as_number(min_duration, "min_duration", 0.0, 60.0)
        end = JointGoal(as_joint_values(goal, "goal", self.arm))
        path_planner = (
            partial(direct_path, min_duration=min_duration) if min_duration else direct_path
        )
        return plan_to_goal(self._context(), end, as_start(start, self.arm), path_planner)

    def through(
        self,
        waypoints: ArrayLike,
        start: ArrayLike | Trajectory,
        times: ArrayLike | None = None,
        *,
        overshoot: bool = True,
        short_way: bool = False,
    ) -> Plan:
        """Plan a move from the start through joint waypoints, to rest at the last.

        Args:
            waypoints: Joint values (n, dof), in rad or m.
            start: Joint values (dof,) at rest, or what is left of a running move.
            times: When to be at each waypoint (n,), in s from rest: a running move brakes first.
                A waypoint at time 0 must be the start. By default the move is the quickest.
            overshoot: Whether a joint may leave the range between its two neighbouring waypoints,
                as a minimum-snap curve does. With given times, the plan's message says if one
                does. If False, a running move brakes first.
            short_way: Whether continuous joints go the short way round to each waypoint. By
                default their values are taken literally, with a note if they look wrapped.

        Returns:
            The plan, or the reason why there is none.

        Raises:
            InputError: An argument has the wrong shape, the times do not increase, or there are
                over 10,000 waypoints.
        """
        check_count(waypoints, "waypoints", MAX_STOPS)
        rows = as_rows(waypoints, "waypoints", self.arm.dof)
        begin = as_start(start, self.arm)
        q = begin(0.0) if isinstance(begin, Trajectory) else begin
        rows = unwrap_waypoints(self.arm, q, rows) if short_way else rows
        if times is None:
            plan = WaypointPath(rows, overshoot=overshoot).plan(self._context(), begin)
        else:
            path = TimedWaypointPath(rows, as_times(times, len(rows)), overshoot)
            plan = path.plan(self._context(), begin)
        return with_note(plan, describe_long_way(self.arm, q, rows))

    def to_pose(
        self, pose: ArrayLike, start: ArrayLike | Trajectory, *, any_solution: bool = False
    ) -> Plan:
        """Plan a direct move to the nearest IK solution of a pose that is free of collisions.

        Args:
            pose: The tool's pose (4, 4) in the arm's base frame.
            start: Joint values (dof,) at rest, or what is left of a running move. In that case,
                nearest means nearest to that move's goal.
            any_solution: If the direct move to that solution is blocked, try the other free
                solutions, nearest first. They can be on another branch, and so a wide swing away.

        Returns:
            The plan, or the reason why there is none.

        Raises:
            InputError: The pose is not a rigid transform, or the start has the wrong shape.
        """
        goal, begin = PoseGoal(self.solver, as_pose(pose)), as_start(start, self.arm)
        return plan_to_pose(self._context(), goal, begin, any_solution)

    def along(
        self,
        poses: ArrayLike,
        start: ArrayLike | Trajectory,
        path: str = "line",
        speed: float | None = None,
        *,
        partial: bool = False,
    ) -> Plan:
        """Plan a Cartesian move of the tool, from where it is through poses.

        Args:
            poses: The tool's poses (n, 4, 4), or one (4, 4), in the arm's base frame.
            start: Joint values (dof,) at rest, or what is left of a running move, which brakes
                first. A joint that is outside its limits first comes inside.
            path: "line" for straight lines, or "screw" for screw motions.
            speed: The highest speed of the tool, in m/s. By default only the joints limit it.
            partial: Whether a refused plan holds the trajectory of the part that can be done.

        Returns:
            The plan. Its `fraction` is the share of the path's length that can be done.

        Raises:
            InputError: A pose is not a rigid transform, an argument is out of range, or there are
                over 10,000 poses or 50,000 IK steps.
        """
        check_count(poses, "poses", MAX_STOPS)
        targets = as_poses(as_array(poses, "poses", (None, 4, 4), (4, 4)).reshape(-1, 4, 4))
        if len(targets) == 0:
            raise InputError("poses must not be empty")
        within_size(targets, "poses")
        as_choice(path, "path", PATHS)
        speed = None if speed is None else as_number(speed, "speed", 1e-6)
        tool_path = CartesianPath(self.solver, targets, path, speed, partial)
        plan = tool_path.plan(self._context(), as_start(start, self.arm))
        return noting_orientation(plan, self.solver, targets[-1])

    def sequence(
        self,
        moves: Sequence[Move],
        start: ArrayLike | Trajectory,
        *,
        timeout: float | None = None,
        seed: int = 0,
        cancel: threading.Event | None = None,
        names: Sequence[str] | None = None,
    ) -> Plan:
        """Plan moves one after the other, as one trajectory that blends from each into the next.

        Args:
            moves: Up to 10,000 of `MoveJ`, `MoveL` and `MoveC`.
            start: Joint values (dof,) at rest, or what is left of a running move.
            timeout: How long each detour may search, in s, as for `plan`.
            seed: A whole number. Another seed gives other detours.
            cancel: An event that ends the planning when another thread sets it.
            names: What messages call each move. By default "step 1 (MoveJ)", and so on.

        Returns:
            The plan with its `step_ends`, or the reason why there is none and its `failed_step`.

        Raises:
            InputError: A move does not fit the arm, or an arc's three points are in a line.
        """
        # Imported here, so that only those who plan sequences load their kernels.
        from robotic_arm_ik.planning.sequences.request import SequenceRequest

        srdf = self.scene.srdf if self.scene else None
        settings = self.solver, srdf, self.limits, self.profile, self.speed_scale
        request = SequenceRequest(*settings, timeout, seed, cancel)
        return request.plan(self._context(), moves, as_start(start, self.arm), names)

    def retime(
        self, waypoints: ArrayLike, tolerance: float = 0.02, *, short_way: bool = False
    ) -> Plan:
        """Time another planner's path, from rest at its first waypoint, with rounded corners.

        Args:
            waypoints: Joint values (n, dof), in rad or m.
            tolerance: How far the move may be from the lines between the waypoints, as a Euclidean
                distance in joint values. It keeps nearer if it would collide otherwise.
            short_way: Whether continuous joints go the short way round, as in `through`.

        Returns:
            The plan, or the reason why there is none.

        Raises:
            InputError: The waypoints have the wrong shape, or the tolerance is below 1e-6.
        """
        rows = as_rows(waypoints, "waypoints", self.arm.dof)
        rows = unwrap_waypoints(self.arm, rows[0], rows) if short_way else rows
        path = PolylinePath(rows, as_number(tolerance, "tolerance", 1e-6))
        plan = path.plan(self._context(), rows[0])
        return with_note(plan, describe_long_way(self.arm, rows[0], rows))

    def check(self, trajectory: Trajectory) -> Plan:
        """Check that a given trajectory keeps the limits and is free of collisions.

        Args:
            trajectory: A move of the arm's joints.

        Returns:
            A solved plan with that trajectory, or the refusal that names its fault.

        Raises:
            InputError: It is not a Trajectory, or has another number of joints.
        """
        if not isinstance(trajectory, Trajectory):
            raise InputError(f"trajectory must be a Trajectory, not {trajectory!r:.60}")
        as_start(trajectory, self.arm)
        fault = validation.find_fault(self._context(), trajectory)
        return fault[0] if fault else Plan(Status.SOLVED, "", trajectory, 1.0)

    def brake(self, start: ArrayLike | Trajectory) -> Trajectory:
        """Bring a running move to rest on its own path, within the limits. This always succeeds.

        Args:
            start: What is left of a running move, or joint values (dof,) at rest.

        Returns:
            The braking move. From rest, its duration is 0.

        Raises:
            InputError: The start has another number of joints.
        """
        return time_parameterization.brake(self._motion_context(), as_start(start, self.arm))

    def warm_up(self, detours: bool = False) -> None:
        """Compile or load all that planning needs, so that no later call waits for it.

        What is not yet on disk is compiled on all cores, with the help of further processes.

        Args:
            detours: Whether that includes `plan` and `find_path`, and fitting the robot's spheres.
        """
        parts = ["detours"] * detours + ["trajectories"] + ["collisions"] * (self.scene is not None)
        with compiling_in_parallel(*parts):
            self._warm_up(detours)

    def _warm_up(self, detours: bool) -> None:
        home = self.arm.default_seed
        near = (home + 0.05).clip(self.arm.limits.lower, self.arm.limits.upper)
        self.solver.warm_up()
        if self.scene is not None:
            self.scene.warm_up()
        planner = Planner(self.arm, solver=self.solver)
        move = planner.through([near, home], home).trajectory or Trajectory.hold(home)
        planner.to_pose(self.arm.fk(near), move.between(move.duration / 4, move.duration))
        planner.brake(Trajectory([0.0, 1.0], [[home, near - home]]))
        planner.along(self.arm.fk(near), home)
        planner.retime([home, near])
        planner.sequence([MoveJ(near, blend=0.01), MoveJ(home)], home)
        interpolate(controller_points(move, planner.limits))
        time_parameterization.warm_up_retiming(self._motion_context())
        if detours:
            from robotic_arm_ik.planning.detours import warm_up

            warm_up(self._context(), self.arm)

    def _search(
        self,
        goal: ArrayLike | str | Goal,
        start: ArrayLike | Trajectory,
        constraints: "Sequence[ToolConstraint]",
        timeout: float | None,
        seed: int,
        cancel: threading.Event | None,
        is_timed: bool,
    ) -> Plan:
        # Imported here, so that only those who plan detours load their kernels.
        from robotic_arm_ik.planning.detours import plan_detour, search_context

        context = search_context(self._context(), self.arm, constraints, timeout, cancel)
        begin, srdf = as_start(start, self.arm), self.scene.srdf if self.scene else None
        end = as_goal(goal, self.arm, final_configuration(begin), srdf, lambda: self.solver)
        return plan_detour(context, self.arm, end, begin, seed, is_timed)

    def _in_scene(self, scene: "Scene") -> "Planner":
        """This planner in another scene. If it checks no collisions, only the payloads count."""
        twin = copy.copy(self)
        vars(twin).pop("unscaled", None)
        twin.solver, twin._load_scene = self.solver, scene
        twin.scene = None if self.scene is None else scene
        return twin

    def _motion_context(self) -> PlanningContext:
        """The context without obstacles, so that it never waits for the scene to be built."""
        if not self.check_torque:
            return self._without_scene
        return self._without_scene._replace(torque=self._torque.in_scene(self._load_scene))

    def _context(self) -> PlanningContext:
        """The context of one request, on the scene as it is now."""
        context = self._motion_context()
        if self.scene is None:
            return context
        validator = StateValidator(self.arm.joint_names, snapshot_of(self.scene), context.bounds)
        return PlanningContext(validator, *context[1:])
