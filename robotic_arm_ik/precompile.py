"""Compiles kernels ahead of their use: `python -m robotic_arm_ik.precompile [PART ...]`.

To a kernel a robot is only data, so what the bundled arm compiles serves every arm.
"""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from robotic_arm_ik.base.jit.parallel import compiling_in_parallel
from robotic_arm_ik.base.resources import DEFAULT_ARM
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.lie import exp, log
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning import Planner
from robotic_arm_ik.trajectory import Trajectory
from robotic_arm_ik.trajectory.points import controller_points


@cache
def _planner() -> Planner:
    arm = Arm.from_urdf(DEFAULT_ARM)
    return Planner(arm, Scene(arm))


def _trajectories() -> None:
    planner, home = Planner(_planner().arm), _planner().arm.home
    move = planner.through([home + 0.1, home], home).trajectory
    assert move is not None
    planner.to_joints(home - 0.1, move.between(move.duration / 4, move.duration))
    controller_points(move, planner.limits)
    line = planner.to_joints(home + 0.1, home).trajectory
    assert line is not None
    planner.brake(line.between(line.duration / 4, line.duration))


def _detours() -> None:
    home = _planner().arm.home
    _planner().plan(home, home, timeout=1.0)  # with a timeout, all of the search is compiled first


def _servo() -> None:
    from robotic_arm_ik.servo import Servo

    arm = _planner().arm
    servo = Servo(arm, _planner().scene)
    servo.reset(arm.home)
    servo.to_pose(arm.fk(arm.home))


def _ik_methods() -> None:
    arm = _planner().arm
    IKSolver(arm, "ccd", "position").warm_up()
    IKSolver(Arm.from_urdf("cobot", tip="link_6")).warm_up()  # a general 6R arm
    IKSolver(arm).solve_batch(arm.fk(arm.home[None]))
    log(exp(np.full(6, 0.1)))
    arm.jacobian(arm.home)


def _sequences() -> None:
    from robotic_arm_ik.planning import MoveC, MoveJ, MoveL

    arm = _planner().arm
    first, via, last = (arm.fk(arm.home + step) for step in (0.1, 0.15, 0.3))
    moves = [MoveL(first, blend=0.01), MoveC(via, last, blend=0.01), MoveJ(arm.home)]
    _planner().sequence(moves, arm.home)


def _torque() -> None:
    Planner(_planner().arm, profile="time_optimal", check_torque=True).warm_up()
    arm = _planner().arm
    arm.torques(arm.home, arm.home, arm.home)


def _execution() -> None:
    from robotic_arm_ik.execution.playback.timeline import Timeline
    from robotic_arm_ik.simulation.arm import SimulatedArm

    arm = _planner().arm
    Timeline(Trajectory.hold(arm.home)).locate(arm.home, 0.0, 0.0, 0.0)
    SimulatedArm(arm, arm.home).warm_up()


def _point_clouds() -> None:
    from robotic_arm_ik.collision.geometry.lzf import expanded
    from robotic_arm_ik.collision.occupancy.camera_map import CameraMap
    from robotic_arm_ik.collision.occupancy.octree_format import read_octree, write_octree
    from robotic_arm_ik.simulation.depth_camera import DepthCamera

    scene = Scene(_planner().arm)
    CameraMap().warm_up(scene)
    DepthCamera(scene, 4, 3).render(np.eye(4), {})
    read_octree(write_octree(np.zeros((1, 3), int)), is_binary=True)
    expanded(bytes(2), 1)


PARTS: dict[str, Callable[[], object]] = {
    "planning": lambda: _planner().warm_up(),  # IK, and what is left of the next two
    "collisions": lambda: Scene(_planner().arm).warm_up(),
    "trajectories": _trajectories,
    "detours": _detours,
    "servo": _servo,
    "ik_methods": _ik_methods,
    "sequences": _sequences,
    "torque": _torque,  # and the profile time_optimal
    "execution": _execution,
    "point_clouds": _point_clouds,
}


def precompile(parts: Sequence[str] = tuple(PARTS)) -> Iterator[str]:
    """Compile these parts on all cores, and yield each one's name once it is on disk."""
    gc.set_threshold(100_000)  # by default, a tenth of the compiler's time goes to the collector
    with compiling_in_parallel(*parts[1:]):
        # Backwards: behind the other processes, this one would only wait for them.
        for part in (*parts[:1], *reversed(parts[1:])):
            PARTS[part]()
            yield part


if __name__ == "__main__":
    for _ in precompile(sys.argv[1:] or tuple(PARTS)):
        pass
