"""What a parameter is: its default, its description and the values that it takes."""

import math
from dataclasses import dataclass
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, Generic, TypeVar

from robotic_arm_ik.base.errors import InputError, unknown_name

# An output is known by its module's name. Importing it would need ROS.
TRAJECTORY_OUTPUTS, STREAMED_OUTPUTS = (
    tuple(
        module.name for module in iter_modules([str(Path(__file__).parents[1] / "outputs" / kind)])
    )
    for kind in ("trajectories", "setpoints")
)
_FLAGS = {"true": True, "false": False}
_Value = TypeVar("_Value")


@dataclass(eq=False)
class Parameter(Generic[_Value]):
    """Declared as a class attribute, whose name it takes. `Settings` has the value there."""

    default: _Value
    description: str
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    items: type | None = None  # of a list
    live: bool = False  # can be changed while the node runs
    real: Any = None  # the default on a real arm, if another
    streamed: Any = None  # the default with a streamed output, if another
    with_moveit: Any = None  # the default when `moveit` is on, if another

    def __set_name__(self, group: type, name: str) -> None:
        self.name = name

    def __get__(self, settings: object, group: type) -> _Value:
        """Gives the attribute its type. Python comes here only if `settings` lacks the value."""
        raise AttributeError(f"this node has no parameter {self.name}")

    def default_for(self, controller: str, output: str, moveit: object = "false") -> Any:
        """The default that follows from the values of those three parameters."""
        if self.with_moveit is not None and moveit not in ("false", False):
            return self.with_moveit
        if self.streamed is not None and output in STREAMED_OUTPUTS:
            return self.streamed
        return self.real if self.real is not None and (controller or output) else self.default

    @property
    def constraint(self) -> str:
        if self.bounds:
            return "{:g} to {:g}".format(*self.bounds)
        return ", ".join(filter(None, self.choices))

    @property
    def is_switch(self) -> bool:
        return str(self.default).lower() in ("true", "false")

    def parse(self, text: str) -> Any:
        """The checked value of a launch argument, or of an entry in a parameter file."""
        if self.items is None:
            text = text.lower() if self.is_switch and text.lower() in _FLAGS else text
            return self.checked(_typed(type(self.default), text))
        words = text.strip("[] ").replace(",", " ").split()
        return self.parse_items([word.strip("'\"") for word in words])

    def parse_items(self, texts: list[str]) -> Any:
        return self.checked([_typed(self.items or str, text) for text in texts])

    def checked(self, value: Any) -> Any:
        if self.items is None:
            return self._checked(value, type(self.default))
        single = isinstance(value, str | int | float) or value is None
        return [self._checked(item, self.items) for item in ([value] if single else value)]

    def _checked(self, value: Any, kind: type) -> Any:
        if kind is float and type(value) is int:
            value = float(value)
        if kind is str and type(value) is bool and str(value).lower() in self.choices:
            value = str(value).lower()  # YAML read `true` as a flag
        if type(value) is not kind:
            words = {float: "a number", str: "text", bool: "true or false"}[kind]
            raise InputError(f"{self.name} must be {words}, not {value!r:.60}")
        if self.choices and value not in self.choices:
            raise InputError(unknown_name(self.name, value, filter(None, self.choices)))
        if isinstance(value, float):
            lowest, highest = self.bounds or (-math.inf, math.inf)
            if not (lowest <= value <= highest and math.isfinite(value)):
                raise InputError(f"{self.name} must be {self.constraint or 'finite'}, not {value}")
        return value


def _typed(kind: type, text: str) -> Any:
    """Text that does not convert stays text, which the parameter then refuses."""
    try:
        return _FLAGS.get(text, text) if kind is bool else kind(text)
    except ValueError:
        return text
