"""Reads and writes a serialized MarkerArray (CDR) without making its message objects.

rclpy makes a Python object of each point and each nested field. For a large mesh or a stream of
markers, making and collecting those holds up every other thread, the one that brakes included.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError

NO_POINTS = np.empty((0, 3))


class MarkerData(NamedTuple):
    """The fields of a visualization_msgs/Marker that we use."""

    frame: str = ""
    stamp: float = 0.0
    ns: str = ""
    id: int = 0
    type: int = 0
    action: int = 0
    pose: Sequence[float] = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)  # position, then quaternion
    scale: Sequence[float] = (0.0, 0.0, 0.0)
    color: Sequence[float] = (0.0, 0.0, 0.0, 0.0)
    frame_locked: bool = False
    points: Array = NO_POINTS  # (n, 3)
    mesh_resource: str = ""


_LITTLE_ENDIAN = b"\0\1\0\0"  # the header; each number is aligned to its size from the end of this
_BODY = "10d4f8x?3xI"  # pose, scale, color, lifetime, frame_locked, and the count of points

# The fields after `points`, as the bytes in each of their items; 0 stands for a string. They are:
# colors, texture_resource, the texture's frame, format and data, uv_coordinates, text,
# mesh_resource, and the mesh_file's name and data.
_TAIL = (16, 0, 0, 0, 1, 8, 0, 0, 0, 1)
_TEXTURE, _MESH_RESOURCE = 2, 7  # the texture begins with a stamp of 8 bytes


def read_markers(message: bytes) -> list[MarkerData]:
    """The markers of a serialized MarkerArray. Their points are views of the message."""
    try:
        return _read(memoryview(message)[4:], "<" if message[1] else ">")
    except (struct.error, ValueError, IndexError):
        raise InputError("the message is not a MarkerArray of this ROS distribution") from None


def _read(data: memoryview, order: str) -> list[MarkerData]:
    count, header, numbers, body = (
        struct.Struct(order + layout).unpack_from for layout in ("I", "iII", "3i", _BODY)
    )
    markers, at = [], 4
    for _ in range(count(data)[0]):
        at += -at % 4
        sec, nanosec, size = header(data, at)
        frame, at = data[at + 12 : at + 11 + size], at + 12 + size + -size % 4
        (size,) = count(data, at)
        ns, at = data[at + 4 : at + 3 + size], at + 4 + size + -size % 4
        number, kind, action = numbers(data, at)
        at += 12 + (at + 4) % 8
        values, points = body(data, at), NO_POINTS
        at += 112
        if size := values[15]:
            points = np.frombuffer(data, order + "f8", 3 * size, at).reshape(-1, 3)
            at += 24 * size
        resource, is_plain = data[:0], data[at : at + len(_EMPTY_TAIL)] == _EMPTY_TAIL
        at += (len(_EMPTY_TAIL) - 1) * is_plain  # most markers; this saves a third of the time
        for field, item in enumerate(() if is_plain else _TAIL):
            at += -at % 4 + 8 * (field == _TEXTURE)
            (size,) = count(data, at)
            if field == _MESH_RESOURCE:
                resource = data[at + 4 : at + 3 + size]
            at += 4 + size * (item or 1)
        at += 1  # mesh_use_embedded_materials
        markers.append(
            MarkerData(
                str(frame, "utf-8", "replace"),
                sec + nanosec * 1e-9,
                str(ns, "utf-8", "replace"),
                number,
                kind,
                action,
                values[:7],
                values[7:10],
                values[10:14],
                values[14],
                points,
                str(resource, "utf-8", "replace"),
            )
        )
    return markers


def write_markers(markers: Sequence[MarkerData]) -> bytes:
    """A serialized MarkerArray, for `publish`. Stamps are zero, and mesh resources left out."""
    pieces, at = [_LITTLE_ENDIAN, struct.pack("<I", len(markers))], 4
    for marker in markers:
        start = bytes(8) + _string(marker.frame) + _string(marker.ns)
        start += struct.pack("<3i", marker.id, marker.type, marker.action)
        start += bytes((at + len(start)) % 8)
        values = *marker.pose, *marker.scale, *marker.color, marker.frame_locked, len(marker.points)
        points = marker.points.astype("<f8", copy=False).tobytes()
        pieces += start, struct.pack("<" + _BODY, *values), points, _EMPTY_TAIL
        at += sum(map(len, pieces[-4:]))
    return b"".join(pieces)


def _string(text: str) -> bytes:
    data = text.encode() + b"\0"
    return struct.pack("<I", len(data)) + data + bytes(-len(data) % 4)


_EMPTY_TAIL = b"".join(
    bytes(8 * (field == _TEXTURE)) + (bytes(4) if item else _string(""))
    for field, item in enumerate(_TAIL)
) + bytes(4)
