"""A straight move that starts or ends in a contact, and what must stay true for it to be safe."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.programs.hand import true_depth
from robotic_arm_ik.trajectory.trajectory import Trajectory

Pair: TypeAlias = tuple[str, str]

CONTACT_TOLERANCE = 0.002  # m by which bodies that are meant to touch may overlap, or be apart

_MOVED = 0.01  # m; a camera's estimate of an object at rest varies by less


@dataclass(frozen=True, eq=False)
class ContactLine:
    """While it runs, the scene lets its pairs touch. So only `recheck` sees them change.

    Attributes:
        name: The object that is picked or placed.
        position: Where that is (3,) in the base, with the arm at the contact.
        touching: The pairs of bodies that touch there, as they are meant to.
        outward: The move away from the contact.
        is_inward: Whether the arm makes that move in reverse.
    """

    name: str
    position: Array
    touching: tuple[Pair, ...]
    outward: Trajectory
    is_inward: bool

    def objects(self, scene: Scene) -> list[object]:
        """The scene's entries that `recheck` depends on. An edit replaces an entry."""
        objects = scene.objects
        return [objects.get(name) for pair in ((self.name,), *self.touching) for name in pair]

    def recheck(self, scene: Scene, checks_collisions: bool) -> None:
        """Raise a RefusalError if the scene has changed so that the move is no longer right."""
        scene, q = scene.copy(), self.outward(0.0)
        if self.name not in scene.objects:
            raise RefusalError(Status.EMPTY_GRASP, f"{self.name} is no longer in the scene")
        moved = math.dist(scene.pose_of(self.name, q)[:3, 3], self.position)
        if self.is_inward and moved > _MOVED:
            message = f"{self.name} has moved by {1000 * moved:.0f} mm since this was planned"
            raise RefusalError(Status.EMPTY_GRASP, message)
        bodies = {*scene.objects, *scene.checked_links}
        pairs = [pair for pair in self.touching if bodies.issuperset(pair)]
        if not (checks_collisions and pairs):
            return
        for pair in pairs:
            scene.allow(*pair, False)
        hit = scene.sweep(self.outward.breakpoints, self.outward.coefficients)
        contacts = [hit.contact] if hit else []
        if self.is_inward:
            contacts += [c for c in scene.contacts(q) if true_depth(scene, c) > CONTACT_TOLERANCE]
        if contacts:
            message = f"{contacts[0].first} would hit {contacts[0].second}"
            raise RefusalError(Status.COLLISION, message, contacts[:1])
