"""Reads an SRDF: planning groups, their named states, and which pairs of links to check."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from robotic_arm_ik.base.errors import FileError, InputError, unknown_name
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.base.xml_files import Element, parse_xml
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.parsers.packages import find_file
from robotic_arm_ik.model.parsers.xacro_files import is_xacro, read_xml
from robotic_arm_ik.model.robot import Robot

MAX_GROUPS = 500

_MEMBERS = ("chain", "joint", "link", "group")
_ELEMENTS = (
    "group",
    "group_state",
    "disable_collisions",
    "enable_collisions",
    "disable_default_collisions",
    # These say nothing that is used here.
    "end_effector",
    "virtual_joint",
    "passive_joint",
    "joint_property",
    "link_sphere_approximation",
)


@dataclass(frozen=True)
class Group:
    name: str
    joints: tuple[str, ...]  # those that move and mimic no other, base to tip
    links: tuple[str, ...]
    chain: tuple[str, str] | None  # base and tip link, if the group is one serial chain
    states: Mapping[str, Mapping[str, float]]  # joint values, by the state's name


@dataclass(frozen=True)
class Srdf:
    groups: Mapping[str, Group]
    disabled_pairs: frozenset[frozenset[str]]
    disabled_links: frozenset[str]  # not checked against any link,
    enabled_pairs: frozenset[frozenset[str]]  # except for these
    text: str  # xacro expanded
    notes: tuple[str, ...]  # what was passed over, such as links that the robot lacks

    def disables(self, first: str, second: str) -> bool:
        pair = frozenset((first, second))
        by_default = not self.disabled_links.isdisjoint(pair) and pair not in self.enabled_pairs
        return by_default or pair in self.disabled_pairs


def load_srdf(
    source: FilePath, robot: Robot, xacro_args: Mapping[str, object] | None = None
) -> Srdf:
    """Reads an SRDF or xacro file, by its path or its package:// address."""
    if not isinstance(source, str) and not hasattr(source, "__fspath__"):
        raise InputError(f"the SRDF must be a path, not {source!r:.60}")
    if str(source).startswith(("package://", "file://")):
        source = find_file(str(source), robot.folder or Path.cwd())
    return _Reader(robot).read(*read_xml(source, xacro_args))


def parse_srdf(text: str, robot: Robot, source: str = "robot_description_semantic") -> Srdf:
    """Reads SRDF text. `source` names the text in messages."""
    root = parse_xml(text, source)
    if is_xacro(root):
        raise FileError(f"{source}: is xacro, which is expanded only from a file; give its path")
    return _Reader(robot).read(root, text)


