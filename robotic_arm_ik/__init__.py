"""Moves any URDF arm to a pose: kinematics, IK, trajectories and collision checks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from robotic_arm_ik.base import fetched_packages as _fetched_packages
from robotic_arm_ik.model import self_collision as _self_collision

if TYPE_CHECKING:
    from robotic_arm_ik import lie as lie
    from robotic_arm_ik.base.errors import InputError as InputError
    from robotic_arm_ik.base.limits import Limits as Limits
    from robotic_arm_ik.ik.solver import IKSolver as IKSolver
    from robotic_arm_ik.model.arm import Arm as Arm
    from robotic_arm_ik.planning import Planner as Planner
    from robotic_arm_ik.servo import Servo as Servo
    from robotic_arm_ik.trajectory import Trajectory as Trajectory
    from robotic_arm_ik.trajectory import constant_acceleration as constant_acceleration
    from robotic_arm_ik.trajectory import constant_derivative as constant_derivative
    from robotic_arm_ik.trajectory import constant_velocity as constant_velocity
    from robotic_arm_ik.trajectory import minimum_snap as minimum_snap
    from robotic_arm_ik.trajectory import steps as steps

# Imported on first use, so that `--help` does not wait for NumPy and Numba.
_HOMES = {
    "Arm": "model.arm",
    "IKSolver": "ik.solver",
    "InputError": "base.errors",
    "Limits": "base.limits",
    "Trajectory": "trajectory",
    "constant_acceleration": "trajectory",
    "constant_derivative": "trajectory",
    "constant_velocity": "trajectory",
    "minimum_snap": "trajectory",
    "steps": "trajectory",
    "Planner": "planning",
    "Servo": "servo",
}

__all__ = ["lie"]
__all__ += _HOMES


def _make_self_collision_check(arm: Any) -> Any:
    return import_module(f"{__name__}.collision.self_collision").make_check(arm)


_self_collision.make_check = _make_self_collision_check
_fetched_packages.append_to_path()


def __getattr__(name: str) -> Any:
    if name == "lie":
        return import_module(f"{__name__}.lie")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
