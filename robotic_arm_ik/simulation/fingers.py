"""The fingers of a simulated gripper, which stop on an object between them."""

import math
from collections.abc import Callable, Mapping
from itertools import combinations

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.shapes import Shape
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint import Joint

Objects = Mapping[str, tuple[Shape, Array]]  # by name, each with its pose in the arm's base

_OFF_CENTRE = 0.02  # m of gap at one finger, which the other one closes by pushing the object
_OPPOSED = -0.3  # the cosine between two contacts' normals; three fingers have -0.5
_INSIDE = 0.002  # m; an object this deep in the fingers was put there, and does not stop them
_BISECTIONS = 8


class Fingers:
    """They follow their command until they squeeze an object from opposite sides.

    Then they hold it, wherever the arm goes, until the command comes back past that position.
    One finger alone is stopped by nothing.
    """

    def __init__(self, arm: Arm, joint: Joint, objects: Callable[[], Objects]) -> None:
        """`objects` is called only while the command changes."""
        self.position = self._command = joint.rest
        self.held = ""  # the name of the object
        self._joint, self._objects, self._squeezing = joint, objects, 0.0
        self._scene = Scene(arm, missing_meshes="skip")
        self._scene.warm_up()
        wrist = [each for each in arm.joints if each.moves][-1]
        self._hand = {link for link in arm.robot.links if wrist in arm.robot.joints_to(link)}
        self._placed: Objects = {}

    def follow(self, command: float, q: Array) -> None:
        """Move toward the gripper joint's command, in m or rad, with the arm at `q`."""
        if command == self._command:
            return
        self._command, objects = command, self._objects()
        direction = float(np.sign(command - self.position))
        if self.held in objects and direction != -self._squeezing:
            return
        self._place(objects)
        play, name = self._tightest(command, q)
        if play >= 0 or play >= self._tightest(self.position, q)[0]:
            self.position, self.held = command, ""
            return
        blocked = command
        for _ in range(_BISECTIONS):
            middle = (self.position + blocked) / 2
            if self._tightest(middle, q)[0] < 0:
                blocked = middle
            else:
                self.position = middle
        if self._tightest(blocked, q)[0] < -_INSIDE:
            self.position, name = command, ""
        self.held, self._squeezing = name, direction

    def _place(self, objects: Objects) -> None:
        with self._scene.transaction():
            for name in self._placed.keys() - objects.keys():
                self._scene.remove(name)
            for name, item in objects.items():
                if self._placed.get(name) is not item:
                    self._scene.add(name, *item)
        self._placed = objects

    def _tightest(self, position: float, q: Array) -> tuple[float, str]:
        """The least play of an object between two links of the hand, in m, and its name."""
        self._scene.set_joints({self._joint.name: position})
        contacts = [
            contact
            for contact in self._scene.contacts(q, _OFF_CENTRE)
            if contact.first in self._hand and contact.second in self._placed
        ]
        plays = (
            (one.distance + other.distance, one.second)
            for one, other in combinations(contacts, 2)
            if one.second == other.second and one.normal @ other.normal < _OPPOSED
        )
        return min(plays, default=(math.inf, ""))
