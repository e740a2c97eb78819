"""The shapes of obstacles and links. Each is centred on its own origin, its axis along z."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_number, as_pose
from robotic_arm_ik.base.errors import InputError

MAX_LENGTH = 10_000.0  # m, for any size or coordinate


class Shape:
    """What a scene can hold. Shapes never change, so scenes and threads share them."""


@dataclass(frozen=True, init=False)
class Box(Shape):
    """A box, centred on its origin.

    Args:
        size: The full extents along x, y and z, in m.
    """

    size: tuple[float, ...]

    def __init__(self, size: ArrayLike) -> None:
        sides = (_length(side, "a box's size") for side in as_array(size, "a box's size", (3,)))
        object.__setattr__(self, "size", tuple(sides))


@dataclass(frozen=True)
class Sphere(Shape):
    """A sphere, centred on its origin.

    Args:
        radius: The radius, in m.
    """

    radius: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", _length(self.radius, "a sphere's radius"))


@dataclass(frozen=True)
class _RoundShape(Shape):
    radius: float
    length: float

    def __post_init__(self) -> None:
        for name in ("radius", "length"):
            what = f"a {type(self).__name__.lower()}'s {name}"
            object.__setattr__(self, name, _length(getattr(self, name), what))


class Cylinder(_RoundShape):
    """A cylinder along z, centred on its origin.

    Args:
        radius: The radius, in m.
        length: The full length, in m.
    """


class Capsule(_RoundShape):
    """A cylinder with round ends, along z and centred on its origin.

    Args:
        radius: The radius, in m.
        length: The distance between the centres of the two round ends, in m.
    """


@dataclass(frozen=True)
class HalfSpace(Shape):
    """Everything at or below z = 0."""


class Compound(Shape):
    """Several shapes as one object.

    Args:
        parts: Pairs of a shape and its (4, 4) pose in the compound's frame. A compound among
            them is replaced by its own parts.

    Raises:
        InputError: There are no parts, or one is not a shape with a rigid pose.
    """

    def __init__(self, parts: Iterable[tuple[Shape, ArrayLike]]) -> None:
        try:
            pairs = [(shape, pose) for shape, pose in parts]
        except (TypeError, ValueError):
            raise InputError("a compound's parts must be (shape, pose) pairs") from None
        self.parts = tuple(
            part for shape, pose in pairs for part in parts_of(shape, placement(pose))
        )
        if not self.parts:
            raise InputError("a compound needs at least one shape")

    @classmethod
    def _repeating(cls, shape: Shape, positions: ArrayLike) -> "Compound":
        """One simple shape at each of (n, 3) positions, without checking each pose by itself."""
        positions = as_array(positions, "the positions", (None, 3))
        if len(positions) == 0:
            raise InputError("a compound needs at least one shape")
        poses = np.tile(np.eye(4), (len(positions), 1, 1))
        poses[:, :3, 3] = positions
        placement(poses[abs(positions).max(axis=1).argmax()])
        compound = cls.__new__(cls)
        compound.parts = tuple((shape, pose) for pose in poses)
        return compound

    def __repr__(self) -> str:
        return f"<Compound of {len(self.parts)} shapes>"


def parts_of(shape: Shape, pose: Array) -> list[tuple[Shape, Array]]:
    """The simple shapes in a shape at a pose, each with its own pose."""
    if isinstance(shape, Compound):
        return [(part, pose @ offset) for part, offset in shape.parts]
    return [(as_shape(shape), pose)]


def as_shape(shape: Shape) -> Shape:
    if not isinstance(shape, Shape) or type(shape) is Shape:
        raise InputError(
            "a shape must be a Box, Sphere, Cylinder, Capsule, Mesh, PointCloud, HalfSpace or "
            f"Compound, not {shape!r:.60}"
        )
    return shape


def placement(pose: ArrayLike) -> Array:
    """Check a shape's pose, and return a read-only copy."""
    checked = as_pose(pose)
    if abs(checked).max() > MAX_LENGTH:
        raise InputError(f"the position {checked[:3, 3]} is beyond the limit of {MAX_LENGTH:g} m")
    checked.flags.writeable = False
    return checked


def _length(value: float, name: str) -> float:
    return as_number(value, name, 0.0, MAX_LENGTH)
