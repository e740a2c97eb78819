"""The elements and attributes of URDF, and warnings about whatever else a file holds.

The readers pass over what they do not know, as urdfdom does. This is where they say so.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from robotic_arm_ik.base.errors import FileError, spelling_hint
from robotic_arm_ik.base.xml_files import Element

NEWEST_VERSION = (1, 2)

_SHAPES = ("box", "sphere", "cylinder", "capsule", "mesh")
_CHILDREN = {
    "robot": ("link", "joint", "material"),
    "link": ("inertial", "visual", "collision"),
    "inertial": ("origin", "mass", "inertia"),
    "visual": ("origin", "geometry", "material"),
    "collision": ("origin", "geometry"),
    "geometry": _SHAPES,
    "joint": ("origin", "parent", "child", "axis", "limit", "safety_controller", "mimic"),
}
_ATTRIBUTES = {
    "link": ("name", "type"),
    "visual": ("name", "group"),
    "collision": ("name", "group"),
    "origin": ("xyz", "rpy", "quat_xyzw"),
    "mass": ("value",),
    "inertia": ("ixx", "ixy", "ixz", "iyy", "iyz", "izz"),
    "box": ("size",),
    "sphere": ("radius",),
    "cylinder": ("radius", "length"),
    "capsule": ("radius", "length"),
    "mesh": ("filename", "scale"),
    "joint": ("name", "type", "dont_collapse"),
    "parent": ("link",),
    "child": ("link",),
    "axis": ("xyz",),
    "limit": ("lower", "upper", "effort", "velocity", "acceleration", "deceleration", "jerk"),
    "safety_controller": ("soft_lower_limit", "soft_upper_limit", "k_position", "k_velocity"),
    "mimic": ("joint", "multiplier", "offset"),
}
_REPEATABLE = ("link", "joint", "visual", "collision")
# These are for drivers, simulators and viewers. Nothing in them bears on geometry or limits.
_NOT_USED = (
    *("material", "dynamics", "calibration", "contact", "contact_coefficients"),
    *("transmission", "ros2_control", "sensor", "gazebo", "mujoco", "webots"),
)
_MAX_WARNINGS = 100


def urdf_version(root: Element) -> tuple[int, ...]:
    """The major and minor version. A file that states none, or none that we can read, is 1.0."""
    with suppress(ValueError):
        major, minor = map(int, root.attributes.get("version", "1.0").split("."))
        return major, minor
    return 1, 0


def schema_warnings(root: Element) -> list[str]:
    """One warning for each kind of problem, at the first place that has it."""
    found = defaultdict(list)
    if urdf_version(root) > NEWEST_VERSION:
        found["is of a newer version than 1.2, and is read as 1.2"].append(f"{root.place}: robot")
    for place, problem in _problems(root, "robot", urdf_version(root)):
        found[problem].append(place)
        if len(found) == _MAX_WARNINGS:
            found["has too many problems to list them all"].append(f"{root.place}: robot")
            break
    return [
        f"{places[0]}: {problem}" + (f" (and {len(places) - 1} more)" if places[1:] else "")
        for problem, places in found.items()
    ]


def _problems(element: Element, owner: str, version: tuple[int, ...]) -> Iterator[tuple[str, str]]:
    """The place and the text of each problem in an element and below it."""
    tag = element.tag
    if tag in ("link", "joint"):
        owner = f"{tag} {element.attributes.get('name')!r}"
    attributes = _ATTRIBUTES.get(tag, ())
    for name in element.attributes:
        if name not in attributes and tag != "robot" and not name.startswith("xmlns"):
            unused = (known for known in attributes if known not in element.attributes)
            hint = spelling_hint(name.lower(), unused, "{}=")
            yield f"{element.place}: {owner}", f"{name}= in <{tag}> is ignored{hint}"
    if tag == "origin":
        with suppress(FileError):  # the readers report a malformed number
            for problem in _origin_problems(element, version):
                yield f"{element.place}: {owner}", problem
    if tag == "joint" and element.attributes.get("type") != "fixed":
        for axis in element.all("axis")[:1]:
            if not "".join(axis.attributes.values()).strip():
                yield f"{axis.place}: {owner}", "<axis> gives no xyz, so the x axis is used"
    children, seen = _CHILDREN.get(tag, ()), set()
    for child in element.children:
        place, kind = f"{child.place}: {owner}", "shape" if tag == "geometry" else f"<{child.tag}>"
        if child.tag in _NOT_USED:
            continue
        if child.tag not in children:
            yield place, f"<{child.tag}> in <{tag}> is ignored{_tag_hint(child.tag, children)}"
        elif kind in seen and child.tag not in _REPEATABLE:
            yield place, f"a second {kind} in <{tag}> is ignored"
        else:
            seen.add(kind)
            yield from _problems(child, owner, version)


def _tag_hint(tag: str, known: tuple[str, ...]) -> str:
    if tag.startswith("xacro:"):
        return ", since xacro did not expand it"
    if parents := [f"<{parent}>" for parent, children in _CHILDREN.items() if tag in children]:
        return f"; it belongs in {' or '.join(parents)}"
    return spelling_hint(tag.lower(), known, "<{}>")


def _origin_problems(origin: Element, version: tuple[int, ...]) -> Iterator[str]:
    angle = max(origin.numbers("rpy", "", 3, (0, 0, 0)), key=abs)
    if abs(angle) > 4 * math.pi:
        yield f"is turned by {angle:g} rad, which looks like degrees"
    if "quat_xyzw" in origin.attributes and version < (1, 1):
        yield 'quat_xyzw= is ignored, as in urdfdom, unless the file has <robot version="1.1">'
    elif abs((length := math.hypot(*origin.numbers("quat_xyzw", "", 4, (0, 0, 0, 1)))) - 1) > 0.01:
        yield f"quat_xyzw has length {length:.3g}, not 1, and is normalised"
