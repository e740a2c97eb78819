"""What a scene holds. A state never changes: each edit makes a new one."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.shapes import Shape, parts_of
from robotic_arm_ik.collision.solids import Solids, solids_of


@dataclass(frozen=True, eq=False)
class SceneObject:
    """An obstacle, or an object that the robot holds."""

    name: str
    shape: Shape
    pose: Array  # in the frame of the link `frame`
    frame: str
    held: bool  # if so, it moves with that link
    touch: frozenset[str]  # the links that it may touch

    @property
    def link(self) -> str | None:
        """The link that holds it."""
        return self.frame if self.held else None

    @property
    def parts(self) -> list[tuple[Shape, Array]]:
        """Its simple shapes, with their poses in `frame`."""
        return parts_of(self.shape, self.pose)

    @cached_property
    def solids(self) -> Solids:
        return solids_of(self.parts)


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
        self._lock = threading.RLock()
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

    @contextmanager
    def editing(self) -> Iterator[State]:
        """Publishes what was written when the outermost block ends; an exception undoes it."""
        with self._lock:
            before, outer_editor = self._draft, self._editor
            self._editor = threading.get_ident()
            try:
                yield before
            except BaseException:
                self._draft = before
                raise
            finally:
                if outer_editor is None:
                    self._published = self._draft
                self._editor = outer_editor
