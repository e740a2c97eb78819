"""The motion profiles, one to a module.

To add one, write a module here with one subclass of `MotionProfile`. The module's name is then a
choice of `Planner(profile=)`, of the nodes' `profile` parameter and of `plan --profile`.
"""

import inspect
from importlib import import_module

from robotic_arm_ik.base.resources import profile_names
from robotic_arm_ik.trajectory.motion_profile import MotionProfile


def _load(name: str) -> MotionProfile:
    module = import_module(f"{__name__}.{name}")
    classes = (member for _, member in inspect.getmembers(module, inspect.isclass))
    own = (cls for cls in classes if cls.__module__ == module.__name__)
    (profile,) = (cls for cls in own if issubclass(cls, MotionProfile))
    return profile()


PROFILES = {name: _load(name) for name in profile_names()}
