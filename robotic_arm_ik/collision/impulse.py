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
    """A body at one instant, all in the world's axes.

    An infinite mass is immovable, though it may have a velocity. Without an inertia, a body does
    not start or stop turning.
    """

    mass: float = math.inf
    inertia: Array | None = None  # 3×3, about the centre of mass
    position: Array = field(default_factory=lambda: np.zeros(3))  # of the centre of mass
    velocity: Array = field(default_factory=lambda: np.zeros(3))
    angular_velocity: Array = field(default_factory=lambda: np.zeros(3))

    def __post_init__(self) -> None:
        if not (isinstance(self.mass, float) and self.mass == math.inf):
            object.__setattr__(self, "mass", as_positive(self.mass, "mass"))
        for name in ("position", "velocity", "angular_velocity"):
            object.__setattr__(self, name, as_array(getattr(self, name), name, (3,)))
        if self.inertia is not None:
            inertia = as_array(self.inertia, "inertia", (3, 3))
            lopsided = abs(inertia - inertia.T).max() > 1e-6 * abs(inertia).max()
            if lopsided or np.linalg.eigvalsh(inertia)[0] <= 0:
                raise InputError("inertia must be symmetric and positive definite")
            object.__setattr__(self, "inertia", inertia)

    def velocity_at(self, point: Array) -> Array:
        return self.velocity + np.cross(self.angular_velocity, point - self.position)

    def _response(self, point: Array, impulse: Array) -> tuple[Array, Array]:
        """The change in velocity and in angular velocity."""
        if self.inertia is None or self.mass == math.inf:
            return impulse / self.mass, np.zeros(3)
        moment = np.cross(point - self.position, impulse)
        return impulse / self.mass, np.linalg.solve(self.inertia, moment).astype(float)

    def _mobility(self, point: Array, normal: Array) -> float:
        """The speed along the normal that the point gains from a unit impulse along it."""
        linear, angular = self._response(point, normal)
        return float(normal @ (linear + np.cross(angular, point - self.position)))

    def _struck(self, point: Array, impulse: Array) -> "RigidBody":
        linear, angular = self._response(point, impulse)
        return replace(
            self, velocity=self.velocity + linear, angular_velocity=self.angular_velocity + angular
        )


@dataclass(frozen=True, eq=False)
class Rebound:
    first: RigidBody
    second: RigidBody
    impulse: float  # N·s on the second body, along the normal


def collide(
    first: RigidBody, second: RigidBody, point: ArrayLike, normal: ArrayLike, restitution: float
) -> Rebound:
    """The bodies after they meet at a point, where the normal leads from the first to the second.

    Bodies that are already parting exchange nothing.
    """
    point, normal = as_array(point, "point", (3,)), as_direction(normal, "normal")
    restitution = as_number(restitution, "restitution", 0.0, 1.0)
    if first.mass == second.mass == math.inf:
        raise InputError("both bodies are immovable; give one a finite mass")
    closing = float(normal @ (first.velocity_at(point) - second.velocity_at(point)))
    mobility = first._mobility(point, normal) + second._mobility(point, normal)
    impulse = (1 + restitution) * max(closing, 0.0) / mobility
    push = impulse * normal
    return Rebound(first._struck(point, -push), second._struck(point, push), impulse)
