"""Reads an SRDF: planning groups, their named states, and which pairs of links to check."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from robotic_arm_ik.base.errors import FileError, InputError, spelling_hint, unknown_name
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.base.xml_files import Element, parse_xml
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.parsers.packages import find_file
from robotic_arm_ik.model.parsers.xacro_files import needs_expansion, read_xml
from robotic_arm_ik.model.robot import Robot

MAX_GROUPS = 500

_NOTES_WITH_HINTS = 20  # looking for the nearest spelling is slow
_MOVING = ("planar", "floating")
_MEMBERS = ("chain", "joint", "link", "group")
_ELEMENTS = (
    "group",
    "group_state",
    "disable_collisions",
    "enable_collisions",
    "disable_default_collisions",
    "virtual_joint",
    "passive_joint",
    "end_effector",
    # These say nothing that is used here.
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
class VirtualJoint:
    """Joins the robot's root link to the frame `parent`."""

    name: str
    parent: str
    moves: bool  # it is floating or planar


@dataclass(frozen=True)
class Srdf:
    groups: Mapping[str, Group]
    disabled_pairs: frozenset[frozenset[str]]
    disabled_links: frozenset[str]  # not checked against any link,
    enabled_pairs: frozenset[frozenset[str]]  # except for these
    text: str  # xacro expanded
    notes: tuple[str, ...]  # what was passed over, such as links that the robot lacks
    virtual_joint: VirtualJoint | None = None
    end_effectors: frozenset[str] = frozenset()  # the names of their groups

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
    reader = _Reader(robot)
    root, text, _ = read_xml(source, xacro_args, reader.notes)
    return reader.read(root, text)


def parse_srdf(text: str, robot: Robot, source: str = "robot_description_semantic") -> Srdf:
    """Reads SRDF text. `source` names the text in messages."""
    reader = _Reader(robot)
    root = parse_xml(text, source, reader.notes)
    if needs_expansion(root):
        raise FileError(f"{source}: is xacro, which is expanded only from a file; give its path")
    return reader.read(root, text)


