"""Reads a URDF's <joint> elements."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from robotic_arm_ik.base.errors import FileError, unknown_name
from robotic_arm_ik.base.xml_files import Element
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.parsers.urdf_links import MAX_MAGNITUDE, check_size, read_origin
from robotic_arm_ik.model.parsers.urdf_warnings import looks_like_degrees

MAX_MIMIC_DEPTH = 20
RATES = ("velocity", "acceleration", "deceleration", "jerk")

_TURN = 6.28  # rad, as files round it
_KINDS = ("fixed", "revolute", "continuous", "prismatic")
_UNSUPPORTED_KINDS = ("floating", "planar")


def read_joint(element: Element, version: tuple[int, ...], notes: list[str]) -> Joint:
    """The joint. What matters only on the chain becomes its `fault` instead of an error."""
    name = element.text("name", "a joint")
    owner = f"joint {name!r}"
    parent, child = (element.first(end).text("link", owner) for end in ("parent", "child"))
    joint = Joint(name, "fixed", parent, child, read_origin(element, owner), element.place, name)
    try:
        kind = element.text("type", owner)
        if kind in _UNSUPPORTED_KINDS:
            raise element.error(owner, f"a {kind} joint cannot be driven; choose a base below it")
        if kind not in _KINDS:
            raise element.error(owner, unknown_name("type", kind, _KINDS))
        if kind != "fixed":
            joint = _with_motion(joint, kind, element, owner)
            joint = _with_limits(joint, element.first("limit"), owner, notes)
        if kind in ("revolute", "prismatic") and element.all("safety_controller"):
            joint = _with_soft_limits(joint, element.first("safety_controller"), version, notes)
    except FileError as error:
        return replace(joint, fault=str(error))
    return joint


def follow_mimics(joint: Joint, joints: dict[str, Joint]) -> Joint:
    """The joint, driven straight by the one at the end of its line of mimics."""
    if joint.driver == joint.name:
        return joint
    line = [joint.name]
    # A joint that cannot follow moves by itself, as in MoveIt, but is not fit for the chain.
    alone = replace(joint, driver=joint.name, multiplier=1.0, offset=0.0)
    while True:
        driver = joints.get(joint.driver)
        owner = f"{joint.place}: joint {joint.name!r}"
        if driver is None or not driver.moves:
            fault = f"{owner}: mimics {joint.driver!r}, which is not a moving joint"
            return replace(alone, fault=fault)
        if driver.name in line:
            cycle = " -> ".join([*line, driver.name])
            return replace(alone, fault=f"{owner}: mimics in a cycle: {cycle}")
        if driver.driver == driver.name:
            return joint
        line.append(driver.name)
        if len(line) > MAX_MIMIC_DEPTH:
            raise FileError(f"{owner}: mimics through more than the limit of {MAX_MIMIC_DEPTH}")
        joint = replace(
            joint,
            driver=driver.driver,
            multiplier=joint.multiplier * driver.multiplier,
            offset=joint.value(driver.offset),
        )


def with_rates(joint: Joint, rates: dict[str, float]) -> Joint:
    """The joint with a limit for each of RATES. One bound serves for speeding up and braking."""
    return replace(
        joint,
        velocity=rates["velocity"],
        acceleration=min(rates["acceleration"], rates["deceleration"]),
        deceleration=rates["deceleration"],
        jerk=rates["jerk"],
    )


def _with_motion(joint: Joint, kind: str, element: Element, owner: str) -> Joint:
    axis = np.array(element.first("axis").numbers("xyz", owner, 3, (1, 0, 0)))
    length = math.hypot(*axis)
    if length < 1e-12:
        raise element.first("axis").error(owner, "its axis is zero; give it a direction")
    joint = replace(joint, kind=kind, axis=axis / length)
    if not element.all("mimic"):
        return joint
    mimic = element.first("mimic")
    driver = mimic.text("joint", owner)
    if driver == joint.name:
        raise mimic.error(owner, "mimics in a cycle: it names itself")
    multiplier, offset = mimic.number("multiplier", owner, 1.0), mimic.number("offset", owner, 0.0)
    check_size((multiplier, offset), mimic, owner)
    return replace(joint, driver=driver, multiplier=multiplier, offset=offset)


def _with_limits(joint: Joint, limit: Element, owner: str, notes: list[str]) -> Joint:
    rates = {name: limit.number(name, owner, 0.0) for name in RATES}
    for name in (name for name, rate in rates.items() if rate < 0):
        notes.append(f"{limit.place}: {owner}: its {name} limit is negative; the sign is ignored")
    rates = {name: min(abs(rate), MAX_MAGNITUDE) or math.inf for name, rate in rates.items()}
    joint = with_rates(joint, rates)
    with suppress(FileError):  # only a gripper's default force depends on it
        joint = replace(joint, effort=abs(limit.number("effort", owner, 0.0)) or math.inf)
    if joint.kind == "continuous":
        with suppress(FileError):
            if 0 < limit.number("upper", owner, 0.0) - limit.number("lower", owner, 0.0) < _TURN:
                problem = "is continuous, so lower and upper are ignored; should it be revolute?"
                notes.append(f"{limit.place}: {owner}: {problem}")
        return joint
    if not {"lower", "upper"} & limit.attributes.keys():
        if joint.driver != joint.name:
            return joint
        if joint.kind == "prismatic":
            raise limit.error(owner, "needs <limit lower=... upper=...>")
        notes.append(f"{limit.place}: {owner}: has no position limits; ±π is assumed")
        return replace(joint, lower=-math.pi, upper=math.pi)
    lower, upper = limit.number("lower", owner, 0.0), limit.number("upper", owner, 0.0)
    if lower > upper:
        raise limit.error(owner, f"its lower limit {lower:g} is above its upper limit {upper:g}")
    if joint.kind == "revolute" and looks_like_degrees(lower, upper):
        problem = f"has a range of {lower:g} to {upper:g} rad, which looks like degrees"
        notes.append(f"{limit.place}: {owner}: {problem}")
    # Exporters write 1e16, or the largest float, for "no limit".
    if joint.kind == "revolute" and min(-lower, upper) > MAX_MAGNITUDE:
        return replace(joint, kind="continuous")
    lower, upper = (max(-MAX_MAGNITUDE, min(bound, MAX_MAGNITUDE)) for bound in (lower, upper))
    return replace(joint, lower=lower, upper=upper)


def _with_soft_limits(
    joint: Joint, safety: Element, version: tuple[int, ...], notes: list[str]
) -> Joint:
    owner, missing = f"joint {joint.name!r}", 0.0 if version < (1, 2) else math.inf
    try:
        lower = safety.number("soft_lower_limit", owner, -missing)
        upper = safety.number("soft_upper_limit", owner, missing)
    except FileError as error:
        notes.append(f"{error}; <safety_controller> is ignored")
        return joint
    return replace(joint, soft_lower=lower, soft_upper=upper)
