"""The impulse that two rigid bodies exchange when they meet, without friction."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_number, as_positive
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.model.dynamics import as_direction


@dataclass(frozen=True, eq=False)
class RigidBody:
    """A rigid body at one instant. All vectors are in the world's axes.

    Attributes:
        mass: The mass in kg. An infinite one is immovable, though it may have a velocity.
        inertia: The (3, 3) inertia about the centre of mass, in kg·m². Without one, the body
            neither starts nor stops turning.
        position: The (3,) centre of mass, in m.
        velocity: The (3,) velocity of the centre of mass, in m/s.
        angular_velocity: The (3,) angular velocity, in rad/s.

    Raises:
        InputError: The mass or the inertia is not positive, or a vector is not three numbers.
    """

    mass: float = math.inf
    inertia: Array | None = None
    position: Array = field(default_factory=lambda: np.zeros(3))
    velocity: Array = field(default_factory=lambda: np.zeros(3))
    angular_velocity: Array = field(default_factory=lambda: np.zeros(3))

    def __post_init__(self) -> None:
        if not (isinstance(self.mass, float) and self.mass == math.inf):
            object.__setattr__(self, "mass", as_positive(self.mass, "mass"))
        for name in ("position", "velocity", "angular_velocity"):
            object.__setattr__(self, name, as_array(getattr(self, name), name, (3,)))
        if self.inertia is not None:
            inertia = as_array(self.inertia, "inertia", (3, 3))
            asymmetric = abs(inertia - inertia.T).max() > 1e-6 * abs(inertia).max()
            if asymmetric or np.linalg.eigvalsh(inertia)[0] <= 0:
                raise InputError("inertia must be symmetric and positive definite")
            object.__setattr__(self, "inertia", inertia)

    def velocity_at(self, point: Array) -> Array:
        """Return the (3,) velocity of a point of the body, in m/s.

        Args:
            point: The (3,) point in the world's frame, in m.
        """
        return self.velocity + np.cross(self.angular_velocity, point - self.position)

    def _response(self, point: Array, impulse: Array) -> tuple[Array, Array]:
        """The change in velocity and in angular velocity."""
        if self.inertia is None or self.mass == math.inf:
            return impulse / self.mass, np.zeros(3)
        moment = np.cross(point - self.position, impulse)
        return impulse / self.mass, np.linalg.solve(self.inertia, moment).astype(float)

    def _inverse_mass(self, point: Array, normal: Array) -> float:
        """The speed along the normal that the point gains from a unit impulse along it."""
        linear, angular = self._response(point, normal)
        return float(normal @ (linear + np.cross(angular, point - self.position)))

    def _after_impulse(self, point: Array, impulse: Array) -> "RigidBody":
        linear, angular = self._response(point, impulse)
        return replace(
            self, velocity=self.velocity + linear, angular_velocity=self.angular_velocity + angular
        )


@dataclass(frozen=True, eq=False)
class Rebound:
    """Two bodies just after they have collided."""

    first: RigidBody
    second: RigidBody
    impulse: float  # N·s on the second body, along the normal


def collide(
    first: RigidBody, second: RigidBody, point: ArrayLike, normal: ArrayLike, restitution: float
) -> Rebound:
    """Compute the frictionless impulse between two bodies. Bodies that are parting exchange none.

    Args:
        first: One body, just before they meet.
        second: The other body.
        point: The (3,) point of contact, in m.
        normal: The (3,) direction from the first body to the second.
        restitution: The share of the closing speed that they part with, from 0 to 1.

    Returns:
        The bodies just afterwards, as `first` and `second`, and the `impulse` in N·s.

    Raises:
        InputError: Both bodies are immovable, or an argument is not valid.

    Example:
        >>> ball = RigidBody(2.0, velocity=(3, 0, 0))
        >>> collide(ball, RigidBody(), (0, 0, 0), (1, 0, 0), 0.5).first.velocity.tolist()
        [-1.5, 0.0, 0.0]
    """
    point, normal = as_array(point, "point", (3,)), as_direction(normal, "normal")
    restitution = as_number(restitution, "restitution", 0.0, 1.0)
    if first.mass == second.mass == math.inf:
        raise InputError("both bodies are immovable; give one a finite mass")
    closing = float(normal @ (first.velocity_at(point) - second.velocity_at(point)))
    inverse_mass = first._inverse_mass(point, normal) + second._inverse_mass(point, normal)
    impulse = (1 + restitution) * max(closing, 0.0) / inverse_mass
    push = impulse * normal
    return Rebound(first._after_impulse(point, -push), second._after_impulse(point, push), impulse)
