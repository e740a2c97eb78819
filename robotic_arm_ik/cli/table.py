"""Reads CSV as people and their spreadsheets save it."""

import csv
import io
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.cli.columns import (
    UNITS,
    Column,
    Quantity,
    could_be_thousands,
    doubtful_marks,
    from_cell,
    plain_number,
    readings,
    spelling,
)

MAX_CSV_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 1000
MAX_TITLE_ROWS = 50

_DELIMITERS = (",", ";", "\t", "|", " ")
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]$)")  # and no spreadsheet's error, such as #DIV/0!
_SUMMARIES = ("total", "totals", "sum", "average", "mean")
_NAME_HEADINGS = ("name", "label", "id")
_OWN_HEADINGS = ("row", "status", "branch", "positionerror", "rotationerror")  # as `ik` writes them

Row = tuple[int, list[str]]  # its line, and its cells
Places = dict[str, tuple[int, str]]  # by a column's name, its index and its unit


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
    if text.count("\n") > MAX_ROWS + MAX_TITLE_ROWS:
        raise FileError(f"{source}: has more rows than the limit of {MAX_ROWS}")
    delimiter, header = _find_header(text, source, wanted)
    rows = list(_rows(text, source, delimiter))
    if header is None:
        header = _assumed_header(rows, source, unnamed)
    line, headings = header
    places = _places(headings, wanted, f"{source}: row {line}")
    spellings = [spelling(heading) for heading in headings]
    label = next((spellings.index(name) for name in _NAME_HEADINGS if name in spellings), None)
    rows = _data_rows(rows, header, label)
    if rows and (with_units := _units_row(rows[0], places)):
        places, rows = with_units, rows[1:]
    if not rows:
        raise FileError(f"{source}: has no rows below its header in row {line}")
    used = {label, *(index for index, _ in places.values())}
    unused = [h for i, h in enumerate(headings) if h and i not in used]
    unused = [
        heading for heading in unused if spelling(readings(heading)[-1][0]) not in _OWN_HEADINGS
    ]
    names = None if label is None else [from_cell(_cell(row, label)) for row in rows]
    table = Table(source, line, [row[0] for row in rows], {}, names)
    if names and spelling(names[-1]).rstrip(":") in _SUMMARIES:
        raise table.error(rows[-1][0], f"{names[-1]!r} looks like a summary; remove or rename it")
    for name, values in zip(places, _numbers(table, rows, headings, places, delimiter).T):
        quantity = next(column.quantity for column in wanted if column.name == name)
        table.columns[name] = values * _factor(table, name, quantity, places[name][1], degrees)
    if unused:
        warnings.warn(f"{source}: these columns are ignored: {', '.join(unused)}", stacklevel=2)
    return table


def _rows(text: str, source: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                raise csv.Error(f"more columns than the limit of {MAX_COLUMNS}")
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileError(f"{source}: row {line}: is not CSV: {error}") from None


def _find_header(text: str, source: str, wanted: Sequence[Column]) -> tuple[str, Row | None]:
    """The delimiter and the row that name the most columns; or those of a file of bare numbers."""
    known = {spelling(name) for column in wanted for name in (column.name, *column.aliases)}
    top = "".join(islice(io.StringIO(text[:1_000_000]), 2 * MAX_TITLE_ROWS))
    best: tuple[float, str, Row | None] = (0, ",", None)
    for delimiter in _DELIMITERS[::-1]:
        with suppress(FileError):
            rows = list(_rows(top, source, delimiter))
            for row in rows[:MAX_TITLE_ROWS]:
                named = sum(any(spelling(n) in known for n, _ in readings(h)) for h in row[1])
                # A title may mention columns too; the header comes later, and spaces rank last.
                score = named - (delimiter == " ") * 0.5
                if score >= best[0] and named and not _repeats(row, best[2]):
                    best = (score, delimiter, row)
    if best[2] is not None:
        return best[1], best[2]
    for delimiter in (";", "\t", "|", " ", ","):
        cells = next((c for _, c in _rows(top, source, delimiter) if c[0][:1] != "#"), None)
        if cells is None:
            raise FileError(f"{source}: is empty")
        if all(map(plain_number, cells)) and (len(cells) > 1 or delimiter == ","):
            return delimiter, None
    names = ", ".join(column.name for column in wanted)
    raise FileError(f"{source}: row 1: no header was found; name the columns from: {names}")


def _repeats(row: Row, earlier: Row | None) -> bool:
    return earlier is not None and row[0] != earlier[0] and row[1] == earlier[1]


def _assumed_header(rows: list[Row], source: str, unnamed: Sequence[str]) -> Row:
    line, cells = next(row for row in rows if row[1][0][:1] != "#")
    if len(cells) != len(unnamed):
        raise FileError(
            f"{source}: row {line}: there are {len(cells)} numbers and no header to say what they "
            f"are; add one, such as {','.join(unnamed)}"
        )
    warnings.warn(f"{source}: has no header, so it is read as {', '.join(unnamed)}", stacklevel=2)
    return 0, list(unnamed)


def _places(headings: list[str], wanted: Sequence[Column], where: str) -> Places:
    loose = {spelling(alias): column.name for column in wanted for alias in column.aliases}
    loose |= {spelling(column.name): column.name for column in wanted}
    exact = {column.name for column in wanted}
    places: Places = {}
    for index, heading in enumerate(headings):
        for text, unit in readings(heading):
            if name := text if text in exact else loose.get(spelling(text)):
                if name in places:
                    raise FileError(f"{where}: two columns are {name}; keep one")
                places[name] = index, unit
                break
    return places


def _data_rows(rows: list[Row], header: Row, label: int | None) -> list[Row]:
    def is_comment(cells: list[str]) -> bool:
        is_named_by_number = label == 0 and cells[0][1:].isdigit()
        return bool(_COMMENT.match(cells[0])) and not is_named_by_number

    below = (row for row in rows if row[0] > header[0])
    return [row for row in below if row[1] != header[1] and not is_comment(row[1])]


def _units_row(row: Row, places: Places) -> Places | None:
    """The places with this row's units, if it holds nothing else."""
    units = {name: _cell(row, index).strip("()[]-") for name, (index, _) in places.items()}
    if not any(units.values()) or not set(units.values()) <= {"", *UNITS}:
        return None
    return {name: (index, units[name] or unit) for name, (index, unit) in places.items()}


def _cell(row: Row, index: int) -> str:
    return row[1][index] if index < len(row[1]) else ""


def _numbers(
    table: Table, rows: list[Row], headings: list[str], places: Places, delimiter: str
) -> Array:
    numbers = []
    for row in rows:
        if len(row[1]) > len(headings):
            hint = "; with decimal commas, separate cells by semicolons" if delimiter == "," else ""
            problem = f"has {len(row[1])} cells for {len(headings)} columns{hint}"
            raise table.error(row[0], problem)
        for name, (index, _) in places.items():
            number = plain_number(cell := _cell(row, index))
            if number is None or math.isinf(float(number.replace(",", "."))):
                shown = f"{cell!r:.40}" if cell else "empty"
                raise table.error(row[0], f"{name} is {shown}, not a finite number")
            numbers.append(number)
    marks = doubtful_marks(numbers, delimiter)
    for i, number in enumerate(numbers):
        if number[-4:-3] in marks and could_be_thousands(number):
            raise table.error(
                rows[i // len(places)][0],
                f"{list(places)[i % len(places)]} is {number}, which could have decimals or "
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
