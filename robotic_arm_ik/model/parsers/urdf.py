"""Reads a URDF into a Robot."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from robotic_arm_ik.base.errors import FileError, InputError, unknown_name
from robotic_arm_ik.base.resources import data_folder
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.base.xml_files import Element, parse_xml
from robotic_arm_ik.model.forward_kinematics import MAX_JOINTS
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.parsers.packages import find_file
from robotic_arm_ik.model.parsers.urdf_joints import follow_mimics, read_joint
from robotic_arm_ik.model.parsers.urdf_links import read_link
from robotic_arm_ik.model.parsers.urdf_schema import schema_warnings, urdf_version
from robotic_arm_ik.model.parsers.xacro_files import is_xacro, needs_expansion, read_xml
from robotic_arm_ik.model.robot import Robot


def bundled_arms() -> dict[str, Path]:
    return {path.stem: path for path in sorted(data_folder("urdf").glob("*.urdf"))}


def load_robot(source: FilePath, xacro_args: Mapping[str, object] | None = None) -> Robot:
    """Reads a URDF or xacro file, by its path, package:// address or bundled name."""
    path = _locate(source)
    notes: list[str] = []
    root, text, known = read_xml(path, xacro_args, notes)
    notes += [
        f"{path}: ignored: {unknown_name('xacro argument', name, sorted(known))}"
        for name in xacro_args or ()
        if name not in known
    ]
    try:
        return _read_robot(root, text, path.expanduser().absolute().parent, notes)
    except FileError as error:
        if is_xacro(root) and notes:  # the likelier cause is that xacro failed
            raise FileError(f"{notes[0]}, but then: {error}") from None
        raise


def parse_robot(text: str, source: str = "robot_description") -> Robot:
    """Reads URDF text. `source` names the text in messages."""
    notes: list[str] = []
    root = parse_xml(text, source, notes)
    if needs_expansion(root):
        raise FileError(
            f"{source}: is xacro, which runs code and so is expanded only from a file that you "
            "name; expand it first, or give its path"
        )
    return _read_robot(root, text, None, notes)


def _locate(source: FilePath) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"the URDF must be a path or a bundled name, not {source!r:.60}")
    name = os.fspath(source)
    if name.lstrip().startswith("<"):
        raise InputError("the URDF must be a path or a bundled name, not the XML itself")
    if name.startswith(("package://", "file://")):
        return find_file(name, Path.cwd())
    path = Path(os.path.expanduser(name))
    if os.path.isfile(path) or path.name != name:
        return path
    bundled = bundled_arms()
    if name not in bundled:
        raise FileError(f"{name}: no such file, and {unknown_name('bundled arm', name, bundled)}")
    return bundled[name]


def _read_robot(root: Element, text: str, folder: Path | None, notes: list[str]) -> Robot:
    if root.tag != "robot":
        raise root.error("not a URDF", f"it starts with <{root.tag}> instead of <robot>")
    if not root.all("link"):
        hint = "if it only defines xacro macros, name the file that calls them"
        raise root.error("not a whole URDF", f"it has no <link>; {hint}")
    if max(len(root.all("joint")), len(root.all("link")) - 1) > MAX_JOINTS:
        raise root.error("the robot", f"has more joints than the limit of {MAX_JOINTS}")
    link_elements, joint_elements = _by_name(root, "link"), _by_name(root, "joint")
    notes += schema_warnings(root)
    version = urdf_version(root)
    if version < (1, 1):
        for element in root.walk():
            element.attributes.pop("quat_xyzw", None)
    materials = {
        element.attributes.get("name", ""): element
        for element in root.walk()
        if element.tag == "material" and element.all("color")
    }
    links = {name: read_link(element, materials, notes) for name, element in link_elements.items()}
    joints = {name: read_joint(e, version, notes) for name, e in joint_elements.items()}
    root_link, ordered = _as_tree(link_elements, list(joints.values()))
    joints = {joint.name: follow_mimics(joint, joints) for joint in ordered}
    name = root.attributes.get("name", "robot")
    return Robot(name, root_link, links, joints, text, folder, tuple(notes))


def _by_name(root: Element, tag: str) -> dict[str, Element]:
    elements: dict[str, Element] = {}
    for element in root.all(tag):
        name = element.text("name", f"a {tag}")
        first = elements.setdefault(name, element)
        if first is not element:
            raise element.error(f"{tag} {name!r}", f"is a duplicate of the one at {first.place}")
    return elements


def _as_tree(links: dict[str, Element], joints: list[Joint]) -> tuple[str, list[Joint]]:
    """The root link, and the joints in an order that does not depend on the file's."""
    above: dict[str, Joint] = {}
    below = defaultdict(list)
    for joint in joints:
        for link in (joint.parent, joint.child):
            if link not in links:
                raise _error(joint, unknown_name("link", link, links))
        other = above.setdefault(joint.child, joint)
        if other is not joint:
            raise _error(joint, f"closes a loop: {other.name!r} also leads to {joint.child!r}")
        below[joint.parent].append(joint)
    roots = [link for link in links if link not in above]
    if len(roots) > 1:
        raise links[roots[1]].error(
            f"link {roots[1]!r}", f"is a second root beside {roots[0]!r}; join them with a joint"
        )
    ordered, pending = [], list(roots)
    while pending:
        children = sorted(below.pop(pending.pop(), []), key=lambda joint: joint.name)
        ordered += children
        pending += [joint.child for joint in reversed(children)]
    if below:
        joint = next(iter(below.values()))[0]
        for _ in joints:  # climb from what hangs off the loop into the loop itself
            joint = above[joint.parent]
        raise _error(joint, "is part of a loop; a URDF must be a tree")
    return roots[0], ordered


def _error(joint: Joint, problem: str) -> FileError:
    return FileError(f"{joint.place}: joint {joint.name!r}: {problem}")
