"""A move in its place in a sequence, and the refusals that name it."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.planning.context import PlanningContext, Start
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.sequences.moves import Move

SMALLEST_RADIUS = 1e-5  # m; a smaller blend is a stop

_SHRINKING, _SHRINKINGS = 0.5, 5


class ToolLimits(NamedTuple):
    """Caps on a line or an arc. If turning takes longer, the acceleration scales with the speed."""

    speed: float = math.inf  # m/s
    turn_rate: float = math.inf  # rad/s
    acceleration: float = math.inf  # m/s², along the path


NO_TOOL_LIMITS = ToolLimits()


@dataclass(eq=False)
class Step:
    """One move, with what planning learns about it.

    Attributes:
        name: What messages call it.
        move: What was asked for.
        context: With the move's own limits, profile and constraints.
        solver: Its arm's tool is the one that the move is about.
        speed_scale: The factor by which the context's limits stretch time.
        tool_limits: What holds besides the move's own speed.
        plan_alone: Plans a MoveJ by itself: along a straight line, or the lines of its `path`.
        index: Its place in the sequence, from 0.
        radius: The blend radius at its end, in m, as far as it has been shrunk.
        why_shrunk: The cause of that, in words that follow "since".
        note: What else the plan's message should say about it.
    """

    name: str
    move: Move
    context: PlanningContext
    solver: IKSolver
    speed_scale: float = 1.0
    tool_limits: ToolLimits = NO_TOOL_LIMITS
    plan_alone: Callable[[Start], Plan] | None = None
    index: int = 0
    radius: float = 0.0
    why_shrunk: str = ""
    note: str = ""
    _shrinkings: int = 0

    def fit_blend(self, reach: float) -> None:
        """Record that the moves on both sides leave no more room for the blend than this."""
        if reach < 0.999 * self.radius and not self.why_shrunk:
            self.why_shrunk = "the moves are too short for it"
        self.radius = min(self.radius, reach)

    def shrink_blend(self, reach: float, cause: str) -> None:
        """Take a smaller blend than one of this reach that failed, and at last none."""
        self._shrinkings += 1
        is_last = self._shrinkings > _SHRINKINGS or _SHRINKING * reach < SMALLEST_RADIUS
        self.radius, self.why_shrunk = 0.0 if is_last else _SHRINKING * reach, cause


class StepError(Exception):
    """A step cannot be made."""

    def __init__(self, step: Step, refusal: Plan) -> None:
        super().__init__(refusal.message)
        self.step, self.refusal = step, refusal


@contextmanager
def blaming(step: Step) -> Iterator[None]:
    """Put the step's name on the errors and refusals that are raised within."""
    try:
        yield
    except RefusalError as refusal:
        raise StepError(step, refusal.as_plan()) from None
    except InputError as error:
        error.args = (f"{step.name}: {error}",)
        raise


def blend_cause(refusal: Plan) -> str:
    """Why a blend was shrunk, given what was wrong with the larger one."""
    if refusal.contact:
        return f"{refusal.contact.first} would hit {refusal.contact.second} in a larger one"
    return f"a larger one fails ({refusal.status})"
