"""What a scene holds. A state never changes: each edit makes a new one."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.shapes import Shape, parts_of
from robotic_arm_ik.collision.geometry.solids import Solids


@dataclass(frozen=True, eq=False)
class SceneObject:
    """An obstacle, or an object that the robot holds."""

    name: str
    shape: Shape
    pose: Array  # in the frame of the link `frame`
    frame: str
    held: bool  # if so, it moves with that link
    touch: frozenset[str]  # the links that it may touch
    solids: Solids = field(repr=False)  # of `shape`, so that a move need not make them again

    @property
    def link(self) -> str | None:
        """The link that holds it."""
        return self.frame if self.held else None

    @property
    def parts(self) -> list[tuple[Shape, Array]]:
        """Its simple shapes, with their poses in `frame`."""
        return parts_of(self.shape, self.pose)


@dataclass(frozen=True, eq=False)
class State:
    objects: dict[str, SceneObject] = field(default_factory=dict)
    # Whether two bodies may touch; with one name, whether that body may touch anything.
    rules: Mapping[frozenset[str], bool] = field(default_factory=dict)
    positions: Mapping[str, float] = field(default_factory=dict)
    shapes: int = 0  # in all objects
    edits: int = 0
    # By joint: how often it has moved by a step that matters, and where it last did so.
    steps: Mapping[str, tuple[int, float]] = field(default_factory=dict)


class Store:
    """The latest state, shared by threads and by the scenes of several chains."""

    def __init__(self, state: State) -> None:
        self._published = self._draft = state
        self._lock = threading.RLock()  # held through a whole transaction
        self._swap = threading.Lock()  # held only to replace `_published`
        self._editor: int | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.read(),)

    def read(self) -> State:
        """Never waits. Only the thread that is editing sees unfinished edits."""
        if self._editor is not None and self._editor == threading.get_ident():
            return self._draft
        return self._published

    def write(self, state: State) -> None:
        """Call within `editing`."""
        self._draft = state

    def measure(self, change: Callable[[State], State]) -> None:
        """Change the joint positions, without waiting for another thread's transaction."""
        if self._editor == threading.get_ident():
            self._draft = change(self._draft)
        else:
            with self._swap:
                self._published = change(self._published)

    @contextmanager
    def editing(self) -> Iterator[State]:
        """Publishes what was written when the outermost block ends; an exception undoes it."""
        with self._lock:
            outer_editor = self._editor
            before = self._draft = self.read()
            self._editor = threading.get_ident()
            try:
                yield before
                if outer_editor is None:
                    with self._swap:
                        self._published = _merged(self._draft, before, self._published)
            except BaseException:
                self._draft = before
                raise
            finally:
                self._editor = outer_editor


def _merged(draft: State, before: State, latest: State) -> State:
    """The draft, with the joints that other threads have measured since it began."""
    if latest is before:
        return draft
    positions = {**latest.positions, **dict(draft.positions.items() - before.positions.items())}
    steps = dict(latest.steps)
    for joint, (count, value) in draft.steps.items() - before.steps.items():
        steps[joint] = count + steps.get(joint, (0, 0.0))[0], value
    return replace(draft, positions=positions, steps=steps)
