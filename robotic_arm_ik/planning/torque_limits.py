"""An arm's torque limits with what it carries, and the refusals that come of them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.inverse_dynamics import InverseDynamics, Load, has_inertias
from robotic_arm_ik.model.payload import Payload
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.trajectory.bounds import JERK
from robotic_arm_ik.trajectory.torque_check import TorqueLimits, first_overload
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.collision import Scene
    from robotic_arm_ik.collision.state import SceneObject

_Carried: TypeAlias = "tuple[list[SceneObject], dict[str, float]]"  # and the joints off the chain

_HOW_TO_GIVE = "give the real limits in the URDF's <limit effort>, or as max_effort in joint_limits"
_PROBES = 256
# All joints may have the same motor, but not one that could hold the arm this many times over.
_OVERSIZED = 8.0


class ArmTorqueLimits:
    """The torque limits of an arm with a payload, for any state of its scene.

    Raises:
        InputError: If the URDF has no inertias, or its effort limits are missing or placeholders.
    """

    def __init__(self, arm: Arm, payload: Payload) -> None:
        self._arm, self._payload = arm, payload
        _check_efforts(arm, InverseDynamics(arm))
        kinds = (arm.robot.joints[name].kind for name in arm.joint_names)
        self._units = tuple("N" if kind == "prismatic" else "N·m" for kind in kinds)
        self._efforts, self._latest = arm.effort_limits, self._with(([], {}))
        self._latest[1].split(*np.zeros((3, 1, arm.dof)))  # so that no move waits for the kernel

    def in_scene(self, scene: "Scene | None") -> TorqueLimits:
        """Return the limits with the objects that are held now. This never waits for the scene."""
        latest, carried = self._latest, _carried(self._arm, scene)
        if carried != latest[0]:
            self._latest = latest = self._with(carried)
        return TorqueLimits(self._efforts, latest[1].split, self._units)

    def _with(self, carried: _Carried) -> tuple[_Carried, InverseDynamics]:
        return carried, _dynamics(self._arm, self._payload, *carried)


def torques_of(
    arm: Arm, payload: Payload, scene: "Scene | None", move: Trajectory
) -> Callable[[Array], Array] | None:
    """Return a move's torques by time, with what the scene holds, or None without inertias."""
    if not has_inertias(arm):
        return None
    dynamics = _dynamics(arm, payload, *_carried(arm, scene))
    return lambda times: dynamics.torques(*move.states(times, JERK))


def find_torque_fault(
    limits: TorqueLimits, move: Trajectory, names: Sequence[str], only_static: bool
) -> tuple[Plan, float] | None:
    """Return the refusal that names the joint which is too weak, and the time of that."""
    overload = first_overload(move, limits)
    if overload is None or (only_static and not overload.is_static):
        return None
    joint, torque = names[overload.joint], abs(overload.torque)
    limit, unit = limits.efforts[overload.joint], limits.units[overload.joint]
    if overload.is_static:
        place = {move.duration: "at the goal", 0.0: "at the start"}.get(overload.time, "on the way")
        message = (
            f"{joint} cannot hold the arm {place}: gravity takes {torque:.4g} {unit}, and its "
            f"effort limit is {limit:.4g} {unit}"
            f"{', which leaves too little to move' if torque <= limit else ''}"
        )
    else:
        message = (
            f"the torque of {joint} reaches {torque:.4g} {unit} at {overload.time:.3f} s, "
            f"beyond its effort limit of {limit:.4g} {unit}"
        )
    return Plan(Status.TORQUE_LIMIT, message), overload.time


def _carried(arm: Arm, scene: "Scene | None") -> _Carried:
    if scene is None:
        return [], {}
    held = [item for item in scene.objects.values() if item.held and item.payload]
    positions = scene.joint_positions.items()
    return held, {name: value for name, value in positions if name not in arm.joint_names}


def _dynamics(
    arm: Arm, payload: Payload, held: "list[SceneObject]", positions: dict[str, float]
) -> InverseDynamics:
    loads: list[Load] = [(item.frame, item.pose, item.payload) for item in held if item.payload]
    return InverseDynamics(arm, payload, loads, positions)


def _check_efforts(arm: Arm, unloaded: InverseDynamics) -> None:
    efforts, name = arm.effort_limits, arm.robot.name
    if missing := [joint for joint, effort in zip(arm.joint_names, efforts) if effort == np.inf]:
        raise InputError(
            f"torque cannot be checked: {name} has no effort limit, or one of 0, for "
            f"{', '.join(missing)}; {_HOW_TO_GIVE}"
        )
    if arm.dof < 3 or np.ptp(efforts):
        return
    lower, upper = (limit.clip(-np.pi, np.pi) for limit in (arm.limits.lower, arm.limits.upper))
    qs = np.random.default_rng(0).uniform(lower, upper, (_PROBES, arm.dof))
    weight = abs(unloaded.split(qs, 0 * qs, 0 * qs)[1]).max()
    if weight > 0 and not weight < efforts[0] < _OVERSIZED * weight:
        raise InputError(
            f"torque cannot be checked: the effort limits of {name} look like placeholders, since "
            f"all are {efforts[0]:g} and its own weight takes up to {weight:.2g}; {_HOW_TO_GIVE}"
        )
