"""The whole robot: a tree of links and joints."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_choice
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.kinematic_tree import KinematicTree


@dataclass(frozen=True, eq=False)
class Geometry:
    """A visual or collision element.

    `size` is a box's full extents, a sphere's (radius,), a cylinder's or a capsule's
    (radius, length) along z, or a mesh's scale.
    """

    kind: str  # box, sphere, cylinder, capsule or mesh
    size: tuple[float, ...]
    origin: Array  # in the link's frame
    filename: str = ""
    color: tuple[float, ...] | None = None  # red, green, blue, alpha


@dataclass(frozen=True, eq=False)
class Inertial:
    mass: float
    centre: Array  # in the link's frame
    inertia: Array  # 3×3, about the centre, in the link's axes


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    visuals: tuple[Geometry, ...] = ()
    collisions: tuple[Geometry, ...] = ()
    inertial: Inertial | None = None
    collision_fault: str = ""  # why a collision element is missing from `collisions`


@dataclass(frozen=True, eq=False)
class Robot:
    """A robot description: its links and joints, and the text that they were read from."""

    name: str
    root: str
    links: Mapping[str, Link]
    joints: Mapping[str, Joint]  # each after the joint above it
    urdf: str  # the text, xacro expanded
    folder: Path | None  # where relative mesh paths start
    notes: tuple[str, ...] = ()  # what is odd in the description

    @cached_property
    def joint_above(self) -> dict[str, Joint]:
        """By link, the joint whose child it is."""
        return {joint.child: joint for joint in self.joints.values()}

    @cached_property
    def drivers(self) -> dict[str, Joint]:
        """The joints that move and mimic no other."""
        return {name: j for name, j in self.joints.items() if j.moves and j.driver == name}

    @cached_property
    def tree(self) -> KinematicTree:
        """The tree hung from the root link, with every driver in q."""
        return KinematicTree(self.joints, self.root, list(self.drivers))

    def leaves_below(self, link: str) -> list[str]:
        """Return the links without children that hang from a link, sorted by name."""
        below, parents = {as_choice(link, "link", self.links)}, set()
        for joint in self.joints.values():
            if joint.parent in below:
                below.add(joint.child)
                parents.add(joint.parent)
        return sorted(below - parents)

    def joints_to(self, link: str) -> list[Joint]:
        """Return the joints from the root to a link, in that order."""
        as_choice(link, "link", self.links)
        joints = []
        while link != self.root:
            joints.append(self.joint_above[link])
            link = joints[-1].parent
        return joints[::-1]

    def joint_value(self, joint: Joint, positions: Mapping[str, float]) -> float:
        """Return a joint's value for the drivers' positions. A driver left out is at rest."""
        return joint.value(positions.get(joint.driver, self.joints[joint.driver].rest))

    def link_poses(self, positions: Mapping[str, float]) -> dict[str, Array]:
        """Return each link's (4, 4) pose in the root's frame. A joint left out is at rest."""
        return self.tree.link_poses(positions)
