"""Labels for the branches of an arm's solutions.

Each label is the sign of a triple product of joint axes and of lines between them. On an ideal arm
of up to six joints those are factors of the Jacobian's determinant, so a label changes only at a
singularity.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.checks import as_choice
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.model.kinematic_tree import LinkKinematics

Branch = tuple[str, ...]

SHOULDER = ("shoulder_front", "shoulder_back")
ELBOW = ("elbow_up", "elbow_down")
LEVEL_ELBOW = ("elbow_right", "elbow_left")
WRIST = ("wrist_unflipped", "wrist_flipped")

_SIGN_TOLERANCE = 1e-12  # rounding must not decide the label of a singular configuration


@dataclass(frozen=True)
class LinkVector:
    """A point (x, y, z, 1) or a direction (x, y, z, 0), fixed in the frame of a chain's row."""

    row: int
    local: Array

    def place(self, frames: Array) -> Array:
        return frames[:, self.row, :3] @ self.local


@dataclass(frozen=True)
class TripleProduct:
    """(a × b) · c, where each is a direction or the line from one point to another."""

    vectors: tuple[LinkVector | tuple[LinkVector, LinkVector], ...]

    def signs(self, frames: Array) -> Array:
        rows = [
            v.place(frames)
            if isinstance(v, LinkVector)
            else v[1].place(frames) - v[0].place(frames)
            for v in self.vectors
        ]
        return np.where(np.linalg.det(np.stack(rows, axis=1)) < -_SIGN_TOLERANCE, -1.0, 1.0)


@dataclass(frozen=True)
class BranchTest:
    """Chooses one of two labels: the first where `sign` times the products is positive."""

    labels: tuple[str, str]
    products: tuple[TripleProduct, ...]
    sign: float = 1.0


@dataclass(frozen=True)
class Branches:
    kinematics: LinkKinematics  # of the chain's joints and its tool
    tests: tuple[BranchTest, ...] = ()

    def labels(self, configurations: Array) -> list[Branch]:
        frames = self.kinematics.poses(np.ascontiguousarray(configurations))
        signs = [
            test.sign * np.prod([triple.signs(frames) for triple in test.products], axis=0)
            for test in self.tests
        ]
        return [
            tuple(test.labels[int(sign[i] < 0)] for test, sign in zip(self.tests, signs))
            for i in range(len(configurations))
        ]

    def checked(self, branch: Iterable[str] | str) -> Branch:
        given = (branch,) if isinstance(branch, str) else branch
        if not isinstance(given, Iterable):
            raise InputError(f"branch must be labels as from solver.branch(q), not {branch!r:.60}")
        known = [label for test in self.tests for label in test.labels]
        return tuple(as_choice(label, "branch label", known) for label in given)

    def match(self, configurations: Array, wanted: Branch) -> BoolArray:
        if not wanted:
            return np.ones(len(configurations), dtype=bool)
        return np.array([set(wanted) <= set(own) for own in self.labels(configurations)], bool)

    def first_of_each(self, configurations: Array) -> Array:
        """Return the first configuration of each branch, or all on an arm without labels."""
        if not self.tests:
            return configurations
        labels = self.labels(configurations)
        return configurations[[labels.index(branch) for branch in dict.fromkeys(labels)]]
