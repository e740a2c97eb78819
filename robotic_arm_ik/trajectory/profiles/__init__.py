"""The motion profiles, one to a module.

To add one, write a module here with one subclass of `MotionProfile`. The module's name is then a
choice of `Planner(profile=)`, of the nodes' `profile` parameter and of `plan --profile`.
"""

from importlib import import_module

from robotic_arm_ik.base.resources import profile_names
from robotic_arm_ik.trajectory.motion_profile import MotionProfile


def _load(name: str) -> MotionProfile:
    module = import_module(f"{__name__}.{name}")
    (profile,) = (
        member()
        for member in vars(module).values()
        if isinstance(member, type(MotionProfile)) and member.__module__ == module.__name__
    )
    return profile


PROFILES = {name: _load(name) for name in profile_names()}
