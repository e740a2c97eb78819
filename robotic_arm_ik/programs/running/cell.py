"""What a program runs on."""

import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Protocol

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.planning.outcome import Outcome
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.program import Program
from robotic_arm_ik.programs.program_plan import ProgramPlan


class Cell(Protocol):
    """An arm with its gripper and its scene."""

    @property
    def executor(self) -> TrajectoryExecutor: ...

    @property
    def scene(self) -> Scene: ...

    def plan(
        self, program: Program, start: Array, grasps: Mapping[str, Grasp], cancel: threading.Event
    ) -> ProgramPlan:
        """Call `plan_program` with the cell's own settings."""

    def editing(self) -> AbstractContextManager[Scene]:
        """A transaction on the scene."""

    def require_gripper(self) -> None:
        """Raise a RefusalError unless `grip` can be called."""

    def grip(self, position: float, effort: float) -> Outcome:
        """Move the fingers and wait for them. The detail `position` is where they are, if known."""

    def finger_position(self) -> float | None:
        """The gripper's joint as last measured, if it is."""

    def sleep(self, seconds: float) -> None:
        """Let the rest of the cell go on."""
