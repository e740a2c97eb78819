"""Reads CSV as people and their spreadsheets save it."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.formats.tables.columns import (
    UNITS,
    Column,
    Quantity,
    ambiguous_separators,
    could_be_thousands,
    names_and_units,
    normalize_name,
    plain_number,
    unescape_cell,
)
from robotic_arm_ik.formats.tables.rows import Row, find_header, is_numeric, split_rows

MAX_CSV_BYTES = 50_000_000
MAX_ROWS = 200_000

_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]$)")  # and no spreadsheet's error, such as #DIV/0!
_SUMMARIES = ("total", "totals", "sum", "average", "mean")
_NAME_HEADINGS = ("name", "label", "id")
_IK_OUTPUT_HEADINGS = ("row", "status", "branch", "positionerror", "rotationerror")

ColumnIndex = dict[str, tuple[int, str]]  # by a column's name, its index and its unit


@dataclass(frozen=True)
class Table:
    source: str
    header_line: int
    lines: list[int]
    columns: dict[str, Array]  # those that the file has, in SI units
    names: list[str] | None

    def error(self, line: int, problem: str) -> FileError:
        return FileError(f"{self.source}: row {line}: {problem}")

    def group(self, names: Sequence[str]) -> Array | None:
        """Columns that are there together or not at all."""
        missing = [name for name in names if name not in self.columns]
        if len(missing) == len(names):
            return None
        if missing:
            raise self.error(self.header_line, f"the header has no column {', '.join(missing)}")
        return np.column_stack([self.columns[name] for name in names])


def read_table(
    text: str, source: str, wanted: Sequence[Column], unnamed: Sequence[str], degrees: bool
) -> Table:
    """The wanted columns. A file with no header must have exactly the `unnamed` ones."""
    delimiter, header = find_header(text, source, wanted)
    if header is None:
        header = _assumed_header(split_rows(text, source, delimiter), source, unnamed)
    line, headings = header
    located = _locate_columns(headings, wanted, f"{source}: row {line}")
    spellings = [normalize_name(heading) for heading in headings]
    label = next((spellings.index(name) for name in _NAME_HEADINGS if name in spellings), None)
    for row in takewhile(lambda row: row[0] < line, split_rows(text, source, delimiter)):
        if len(located) > 1 and is_numeric([_cell(row, index) for index, _ in located.values()]):
            raise FileError(f"{source}: row {row[0]}: holds values above the header in row {line}")
    indices = [index for index, _ in located.values()]
    below = _data_rows(split_rows(text, source, delimiter), source, header, indices)
    rows = list(islice(below, MAX_ROWS + 2))  # one more may hold the units
    if rows and (with_units := _units_row(rows[0], located)):
        located, rows = with_units, rows[1:]
    if len(rows) > MAX_ROWS:
        raise FileError(f"{source}: has more rows than the limit of {MAX_ROWS}")
    if not rows:
        raise FileError(f"{source}: has no rows below its header in row {line}")
    used = {label, *indices}
    unused = [h for i, h in enumerate(headings) if i not in used and not _is_expected(h)]
    names = None if label is None else [unescape_cell(_cell(row, label)) for row in rows]
    table = Table(source, line, [row[0] for row in rows], {}, names)
    if names and normalize_name(names[-1]).rstrip(":") in _SUMMARIES:
        raise table.error(rows[-1][0], f"{names[-1]!r} looks like a summary; remove or rename it")
    for name, values in zip(located, _numbers(table, rows, headings, located, delimiter).T):
        quantity = next(column.quantity for column in wanted if column.name == name)
        table.columns[name] = values * _factor(table, name, quantity, located[name][1], degrees)
    if unused:
        warnings.warn(f"{source}: these columns are ignored: {', '.join(unused)}", stacklevel=2)
    return table


def _is_expected(heading: str) -> bool:
    return not heading or normalize_name(names_and_units(heading)[-1][0]) in _IK_OUTPUT_HEADINGS


def _assumed_header(rows: Iterable[Row], source: str, unnamed: Sequence[str]) -> Row:
    line, cells = next(row for row in rows if row[1][0][:1] != "#")
    if len(cells) != len(unnamed):
        raise FileError(
            f"{source}: row {line}: there are {len(cells)} numbers and no header to say what they "
            f"are; add one, such as {','.join(unnamed)}"
        )
    warnings.warn(f"{source}: has no header, so it is read as {', '.join(unnamed)}", stacklevel=2)
    return 0, tuple(unnamed)


def _locate_columns(headings: Sequence[str], wanted: Sequence[Column], where: str) -> ColumnIndex:
    loose = {normalize_name(alias): column.name for column in wanted for alias in column.aliases}
    loose |= {normalize_name(column.name): column.name for column in wanted}
    exact = {column.name for column in wanted}
    located: ColumnIndex = {}
    for index, heading in enumerate(headings):
        for text, unit in names_and_units(heading):
            if name := text if text in exact else loose.get(normalize_name(text)):
                if name in located:
                    raise FileError(f"{where}: two columns are {name}; keep one")
                located[name] = index, unit
                break
    return located


def _data_rows(rows: Iterable[Row], source: str, header: Row, indices: list[int]) -> Iterator[Row]:
    """The rows below the header, without comments and repeats of the header."""
    repeat = None if is_numeric(header[1]) else header[1]  # some arms' joints are called 1, 2, 3
    for row in rows:
        if row[0] > header[0] and row[1] != repeat and not _is_comment(row, source, indices):
            yield row


def _is_comment(row: Row, source: str, indices: list[int]) -> bool:
    """Where the first column holds text, a # may also begin the name of a point."""
    first = row[1][0]
    if not _COMMENT.match(first):
        return False
    has_numbers = [plain_number(_cell(row, index)) is not None for index in indices]
    if 0 in indices or not any(has_numbers):
        return True
    if first[1:2].isdigit():
        return False
    if first[1:2].strip():
        raise FileError(
            f"{source}: row {row[0]}: {first!r:.40} could be a name or start a comment; "
            "put an apostrophe before a name, or a space after the # of a comment"
        )
    if all(has_numbers):
        warnings.warn(f"{source}: row {row[0]}: starts with #, so it is left out", stacklevel=2)
    return True


