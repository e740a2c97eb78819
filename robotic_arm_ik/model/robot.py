"""The whole robot: a tree of links and joints."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_choice
from robotic_arm_ik.lie.groups import skew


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
class Joint:
    """A joint, whose value is `multiplier` times its driver's value, plus `offset`."""

    name: str
    kind: str  # fixed, revolute, continuous or prismatic
    parent: str
    child: str
    origin: Array  # the child in the parent, at value 0
    place: str  # file:line
    driver: str  # the joint itself, unless it mimics another
    multiplier: float = 1.0
    offset: float = 0.0
    axis: Array = field(default_factory=lambda: np.array([1.0, 0.0, 0.0]))
    lower: float = -np.inf
    upper: float = np.inf
    velocity: float = np.inf  # infinite where the description gives none
    acceleration: float = np.inf
    jerk: float = np.inf
    fault: str = ""  # an error if the joint is on the chain, a warning elsewhere

    @property
    def moves(self) -> bool:
        return self.kind != "fixed"

    @property
    def rest(self) -> float:
        """The value nearest zero within the limits."""
        return min(max(0.0, self.lower), self.upper)

    def value(self, driver_value: float) -> float:
        return self.multiplier * driver_value + self.offset

    def child_in_parent(self, value: float) -> Array:
        motion = np.eye(4)
        if self.kind == "prismatic":
            motion[:3, 3] = self.axis * value
        elif self.moves:
            turn = skew(self.axis)
            motion[:3, :3] += np.sin(value) * turn + (1 - np.cos(value)) * turn @ turn
        return self.origin @ motion


@dataclass(frozen=True, eq=False)
class Robot:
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

    def leaves_below(self, link: str) -> list[str]:
        below, parents = {as_choice(link, "link", self.links)}, set()
        for joint in self.joints.values():
            if joint.parent in below:
                below.add(joint.child)
                parents.add(joint.parent)
        return sorted(below - parents)

    def joints_to(self, link: str) -> list[Joint]:
        """The joints from the root to a link."""
        as_choice(link, "link", self.links)
        joints = []
        while link != self.root:
            joints.append(self.joint_above[link])
            link = joints[-1].parent
        return joints[::-1]

    def joint_value(self, joint: Joint, positions: Mapping[str, float]) -> float:
        """A joint's value, given the drivers' positions. A driver left out is at rest."""
        return joint.value(positions.get(joint.driver, self.joints[joint.driver].rest))

    def link_poses(self, positions: Mapping[str, float]) -> dict[str, Array]:
        """Every link in the root's frame."""
        poses = {self.root: np.eye(4)}
        for joint in self.joints.values():
            value = self.joint_value(joint, positions)
            poses[joint.child] = poses[joint.parent] @ joint.child_in_parent(value)
        return poses
