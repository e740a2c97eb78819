"""Loose bodies, and the impulses at their contacts.

One contact gets the rigid-body impulse with restitution. Several, as under a box, share it out:
each in turn is corrected until none needs more (sequential impulses), with Coulomb friction.
"""

import math
from collections.abc import Sequence

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.shapes import Box
from robotic_arm_ik.collision.scene_file import LooseObject
from robotic_arm_ik.lie.groups import skew

_LEAST_BOUNCE = 0.1  # m/s: slower contacts do not bounce, so that bodies come to rest
_ROUNDS = 20
_SETTLED = 1e-4  # m/s
_FASTEST = 1000.0  # m/s and rad/s: a body pinched by the arm has no consistent velocity


class Body:
    def __init__(self, start: LooseObject) -> None:
        self.start = start
        self.pose = start.pose.copy()
        self.twist = np.array([*start.angular_velocity, *start.velocity], float)  # of its centre
        self.still_for = 0.0  # s
        self.in_tool: Array | None = None  # its pose in the tool's frame, while it is carried
        if isinstance(start.shape, Box):
            squares = np.square(start.shape.size)
            self.radius = math.sqrt(squares.sum()) / 2
            self._moments = start.mass * (squares.sum() - squares) / 12
        else:
            self.radius = start.shape.radius
            self._moments = np.full(3, 0.4 * start.mass * self.radius**2)

    @property
    def speed(self) -> float:
        """No point of the body is faster."""
        return math.hypot(*self.twist[3:]) + self.radius * math.hypot(*self.twist[:3])

    def inverse_mass(self) -> Array:
        """From an impulse's moment and force to the change in twist."""
        rotation, matrix = self.pose[:3, :3], np.eye(6) / self.start.mass
        matrix[:3, :3] = rotation / self._moments @ rotation.T
        return matrix

    def drift(self, dt: float) -> None:
        """Move on freely. What a tumbling box keeps is its angular momentum, not its spin."""
        np.clip(self.twist, -_FASTEST, _FASTEST, out=self.twist)
        self.pose[:3, 3] += self.twist[3:] * dt
        rotation, half_turn = self.pose[:3, :3], skew(self.twist[:3] * (dt / 2))
        momentum = rotation @ (self._moments * (self.twist[:3] @ rotation))
        rotation[:] = np.linalg.solve(np.eye(3) - half_turn, rotation + half_turn @ rotation)
        self.twist[:3] = rotation @ (momentum @ rotation / self._moments)


class Touch:
    """A contact of one loose body with another, or with something that it cannot move."""

    def __init__(
        self,
        sides: Sequence[tuple[Body, float]],
        gap: float,
        point: Array,
        normal: Array,
        drive: Array,
    ) -> None:
        """A side's sign is 1 if the normal leads into it. `drive` is the velocity of the second
        surface less that of the first, so far as it does not come from loose bodies.
        """
        self.sides, self.gap, self.normal = sides, gap, normal
        axes = _axes_about(normal)
        self._drive = axes @ drive
        self._jacobians = [
            sign * np.hstack([axes @ skew(body.pose[:3, 3] - point), axes]) for body, sign in sides
        ]
        self._responses = [
            body.inverse_mass() @ jacobian.T for (body, _), jacobian in zip(sides, self._jacobians)
        ]
        mobility = sum(jacobian @ r for jacobian, r in zip(self._jacobians, self._responses))
        self._mobility = np.diagonal(mobility)
        self._friction = min(body.start.friction for body, _ in sides)
        self._impulse = np.zeros(3)
        self.closing = -float(self._velocity()[2])
        restitution = min(body.start.restitution for body, _ in sides)
        self.rebound = restitution * self.closing if self.closing > _LEAST_BOUNCE else 0.0

    def _velocity(self) -> Array:
        velocity = self._drive
        for (body, _), jacobian in zip(self.sides, self._jacobians):
            velocity = velocity + jacobian @ body.twist
        return velocity

    def correct(self) -> float:
        """Bring the impulse nearer to what this contact needs; give the change in speed."""
        x, y, push = self._impulse - (self._velocity() - (0, 0, self.rebound)) / self._mobility
        push, drag = max(push, 0.0), math.hypot(x, y)
        grip = min(1.0, self._friction * push / drag) if drag > 0 else 0.0
        change = np.array([x * grip, y * grip, push]) - self._impulse
        self._impulse += change
        for (body, _), response in zip(self.sides, self._responses):
            body.twist += response @ change
        return math.hypot(*(change * self._mobility))


def _axes_about(normal: Array) -> Array:
    """As rows: two tangents, then the normal."""
    x, y, z = normal.tolist()
    tangent = np.array((-y, x, 0.0) if abs(z) < 0.7 else (0.0, -z, y))
    tangent /= math.hypot(*tangent)
    return np.array([tangent, skew(normal) @ tangent, normal])


def exchange_impulses(touches: Sequence[Touch]) -> None:
    for _ in range(_ROUNDS):
        if max([touch.correct() for touch in touches], default=0.0) < _SETTLED:
            return
