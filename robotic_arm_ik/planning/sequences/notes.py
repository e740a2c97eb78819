"""What a solved sequence says about itself: where it is slower, and which blends are smaller."""

from collections.abc import Iterator

import numpy as np

from robotic_arm_ik.planning.cartesian.tool_path import describe_position
from robotic_arm_ik.planning.plan import Slowdown
from robotic_arm_ik.planning.sequences.legs import Leg
from robotic_arm_ik.planning.sequences.moves import ToolMove
from robotic_arm_ik.planning.sequences.steps import Step
from robotic_arm_ik.planning.sequences.timing import TimedLeg

_HELD = 0.985  # of a speed; the grid may be off by the rest of the 2% that are promised
_MOST_NOTES = 3  # of each kind


def find_slowdowns(leg: Leg, timed: TimedLeg, begin: float) -> Iterator[Slowdown]:
    """The stretches on which the joints keep the tool below its speed, in a leg from time `begin`.

    Speeding up and braking at a stop, or between two speeds, counts only if it fills a whole step.
    """
    wanted, arm = leg.speeds[timed.parts], leg.steps[0].solver.arm
    best = np.zeros(len(leg.steps))
    np.maximum.at(best, timed.parts, timed.speeds)
    # In a step that is too short to reach its speed, what counts is the best that it does reach.
    is_best = timed.speeds == best[timed.parts]
    shares = np.where(is_best, np.minimum(timed.ceilings, timed.speeds), timed.ceilings) / wanted
    is_slow = np.isfinite(wanted) & (np.minimum(timed.speeds, timed.ceilings) < _HELD * wanted)
    edges = np.flatnonzero(np.diff(is_slow, prepend=False, append=False))
    for first, last in edges.reshape(-1, 2):
        is_inside = first > 0 and last < len(wanted)
        if is_inside and (wanted[first - 1 : last + 1] == wanted[first]).all():  # so it is no ramp
            shares[first:last] = timed.speeds[first:last] / wanted[first:last]
        cell = first + shares[first:last].argmin()
        if shares[cell] < _HELD:
            start, end = (begin + timed.widened(first, last)).tolist()
            pose, speed = arm.fk(leg.path(timed.grid[cell])), float(shares[cell] * wanted[cell])
            yield Slowdown(leg.steps[timed.parts[cell]].index, start, end, speed, pose)


def describe(steps: list[Step], slowdowns: list[Slowdown]) -> list[str]:
    """The notes for the plan's message. Of each kind there are a few, and a count of the rest."""
    shrunk = [
        f"{step.name}: the blend is shrunk from {step.move.blend:g} to {step.radius:.3g} m, "
        f"since {step.why_shrunk}"
        for step in steps
        if step.why_shrunk
    ]
    shares = [each.speed / _speed_of(steps[each.step]) for each in slowdowns]
    slow = [
        f"{steps[each.step].name}: the joints slow the tool by {1 - max(share, 0.01):.0%}, to "
        f"{each.speed:.3g} m/s {describe_position(each.pose)}, "
        f"between {each.start:.2f} and {each.end:.2f} s"
        for share, each in sorted(zip(shares, slowdowns), key=lambda pair: round(pair[0], 2))
    ]
    others = [
        f"{step.name}: {note}"
        for step in steps
        for note in step.note.split("; ")
        if note and note != step.context.note
    ]
    return [
        *dict.fromkeys(step.context.note for step in steps if step.context.note),
        *_first_few(shrunk, "more blends are shrunk"),
        *_first_few(slow, "more stretches are slower than asked for"),
        *_first_few(others, "more notes are left out"),
    ]


def _speed_of(step: Step) -> float:
    assert isinstance(step.move, ToolMove)
    return step.move.speed or np.inf


def _first_few(notes: list[str], rest: str) -> list[str]:
    if len(notes) <= _MOST_NOTES + 1:
        return notes
    return [*notes[:_MOST_NOTES], f"{len(notes) - _MOST_NOTES} {rest}"]
