"""A load that the arm carries."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_number
from robotic_arm_ik.base.errors import InputError

MAX_MASS = 1e6  # kg
MAX_CENTRE = 1e3  # m
MAX_INERTIA = 1e9  # kg·m²

_URDF_ORDER = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])
_ROUNDING = 1e-6  # of the largest entry of an inertia matrix


@dataclass(frozen=True, eq=False, init=False)
class Payload:
    """A rigid load. It is given in the tool's frame or, for an object of a scene, in the object's.

    Wherever a payload is asked for, a number will do: that many kg at the frame's origin.

    Args:
        mass: The mass in kg.
        centre: The centre of mass (3,), in m.
        inertia: The inertia about that centre, in kg·m² and in the frame's axes: a (3, 3) matrix,
            its diagonal (3,), or a URDF's ixx, ixy, ixz, iyy, iyz, izz. By default it has none.

    Raises:
        InputError: If a value has the wrong shape, is out of range, or is not possible for a body.

    Example:
        >>> Payload(5.0, centre=(0, 0, 0.1)).centre.tolist()
        [0.0, 0.0, 0.1]
    """

    mass: float
    centre: Array
    inertia: Array

    def __init__(
        self, mass: float, centre: ArrayLike = (0, 0, 0), inertia: ArrayLike = (0, 0, 0)
    ) -> None:
        point = as_array(centre, "the payload's centre", (3,))
        if abs(point).max() > MAX_CENTRE:
            raise InputError(f"the payload's centre must be within {MAX_CENTRE:g} m of its frame")
        matrix = _as_inertia(inertia)
        point.flags.writeable = matrix.flags.writeable = False
        mass = as_number(mass, "the payload's mass in kg", 0.0, MAX_MASS)
        vars(self).update(mass=mass, centre=point, inertia=matrix)


def as_payload(value: Payload | float) -> Payload:
    """Return a payload, given one or a mass in kg."""
    return value if isinstance(value, Payload) else Payload(value)


def _as_inertia(value: ArrayLike) -> Array:
    given = as_array(value, "the payload's inertia", (3, 3), (3,), (6,))
    matrix = np.diag(given) if given.size == 3 else given[_URDF_ORDER] if given.size == 6 else given
    largest = abs(matrix).max()
    if largest > MAX_INERTIA:
        raise InputError(f"the payload's inertia must be at most {MAX_INERTIA:g} kg·m²")
    if abs(matrix - matrix.T).max() > _ROUNDING * largest:
        raise InputError("the payload's inertia must be a symmetric matrix")
    if largest and np.linalg.eigvalsh(matrix)[0] < -_ROUNDING * largest:
        raise InputError("the payload's inertia must not be negative about any axis")
    return (matrix + matrix.T) / 2
