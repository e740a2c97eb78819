"""Reads a URDF's <joint> elements."""

import math
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from robotic_arm_ik.base.errors import FileError, unknown_name
from robotic_arm_ik.base.xml_files import Element
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.parsers.urdf_links import MAX_MAGNITUDE, check_size, read_origin

MAX_MIMIC_DEPTH = 20

_KINDS = ("fixed", "revolute", "continuous", "prismatic")
_UNSUPPORTED_KINDS = ("floating", "planar")
_ATTRIBUTES = {
    "origin": ("xyz", "rpy"),
    "axis": ("xyz",),
    "limit": ("lower", "upper", "effort", "velocity", "acceleration", "deceleration", "jerk"),
    "mimic": ("joint", "multiplier", "offset"),
}


def read_joint(element: Element, notes: list[str]) -> Joint:
    """The joint. What matters only on the chain becomes its `fault` instead of an error."""
    name = element.text("name", "a joint")
    owner = f"joint {name!r}"
    parent, child = (element.first(end).text("link", owner) for end in ("parent", "child"))
    joint = Joint(name, "fixed", parent, child, read_origin(element, owner), element.place, name)
    notes += (f"{place}: {owner}: {problem}" for place, problem in _likely_typos(element, owner))
    try:
        kind = element.text("type", owner)
        if kind in _UNSUPPORTED_KINDS:
            raise element.error(owner, f"a {kind} joint cannot be driven; choose a base below it")
        if kind not in _KINDS:
            raise element.error(owner, unknown_name("type", kind, _KINDS))
        if kind != "fixed":
            joint = _with_motion(joint, kind, element, owner)
            joint = _with_limits(joint, element.first("limit"), owner, notes)
    except FileError as error:
        return replace(joint, fault=str(error))
    return joint


def follow_mimics(joint: Joint, joints: dict[str, Joint]) -> Joint:
    """The joint, driven straight by the one at the end of its line of mimics."""
    if joint.driver == joint.name:
        return joint
    line = [joint.name]
    while True:
        driver = joints.get(joint.driver)
        owner = f"{joint.place}: joint {joint.name!r}"
        if driver is None or not driver.moves:
            fault = f"{owner}: mimics {joint.driver!r}, which is not a moving joint"
            return replace(joint, kind="fixed", driver=joint.name, fault=fault)
        if driver.name in line:
            raise FileError(f"{owner}: mimics in a cycle: {' -> '.join([*line, driver.name])}")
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


def _likely_typos(element: Element, owner: str) -> Iterator[tuple[str, str]]:
    """Where and what: typing errors that URDF's defaults would hide."""
    for part in element.children:
        known = _ATTRIBUTES.get(part.tag)
        if known is None:
            for meant in get_close_matches(part.tag.lower(), _ATTRIBUTES, 1, 0.75):
                yield part.place, f"<{part.tag}> is ignored (did you mean <{meant}>?)"
            continue
        for name in sorted(part.attributes.keys() - known):
            for meant in get_close_matches(name.lower(), known - part.attributes.keys(), 1):
                yield part.place, f"{name}= is ignored (did you mean {meant}=?)"
    origin = element.first("origin")
    angle = max(origin.numbers("rpy", owner, 3, (0, 0, 0)), key=abs)
    if abs(angle) > 4 * math.pi:
        yield origin.place, f"is turned by {angle:g} rad, which looks like degrees"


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
    velocity, acceleration, jerk = (
        min(value, MAX_MAGNITUDE) if (value := limit.number(name, owner, 0.0)) > 0 else math.inf
        for name in ("velocity", "acceleration", "jerk")
    )
    joint = replace(joint, velocity=velocity, acceleration=acceleration, jerk=jerk)
    if joint.kind == "continuous":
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
    # Exporters write 1e16, or the largest float, for "no limit".
    if joint.kind == "revolute" and min(-lower, upper) > MAX_MAGNITUDE:
        return replace(joint, kind="continuous")
    lower, upper = (max(-MAX_MAGNITUDE, min(bound, MAX_MAGNITUDE)) for bound in (lower, upper))
    return replace(joint, lower=lower, upper=upper)
