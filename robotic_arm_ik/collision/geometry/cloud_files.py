"""Reads the x, y and z of the points in PLY, PCD and .npy files. Other fields are passed over."""

import io
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_floats
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.base.text_files import as_text, read_bytes
from robotic_arm_ik.collision.geometry import lzf

CountCheck = Callable[[int], None]

MAX_CLOUD_BYTES = 500_000_000

_HEADER_LINES, _HEADER_BYTES = 1000, 1 << 16
_MOST_COLUMNS = 16  # of an array: a wider one is a depth image, or has its points as columns
_IS_BINARY = re.compile(rb"(?im)^[ \t]*(format|data)[ \t]+binary")
_PLY_TYPES = {
    "char": "i1",
    "short": "i2",
    "int": "i4",
    "float": "f4",
    "double": "f8",
    "uchar": "u1",
    "ushort": "u2",
    "uint": "u4",
}
_PLY_ORDERS: dict[str, Any] = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}


class _Field(NamedTuple):
    name: str
    kind: "np.dtype[Any]"
    values: int = 1

    @property
    def size(self) -> int:
        return self.kind.itemsize * self.values


def read_points(path: Path, check_count: CountCheck) -> Array:
    """Return the file's (n, 3) points, in its own unit. `check_count` may refuse n beforehand."""
    suffix = path.suffix.lower().lstrip(".")
    if suffix not in _READERS:
        raise FileError(f"{path}: a point cloud must be a PLY, PCD or .npy file")
    try:
        return _READERS[suffix](path, check_count)
    except FileError:
        raise
    except (ValueError, OSError) as error:
        raise FileError(f"{path}: cannot be read as {suffix.upper()}: {error}") from None
    except Exception:  # a missing line or an unknown type, or whatever it leads NumPy into
        raise FileError(
            f"{path}: cannot be read as {suffix.upper()}: its header is damaged"
        ) from None


