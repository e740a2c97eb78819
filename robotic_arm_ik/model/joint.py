"""One joint of a robot."""

from dataclasses import dataclass, field

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.lie.groups import skew


@dataclass(frozen=True, eq=False)
class Joint:
    """A joint, whose value is `multiplier` times its driver's value, plus `offset`."""

    name: str
    kind: str  # fixed, revolute, continuous or prismatic
    parent: str
    child: str
    origin: Array  # the child in the parent, at value 0
    place: str  # file:line
    driver: str  # the joint itself, unless it mimics another
    multiplier: float = 1.0
    offset: float = 0.0
    axis: Array = field(default_factory=lambda: np.array([1.0, 0.0, 0.0]))
    lower: float = -np.inf
    upper: float = np.inf
    velocity: float = np.inf  # infinite where the description gives none
    acceleration: float = np.inf
    deceleration: float = np.inf  # already counted in `acceleration`, which bounds both
    jerk: float = np.inf
    soft_lower: float = -np.inf  # from <safety_controller>; used only on request
    soft_upper: float = np.inf
    effort: float = np.inf
    fault: str = ""  # an error if the joint is on the chain, a warning elsewhere

    @property
    def moves(self) -> bool:
        return self.kind != "fixed"

    @property
    def rest(self) -> float:
        """The position nearest to zero within the limits."""
        return min(max(0.0, self.lower), self.upper)

    def value(self, driver_value: float) -> float:
        return self.multiplier * driver_value + self.offset

    def child_in_parent(self, value: float) -> Array:
        """Return this joint's own (4, 4) transform at a value, as TF has it."""
        motion = np.eye(4)
        if self.kind == "prismatic":
            motion[:3, 3] = self.axis * value
        elif self.moves:
            turn = skew(self.axis)
            motion[:3, :3] += np.sin(value) * turn + (1 - np.cos(value)) * turn @ turn
        return self.origin @ motion
