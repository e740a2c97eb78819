"""What every constraint offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.trajectory.trajectory import Trajectory

Evaluation: TypeAlias = tuple[BoolArray, Array]

POSE_SLACK = 1e-5  # m or rad, so that IK, with its own tolerance, can meet a tolerance of zero

_SAMPLE_STEP = 0.002  # rad or m between the places where a constraint is evaluated along a move
_MOST_SAMPLES = 50_000


class Constraint(ABC):
    """A condition on the robot's state. It can be part of a goal, or hold along a whole path."""

    @abstractmethod
    def evaluate(self, state: RobotState, names: Sequence[str], rows: Array) -> Evaluation:
        """Evaluate many configurations at once.

        Args:
            state: Where all the other joints are.
            names: The joints that `rows` has values for.
            rows: Joint values (n, len(names)), in rad or m.

        Returns:
            Whether each row keeps the constraint (n,), and its distance from the centre (n,).
        """

    def first_breach(
        self, state: RobotState, names: Sequence[str], move: Trajectory
    ) -> float | None:
        """Return a time in s at which a move of the named joints breaks the constraint, or None.

        Unless a subclass can prove more, this looks at samples about 2 mrad or 2 mm apart.
        """
        times = dense_times(move)
        is_kept = self.evaluate(state, names, move(times))[0]
        return None if is_kept.all() else float(times[is_kept.argmin()])

    @abstractmethod
    def __str__(self) -> str:
        """The name in a refusal, such as "the constraint on joint_1"."""


def dense_times(move: Trajectory) -> Array:
    """Even times along a move, whose configurations are at most about 2 mrad or 2 mm apart."""
    fastest = abs(move(np.append(move.breakpoints, np.linspace(0, move.duration, 64)), 1)).max()
    count = min(64 + math.ceil(fastest * move.duration / _SAMPLE_STEP), _MOST_SAMPLES)
    return np.linspace(0, move.duration, count)
