"""A scene at one moment, and the questions about one configuration that it answers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.collision.exact.contact import Contact, snap_to_contact
from robotic_arm_ik.collision.exact.gjk import Gap
from robotic_arm_ik.collision.exact.queries import measure_pair, nearest_pair
from robotic_arm_ik.collision.geometry.layout import NONE, TOUCHING, SceneTables, per_thread
from robotic_arm_ik.collision.geometry.solids import MeshPool, Solids

_FARTHEST = 1e6  # m


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An immutable scene, laid out for the kernels. Solids are named by their row numbers."""

    tables: SceneTables
    pairs: IntArray  # the solids to check
    names: Sequence[str]  # by body
    body_of: IntArray  # by solid
    pool: MeshPool
    carried: Sequence[Solids]  # the first bodies, which the robot carries, in their own frames
    carried_poses: Array  # (carried, 4, 4): those frames, in the frames of their joints

    def with_joints(self, joints: Array) -> "Snapshot":
        return replace(self, tables=self.tables._replace(joints=joints))

    def in_collision(self, q: Array) -> bool:
        memory, listed = per_thread.scratch, per_thread.one_pair
        return bool(nearest_pair(self.tables, self.pairs, q, memory, TOUCHING, 0.0, listed)[0] > 0)

    def within(self, q: Array, near: float, reach: float = 0.0) -> list[list[int]]:
        """The pairs of solids within `near`; if there are none, the nearest within `reach`."""
        listed = np.empty((64, 2), np.int64)
        while True:
            count, first, second = nearest_pair(
                self.tables, self.pairs, q, per_thread.scratch, near, reach, listed
            )
            if count < len(listed):
                return listed[:count].tolist() or ([] if first == NONE else [[first, second]])
            listed = np.empty((8 * count, 2), np.int64)

    def gap(self, first: int, second: int, q: Array, cutoff: float = math.inf) -> Gap:
        return measure_pair(self.tables, first, second, q, per_thread.scratch, cutoff)

    def bodies(self, first: int, second: int) -> tuple[str, str]:
        return self.names[self.body_of[first]], self.names[self.body_of[second]]

    def srdf_advice(self, contacts: Iterable[Contact]) -> str:
        """Words to end a refusal with, if one of these contacts is between two links."""
        links = {self.names[body] for body in self.body_of[self.tables.solids["is_link"]]}
        for contact in contacts:
            if contact.first in links and contact.second in links:
                return (
                    f"; if {contact.first} and {contact.second} overlap by design, "
                    "an SRDF can allow that pair with <disable_collisions>"
                )
        return ""

    def contacts(self, q: Array, margin: float) -> list[Contact]:
        deepest: dict[tuple[str, str], Gap] = {}
        for first, second in self.within(q, margin + TOUCHING):
            bodies, gap = self.bodies(first, second), self.gap(first, second, q)
            deepest[bodies] = min(gap, deepest.get(bodies, gap))
        contacts = [Contact.from_gap(*bodies, gap) for bodies, gap in deepest.items()]
        return sorted(contacts, key=lambda contact: contact.distance)

    def nearest(self, q: Array) -> Contact | None:
        least = self._least(q)
        return least and Contact.from_gap(*self.bodies(*least[1]), least[0])

    def distance(self, q: Array) -> float:
        least = self._least(q)
        return snap_to_contact(least[0][0]) if least else math.inf

    def _least(self, q: Array) -> tuple[Gap, list[int]] | None:
        least, cutoff = None, math.inf
        for pair in self.within(q, TOUCHING, _FARTHEST):
            gap = self.gap(pair[0], pair[1], q, cutoff)
            if gap[0] < cutoff:
                least, cutoff = (gap, pair), gap[0]
        return least
