"""A program in the browser view: planned ahead, and shown at any time of its run."""

import time
from bisect import bisect_right
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.formats.programs.poses import KnownNames
from robotic_arm_ik.model.outline import joints_by_name
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, refusal_for
from robotic_arm_ik.programs import Program, ProgramPlan, plan_program
from robotic_arm_ik.programs.actions import EditAction, GripAction
from robotic_arm_ik.programs.hand import Hand
from robotic_arm_ik.view.session import Session
from robotic_arm_ik.view.status import Notice, Severity

Reader = Callable[..., Program]  # takes the fields of `KnownNames` as keywords

_PATH_POINTS = 2000


class Frame(NamedTuple):
    """The robot and the scene at one time."""

    positions: Mapping[str, float]
    objects: Mapping[str, SceneObject]


class PlannedProgram:
    """`scene` is the one that the plan starts in."""

    def __init__(self, program: Program, plan: ProgramPlan, scene: Scene, gripper: str) -> None:
        self._program, self._arm, self._gripper = program, scene.arm, Hand(scene, gripper).joint
        self.trajectory, self.notes, self._spans = plan.trajectory, plan.message, plan.timeline
        self._others, scene = dict(scene.joint_positions), scene.copy()
        self._edit_times, self._objects = [-np.inf], [scene.objects]
        self._fingers: list[tuple[float, float]] = []  # times and positions
        clock = 0.0
        for action in plan.actions:
            if isinstance(action, EditAction):
                action.apply(scene, self.trajectory(clock))
                self._edit_times.append(clock)
                self._objects.append(scene.objects)
            elif isinstance(action, GripAction) and self._gripper:
                end = action.position if action.expected is None else action.expected
                self._fingers += [(clock, action.start), (clock + action.duration, end)]
                scene.set_joints({self._gripper.name: end})
            clock += action.duration
        self.duration = clock

    @property
    def step_starts(self) -> list[float]:
        return sorted({span.start for span in self._spans})

    def frame(self, time: float) -> Frame:
        positions = joints_by_name(self._arm, self.trajectory(time), self._others)
        if self._gripper and self._fingers:
            positions[self._gripper.name] = float(np.interp(time, *np.transpose(self._fingers)))
        return Frame(positions, self._objects[bisect_right(self._edit_times, time) - 1])

    def step_at(self, time: float) -> str:
        """Its number, its line and what it does."""
        span = next((span for span in self._spans if time < span.end), self._spans[-1])
        return ": ".join(filter(None, (self._program.label(span.step), span.stage)))

    def tool_path(self) -> Array:
        return self._arm.fk(self.trajectory(np.linspace(0, self.duration, _PATH_POINTS)))[:, :3, 3]


class Timeline:
    """Only shows the program: no arm moves. It gives way to the next target, until it is used."""

    def __init__(self, session: Session, clock: Callable[[], float] = time.monotonic) -> None:
        self._session, self._clock = session, clock
        self.planned: PlannedProgram | None = None
        self.time = 0.0
        self.reader: Reader | None = None
        self._problem: Outcome | None = None
        self._planned_for: object = None  # the scene's revision and the planner
        self._shown_for: object = None  # the target
        self._began: float | None = None  # on the clock, while it plays

    @property
    def is_shown(self) -> bool:
        return self._shown_for is self._session.target

    @property
    def is_outdated(self) -> bool:
        """Whether the program on show needs a new `plan`, for a new scene or profile."""
        return self.is_shown and self._planned_for != self._settings()

    @property
    def is_playing(self) -> bool:
        return self._began is not None

    @property
    def frame(self) -> Frame | None:
        return self.planned.frame(self.time) if self.planned and self.is_shown else None

    @property
    def status(self) -> Notice:
        """The program's while it is on show, unless the arm behind the nodes is in trouble."""
        if not self.is_shown or self._session.backend.halt:
            return self._session.status
        if self.planned is None:
            assert self._problem is not None
            return Notice.of(self._problem)
        planned = self.planned
        headline = f"Program at {self.time:.2f} of {planned.duration:.2f} s"
        text = "; ".join(filter(None, (planned.step_at(self.time), planned.notes)))
        return Notice(Severity.OK, headline, text)

    def load(self, read: Reader) -> None:
        self.reader, self._shown_for = read, self._session.target
        self.time, self._began = 0.0, None
        self.plan()

    def close(self) -> None:
        self.reader = self.planned = self._shown_for = self._began = None

    def seek(self, time: float) -> None:
        if self.planned:
            self.time = min(max(time, 0.0), self.planned.duration)
            self._shown_for, self._began = self._session.target, None

    def skip(self, forward: bool) -> None:
        """Goes to the start of the next step or stage, or of the one before."""
        if self.planned:
            times = [*self.planned.step_starts, self.planned.duration]
            later = (time for time in times if time > self.time)
            earlier = (time for time in reversed(times) if time < self.time)
            self.seek(next(later if forward else earlier, self.time))

    def play_or_pause(self) -> None:
        if self.planned:
            was_playing = self.is_playing
            self.seek(self.time if self.time < self.planned.duration else 0.0)
            self._began = None if was_playing else self._clock() - self.time

    def update(self) -> None:
        """Call once a frame."""
        if self._began is not None:
            end = self.planned.duration if self.planned else 0.0
            self.time = min(self._clock() - self._began, end)
            if self.time == end or not self.is_shown:
                self._began = None

    def _settings(self) -> object:
        scene = self._session.backend.scene
        return scene.revision if scene else 0, self._session.planner

    def plan(self) -> None:
        """It starts where the nodes' arm is, or else at home as a dry run does."""
        if self.reader is None:
            return
        backend, planner = self._session.backend, self._session.planner
        self.planned, self._planned_for = None, self._settings()
        start = backend.goal_configuration() if backend.is_remote else backend.arm.home
        scene = backend.scene or Scene(backend.arm, missing_meshes="skip")
        try:
            program = self.reader(**KnownNames.of(scene, start)._asdict())
            plan = plan_program(
                planner, program, start, gripper_joint=backend.gripper_joint, scene=scene
            )
            if not plan:
                raise RefusalError(plan.status, plan.message)
            self.planned = PlannedProgram(program, plan, scene, backend.gripper_joint)
            self.time = min(self.time, self.planned.duration)
        except (RefusalError, ValueError) as error:
            self._problem = refusal_for(error)
