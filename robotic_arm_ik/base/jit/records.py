"""Structs for kernels, declared as classes and stored as NumPy records.

A record reaches a kernel as one pointer however many fields it has. Passed one by one, the same
arrays would cost more than a closed-form solve.
"""

from functools import cache
from typing import Annotated, Any, TypeAlias, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

RecordArray: TypeAlias = NDArray[Any]  # an array of one record, which is how Python hands it over


class _Record(np.void):  # type: ignore[misc]
    """Fields as attributes, for kernels that run as plain Python; far faster than `np.record`."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = self[name]
        if isinstance(value, np.ndarray):
            vars(self)[name] = value  # a view, so it stays current
            return value
        return value.item()

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


@cache
def layout(struct: type) -> "np.dtype[Any]":
    """Return a struct's dtype. A field is a number or `Annotated[<array type>, <shape>]`."""
    fields: list[tuple[Any, ...]] = []
    for name, hint in get_type_hints(struct, include_extras=True).items():
        if hasattr(np.void, name):
            raise TypeError(f"NumPy's own attribute would hide the field {name!r}")
        if get_origin(hint) is Annotated:
            array_type, *shape = get_args(hint)
            last = get_args(array_type)[-1]  # dtype[element], or since NumPy 2.5 the element
            (element,) = get_args(last) or (last,)
            # Numba has no arrays of bool inside a record.
            fields.append((name, np.uint8 if element is np.bool_ else element, tuple(shape)))
        else:
            fields.append((name, np.int64 if hint is int else hint))
    return np.dtype((_Record, np.dtype(fields, align=True)))


def new_record(struct: type, **values: Any) -> RecordArray:
    """Return a record that is zero except for `values`. An array fills the start of its field."""
    box = np.zeros(1, layout(struct))
    for name, value in values.items():
        start: tuple[Any, ...] = (0, *map(slice, np.shape(value)))
        box[name][start] = value
    return box
