"""Warnings about doubtful values on a chain, and the defaults for missing limits."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.model.joint import Joint

# For a joint that turns and one that slides. Cautious: a hobby servo manages them.
_DEFAULTS = {"velocity": (1.0, 0.25), "acceleration": (2.0, 1.0)}
_UNITS = {"velocity": "s", "acceleration": "s²"}

_TURNS = range(360, 36_001, 360)  # degrees
_LONGEST_LINK = 20.0  # m
_FASTEST = 60.0  # rad/s

_JAW = re.compile(r"jaw|finger|claw|thumb|pincer", re.IGNORECASE)
_GRIPPER = re.compile(r"grip", re.IGNORECASE)
_WRIST = re.compile(r"wrist|roll|pitch|yaw|rotat|twist|base|mount|fixed", re.IGNORECASE)


def chain_limits(drivers: Sequence[Joint]) -> Limits:
    def rates(name: str) -> list[float]:
        return [
            rate if math.isfinite(rate := getattr(joint, name)) else _DEFAULTS[name][_slides(joint)]
            for joint in drivers
        ]

    return Limits(
        lower=[joint.lower for joint in drivers],
        upper=[joint.upper for joint in drivers],
        velocity=rates("velocity"),
        acceleration=rates("acceleration"),
        jerk=[joint.jerk for joint in drivers],
    )


def chain_warnings(joints: Sequence[Joint], drivers: Sequence[Joint]) -> Iterator[str]:
    for name, (turning, sliding) in _DEFAULTS.items():
        missing = [joint for joint in drivers if math.isinf(getattr(joint, name))]
        defaults = (f"{turning:g} rad/{_UNITS[name]}", f"{sliding:g} m/{_UNITS[name]}")
        if missing:
            yield (
                f"no {name} limit for {', '.join(joint.name for joint in missing)}: the default of "
                f"{' or '.join(sorted({defaults[_slides(joint)] for joint in missing}))} is used; "
                "set your own in a joint_limits.yaml"
            )
    by_name = {joint.name: joint for joint in drivers}
    for joint in joints:
        for problem in _problems(joint, by_name.get(joint.driver, joint)):
            yield f"{joint.place}: joint {joint.name!r}: {problem}"


def jaw_warning(joints: Sequence[Joint]) -> tuple[str, ...]:
    """A warning if a chain whose tip was not chosen by the user seems to end in a gripper's jaw."""
    moving = [joint for joint in joints if joint.moves]
    jaws = list(takewhile(_is_jaw, reversed(moving)))
    is_all_finger = len(jaws) == len(moving) or _JAW.search(moving[0].name)
    if not jaws or is_all_finger or joints[-1].child == "tool0":
        return ()
    jaw = jaws[-1]
    return (
        f"{jaw.place}: joint {jaw.name!r}: looks like the jaw of a gripper, but is taken as part "
        f"of the arm; to leave it out, give --tip {jaw.parent} (tip= in Python, tip_link in ROS)",
    )


def looks_like_degrees(lower: float, upper: float) -> bool:
    """Whether the position limits of a revolute joint make more sense in degrees."""
    widest = max(abs(lower), abs(upper))
    is_round = lower % 5 == upper % 5 == 0
    return 8 * math.pi < widest <= 1080 or (is_round and 15 <= widest <= 25) or widest in _TURNS


def _is_jaw(joint: Joint) -> bool:
    names = f"{joint.name} {joint.child}"
    return bool(_JAW.search(names) or _GRIPPER.search(joint.name)) and not _WRIST.search(names)


def _problems(joint: Joint, driver: Joint) -> Iterator[str]:
    length = float(np.linalg.norm(joint.origin[:3, 3]))
    widest = max(abs(joint.lower), abs(joint.upper))
    if length > _LONGEST_LINK:
        yield f"is {length:g} m from its parent, which looks like millimetres; URDF uses metres"
    if joint is driver and not _slides(joint) and _FASTEST < joint.velocity < math.inf:
        yield f"may turn at {joint.velocity:g} rad/s, which looks like degrees or a placeholder"
    if _slides(joint) and 2.5 * _LONGEST_LINK <= widest < math.inf:
        yield f"has a limit of {widest:g} m, which looks like millimetres; URDF uses metres"
    if joint is not driver:
        ends = (joint.value(driver.lower), joint.value(driver.upper))
        if min(ends) < joint.lower - 1e-6 or max(ends) > joint.upper + 1e-6:
            yield f"mimics {driver.name!r} beyond its own limits, which are ignored"
        if 1.001 * joint.velocity < abs(joint.multiplier) * driver.velocity < math.inf:
            yield f"mimics {driver.name!r} beyond its own velocity limit, which is ignored"
    elif joint.lower == joint.upper:
        yield "cannot move: its lower and upper limits are equal"


def _slides(joint: Joint) -> bool:
    return joint.kind == "prismatic"