def _units_row(row: Row, located: ColumnIndex) -> ColumnIndex | None:
    """The columns with the units that this row names, or None if it is not a row of units."""
    units = {name: _cell(row, index).strip("()[]-") for name, (index, _) in located.items()}
    if not any(units.values()) or not set(units.values()) <= {"", *UNITS}:
        return None
    return {name: (index, units[name] or unit) for name, (index, unit) in located.items()}


def _cell(row: Row, index: int) -> str:
    return row[1][index] if index < len(row[1]) else ""


def _numbers(
    table: Table, rows: list[Row], headings: Sequence[str], located: ColumnIndex, delimiter: str
) -> Array:
    numbers = []
    for row in rows:
        if len(row[1]) > len(headings):
            hint = "; with decimal commas, separate cells by semicolons" if delimiter == "," else ""
            problem = f"has {len(row[1])} cells for {len(headings)} columns{hint}"
            raise table.error(row[0], problem)
        for name, (index, _) in located.items():
            number = plain_number(cell := _cell(row, index))
            if number is None or math.isinf(float(number.replace(",", "."))):
                shown = f"{cell!r:.40}" if cell else "empty"
                raise table.error(row[0], f"{name} is {shown}, not a finite number")
            numbers.append(number)
    marks = ambiguous_separators(numbers, delimiter)
    for i, number in enumerate(numbers):
        if number[-4:-3] in marks and could_be_thousands(number):
            raise table.error(
                rows[i // len(located)][0],
                f"{list(located)[i % len(located)]} is {number}, which could have decimals or "
                "thousands; use one decimal mark throughout, and no thousands separator",
            )
    return np.array([float(number.replace(",", ".")) for number in numbers]).reshape(len(rows), -1)


def _factor(table: Table, name: str, quantity: Quantity, unit: str, degrees: bool) -> float:
    if unit in ("", "-"):
        return math.radians(1) if degrees and quantity is Quantity.ANGLE else 1.0
    if unit not in quantity.units:
        problem = f"{name} cannot be in {unit!r}; its units are {', '.join(quantity.units)}"
        raise table.error(table.header_line, problem)
    return quantity.units[unit]
