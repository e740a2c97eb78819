"""The servo's use of a scene: gaps to steer by, and the proof that a step touches nothing."""

import math

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.collision.exact.conservative_advancement import CLEARANCE, PROXY, sweep_pairs
from robotic_arm_ik.collision.exact.speed_bounds import Curve
from robotic_arm_ik.collision.exact.sweep import first_hit
from robotic_arm_ik.collision.geometry.layout import NONE, per_thread
from robotic_arm_ik.collision.geometry.shapes import Sphere
from robotic_arm_ik.collision.geometry.solids import solids_of
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.servo.gaps import find_gaps

_LEAST_GAP = 0.001  # m at the end of braking, so that near misses cannot add up to a contact
_ROUNDING = 1e-5  # m


class Obstacles:
    """Each step sees one snapshot of the scene, which `measure` takes."""

    def __init__(self, scene: Scene, states: RecordArray, most_pieces: int) -> None:
        self._scene, self._states, self._snapshot = scene, states, scene.snapshot()
        self._at_rest = np.empty((len(self._snapshot.tables.joints), 12))
        self._end = states["rollout"][0, 0, : scene.arm.dof]  # of the proposed braking
        self._q_dot = states["q_dot"][0, : scene.arm.dof]
        self._dots = solids_of(Sphere(1.0)).rows.copy()
        self._dots["margin"] = 0.0
        self._cell_ends, self._rates = np.empty(most_pieces), np.empty((most_pieces, scene.arm.dof))
        self.forget()

    def forget(self) -> None:
        """Drop all that was learnt from earlier steps."""
        self._least_gap, self._narrowest, self._revision = _LEAST_GAP, math.inf, -1
        self._impact: Array | None = None  # the velocity at which a lasting contact began
        self._states["gaps"] = self._states["probe_steps"] = 0
        pairs = self._snapshot.pairs
        self._pairs, self._releases = np.full((len(pairs), PROXY + 1), NONE), np.zeros(len(pairs))
        self._pairs[:, :PROXY] = pairs

    def forget_impact(self) -> None:
        """Once the arm rests and is no longer told to go on, it may leave a contact any way."""
        if not self._q_dot.any():
            self._impact = None

    def measure(self) -> None:
        """Write the gaps into the state."""
        before, snapshot = self._snapshot, self._scene.snapshot()
        self._snapshot, was_free = snapshot, self._narrowest > 2 * CLEARANCE
        impact = self._impact
        if snapshot.pairs is not before.pairs:
            self.forget()
        self._narrowest = find_gaps(
            self._states,
            snapshot.tables,
            snapshot.pairs,
            per_thread.scratch,
            self._at_rest,
            self._dots,
        )
        if self._narrowest > 2 * CLEARANCE:
            self._impact = None
        else:
            self._impact = self._q_dot.copy() if was_free else impact

    def bodies(self, gap: int) -> tuple[str, str]:
        return self._snapshot.bodies(*self._states["gap_solids"][0, gap].tolist())

    def in_the_way(self, breakpoints: Array, coefficients: Array) -> tuple[str, str] | None:
        """Return two bodies that a curve to rest brings too near, or None if it is proved free."""
        snapshot, (pieces, _, dof) = self._snapshot, coefficients.shape
        if bodies := self._too_near_at_rest(coefficients[0, 0]):
            return bodies
        # Past the middle of a body that came too late to avoid, going on would count as leaving.
        goes_on = self._impact is not None and (self._end - coefficients[0, 0]) @ self._impact > 0
        if goes_on and (nearest := snapshot.nearest(coefficients[0, 0])):
            return nearest.first, nearest.second
        self.forget_impact()
        cells = self._cell_ends[:pieces], self._rates[:pieces]
        curve = Curve(breakpoints, coefficients, *cells, np.zeros(dof))
        if max(self._least_gap, self._narrowest) <= 2 * CLEARANCE:
            hit = first_hit(snapshot, curve)  # it was put in contact, and may leave
            return None if hit is None else (hit.contact.first, hit.contact.second)
        memory, listed = per_thread.scratch, per_thread.one_pair
        time, first, second = sweep_pairs(
            snapshot.tables, self._pairs, self._releases, curve, memory, listed
        )
        if math.isnan(time):  # too near for too long to tell
            first, second = snapshot.within(coefficients[0, 0], 0.0, 1.0)[0]
        return None if first == NONE else snapshot.bodies(first, second)

    def _too_near_at_rest(self, start: Array) -> tuple[str, str] | None:
        """An arm that is put nearer to a body than the least gap may stay so, but get no nearer."""
        snapshot, revision = self._snapshot, self._scene.revision
        if self._narrowest > _LEAST_GAP:
            self._least_gap, self._revision = _LEAST_GAP, revision
        elif self._revision != revision:
            self._least_gap, self._revision = min(snapshot.distance(start), _LEAST_GAP), revision
        if not snapshot.within(self._end, _LEAST_GAP):
            return None
        nearest = snapshot.nearest(self._end)
        if nearest is None or nearest.distance >= self._least_gap - _ROUNDING:
            return None
        return nearest.first, nearest.second
