"""From the waypoints of a file to a plan, with refusals that name the row."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import FileError, InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.cli.helpers.options import chosen_goal
from robotic_arm_ik.cli.helpers.scene_options import add_obstacles, has_obstacles
from robotic_arm_ik.cli.helpers.torque_options import torque_arguments
from robotic_arm_ik.formats.waypoints import Waypoints
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.continuous_joints import unwrap_waypoints
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.plan import Plan, with_note
from robotic_arm_ik.planning.planner import MAX_STOPS, Planner
from robotic_arm_ik.planning.state_validator import StateValidator, snapshot_of
from robotic_arm_ik.trajectory import Trajectory
from robotic_arm_ik.trajectory.trajectory import concatenate

_ROUNDING = 1e-6  # by which a printed value may pass a limit
_TRY_DETOUR = "--detour looks for a way around"


def make_planner(args: Namespace, arm: Arm, points: Waypoints) -> Planner:
    scene = solver = None
    if has_obstacles(args) or args.srdf or args.self_collision or args.detour:
        from robotic_arm_ik.collision import Scene

        scene = Scene(arm, srdf=args.srdf)
        add_obstacles(args, scene)
    if points.are_poses or args.goal:
        solver = IKSolver(arm, goal=chosen_goal(args, points.oriented or not points.are_poses))
    return Planner(
        arm,
        scene,
        profile=args.profile,
        speed_scale=args.speed_scale,
        solver=solver,
        **torque_arguments(args),
    )


def plan_waypoints(
    planner: Planner,
    points: Waypoints,
    start: Array | None,
    path: str,
    speed: float | None,
    detour: bool = False,
    **options: bool,
) -> Plan:
    """Plan through the waypoints. `options` are those of `Planner.through`."""
    if len(points.values) > MAX_STOPS:
        raise FileError(f"{points.places[MAX_STOPS]}: is beyond the limit of {MAX_STOPS} waypoints")
    if start is None and len(points.values) == 1:
        raise FileError(f"{points.places[0]}: is the only waypoint; add another, or give --start")
    times = _checked_times(points)
    if times is not None and path != "joint":
        raise InputError(f"--path {path} chooses its own times; remove them, and use --speed")
    if times is not None and detour:
        raise InputError("--detour chooses its own times; remove them, and use --speed-scale")
    solved = len(points.values) if path == "joint" else int(start is None)
    if points.are_poses:
        joints = _solved(planner, points.values[:solved], points.places, start)
    else:
        joints = _within_limits(planner.arm, points.values, points.places)
    begin = joints if start is None else _within_limits(planner.arm, start[None], ["--start"])
    if isinstance(joints, Plan):
        return joints
    if isinstance(begin, Plan):
        return begin
    if planner.scene is not None and (contacts := planner.scene.contacts(begin[0])):
        message = f"at the start, {contacts[0].first} touches {contacts[0].second}"
        return Plan(Status.COLLISION, message + planner.scene.snapshot().srdf_advice(contacts))
    if path != "joint":
        poses = points.values if points.are_poses else planner.arm.fk(joints)
        return planner.along(poses, begin[0], path, speed)
    if times is None or start is not None:
        first = int(start is None)
        plan = planner.through(joints[first:], begin[0], times, **options)
        if plan.status is not Status.COLLISION or times is not None:
            return plan
        if not detour:
            return with_note(plan, _TRY_DETOUR if options.get("overshoot", True) else "")
        if options.get("short_way"):
            joints = unwrap_waypoints(planner.arm, begin[0], joints)
        goals = points.values if points.are_poses else joints
        return _with_detours(planner, goals[first:], points.places[first:], begin[0])
    plan = planner.through(joints, begin[0], times - times[0], **options)
    if plan.trajectory is None or times[0] == 0:
        return plan
    waiting = Trajectory.hold(begin[0], times[0])
    return replace(plan, trajectory=waiting.then(plan.trajectory).with_times(times))


def _with_detours(planner: Planner, goals: Array, places: list[str], q: Array) -> Plan:
    """From rest to rest, to each configuration or pose in turn."""
    moves, notes = [], dict[str, None]()
    for goal, place in zip(goals, places):
        is_pose = goal.ndim == 2
        nearest = _solved(planner, goal[None], [place], q) if is_pose else goal[None]
        if isinstance(nearest, Plan):
            return nearest
        plan = planner.plan(nearest[0], q)
        if is_pose and plan.status is Status.NO_PATH:
            plan = planner.plan(goal, q)  # any other solution will do
        if plan.trajectory is None:
            return replace(plan, message=f"{place}: {plan.message}")
        move, notes[plan.message] = plan.trajectory, None
        moves.append(move.with_times([0.0, move.duration]))
        q = move(move.duration)
    message = "; ".join(filter(None, ["it goes around obstacles", *notes]))
    return Plan(Status.SOLVED, message, concatenate(moves), 1.0)


def _checked_times(points: Waypoints) -> Array | None:
    """None where they are all zero, which asks us to choose them."""
    times = points.times
    if times is None or not times.any():
        return None
    if times[0] < 0:
        raise FileError(f"{points.places[0]}: the time {times[0]:g} is negative")
    for place, before, time in zip(points.places[1:], times, times[1:]):
        if time <= before:
            raise FileError(f"{place}: the time {time:g} is not after {before:g}")
    return times


def _solved(planner: Planner, poses: Array, places: list[str], seed: Array | None) -> Array | Plan:
    """For each pose, the free solution nearest the one before."""
    validator, joints = StateValidator(planner.arm.joint_names, snapshot_of(planner.scene)), []
    seed = planner.arm.default_seed if seed is None else seed
    for pose, place in zip(poses, places):
        try:
            seed = PoseGoal(planner.solver, pose).nearest_valid(validator, seed).q
        except RefusalError as refusal:
            return Plan(Status(refusal.outcome.code), f"{place}: {refusal}")
        joints.append(seed)
    return np.array(joints)


def _within_limits(arm: Arm, joints: Array, places: list[str]) -> Array | Plan:
    lower, upper = arm.limits.lower, arm.limits.upper
    inside = joints.clip(lower, upper)
    for row, joint in np.argwhere(abs(inside - joints) > _ROUNDING):
        return Plan(
            Status.JOINT_LIMIT,
            f"{places[row]}: {arm.joint_names[joint]} is at {joints[row, joint]:.6g}, outside its "
            f"limits of {lower[joint]:.6g} to {upper[joint]:.6g} (in radians or metres)",
        )
    return inside
