"""Where and how deeply two bodies touch."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.exact.gjk import Gap
from robotic_arm_ik.collision.exact.queries import measure_pair
from robotic_arm_ik.collision.geometry import layout
from robotic_arm_ik.collision.geometry.layout import NODE, SOLID, TOUCHING, SceneTables, per_thread
from robotic_arm_ik.collision.geometry.shapes import Shape, placement
from robotic_arm_ik.collision.geometry.solids import MeshPool, concatenated, solids_of, transformed
from robotic_arm_ik.model.forward_kinematics import PARENT


@dataclass(frozen=True, eq=False)
class Contact:
    """Two bodies at their nearest or, where they overlap, their deepest points.

    Moving the second by `depth` along `normal` leaves them just touching.

    Attributes:
        first: The name of one link or object.
        second: The name of the other.
        distance: The signed distance in m, which is negative where they overlap.
        first_point: The (3,) point on the first body, in m, in the arm's base frame.
        second_point: The same on the second body.
        normal: The (3,) unit vector from the first body to the second.
    """

    first: str
    second: str
    distance: float
    first_point: Array
    second_point: Array
    normal: Array

    @classmethod
    def from_gap(cls, first: str, second: str, gap: Gap) -> "Contact":
        """Make a contact from a kernel's result.

        Args:
            first: The name of the first body.
            second: The name of the second body.
            gap: The distance in m, the point on the first body, and the normal.

        Returns:
            The contact.
        """
        distance, point, normal = snap_to_contact(gap[0]), np.array(gap[1]), np.array(gap[2])
        return cls(first, second, distance, point, point + distance * normal, normal)

    @property
    def depth(self) -> float:
        """How deeply the bodies overlap, in m: the negative of `distance`."""
        return 0.0 - self.distance

    @property
    def point(self) -> Array:
        """The (3,) point midway between the two bodies' points, in m."""
        return (self.first_point + self.second_point) / 2


@dataclass(frozen=True, eq=False)
class Hit:
    """The last free instant before the first contact along a motion.

    Attributes:
        time: That instant in s, counted as the motion's breakpoints are.
        q: The (dof,) joint values at that instant, in rad or m.
        contact: The two bodies that are about to touch.
    """

    time: float
    q: Array
    contact: Contact


def snap_to_contact(distance: float) -> float:
    """A distance that is 0 or less exactly where the bodies count as touching."""
    return float(distance if distance > TOUCHING else min(distance, 0.0))


def proximity(
    first: Shape, first_pose: ArrayLike, second: Shape, second_pose: ArrayLike
) -> Contact:
    """Measure the signed distance between two shapes, without a scene.

    Args:
        first: One shape.
        first_pose: Its (4, 4) pose.
        second: The other shape. At most one of the two may be a half-space.
        second_pose: Its (4, 4) pose, in the same frame as `first_pose`.

    Returns:
        The contact in that frame, between bodies named "first" and "second".

    Raises:
        InputError: A shape or a pose is not valid.

    Example:
        >>> from robotic_arm_ik import lie
        >>> from robotic_arm_ik.collision import Sphere
        >>> proximity(Sphere(0.25), lie.pose(), Sphere(0.25), lie.pose((2, 0, 0))).distance
        1.5
    """
    a, b = solids_of(first), solids_of(second)
    if len(a.rows) == 0 or len(b.rows) == 0:
        raise InputError("a cloud without points has no distance")
    rows, meshes = concatenated([a.rows, b.rows], SOLID), a.meshes + b.meshes
    poses = np.repeat(
        [placement(first_pose), placement(second_pose)], [len(a.rows), len(b.rows)], 0
    )
    rows["pose"] = transformed(poses, rows["pose"])
    pool = MeshPool(meshes)
    pool.link(rows, meshes)
    joints, exempt = np.zeros((1, PARENT + 1)), np.zeros((0, 0), bool)
    tables = SceneTables(joints, rows, pool.data, np.zeros(0, NODE), exempt, layout.AABB)
    gaps = (_gap(tables, i, j) for i in range(len(a.rows)) for j in range(len(a.rows), len(rows)))
    return Contact.from_gap("first", "second", min(gaps))


def _gap(tables: SceneTables, first: int, second: int) -> Gap:
    unbounded = tables.solids["kind"] == layout.HALF_SPACE
    if not unbounded[first]:
        return measure_pair(tables, first, second, np.zeros(1), per_thread.scratch, math.inf)
    if unbounded[second]:
        raise InputError("two half-spaces have no distance; one of the shapes must be bounded")
    distance, (x, y, z), (i, j, k) = _gap(tables, second, first)
    return distance, (x + distance * i, y + distance * j, z + distance * k), (-i, -j, -k)