class _Reader:
    """One SRDF often serves several builds of a robot, so a name that is unknown is a note."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.notes: list[str] = []
        self.virtual_joints: set[str] = set()

    def read(self, root: Element, text: str) -> Srdf:
        if root.tag != "robot" or root.all("link"):
            raise root.error("not an SRDF", "it needs a <robot> element with no <link> in it")
        for element in root.children:
            if get_close_matches(element.tag.lower(), _ELEMENTS):
                _expect(element, _ELEMENTS, "the SRDF")
            else:  # no misspelling, but another program's addition
                self.notes.append(f"{element.place}: <{element.tag}> is not SRDF")
        self.virtual_joints = {e.text("name", "a virtual joint") for e in root.all("virtual_joint")}
        groups = self._groups(root)
        disabled, enabled = (self._pairs(root, f"{v}_collisions") for v in ("disable", "enable"))
        defaults = root.all("disable_default_collisions")
        links = frozenset(link for e in defaults for link in self._known(e, "link", "link"))
        return Srdf(groups, disabled, links, enabled, text, tuple(self.notes))

    def _known(self, element: Element, kind: str, *attributes: str) -> list[str]:
        """The attributes' values if all name a link or joint of the robot, else nothing."""
        valid = self.robot.links if kind == "link" else self.robot.joints
        names = [element.text(attribute, f"a {kind}") for attribute in attributes]
        missing = [name for name in names if name not in valid]
        if missing and missing[0] not in self.virtual_joints:
            self.notes.append(f"{element.place}: the robot has no {kind} {missing[0]!r}")
        return [] if missing else names

    def _pairs(self, root: Element, tag: str) -> frozenset[frozenset[str]]:
        pairs = (self._known(element, "link", "link1", "link2") for element in root.all(tag))
        return frozenset(frozenset(pair) for pair in pairs if pair)

    def _groups(self, root: Element) -> dict[str, Group]:
        elements: dict[str, Element] = {}
        for element in root.all("group"):
            name = element.text("name", "a group")
            if elements.setdefault(name, element) is not element:
                raise element.error(f"group {name!r}", f"is also at {elements[name].place}")
        if len(elements) > MAX_GROUPS:
            raise root.error("the SRDF", f"has more groups than the limit of {MAX_GROUPS}")
        states: dict[str, dict[str, dict[str, float]]] = {name: {} for name in elements}
        for element in root.all("group_state"):
            name, group = element.text("name", "a group state"), element.attributes.get("group")
            if group in states:
                states[group][name] = self._state(element, f"state {name!r}")
            else:
                self.notes.append(f"{element.place}: {unknown_name('group', group, states)}")
        links: dict[str, set[str]] = {}
        for name in elements:
            self._gather(name, elements, links, ())
        return {name: self._group(name, links[name], states[name]) for name in elements}

    def _state(self, element: Element, owner: str) -> dict[str, float]:
        for child in element.children:
            _expect(child, ("joint",), owner)
        return {
            joint: child.number("value", owner)
            for child in element.children
            for joint in self._known(child, "joint", "name")
            if self.robot.joints[joint].moves
        }

    def _gather(
        self,
        name: str,
        elements: Mapping[str, Element],
        links: dict[str, set[str]],
        within: tuple[str, ...],
    ) -> set[str]:
        """A group's links. A link brings the joint above it, and a joint the link below it."""
        if name in links:
            return links[name]
        owner, found = f"group {name!r}", set[str]()
        if name in within:
            raise elements[name].error(owner, "contains itself")
        for member in elements[name].children:
            _expect(member, _MEMBERS, owner)
            if member.tag == "link":
                found.update(self._known(member, "link", "name"))
            elif member.tag == "joint":
                joints = self._known(member, "joint", "name")
                found.update(self.robot.joints[joint].child for joint in joints)
            elif member.tag == "chain":
                ends = self._known(member, "link", "base_link", "tip_link")
                found.update(joint.child for joint in (self._between(*ends) if ends else ()))
            elif (subgroup := member.text("name", owner)) in elements:
                found |= self._gather(subgroup, elements, links, (*within, name))
            else:
                self.notes.append(f"{member.place}: {unknown_name('group', subgroup, elements)}")
        links[name] = found
        return found

    def _between(self, base: str, tip: str) -> list[Joint]:
        above_base = set(self.robot.joints_to(base))
        return [joint for joint in self.robot.joints_to(tip) if joint not in above_base]

    def _group(
        self, name: str, links: set[str], states: Mapping[str, Mapping[str, float]]
    ) -> Group:
        joints = [joint for joint in self.robot.joints.values() if joint.child in links]
        drivers = tuple(joint.name for joint in joints if joint.name in self.robot.drivers)
        ordered = [self.robot.root] * (self.robot.root in links) + [j.child for j in joints]
        return Group(name, drivers, tuple(ordered), self._chain(joints, drivers), states)

    def _chain(self, joints: list[Joint], drivers: tuple[str, ...]) -> tuple[str, str] | None:
        """The longest path through the group whose moving joints are just the group's."""
        paths: dict[str, tuple[str, int, frozenset[str]]] = {}  # by tip: base, length, drivers
        for joint in joints:
            start = joint.parent
            while start not in paths and start != self.robot.root:
                if self.robot.joint_above[start].moves:
                    break
                start = self.robot.joint_above[start].parent  # a list may leave fixed joints out
            base, length, moved_by = paths.get(start, (joint.parent, 0, frozenset()))
            paths[joint.child] = (
                base,
                length + 1,
                moved_by | ({joint.driver} if joint.moves else set()),
            )
        whole = [tip for tip, path in paths.items() if drivers and path[2] == set(drivers)]
        tip = max(whole, key=lambda link: paths[link][1], default=None)
        return None if tip is None else (paths[tip][0], tip)


def _expect(element: Element, tags: tuple[str, ...], owner: str) -> None:
    if element.tag not in tags:
        raise element.error(owner, unknown_name("element", element.tag, tags))