def _read_npy(path: Path, check_count: CountCheck) -> Array:
    array: Any = np.lib.format.open_memmap(path, "r")
    if array.dtype.names:
        check_count(array.size)
        fields = [_Field(name.lower(), array.dtype[name]) for name in array.dtype.names]
        columns = [array[array.dtype.names[index]].ravel() for index in _coordinates(fields)]
        return as_floats(np.column_stack(columns), "the points")
    if array.ndim not in (2, 3) or not 3 <= array.shape[-1] <= _MOST_COLUMNS:
        raise ValueError(f"its shape must be (N, 3) or (height, width, 3), not {array.shape}")
    check_count(array.size // array.shape[-1])
    return as_floats(array[..., :3], "the points").reshape(-1, 3)


def _read_ply(path: Path, check_count: CountCheck) -> Array:
    file = _opened(path)
    header = _header(file, "end_header")
    order = _PLY_ORDERS[next((words[1] for words in header if words[0] == "format"), "")]
    elements: list[tuple[str, int, list[list[str]]]] = []
    for keyword, *words in header:
        if keyword == "element":
            elements.append((words[0], _count(words[1]), []))
        elif keyword == "property":
            elements[-1][2].append(words)
    for index, (name, count, properties) in enumerate(elements):
        if count and any(words[0] == "list" for words in properties):
            raise ValueError(f"its element {name!r} has a list, which may only follow the vertices")
        fields = [
            _Field(words[-1], np.dtype(_PLY_TYPES.get(words[-2], words[-2])).newbyteorder(order))
            for words in properties
        ]
        if name == "vertex":
            check_count(count)
            if order != "=":
                return _binary_rows(file, fields, count)
            is_last = not any(later for _, later, _ in elements[index + 1 :])
            return _text_rows(islice(_lines(file), count + is_last), fields, count)
        if order == "=":
            list(islice(_lines(file), count))
        else:
            file.seek(count * sum(field.size for field in fields), io.SEEK_CUR)
    raise ValueError("it has no element 'vertex'")


def _read_pcd(path: Path, check_count: CountCheck) -> Array:
    """As in PCL, the points are taken as they stand, whatever the header's VIEWPOINT."""
    file = _opened(path)
    header = {keyword: words for keyword, *words in _header(file, "data")}
    names = header["fields"]
    columns = names, header["type"], header["size"], header.get("count", ["1"] * len(names))
    if len({*map(len, columns)}) > 1:
        raise ValueError("its header must give a SIZE, a TYPE and a COUNT for each of its FIELDS")
    fields = [
        _Field(name, np.dtype(f"<{kind}{size}"), _count(values))
        for name, kind, size, values in zip(*columns)
    ]
    if "points" in header:
        count = _count(header["points"][0])
    else:
        count = _count(header["width"][0]) * _count(header["height"][0])
    check_count(count)
    if header["data"] == ["ascii"]:
        return _text_rows(islice(_lines(file), count + 1), fields, count)
    return {"binary": _binary_rows, "binary_compressed": _compressed_columns}[header["data"][0]](
        file, fields, count
    )


def _opened(path: Path) -> io.BytesIO:
    content = read_bytes(path, MAX_CLOUD_BYTES)
    is_binary = _IS_BINARY.search(content, 0, _HEADER_BYTES)
    return io.BytesIO(content if is_binary else as_text(content).encode())


def _lines(file: io.BytesIO) -> Iterator[bytes]:
    return (line for line in file if line.strip() and not line.startswith(b"#"))


def _header(file: io.BytesIO, last: str) -> list[list[str]]:
    """The words of each line in lower case, down to the line that starts with `last`."""
    lines = []
    for line in islice(_lines(file), _HEADER_LINES):
        lines.append([word.decode("latin-1") for word in line[:_HEADER_BYTES].lower().split()])
        if lines[-1][0] == last:
            return lines
    raise ValueError(f"it has no header that ends with a line {last!r}")


def _count(word: str) -> int:
    if not word.isdecimal():
        raise ValueError(f"its header has {word!r:.40} where a count must be")
    return int(word)


def _coordinates(fields: Sequence[_Field]) -> list[int]:
    names = [field.name for field in fields]
    if not {*"xyz"} <= {*names}:
        raise ValueError(f"it needs the fields x, y and z, but has {', '.join(names):.200}")
    return [names.index(axis) for axis in "xyz"]


def _text_rows(lines: Iterator[bytes], fields: Sequence[_Field], count: int) -> Array:
    starts, axes = [0, *accumulate(field.values for field in fields)], _coordinates(fields)
    points = np.empty((count, 3))
    x, y, z = (starts[axis] for axis in axes)
    rows = 0
    for rows, line in enumerate(lines, 1):
        words = line.split()
        try:
            if rows > count or len(words) != starts[-1]:
                raise ValueError
            points[rows - 1] = float(words[x]), float(words[y]), float(words[z])
        except ValueError:
            if rows > count:
                raise ValueError(f"it has more points than the {count} in its header") from None
            raise ValueError(
                f"point {rows} must be {starts[-1]} numbers with decimal points, between spaces, "
                f"not {line.decode().strip()!r:.80}"
            ) from None
    if rows < count:
        raise ValueError(f"it is cut short: it has {rows} of the {count} points in its header")
    return points


def _binary_rows(file: io.BytesIO, fields: Sequence[_Field], count: int) -> Array:
    starts, axes = [0, *accumulate(field.size for field in fields)], _coordinates(fields)
    content = file.getvalue()
    if (rows := max(len(content) - file.tell(), 0) // starts[-1]) < count:
        raise ValueError(f"it is cut short: it has {rows} of the {count} points in its header")
    layout = {
        "names": [*"xyz"],
        "formats": [fields[axis].kind for axis in axes],
        "offsets": [starts[axis] for axis in axes],
        "itemsize": starts[-1],
    }
    table: Any = np.frombuffer(content, layout, count, file.tell())  # type: ignore[call-overload]
    return as_floats(np.column_stack([table[axis] for axis in "xyz"]), "the points")


def _compressed_columns(file: io.BytesIO, fields: Sequence[_Field], count: int) -> Array:
    """Compressed data has all values of one field, and then those of the next."""
    starts = [0, *accumulate(count * field.size for field in fields)]
    packed_size, size = struct.unpack("<II", file.read(8))
    if size > MAX_CLOUD_BYTES:
        raise ValueError(f"expanded, it is larger than the limit of {MAX_CLOUD_BYTES / 1e6:g} MB")
    if size != starts[-1]:
        raise ValueError(f"its data does not have the {count} points in its header")
    content = lzf.expanded(file.read(packed_size), size).data
    columns = [
        np.frombuffer(content, fields[i].kind, count, starts[i]) for i in _coordinates(fields)
    ]
    return as_floats(np.column_stack(columns), "the points")


_READERS = {"ply": _read_ply, "pcd": _read_pcd, "npy": _read_npy}
