"""Compiles kernels ahead of their use: `python -m robotic_arm_ik.precompile [PART ...]`.

To a kernel a robot is only data, so what the bundled arm compiles serves every arm.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from robotic_arm_ik.base.jit.parallel import compiling_in_parallel
from robotic_arm_ik.base.resources import DEFAULT_ARM
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning import Planner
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


def _detours() -> None:
    home = _planner().arm.home
    _planner().plan(home, home, timeout=1.0)  # with a timeout, all of the search is compiled first


def _servo() -> None:
    from robotic_arm_ik.servo import Servo

    arm = _planner().arm
    servo = Servo(arm, _planner().scene)
    servo.reset(arm.home)
    servo.to_pose(arm.fk(arm.home))


def _torque() -> None:
    Planner(_planner().arm, profile="time_optimal", check_torque=True).warm_up()


PARTS: dict[str, Callable[[], object]] = {
    "planning": lambda: _planner().warm_up(),  # IK, and what is left of the next two
    "collisions": lambda: Scene(_planner().arm).warm_up(),
    "trajectories": _trajectories,
    "detours": _detours,
    "servo": _servo,
    "torque": _torque,  # and the profile time_optimal
}


def precompile(parts: Sequence[str] = tuple(PARTS)) -> Iterator[str]:
    """Compile these parts on all cores, and yield each one's name once it is on disk."""
    with compiling_in_parallel(*parts[1:]):
        for part in parts:
            PARTS[part]()
            yield part


if __name__ == "__main__":
    for _ in precompile(sys.argv[1:] or tuple(PARTS)):
        pass
