"""What planning a whole program answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.exact.contact import Contact
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.planning.outcome import trajectory_of
from robotic_arm_ik.programs.actions import Action, MoveAction
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.trajectory.trajectory import Trajectory, concatenate


class Failure(NamedTuple):
    """Why one grasp of a pick, or one pose of a place, does not work."""

    stage: str
    status: Status
    message: str
    contact: Contact | None = None


class Span(NamedTuple):
    """When a step runs, or one stage of a pick or a place, in s from the program's start."""

    step: int
    stage: str
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class ProgramPlan:
    """All that a program will do, or why it cannot be done. It is true if it is solved.

    Attributes:
        status: `Status.SOLVED`, or the cause of the refusal.
        message: The cause in words, with its step and line. For a solved plan, any notes.
        start: The joint values (dof,) at which the program starts.
        actions: The moves, grips, waits and scene edits, in order. A refused plan has none.
        scene: A copy of the scene as the program leaves it.
        grasps: By object, the grasp that it was last picked with.
        failed_step: The number of the step that cannot be done, from 1.
        failures: If that is a pick or a place, the stage and the cause for each grasp or pose.
        contact: For a collision, the two bodies and where they touch.
    """

    status: Status
    message: str
    start: Array
    actions: tuple[Action, ...] = ()
    scene: Scene | None = None
    grasps: Mapping[str, Grasp] = field(default_factory=dict)
    failed_step: int | None = None
    failures: tuple[Failure, ...] = ()
    contact: Contact | None = None

    @property
    def success(self) -> bool:
        """Whether the whole program can be done."""
        return self.status is Status.SOLVED

    def __bool__(self) -> bool:
        return self.success

    @property
    def duration(self) -> float:
        """The cycle time in s: that of the moves, the waits and the fingers' travel."""
        return sum(action.duration for action in self.actions)

    @property
    def timeline(self) -> list[Span]:
        """When each step runs. A pick or a place has a span for each of its stages."""
        spans, clock = [], 0.0
        for action in self.actions:
            ends = action.plan.step_ends if isinstance(action, MoveAction) else None
            times = [0.0, action.duration] if ends is None else [0.0, *ends.tolist()]
            for step, (start, end) in enumerate(pairwise(times), action.step):
                spans.append(Span(step, action.stage, clock + start, clock + end))
            clock += action.duration
        return spans

    @property
    def trajectory(self) -> Trajectory:
        """The arm's joints through the whole program. They stand still during grips and waits."""
        parts = [Trajectory.hold(self.start)]
        for action in self.actions:
            if isinstance(action, MoveAction):
                parts.append(trajectory_of(action.plan))
            elif action.duration:
                parts.append(Trajectory.hold(parts[-1](parts[-1].duration), action.duration))
        return concatenate(parts)
