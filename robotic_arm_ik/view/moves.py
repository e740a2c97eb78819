"""The moves that the browser view shows: a preview, or the last one that the arm made."""

from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.plan import Plan, with_note
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.trajectory.trajectory import Trajectory

_PATH_POINTS = 100
_JOINED = 1e-6  # rad or m between the end of one trajectory and the start of the next


@dataclass(frozen=True, eq=False)
class Move:
    """A start and a goal, and their plan with one profile in one scene."""

    start: Array | Trajectory  # joint values at rest, or what is left of a running move
    goal: Array
    plan: Plan
    profile: str
    revision: int  # of the scene
    dragged: Trajectory | None = None  # the way that the arm took, if it went in several steps
    compared: "Move | None" = None  # the same move with the profile before

    @classmethod
    def planned(
        cls,
        planner: Planner,
        start: Array | Trajectory,
        goal: Array,
        detours: bool,
        dragged: Trajectory | None = None,
    ) -> "Move":
        """The direct move. If that is blocked, a detour or else the way of the drag."""
        scene = planner.scene
        revision, plan = scene_revision(planner), planner.to_joints(goal, start)
        if scene and plan.status is Status.COLLISION and not scene.in_collision(goal):
            if detours:
                plan = planner.plan(goal, start)
            elif dragged and planner.check(dragged):
                plan = planner.retime(_samples(dragged)) or plan
            else:
                plan = with_note(plan, "switch on Detours to go around")
        return cls(start, goal, plan, planner.profile, revision, dragged)

    @classmethod
    def braking(cls, planner: Planner, running: Trajectory) -> "Move":
        stop = planner.brake(running)
        plan = Plan(Status.SOLVED, trajectory=stop, fraction=1.0)
        return cls(running, stop(stop.duration), plan, planner.profile, scene_revision(planner))

    @property
    def trajectory(self) -> Trajectory | None:
        return self.plan.trajectory

    @property
    def is_detour(self) -> bool:
        return self.plan.path is not None and len(self.plan.path) > 2

    def replanned(self, planner: Planner, detours: bool) -> "Move":
        return Move.planned(planner, self.start, self.goal, detours, self.dragged)

    def beside(self, other: Planner, detours: bool) -> "Move":
        """This move, with what another planner makes of it."""
        return replace(self, compared=self.replanned(other, detours))

    def then(self, step: "Move") -> "Move":
        """The whole of a drag: this move as far as the arm made it, and then the next step."""
        earlier, later = self.trajectory, step.trajectory
        if earlier and later:
            unmade = step.start.duration if isinstance(step.start, Trajectory) else 0.0
            made = earlier.between(0.0, max(earlier.duration - unmade, 0.0))
            if abs(made(made.duration) - later(0.0)).max() <= _JOINED:
                whole = made.then(later)
                plan = replace(step.plan, trajectory=whole)
                return replace(step, start=self.start, plan=plan, dragged=whole)
        return replace(step, start=self.start)  # the nodes do their own blending

    def tool_path(self, arm: Arm) -> Array:
        """The tool's positions (n, 3). For a refused move, those of the direct way."""
        if self.trajectory is not None:
            return arm.fk(_samples(self.trajectory))[:, :3, 3]
        start = self.start(0.0) if isinstance(self.start, Trajectory) else self.start
        return arm.fk(np.linspace(start, self.goal, _PATH_POINTS))[:, :3, 3]


def scene_revision(planner: Planner) -> int:
    return planner.scene.revision if planner.scene else 0


def _samples(trajectory: Trajectory) -> Array:
    return trajectory(np.linspace(0, trajectory.duration, _PATH_POINTS))