class _Reader:
    """Passes over whatever srdfdom does, with a note. One SRDF often serves several robots."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.notes: list[str] = []
        self.virtual_joints: dict[str, str] = {}  # the type of each

    def read(self, root: Element, text: str) -> Srdf:
        tags = {element.tag for element in root.children}
        if root.tag != "robot" or ("link" in tags and tags.isdisjoint(_ELEMENTS)):
            raise root.error("not an SRDF", "it needs a <robot> element with no <link> in it")
        self._children(root, _ELEMENTS)
        for element in root.all("virtual_joint"):
            for name in self._attributes(element, "name"):
                self.virtual_joints[name] = element.attributes.get("type", "").strip().lower()
        groups = self._groups(root)
        for element in root.all("passive_joint"):
            for name in self._known(element, "joint", "name"):
                if any(name in group.joints for group in groups.values()):
                    self._note(element, f"{name!r} is passive, but is moved with its group")
        disabled, enabled = (self._pairs(root, f"{v}_collisions") for v in ("disable", "enable"))
        defaults = root.all("disable_default_collisions")
        links = frozenset(link for e in defaults for link in self._known(e, "link", "link"))
        joint, hands = self._virtual_joint(root), frozenset(self._end_effectors(root, groups))
        return Srdf(groups, disabled, links, enabled, text, tuple(self.notes), joint, hands)

    def _end_effectors(self, root: Element, groups: Mapping[str, Group]) -> Iterator[str]:
        """Some SRDFs name the arm itself, which moves the link that it should hang from."""
        for element in root.all("end_effector"):
            name, link = (
                element.attributes.get(key, "").strip() for key in ("group", "parent_link")
            )
            if name in groups and link in self.robot.links:
                above = {joint.name for joint in self.robot.joints_to(link)}
                yield from [name] * above.isdisjoint(groups[name].joints)

    def _virtual_joint(self, root: Element) -> VirtualJoint | None:
        """As in MoveIt, the first one that leads from another frame to the root link counts."""
        for element in root.all("virtual_joint"):
            name, parent, child = (
                element.attributes.get(key, "").strip()
                for key in ("name", "parent_frame", "child_link")
            )
            parent = parent.lstrip("/")
            if name and child == self.robot.root and parent not in ("", *self.robot.links):
                return VirtualJoint(name, parent, self.virtual_joints[name] in _MOVING)
        return None

    def _note(self, element: Element, problem: str) -> None:
        self.notes.append(f"{element.place}: {problem}")

    def _hint(self, name: str, valid: Iterable[str], form: str = "{!r}") -> str:
        return spelling_hint(name, valid, form) if len(self.notes) < _NOTES_WITH_HINTS else ""

    def _children(self, parent: Element, tags: tuple[str, ...]) -> list[Element]:
        """The children that have one of the tags. Any other gets a note."""
        for child in (child for child in parent.children if child.tag not in tags):
            if child.tag in _ELEMENTS:
                self._note(child, f"<{child.tag}> is ignored in <{parent.tag}>; move it to <robot>")
            else:
                hint = self._hint(child.tag.lower(), tags, "<{}>")
                self._note(child, f"<{child.tag}> is not SRDF, and is ignored{hint}")
        return [child for child in parent.children if child.tag in tags]

    def _attributes(self, element: Element, *names: str) -> list[str]:
        """The attributes' values if the element has them all, else nothing."""
        values = [element.attributes.get(name, "").strip() for name in names]
        if not all(values):
            self._note(element, f"<{element.tag}> is ignored: it has no {names[values.index('')]}=")
        return values if all(values) else []

    def _known(self, element: Element, kind: str, *attributes: str) -> list[str]:
        """The attributes' values if all name a link or joint of the robot, else nothing."""
        valid = self.robot.links if kind == "link" else self.robot.joints
        names = self._attributes(element, *attributes)
        missing = next((name for name in names if name not in valid), None)
        if missing is None:
            return names
        if missing not in self.virtual_joints:
            self._note(element, f"the robot has no {kind} {missing!r}{self._hint(missing, valid)}")
        elif self.virtual_joints[missing] in _MOVING and element.tag == "joint":
            self._note(element, f"the virtual joint {missing!r} is not moved")
        return []

    def _pairs(self, root: Element, tag: str) -> frozenset[frozenset[str]]:
        pairs = (self._known(element, "link", "link1", "link2") for element in root.all(tag))
        return frozenset(frozenset(pair) for pair in pairs if pair)

    def _groups(self, root: Element) -> dict[str, Group]:
        elements: dict[str, Element] = {}
        for element in root.all("group"):
            for name in self._attributes(element, "name"):
                if (first := elements.setdefault(name, element)) is not element:
                    self._note(element, f"group {name!r} is ignored: it is also at {first.place}")
        if len(elements) > MAX_GROUPS:
            raise root.error("the SRDF", f"has more groups than the limit of {MAX_GROUPS}")
        links = self._group_links(elements)
        states: dict[str, dict[str, dict[str, float]]] = {n: {} for n in elements if n in links}
        for element in root.all("group_state"):
            if (group := element.attributes.get("group", "").strip()) not in states:
                self._note(element, unknown_name("group", group, states))
                continue
            for name in self._attributes(element, "name"):
                try:
                    states[group][name] = self._state(element, f"state {name!r}")
                except FileError as error:  # with one joint missing it would be another pose
                    self.notes.append(f"{error}; the state is ignored")
        return {name: self._group(name, links[name], states[name]) for name in states}

    def _state(self, element: Element, owner: str) -> dict[str, float]:
        state = {}
        for child in self._children(element, ("joint",)):
            for name in self._known(child, "joint", "name"):
                if (joint := self.robot.joints[name]).moves:
                    state[name] = value = child.number("value", owner)
                    if abs(value) > max(2 * math.pi, -joint.lower, joint.upper) + 0.01:
                        self._note(child, f"{owner}: {value:g} looks like degrees or millimetres")
        return state

    def _group_links(self, elements: Mapping[str, Element]) -> dict[str, set[str]]:
        """Each group's links, with its subgroups'. A group in a cycle of subgroups is left out."""
        pending = {name: self._members(element, elements) for name, element in elements.items()}
        links: dict[str, set[str]] = {}
        while ready := [name for name, (_, inner) in pending.items() if inner <= links.keys()]:
            for name in ready:
                own, inner = pending.pop(name)
                links[name] = own.union(*(links[subgroup] for subgroup in inner))
        for name in pending:
            self._note(
                elements[name], f"group {name!r} is ignored: it or a subgroup contains itself"
            )
        return links

    def _members(self, group: Element, groups: Collection[str]) -> tuple[set[str], set[str]]:
        """A group's own links, and its subgroups. A joint stands for the link below it."""
        links, subgroups = set[str](), set[str]()
        for member in self._children(group, _MEMBERS):
            if member.tag == "link":
                links.update(self._known(member, "link", "name"))
            elif member.tag == "joint":
                joints = self._known(member, "joint", "name")
                links.update(self.robot.joints[joint].child for joint in joints)
            elif member.tag == "chain":
                ends = self._known(member, "link", "base_link", "tip_link")
                links.update(joint.child for joint in (self._between(*ends) if ends else ()))
            elif (name := member.attributes.get("name", "").strip()) in groups:
                subgroups.add(name)
            else:
                self._note(member, unknown_name("group", name, groups))
        return links, subgroups

    def _between(self, base: str, tip: str) -> list[Joint]:
        """As in MoveIt, a chain may lead up from its base before it leads down to its tip."""
        to_base, to_tip = self.robot.joints_to(base), self.robot.joints_to(tip)
        shared = sum(a is b for a, b in zip(to_base, to_tip))
        return [joint for joint in to_base[shared:] if joint.moves] + to_tip[shared:]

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
