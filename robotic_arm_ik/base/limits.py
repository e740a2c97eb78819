"""Joint limits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_floats, as_positive
from robotic_arm_ik.base.errors import InputError

_NAMES = ("lower", "upper", "velocity", "acceleration", "jerk")


class Limits:
    """Bounds on joint positions and on the size of their derivatives.

    Each bound is one number for all joints, or an array of shape (dof,). A bound that is left out
    is infinite. For a prismatic joint, read m in place of rad.

    Args:
        lower: The lowest position, in rad.
        upper: The highest position, in rad.
        velocity: The largest speed, in rad/s.
        acceleration: The largest acceleration, in rad/s².
        jerk: The largest jerk, in rad/s³.

    Raises:
        InputError: If the lengths differ, `lower` is above `upper`, or a rate is not above 0.

    Example:
        >>> Limits(velocity=[1.0, 2.0], acceleration=4.0).scaled(0.5)
        Limits(velocity=[0.5, 1.0], acceleration=[1.0, 1.0])
    """

    lower: Array
    upper: Array
    velocity: Array
    acceleration: Array
    jerk: Array

    def __init__(
        self,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        acceleration: ArrayLike | None = None,
        jerk: ArrayLike | None = None,
    ) -> None:
        given = zip(_NAMES, (lower, upper, velocity, acceleration, jerk))
        bounds = {name: _as_bound(value, name) for name, value in given}
        lengths = {name: len(bound) for name, bound in bounds.items() if bound.ndim}
        if len(set(lengths.values())) > 1:
            raise InputError(f"the limits must have one length, not {lengths}")
        for name, bound in zip(_NAMES, np.broadcast_arrays(*bounds.values())):
            object.__setattr__(self, name, bound.copy())
        empty = (self.lower > self.upper) | (self.lower == np.inf) | (self.upper == -np.inf)
        if empty.any():
            joint = int(np.argmax(empty))
            raise InputError(
                f"joint {joint} has no room between its lower limit {self.lower.flat[joint]:g} "
                f"and its upper limit {self.upper.flat[joint]:g}"
            )

    def for_joints(self, dof: int) -> "Limits":
        """Return these limits with one value for each joint.

        Args:
            dof: The number of joints.

        Returns:
            Limits whose bounds all have shape (dof,).

        Raises:
            InputError: If these limits are for another number of joints.
        """
        if self.lower.shape == (dof,):
            return self
        if self.lower.ndim:
            raise InputError(f"the limits are for {len(self.lower)} joints, not for {dof}")
        return self.replace(lower=np.full(dof, self.lower))

    def replace(self, **bounds: ArrayLike | None) -> "Limits":
        """Return a copy with some bounds replaced.

        Args:
            **bounds: Any of the constructor's arguments. None removes a bound.

        Raises:
            InputError: If the new limits are not valid.
        """
        return Limits(**{**vars(self), **bounds})

    def scaled(self, speed: float) -> "Limits":
        """Return the limits under which every motion runs at a multiple of its speed.

        Args:
            speed: The factor, above 0. With 0.5, a motion takes twice as long.

        Returns:
            Limits with the velocity times `speed`, the acceleration times its square and the jerk
            times its cube.

        Raises:
            InputError: If `speed` is not above 0.
        """
        speed = as_positive(speed, "the speed scale")
        return self.replace(
            velocity=self.velocity * speed,
            acceleration=self.acceleration * speed**2,
            jerk=self.jerk * speed**3,
        )

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"limits do not change; use replace({name}=...)")

    def __repr__(self) -> str:
        finite = {name: bound for name, bound in vars(self).items() if np.isfinite(bound).any()}
        return f"Limits({', '.join(f'{name}={bound.tolist()}' for name, bound in finite.items())})"


def _as_bound(value: ArrayLike | None, name: str) -> Array:
    if value is None:
        return np.array(-np.inf if name == "lower" else np.inf)
    bound = as_floats(value, f"the {name} limit")
    if bound.ndim > 1 or np.isnan(bound).any():
        raise InputError(f"the {name} limit must be one number or one per joint, not {value!r:.60}")
    if name not in ("lower", "upper") and (bound <= 0).any():
        raise InputError(f"the {name} limit must be above 0, not {bound}; leave it out for none")
    return bound
