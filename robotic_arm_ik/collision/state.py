"""What a scene holds. A state never changes: each edit makes a new one, which is swapped in."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.shapes import Shape, parts_of
from robotic_arm_ik.collision.geometry.solids import Solids
from robotic_arm_ik.model.payload import Payload
from robotic_arm_ik.model.robot import Robot

MAX_SHAPES = 20_000

_STEP = 1e-3  # rad or m: a joint off the chain that moves this far changes the revision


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
    payload: Payload | None = None  # in its own frame; the arm carries it while the object is held

    @property
    def link(self) -> str | None:
        """The link that holds it."""
        return self.frame if self.held else None

    @property
    def parts(self) -> list[tuple[Shape, Array]]:
        """Its simple shapes, with their poses in `frame`."""
        return parts_of(self.shape, self.pose)


@dataclass(frozen=True, eq=False)
class SceneState:
    """The objects around a robot, the pairs that may touch, and the measured joints."""

    objects: dict[str, SceneObject] = field(default_factory=dict)
    # Whether two bodies may touch; with one name, whether that body may touch anything.
    allowed: Mapping[frozenset[str], bool] = field(default_factory=dict)
    positions: Mapping[str, float] = field(default_factory=dict)
    link_padding: Mapping[str, float] = field(default_factory=dict)  # m beyond the scene's own
    shapes: int = 0  # in all objects
    edits: int = 0
    # By joint: how often it has moved by a step that matters, and where it last did so.
    steps: Mapping[str, tuple[int, float]] = field(default_factory=dict)

    def with_objects(self, put: Collection[SceneObject], remove: Collection[str]) -> "SceneState":
        """Remove some objects, along with what they may touch, and add or replace others."""
        objects, allowed, name = self.objects.copy(), self.allowed, ""
        shapes = self.shapes - sum(len(objects.pop(gone).solids.rows) for gone in remove)
        if remove:
            allowed = {pair: value for pair, value in allowed.items() if pair.isdisjoint(remove)}
        for item in put:
            replaced = objects.get(name := item.name)
            shapes += len(item.solids.rows) - (len(replaced.solids.rows) if replaced else 0)
            objects[name] = item
        if shapes > MAX_SHAPES:
            raise InputError(f"{name}: a scene's limit is {MAX_SHAPES} shapes")
        return replace(self, objects=objects, allowed=allowed, shapes=shapes, edits=self.edits + 1)

    def with_allowed(self, names: frozenset[str], allowed: bool | None) -> "SceneState":
        """Set whether two bodies may touch, or one may touch anything. None is the default."""
        pairs = {**self.allowed, names: bool(allowed)}
        if allowed is None or (len(names) == 1 and not allowed):
            del pairs[names]
        return self if pairs == self.allowed else replace(self, allowed=pairs, edits=self.edits + 1)

    def with_positions(self, measured: Mapping[str, float], robot: Robot) -> "SceneState":
        steps = dict(self.steps)
        for name, value in measured.items():
            count, last = steps.get(name) or (0, robot.joints[name].rest)
            if abs(value - last) >= _STEP:
                steps[name] = count + 1, value
        return replace(self, positions={**self.positions, **measured}, steps=steps)


class SceneStore:
    """The latest state, shared by threads and by the scenes of several chains."""

    def __init__(self, state: SceneState) -> None:
        self._published = self._draft = state
        self._lock = threading.RLock()  # held through a whole transaction
        self._swap = threading.Lock()  # held only to replace `_published`
        self._editor: int | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return SceneStore, (self.read(),)

    def read(self) -> SceneState:
        """Return the state without waiting. Only the editing thread sees its unfinished edits."""
        if self._editor is not None and self._editor == threading.get_ident():
            return self._draft
        return self._published

    def write(self, state: SceneState) -> None:
        """Replace the draft. Call this only within `editing`."""
        self._draft = state

    def measure(self, change: Callable[[SceneState], SceneState]) -> None:
        """Change the joint positions, without waiting for another thread's transaction."""
        if self._editor == threading.get_ident():
            self._draft = change(self._draft)
        else:
            with self._swap:
                self._published = change(self._published)

    @contextmanager
    def editing(self) -> Iterator[SceneState]:
        """Publish what was written when the outermost block ends; an exception undoes it."""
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


def _merged(draft: SceneState, before: SceneState, latest: SceneState) -> SceneState:
    """The draft, with the joints that other threads have measured since it began."""
    if latest is before:
        return draft
    positions = {**latest.positions, **dict(draft.positions.items() - before.positions.items())}
    steps = dict(latest.steps)
    for joint, (count, value) in draft.steps.items() - before.steps.items():
        steps[joint] = count + steps.get(joint, (0, 0.0))[0], value
    return replace(draft, positions=positions, steps=steps)
