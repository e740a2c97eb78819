"""The links at the end of the arm, and where its fingers stop."""

from collections.abc import Collection, Iterator, Mapping
from itertools import combinations
from math import dist

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.exact.contact import Contact
from robotic_arm_ik.collision.geometry.layout import ORIGIN, Table
from robotic_arm_ik.collision.geometry.solids import transformed
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.gripper import Gripper, gripper_joint
from robotic_arm_ik.lie.groups import inverse

_STEPS = 48  # over the fingers' whole travel: about a millimetre each
_HALVINGS = 8
_SLACK = 0.06  # of the travel, by which fingers may be away from what they hold
_GRAZE = 1e-5  # m by which a finger may go deeper than it began, for rounding


class Hand:
    """All that the arm's last joint carries.

    Attributes:
        joint: The joint that drives the fingers, or None, as for a suction cup.
        drivers: The names of all joints in the hand that could be that joint.
        links: All links of the hand, with the fingers.
        fingers: The links with collision geometry that the joint moves.
    """

    def __init__(self, scene: Scene, joint_name: str = "") -> None:
        arm, robot = scene.arm, scene.arm.robot
        self.joint = gripper_joint(arm, joint_name)
        last = [joint for joint in arm.joints if joint.moves][-1]
        above = {link: robot.joints_to(link) for link in robot.links}
        driver = self.joint.name if self.joint else None
        moved = [link for link in above if any(j.driver == driver for j in above[link])]
        self.links = [link for link in above if last in above[link] or link in moved]
        self.drivers = [n for n, j in robot.drivers.items() if last in above[j.parent]]
        self.fingers = [link for link in moved if link in scene.checked_links]

    def position(self, scene: Scene) -> float:
        """Where the fingers are in a scene."""
        assert self.joint is not None
        return scene.joint_positions.get(self.joint.name, self.joint.rest)

    def ends(self, scene: Scene) -> tuple[float, float]:
        """The open and the closed end of the joint's travel. A URDF does not say which is which."""
        assert self.joint is not None
        lower, upper = self.joint.lower, self.joint.upper
        if not np.isfinite([lower, upper]).all():
            return upper, lower
        opens_downward = self._spread(scene, lower) > self._spread(scene, upper) + _GRAZE
        return (lower, upper) if opens_downward else (upper, lower)

    def fingertips(self, scene: Scene, direction: Array) -> float:
        """How far the fingers reach beyond the tool's origin, along a direction in its frame."""
        reaches = [
            row["pose"][ORIGIN:] @ direction
            + abs(row["pose"][:ORIGIN].reshape(3, 3) @ direction) @ row["half"]
            + row["margin"]
            for rows in self._solids(scene, scene.joint_positions)
            for row in rows
        ]
        return float(max(reaches, default=0.0))

    def travel(self, scene: Scene, q: Array, goal: float) -> tuple[float, Contact | None]:
        """Find where the fingers stop on their way to a position, and what stops them."""
        assert self.joint is not None
        free = self.position(scene)
        gripper = Gripper(self.joint, free)
        gripper.aim(goal)
        if not self.fingers or goal == free:
            return goal, None
        probe, joint = self._probe(scene), self.joint.name
        began = {(c.first, c.second): depth for c, depth in self._overlaps(probe, q)}

        def obstruction(position: float) -> Contact | None:
            probe.set_joints({joint: position})
            overlaps = self._overlaps(probe, q)
            deeper = (c for c, d in overlaps if d > began.get((c.first, c.second), 0.0) + _GRAZE)
            return next(deeper, None)

        steps = min(int(_STEPS * abs(goal - free) / gripper.travel), 10 * _STEPS) + 2
        for blocked in np.linspace(free, goal, steps)[1:].tolist():
            if contact := obstruction(blocked):
                break
            free = blocked
        else:
            return goal, None
        for _ in range(_HALVINGS):
            middle = (free + blocked) / 2
            found = obstruction(middle)
            free, blocked, contact = (free, middle, found) if found else (middle, blocked, contact)
        return free, contact

    def squeezed(self, scene: Scene, q: Array, names: Collection[str]) -> str | None:
        """Which of these objects stops the fingers as soon as they close, if any."""
        (opened, closed), position = self.ends(scene), self.position(scene)
        if not np.isfinite(closed - opened):
            return None
        lower, upper = sorted((opened, closed))
        further = min(max(position + _SLACK * (closed - opened), lower), upper)
        contact = self.travel(scene, q, further)[1]
        return contact.second if contact and contact.second in names else None

    def _probe(self, scene: Scene) -> Scene:
        """A copy in which objects stop the fingers even if they may touch them."""
        probe, named = scene.copy(), set[str]().union(*scene.allowed)
        are_allowed = not named.isdisjoint(self.fingers)
        for name, item in scene.objects.items():
            if item.held or item.touch or name in named or are_allowed:
                for finger in self.fingers:
                    if finger != item.link:
                        probe.allow(finger, name, False)
        return probe

    def _overlaps(self, scene: Scene, q: Array) -> Iterator[tuple[Contact, float]]:
        for contact in scene.contacts(q):
            is_ours = contact.first in self.fingers or contact.second in self.fingers
            if is_ours and (depth := true_depth(scene, contact)) > 0:
                yield contact, depth

    def _spread(self, scene: Scene, position: float) -> float:
        """How far apart the fingers are. A single jaw is measured from the tool."""
        assert self.joint is not None
        solids = self._solids(scene, {self.joint.name: position})
        points = [rows["pose"][:, ORIGIN:].mean(axis=0) for rows in solids]
        points += [np.zeros(3)] * (len(points) == 1)
        return sum(dist(*pair) for pair in combinations(points, 2))

    def _solids(self, scene: Scene, positions: Mapping[str, float]) -> Iterator[Table]:
        """The solids of each finger, in the tool's frame."""
        arm, snapshot = scene.arm, scene.snapshot()
        poses, carried = (
            arm.robot.link_poses(positions),
            dict(zip(snapshot.names, snapshot.carried)),
        )
        for link in self.fingers:
            rows = carried[link].rows.copy()
            rows["pose"] = transformed(
                inverse(poses[arm.tip] @ arm.tool) @ poses[link], rows["pose"]
            )
            yield rows


def true_depth(scene: Scene, contact: Contact) -> float:
    """How deeply two bodies overlap without the scene's padding, in m."""
    item = scene.objects.get(contact.second)
    return contact.depth - (scene.padding if item and not item.held else 0.0)
