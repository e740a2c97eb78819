"""Steps in order, and where each was written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.sequences.moves import MoveJ
from robotic_arm_ik.programs.scene_edits import ObjectStep, SceneEdit
from robotic_arm_ik.programs.steps import HandlingStep, Step

MAX_STEPS = 10_000


class StepError(InputError):
    """Bad input in one step of a program. `step` is its number, from 1."""

    def __init__(self, message: str, step: int = 0) -> None:
        super().__init__(message)
        self.step = step


@dataclass(frozen=True, init=False, eq=False)
class Program:
    """The steps of a job. Messages count them from 1.

    Args:
        steps: Up to 10,000 moves, grips, waits, scene edits, picks and places.
        source: What messages call the text that they were read from.
        lines: The line of each step in that text, from 1.

    Raises:
        InputError: There is no step, there are too many, or one is of an unknown kind.
    """

    steps: tuple[Step, ...]
    source: str
    lines: tuple[int, ...]

    def __init__(
        self, steps: Sequence[Step], source: str = "program", lines: Sequence[int] = ()
    ) -> None:
        if not isinstance(steps, list | tuple) or not steps:
            raise InputError(f"a program is a list of at least one step, not {steps!r:.60}")
        if len(steps) > MAX_STEPS:
            raise InputError(f"the program has {len(steps)} steps; the limit is {MAX_STEPS}")
        for number, step in enumerate(steps, 1):
            if not isinstance(step, Step):
                raise InputError(f"step {number} is not a step such as MoveJ: {step!r:.60}")
        vars(self).update(steps=tuple(steps), source=source, lines=tuple(lines))

    @property
    def only_edits(self) -> bool:
        """Whether every step is an edit of the scene, so that nothing moves."""
        return all(isinstance(step, SceneEdit) for step in self.steps)

    @property
    def searches(self) -> bool:
        """Whether planning it needs the kernels of `Planner.warm_up(detours=True)`."""
        return any(
            isinstance(step, MoveJ | HandlingStep)
            and (step.detour or step.constraints or getattr(step, "upright", False))
            for step in self.steps
        )

    def title(self, number: int) -> str:
        """Return what a step does in a word or two, as in "pick cup".

        Args:
            number: The step's number, from 1.
        """
        step = self.steps[number - 1]
        key = step_key(type(step))
        return f"{key} {step.name:.60}" if isinstance(step, ObjectStep) else key

    def label(self, number: int) -> str:
        """Return what messages call a step, as in "job.yaml:12: step 3 (pick cup)".

        Args:
            number: The step's number, from 1.
        """
        place = f"{self.source}:{self.lines[number - 1]}: " if self.lines else ""
        return f"{place}step {number} ({self.title(number)})"


def as_program(program: Program | Sequence[Step]) -> Program:
    return program if isinstance(program, Program) else Program(program)


def step_key(kind: type) -> str:
    """What a kind of step is called in a program file, as in `move_j`."""
    return re.sub("(?<=.)(?=[A-Z])", "_", kind.__name__).lower()
