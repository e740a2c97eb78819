"""The steps of a program that change the scene and move nothing."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.shapes import Shape, as_shape, placement
from robotic_arm_ik.model.payload import Payload, as_payload


@dataclass(frozen=True, eq=False)
class ObjectStep:
    """A step that is about one object of the scene."""

    name: str

    def __post_init__(self) -> None:
        _as_name(self.name)


@dataclass(frozen=True, init=False, eq=False)
class Add(ObjectStep):
    """Add an object to the scene, or replace the one of that name.

    Args:
        name: A name that no link has.
        shape: The object's shape.
        pose: Its pose (4, 4) in `link`, or else in the arm's base frame.
        link: The link that holds the object. Without one, it is an obstacle.
        touch: The links that may touch it.
        payload: Its mass in kg, or a `Payload` in its own frame, which counts while it is held.

    Raises:
        InputError: An argument is not valid.
    """

    shape: Shape
    pose: Array
    link: str | None
    touch: tuple[str, ...]
    payload: Payload | None

    def __init__(
        self,
        name: str,
        shape: Shape,
        pose: ArrayLike | None = None,
        *,
        link: str | None = None,
        touch: Iterable[str] = (),
        payload: Payload | float | None = None,
    ) -> None:
        super().__init__(name)
        vars(self).update(
            shape=as_shape(shape),
            pose=placement(np.eye(4) if pose is None else pose),
            link=None if link is None else _as_name(link),
            touch=_as_names(touch),
            payload=as_load(payload),
        )


class Remove(ObjectStep):
    """Remove an object from the scene.

    Args:
        name: The object's name.
    """


@dataclass(frozen=True, init=False, eq=False)
class Attach(ObjectStep):
    """Let a link take hold of an object where it is. The fingers do not move.

    Args:
        name: The object's name.
        link: The link that holds it. By default it is the arm's tip.
        touch: Further links that may touch it. By default they are the hand and its fingers.
        payload: As for `Add`. By default the object keeps the one that it has.

    Raises:
        InputError: A name is not a text.
    """

    link: str | None
    touch: tuple[str, ...] | None
    payload: Payload | None

    def __init__(
        self,
        name: str,
        link: str | None = None,
        touch: Iterable[str] | None = None,
        *,
        payload: Payload | float | None = None,
    ) -> None:
        super().__init__(name)
        vars(self).update(
            link=None if link is None else _as_name(link),
            touch=None if touch is None else _as_names(touch),
            payload=as_load(payload),
        )


class Detach(ObjectStep):
    """Leave a held object where it is, as an obstacle. The fingers do not move.

    Args:
        name: The object's name.
    """


@dataclass(frozen=True)
class Allow:
    """Let two bodies touch, as `Scene.allow` does.

    Args:
        first: A link's or an object's name.
        second: Another such name. Without it, `first` may touch anything.
        allowed: False has the pair checked again.

    Raises:
        InputError: A name is not a text.
    """

    first: str
    second: str | None = None
    allowed: bool = True

    def __post_init__(self) -> None:
        _as_names([self.first] if self.second is None else [self.first, self.second])
        vars(self)["allowed"] = as_flag(self.allowed, "allowed")


SceneEdit: TypeAlias = Add | Remove | Attach | Detach | Allow


def _as_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise InputError(f"a name must be a text that is not empty, not {name!r:.60}")
    return str(name)


def _as_names(names: Iterable[str]) -> tuple[str, ...]:
    is_several = isinstance(names, Iterable) and not isinstance(names, str)
    return tuple(map(_as_name, names if is_several else [names]))


def as_load(payload: Payload | float | None) -> Payload | None:
    return None if payload is None else as_payload(payload)


def as_flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r:.60}")
    return bool(value)
