"""Reads a serialized JointState (CDR) without making its message objects, which takes longer."""

import struct
from typing import NamedTuple

_START = 4  # bytes of encapsulation; alignment counts from there
_AFTER_STAMP = _START + 8


class MeasuredJoints(NamedTuple):
    """The fields that we use."""

    names: list[str]
    positions: tuple[float, ...]
    velocities: tuple[float, ...]
    sec: int
    nanosec: int

    @property
    def stamp(self) -> float:
        return self.sec + self.nanosec * 1e-9


class JointStateReader:
    """A driver repeats the names in each message, so they are read only when they change."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._strings = b""  # the frame and those names, as they came

    def read(self, message: bytes) -> MeasuredJoints:
        order = "<" if message[1] else ">"
        if not (self._strings and message.startswith(self._strings, _AFTER_STAMP)):
            self._read_names(message, order)
        at, arrays = _AFTER_STAMP + len(self._strings), []
        for _ in range(2):
            (size,), at = struct.unpack_from(order + "I", message, at), at + 4
            at += (at - _START) % 8 if size else 0
            arrays.append(struct.unpack_from(f"{order}{size}d", message, at))
            at += 8 * size
        sec, nanosec = struct.unpack_from(order + "iI", message, _START)
        return MeasuredJoints(self._names, arrays[0], arrays[1], sec, nanosec)

    def _read_names(self, message: bytes, order: str) -> None:
        names, end = read_joint_names(message[_START:], order)
        self._names = [name.decode(errors="replace") for name in names]
        self._strings = message[_AFTER_STAMP : _START + end]


def read_joint_names(data: bytes, order: str) -> tuple[list[bytes], int]:
    """The names that follow a Header at the start of `data`, and the place of the next field."""
    count = struct.Struct(order + "I").unpack_from
    (size,) = count(data, 8)
    at = 12 + size + -size % 4
    names, (joints,), at = [], count(data, at), at + 4
    for _ in range(joints):
        (size,) = count(data, at)
        names.append(data[at + 4 : at + 3 + size])
        at += 4 + size + -size % 4
    return names, at
