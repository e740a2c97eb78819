"""Messages that are serialized once, and then only have their stamps and numbers replaced.

rclpy converts each field of a message anew for each `publish`. For a message that goes out a
hundred times a second, that is most of what a node does.
"""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState

_STAMP = struct.Struct("=iI")
# These stand for the real values at first. No name can hold them: their bytes are not UTF-8.
_STAMP_MARK = 0x7FFFFEFD, 0x3A3B3C3D
_NUMBER_MARK = -1e300


def packed_stamp(sec: int, nanosec: int) -> bytes:
    """A Time or a Duration as a message holds it."""
    return _STAMP.pack(sec, nanosec)


def packed_seconds(seconds: float) -> bytes:
    return _STAMP.pack(*divmod(round(seconds * 1e9), 10**9))


class MessageTemplate:
    """`build(stamp, numbers)` makes the message, and must copy the numbers into float64 fields."""

    def __init__(self, build: Callable[[Time, list[float]], Any], count: int) -> None:
        marks = _NUMBER_MARK * np.arange(1, count + 1)
        stamp = Time(sec=_STAMP_MARK[0], nanosec=_STAMP_MARK[1])
        self._data = bytearray(serialize_message(build(stamp, marks.tolist())))
        # After a header of 4 bytes, each number is aligned to its size.
        self._numbers = np.frombuffer(self._data, np.float64, (len(self._data) - 4) // 8, 4)
        self._places, self._sources = np.nonzero(self._numbers[:, None] == marks)
        self._filled: list[float] | None = None
        self.fill([0.0] * count)

    def fill(self, numbers: list[float]) -> None:
        """Replaces the numbers, which then stay until the next call."""
        if numbers == self._filled:
            return
        self._filled, self._numbers[self._places] = numbers, np.array(numbers)[self._sources]
        self._pieces = bytes(self._data).split(_STAMP.pack(*_STAMP_MARK))

    def stamped(self, stamp: bytes) -> bytes:
        """The serialized message, for `publish`."""
        return stamp.join(self._pieces)


def joint_state_template(names: list[str]) -> MessageTemplate:
    """A JointState, whose numbers are the positions and then the velocities."""

    def build(stamp: Time, numbers: list[float]) -> JointState:
        count = len(names)
        state = JointState(name=names, position=numbers[:count], velocity=numbers[count:])
        state.header.stamp = stamp
        return state

    return MessageTemplate(build, 2 * len(names))
