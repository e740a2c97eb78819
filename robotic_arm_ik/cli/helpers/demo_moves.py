"""The demo's moves: chooses a few poses and an obstacle, moves, and prints how that went."""

import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.shapes import Sphere
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model import outline
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint_units import joint_units
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.bringup.supervisor import missing_ros
from robotic_arm_ik.trajectory.trajectory import Trajectory

_TARGETS = 4
_SPREAD = 0.6  # rad about the home configuration
_ARRIVAL_TOLERANCE = 1e-4  # m and rad
_BALL_SIZE = 0.06  # its radius, in arm lengths


class _MoveResult(NamedTuple):
    method: str
    solving: float
    moving: float
    reached: Array


class _Ball(NamedTuple):
    radius: float
    centre: Array


def run_demo(urdf: str, base: str, tip: str) -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # limits and meshes do not matter to a simulated arm
        arm = Arm.from_urdf(urdf, base, tip)
        scene = Scene(arm, missing_meshes="skip")
    print(f"{arm.robot.name}: {arm.dof} joints from {arm.base} to {arm.tip}", flush=True)
    planner = Planner(arm, scene)
    planner.warm_up(detours=True)  # here, so that the nodes need not each compile the same kernels
    targets, moves = map(list, zip(*_choose_targets(planner)))
    ball = None
    if detour := _choose_detour(planner, scene, moves):
        targets.append(detour[0])
        ball = detour[1]
    if reason := missing_ros():
        print(f"Running without the nodes. {reason}.\nThe same moves, planned by the library:")
        visits = _in_library(planner, targets)
    else:
        print("Starting ik_node, trajectory_node, tf_broadcaster and sim_arm ...", flush=True)
        visits = _over_ros(urdf, arm, targets, ball)
    source = "by FK" if reason else "from TF"
    print(f"\n{'target (m)':<23}{'solver':<10}{'IK':>9}{'move':>9}   final error, {source}")
    arrived = 0
    for visit, target in zip(visits, targets):
        miss = lie.log(lie.inverse(target) @ visit.reached)
        rotation, position = np.linalg.norm(miss[:3]), np.linalg.norm(miss[3:])
        arrived += bool(max(rotation, position) < _ARRIVAL_TOLERANCE)
        print(
            f"{' '.join(f'{x:6.3f}' for x in target[:3, 3]):<23}{visit.method:<10}"
            f"{visit.solving * 1e6:6.0f} µs{visit.moving:7.2f} s"
            f"   {position:.1e} m, {rotation:.1e} rad",
            flush=True,
        )
    print(f"\nThe arm reached {arrived} of {len(targets)} targets.")
    if ball is not None and arrived == len(targets):
        print(f"The last move went around a ball of {200 * ball.radius:.0f} cm in its way.")
    return 0 if arrived == len(targets) else 1


def _choose_targets(planner: Planner) -> Iterator[tuple[Array, Trajectory]]:
    """Poses near home that this arm can go to, one after the other, each with its move."""
    arm, random = planner.arm, np.random.default_rng(1)
    q, spread, found = arm.home, _SPREAD * joint_units(arm), 0
    for _ in range(100):
        wanted = arm.home + random.uniform(-spread, spread)
        target = arm.fk(np.clip(wanted, arm.limits.lower, arm.limits.upper))
        plan = planner.to_pose(target, start=q)
        if plan.success and plan.trajectory is not None:
            q, found = plan.trajectory(plan.trajectory.duration), found + 1
            yield target, plan.trajectory
        if found == _TARGETS:
            return
    raise InputError(f"found no free moves near this arm's home; the last: {plan.message}")


def _choose_detour(
    planner: Planner, scene: Scene, moves: Sequence[Trajectory]
) -> tuple[Array, _Ball] | None:
    """A last pose, and a ball that blocks only the move there. The ball stays in the scene."""
    arm, random = planner.arm, np.random.default_rng(1)
    q, spread = moves[-1](moves[-1].duration), 2 * _SPREAD * joint_units(arm)
    for _ in range(100):
        wanted = arm.home + random.uniform(-spread, spread)
        target = arm.fk(np.clip(wanted, arm.limits.lower, arm.limits.upper))
        direct = planner.to_pose(target, start=q).trajectory
        if direct is None:
            continue
        ball = _Ball(_BALL_SIZE * outline.length(arm), arm.fk(direct(direct.duration / 2))[:3, 3])
        scene.add("ball", Sphere(ball.radius), lie.pose(ball.centre))
        is_in_the_way = all(map(planner.check, moves)) and not planner.check(direct)
        if is_in_the_way and planner.plan(direct(direct.duration), q, timeout=0.1):
            return target, ball
        scene.remove("ball")
    return None


def _in_library(planner: Planner, targets: Sequence[Array]) -> Iterator[_MoveResult]:
    q = planner.arm.home
    for target in targets:
        began = time.perf_counter()
        method = planner.solver.solve(target, seed=q).method
        solving = time.perf_counter() - began
        move = planner.plan(target, start=q).trajectory
        assert move is not None  # it was planned when the target was chosen
        q = move(move.duration)
        yield _MoveResult(method, solving, move.duration, planner.arm.fk(q))


def _over_ros(
    urdf: str, arm: Arm, targets: Sequence[Array], ball: _Ball | None
) -> Iterator[_MoveResult]:
    from robotic_arm_ik.ros.client.demo import visit

    arguments = {"urdf": urdf, "base_link": arm.base, "tip_link": arm.tip}
    with tempfile.TemporaryDirectory() as folder:
        if ball is not None:
            entry = {"name": "ball", "sphere": ball.radius, "xyz": ball.centre.tolist()}
            scene = Path(folder, "scene.yaml")
            scene.write_text(yaml.safe_dump({"obstacles": [entry]}))
            arguments |= {"scene": str(scene), "detours": "true"}
        for outcome, reached in visit(arguments, arm.base, arm.tip, targets):
            if reached is None:
                print(f"The move did not show in TF. Its status: {outcome}")
                return
            details = outcome.details
            solving, moving = float(details["solve_time"]), float(details["duration"])
            yield _MoveResult(details["method"], solving, moving, reached)
