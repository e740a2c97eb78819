"""What a scene can be asked: whether, where and when its bodies touch."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.checks import as_array, as_choice, as_number
from robotic_arm_ik.collision.exact.contact import Contact, Hit, proximity
from robotic_arm_ik.collision.exact.points import outside_bodies
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.exact.sweep import as_curve, first_hit
from robotic_arm_ik.collision.geometry.point_cloud import as_points
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH, Sphere
from robotic_arm_ik.collision.snapshot_builder import SnapshotBuilder
from robotic_arm_ik.collision.state import SceneStore
from robotic_arm_ik.model.arm import Arm

_FLOAT = np.dtype(np.float64)


class SceneQueries:
    """The half of `Scene` that only reads. Each query checks its input and asks one snapshot."""

    arm: Arm
    _store: SceneStore
    _builder: SnapshotBuilder

    def in_collision(self, q: ArrayLike) -> bool:
        """Return whether any checked pair of bodies touches or overlaps.

        Args:
            q: The (dof,) joint values, in rad or m.

        Raises:
            InputError: `q` has another shape or is not finite.
        """
        return self.snapshot().in_collision(self._configuration(q))

    def contacts(self, q: ArrayLike, margin: float = 0.0) -> list[Contact]:
        """Find the pairs of bodies that touch, or nearly do.

        Args:
            q: The (dof,) joint values, in rad or m.
            margin: The largest distance that counts, in m.

        Returns:
            One contact for each pair, the deepest first.

        Raises:
            InputError: `q` has another shape or is not finite, or the margin is negative.
        """
        margin = as_number(margin, "margin", 0.0, MAX_LENGTH)
        return self.snapshot().contacts(self._configuration(q), margin)

    def distance(self, q: ArrayLike) -> float:
        """Measure the least signed distance of any checked pair of bodies.

        Args:
            q: The (dof,) joint values, in rad or m.

        Returns:
            The distance in m: negative for an overlap, and infinite if no pair is checked.

        Raises:
            InputError: `q` has another shape or is not finite.
        """
        return self.snapshot().distance(self._configuration(q))

    def nearest(self, q: ArrayLike) -> Contact | None:
        """Find the pair of bodies that `distance` measures.

        Args:
            q: The (dof,) joint values, in rad or m.

        Returns:
            Their contact, or None if no pair is checked.

        Raises:
            InputError: `q` has another shape or is not finite.
        """
        return self.snapshot().nearest(self._configuration(q))

    def sweep(self, breakpoints: ArrayLike, coefficients: ArrayLike) -> Hit | None:
        """Find the first contact along a piecewise polynomial in joint space, without sampling.

        A pair that starts in contact counts only if it goes deeper, or parts and touches again.

        Args:
            breakpoints: The (pieces + 1,) times at which the pieces meet, in s.
            coefficients: Of shape (pieces, degree + 1, dof), in rising powers of the time into
                each piece.

        Returns:
            The last free instant before the contact, or None if the whole motion is free.

        Raises:
            InputError: The curve is malformed, or jumps at a breakpoint.
        """
        return first_hit(self.snapshot(), as_curve(breakpoints, coefficients, self.arm.dof))

    def outside_robot(
        self, points: ArrayLike, q: ArrayLike, padding: float = 0.02, *, objects: Iterable[str] = ()
    ) -> BoolArray:
        """Tell which of a camera's points are not on the robot, nor on what it holds.

        Args:
            points: The (n, 3) points in the arm's base frame, in m. One with a NaN is outside.
            q: The (dof,) joint values when the points were measured, in rad or m.
            padding: How far from a body a point still counts as on it, in m.
            objects: The names of obstacles whose points are to be dropped as well.

        Returns:
            The (n,) mask of the points to keep.

        Raises:
            InputError: An argument is not valid, or there are more points than a cloud may have.
        """
        state, padding = self._store.read(), as_number(padding, "padding", 0.0, MAX_LENGTH)
        names = {as_choice(name, "object", state.objects) for name in listed(objects)}
        snapshot = self._builder.snapshot(state)
        names.update(snapshot.names[: len(snapshot.carried)])
        return outside_bodies(snapshot, as_points(points), self._configuration(q), padding, names)

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no later query waits for that."""
        self.sweep((0.0, 1.0), np.zeros((1, 1, self.arm.dof)))
        proximity(Sphere(1.0), np.eye(4), Sphere(1.0), np.eye(4))

    def snapshot(self) -> Snapshot:
        """Return the scene as the kernels read it. This is for the package's own use."""
        return self._builder.snapshot(self._store.read())

    def _configuration(self, q: ArrayLike) -> Array:
        """Check q. A float array has a shortcut, as `as_array` takes as long as a whole query."""
        if type(q) is np.ndarray and q.dtype is _FLOAT and q.shape == (self.arm.dof,):
            usual: Array = q.copy()
            if math.isfinite(sum(usual.tolist())):
                return usual
        return as_array(q, "q", (self.arm.dof,))


def listed(names: Iterable[str]) -> Iterable[Any]:
    """One name may be given without a list around it."""
    return names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
