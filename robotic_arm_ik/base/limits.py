"""Joint limits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_floats, as_positive
from robotic_arm_ik.base.errors import InputError

_NAMES = ("lower", "upper", "velocity", "acceleration", "jerk")


class Limits:
    """Bounds on position and on the size of its derivatives.

    Each is one number for all joints or one a joint. One that is left out is infinite.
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
        """These limits, each as an array of `dof` values."""
        if self.lower.shape == (dof,):
            return self
        if self.lower.ndim:
            raise InputError(f"the limits are for {len(self.lower)} joints, not for {dof}")
        return self.replace(lower=np.full(dof, self.lower))

    def replace(self, **bounds: ArrayLike | None) -> "Limits":
        return Limits(**{**vars(self), **bounds})

    def scaled(self, speed: float) -> "Limits":
        """The limits under which every motion runs at `speed` times its pace."""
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
        raise InputError(f"the {name} limit must be one number or one a joint, not {value!r:.60}")
    if name not in ("lower", "upper") and (bound <= 0).any():
        raise InputError(f"the {name} limit must be above 0, not {bound}; leave it out for none")
    return bound
