"""Lines and arcs of the tool, in one form that can be evaluated for many at once."""

import math
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.lie.groups import log
from robotic_arm_ik.planning.cartesian.tool_path import HALF_TURN, METRES_PER_RADIAN, SAME_POSE

_LEAST_TRAVEL = 1e-4  # m for each radian; a segment with less is a turn on the spot
_IN_LINE = 1e-5  # m: the least height of the triangle of an arc's three points
_CLOSED = 1e-3  # m between an arc's ends, below which its plane would be a matter of chance
_RADIUS_SLACK = 0.01  # m, by which an arc's ends may differ in their distance from its centre


class NoCircleError(InputError):
    """The points of an arc do not make one circle."""


class Segment(NamedTuple):
    """The tool's pose at each share u of the way. Stacked, the fields hold many segments.

    The position starts at `origin` along `tangent`, and curves toward `inward` by the angle `bend`.
    The orientation is `rotation` at u = `via`. Before and after that it turns at the two `rates`,
    which are rotation vectors for each unit of u, and it changes smoothly from one to the other.
    """

    length: float  # in m: the tool's travel or, for a turn on the spot, a measure of that turn
    travel: float
    origin: Array
    tangent: Array
    inward: Array
    bend: float
    via: float
    rotation: Array
    rates: Array

    @property
    def is_half_turn(self) -> bool:
        """Whether the tool could as well turn the other way round."""
        return self.via == 0 and math.hypot(*self.rates[0]) > HALF_TURN

    def with_turn_reversed(self) -> "Segment":
        return self._replace(rates=self.rates * (1 - 2 * math.pi / math.hypot(*self.rates[0])))


def line(start: Array, end: Array, may_turn: bool) -> Segment | None:
    """The straight line between two poses, or None if they are the same."""
    shift, rates = end[:3, 3] - start[:3, 3], _turns(start, end, may_turn)[None].repeat(2, axis=0)
    travel, angle = math.hypot(*shift), math.hypot(*rates[0])
    length = travel if travel > max(_LEAST_TRAVEL * angle, SAME_POSE) else METRES_PER_RADIAN * angle
    if length <= SAME_POSE:
        return None
    tangent = shift / (travel or 1.0)
    return Segment(length, travel, start[:3, 3], tangent, 0 * shift, 0.0, 0.0, start[:3, :3], rates)


def arc(start: Array, via: Array, end: Array, may_turn: bool) -> Segment:
    """The arc from one pose to another, through a point (3,) or a pose."""
    origin = start[:3, 3]
    to_via, to_end = (via if via.ndim == 1 else via[:3, 3]) - origin, end[:3, 3] - origin
    normal = np.cross(to_via, to_end)
    area, sides = math.hypot(*normal), [math.hypot(*v) for v in (to_via, to_end, to_end - to_via)]
    if area <= _IN_LINE * max(sides):
        raise NoCircleError(
            "the arc's start, via point and end are in a line, so no circle goes through them; "
            "use MoveL for a line, and two arcs for a full circle"
        )
    if sides[1] < min(_CLOSED, sides[0] / 10):
        raise NoCircleError(
            f"the arc ends within {1000 * _CLOSED:g} mm of its start, so its plane is not known; "
            "use two arcs for a full circle"
        )
    to_centre = np.cross(sides[0] ** 2 * to_end - sides[1] ** 2 * to_via, normal) / (2 * area**2)
    radius = math.hypot(*to_centre)
    inward = to_centre / radius
    tangent = np.cross(inward, normal / area)
    # The angle between a tangent and a chord is half of the chord's arc.
    at_via, bend = (2 * math.atan2(chord @ inward, chord @ tangent) for chord in (to_via, to_end))
    if via.ndim == 1 or not may_turn:
        share, rotation, turns = 0.0, start[:3, :3], [_turns(start, end, may_turn)] * 2
    else:
        share, rotation = at_via / bend, via[:3, :3]
        turns = [_turns(start, via, True) / share, _turns(via, end, True) / (1 - share)]
    travel = radius * bend
    return Segment(travel, travel, origin, tangent, inward, bend, share, rotation, np.array(turns))


def arc_about(start: Array, centre: Array, end: Array, may_turn: bool) -> Segment:
    """The shorter arc from one pose to another about a centre (3,), which may be slightly off."""
    spokes = np.array([start[:3, 3], end[:3, 3]]) - centre
    radii = np.linalg.norm(spokes, axis=1)
    if np.ptp(radii) > _RADIUS_SLACK:
        raise NoCircleError(
            f"the arc starts {radii[0]:.4g} m from its centre and ends {radii[1]:.4g} m from it"
        )
    if math.hypot(*np.cross(*spokes)) <= _IN_LINE * radii.sum():
        raise NoCircleError(
            "the arc's start, centre and end are in a line, so its plane is not known; "
            "give a point on the arc for half a circle"
        )
    middle = (spokes / radii[:, None]).sum(axis=0)
    return arc(start, centre + radii.mean() * middle / math.hypot(*middle), end, may_turn)


class Segments:
    """Many segments, as one array for each field of `Segment`."""

    def __init__(self, segments: list[Segment]) -> None:
        fields = [np.array(field) for field in zip(*segments)]
        self.lengths, self.travels, self._origins, self._tangents, self._inwards = fields[:5]
        self.bends, self._vias, self._rotations, self._rates = fields[5:]
        self.angles = np.linalg.norm(self._rates, axis=2).max(axis=1)  # at the quicker of the rates

    def positions(self, index: IntArray, u: Array) -> Array:
        """(n, 3), at the shares u (n,) of the segments with these indices."""
        half, way = self.bends[index] * u / 2, self.travels[index] * u
        chords = way * np.sinc(half / np.pi)
        return self._origins[index] + chords[:, None] * self._headings(index, half)

    def directions(self, index: IntArray, u: float) -> Array:
        """The unit tangents (n, 3)."""
        return self._headings(index, self.bends[index] * u)

    def rotations(self, index: IntArray, u: Array) -> Array:
        """(n, 3, 3), likewise."""
        via, (before, after) = self._vias[index], self._rates[index].swapaxes(0, 1)
        x = (0.5 + (u - via) / (2 * np.minimum(via, 1 - via) + 1e-12)).clip(0.0, 1.0)
        weights = x**3 * (10 - 15 * x + 6 * x * x)
        turns = (u - via)[:, None] * (before + weights[:, None] * (after - before))
        return self._rotations[index] @ _rotation_matrices(turns)

    def _headings(self, index: IntArray, angles: Array) -> Array:
        cosines, sines = np.cos(angles)[:, None], np.sin(angles)[:, None]
        return cosines * self._tangents[index] + sines * self._inwards[index]


def _turns(start: Array, end: Array, may_turn: bool) -> Array:
    return log(start[:3, :3].T @ end[:3, :3]) if may_turn else np.zeros(3)


def _rotation_matrices(vectors: Array) -> Array:
    """Rodrigues' formula for rotation vectors (n, 3)."""
    skews = np.zeros((len(vectors), 3, 3))
    skews[:, [2, 0, 1], [1, 2, 0]], skews[:, [1, 2, 0], [2, 0, 1]] = vectors, -vectors
    turns = np.linalg.norm(vectors, axis=1)[:, None, None] / np.pi
    return np.eye(3) + np.sinc(turns) * skews + np.sinc(turns / 2) ** 2 / 2 * (skews @ skews)
