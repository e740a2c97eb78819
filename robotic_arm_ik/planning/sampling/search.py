"""One search: the spheres propose a path, and the proof decides.

The search starts with a wide margin, which gives paths that are quick to prove and to run. While it
finds nothing it asks for less, and in the end it shrinks the spheres into their bodies. A line that
fails the proof is cut from its tree, and the search goes on. So spheres shut no way that is open.
"""

import math
import threading
from functools import cache

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.jit import COMPILED
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import AABB
from robotic_arm_ik.collision.snapshot_builder import SnapshotBuilder
from robotic_arm_ik.collision.spheres.checker_builder import checker_for
from robotic_arm_ik.collision.state import SceneState
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning import validation
from robotic_arm_ik.planning.context import PlanningContext
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.sampling.hints import search_bounds, search_regions
from robotic_arm_ik.planning.sampling.rrt_connect import CAPACITY, START, Trees, connect
from robotic_arm_ik.planning.sampling.simplifier import fit_blends, simplify
from robotic_arm_ik.planning.sampling.space import MARGIN, Space, new_space
from robotic_arm_ik.planning.sampling.survey import ALL_SECTORS
from robotic_arm_ik.trajectory.parameterization.rounded_polyline import polyline

# Work is counted in the checker's tests, of 10 to 15 ns each.
WORK_BUDGET = 80_000_000
_SLICE = 200_000 if COMPILED else 1_000  # between two looks at the clock and the cancel event
_PROOF_WORK = 200_000
# Up to which share of the budget the margin is capped at which share of the clearance or, if that
# is negative, of the spheres' excess.
_STAGES = ((0.02, 1.0), (0.06, 0.3), (0.15, 0.0), (0.35, -0.4), (math.inf, -1.5))
_BLEND_CAP = 0.4  # of the clearance


class _Memory(threading.local):
    """Each thread keeps its trees and paths, since fresh pages cost more than a search."""

    def __init__(self, dof: int) -> None:
        self.trees = Trees.empty(dof)
        self.path, self.spare = np.empty((2, 2 * CAPACITY, dof + 1))


_memory_for = cache(_Memory)


class GaveUpError(RefusalError):
    """The budget of work is used up."""

    def __init__(self) -> None:
        message = "the search found no way to the goal: it or the start may be walled in"
        super().__init__(Status.NO_PATH, message)


class Search:
    """Finds a path from `start` (dof,) to any of the `goals` (n, dof), which must all be valid."""

    def __init__(
        self, arm: Arm, context: PlanningContext, start: Array, goals: Array, seed: int = 0
    ) -> None:
        self._context, self._seed, self._memory = context, seed, _memory_for(arm.dof)
        self._ends, validator = np.concatenate([start[None], goals]), context.validator
        regions = search_regions(arm, validator, self._ends)
        scene = validator.scene or _empty_scene(arm)
        self._space = new_space(
            arm, scene, search_bounds(context.bounds, validator, start), regions
        )
        self._checker = checker_for(scene)
        self._checker.work[0] = self._memory.trees.sizes[START] = 0

    def add_goals(self, goals: Array) -> None:
        """Take further goals (n, dof). If there are any, the trees start anew."""
        if len(goals):
            self._ends, self._memory.trees.sizes[START] = np.concatenate([self._ends, goals]), 0

    def proved_path(self, budget: float = WORK_BUDGET) -> Array:
        """Return the waypoints, each with its margin, of a short path that is proved valid.

        Raises:
            RefusalError: The budget of work or the time has run out, or the search was cancelled.
        """
        while True:
            route = self.find_route(budget)
            path = self.simplified(route)
            if self._first_blocked_line(path) is None:
                return path
            self._look_closer()
            waypoints = self._memory.trees.nodes[route]
            if (line := self._first_blocked_line(waypoints)) is None:
                path = self.simplified(route)
                return path if self._first_blocked_line(path) is None else self._skipping(waypoints)
            self._memory.trees.cut(max(route[line : line + 2]))

    def find_route(self, budget: float = WORK_BUDGET) -> IntArray:
        """Grow the trees until they meet, and return the rows of the nodes from start to goal."""
        checker, trees = self._checker, self._memory.trees
        while (work := int(checker.work[0])) < budget:
            self._context.validator.check_deadline()
            stage_end, space = self._stage(work)
            until = int(min(work + _SLICE, stage_end, budget))
            if length := connect(checker, space, trees, self._ends, self._seed, until):
                return trees.route[:length].copy()
        raise GaveUpError

    def simplified(self, route: IntArray) -> Array:
        """Return the waypoints of a shorter path than the route, as the spheres see it."""
        memory, space = self._memory, self._space
        memory.path[: len(route)] = memory.trees.nodes[route]
        count = simplify(self._checker, space, memory.path, len(route), memory.spare)
        return memory.path[:count].copy()

    def blends(self, path: Array) -> Array:
        """Return how far before and after each inner waypoint its corner may be rounded."""
        lengths = np.linalg.norm(path[1:, :MARGIN] - path[:-1, :MARGIN], axis=1)
        around = np.column_stack([lengths[:-1], lengths[1:]])
        shares = around.min(axis=1, keepdims=True) / (2 * around)
        space = self._space._replace(margin_cap=_BLEND_CAP * self._space.margin_cap)
        fit_blends(self._checker, space, path, shares, self._memory.spare)
        return shares[:, 0] * lengths[:-1]

    def _stage(self, work: int) -> tuple[float, Space]:
        """The work at which the present stage ends, and the space that the trees grow in then."""
        end, share = next((end, share) for end, share in _STAGES if work < end * WORK_BUDGET)
        space = self._space
        if share < 1:
            self._space = space._replace(margin_cap=max(share, 0.0) * space.clearance)
        if share < 0:  # the simplifier keeps the spheres whole
            return end * WORK_BUDGET, space._replace(margin_cap=share * space.survey.excess)
        return end * WORK_BUDGET, self._space

    def _look_closer(self) -> None:
        """Check lines in finer steps, and all pairs of links on them."""
        space = self._space
        survey = space.survey._replace(sectors=space.survey.sectors | ALL_SECTORS)
        self._space = space._replace(survey=survey, resolution=2 * space.clearance)

    def _first_blocked_line(self, path: Array) -> int | None:
        work = self._checker.work[0]  # the proof uses the same checker, and is counted as a whole
        fault = validation.find_obstruction(self._context, polyline(path[:, :MARGIN]))
        self._checker.work[0] = work + _PROOF_WORK
        return None if fault is None else min(math.floor(fault[1]), len(path) - 2)

    def _skipping(self, path: Array) -> Array:
        """A proved path without the waypoints that the proof itself lets it skip."""
        kept = [0]
        for corner in range(1, len(path) - 1):
            self._context.validator.check_deadline()
            if self._first_blocked_line(path[[kept[-1], corner + 1]]) is not None:
                kept.append(corner)
        return path[[*kept, -1]]


def _empty_scene(arm: Arm) -> Snapshot:
    """For a search that has only constraints to keep."""
    return SnapshotBuilder(arm.tree, {}, lambda a, b: True, 0.0, AABB).snapshot(SceneState())
