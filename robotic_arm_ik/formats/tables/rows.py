"""Splits CSV into rows, finding its delimiter and its header by the columns that are wanted."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.formats.tables.columns import (
    Column,
    names_and_units,
    normalize_name,
    plain_number,
)

MAX_COLUMNS = 1000
MAX_TITLE_ROWS = 50

_DELIMITERS = (";", "\t", "|", " ", ",")  # a comma last, as it may be a decimal mark
_TOP = 1_000_000  # characters in which to look for the header
_END = "\n\x1e"  # a blank last line, unless an open quote takes it in

# Its line, and its cells. With lists, the garbage collector would take most of a long file's time.
Row = tuple[int, tuple[str, ...]]


def split_rows(text: str, source: str, delimiter: str) -> Iterator[Row]:
    """The rows that are not blank, less their empty last cells."""
    reader = csv.reader(io.StringIO(text + _END), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                raise csv.Error(f"more columns than the limit of {MAX_COLUMNS}")
            if cells and cells[-1].endswith(_END):
                raise csv.Error("a quote is never closed")
            cells = list(map(str.strip, cells))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, tuple(cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileError(f"{source}: row {line}: is not CSV: {error}") from None


def is_numeric(cells: Sequence[str]) -> bool:
    return all(map(plain_number, cells))


def find_header(text: str, source: str, wanted: Sequence[Column]) -> tuple[str, Row | None]:
    """The delimiter and the row that name the most columns; or no row, for bare numbers."""
    known = {normalize_name(name) for column in wanted for name in (column.name, *column.aliases)}
    top = text[:_TOP]
    found = [(*pair, mark) for mark in _DELIMITERS for pair in _candidates(top, mark, known)]
    if found:
        # A title may mention columns too: the header comes after it, and spaces count less.
        _, row, delimiter = max(found, key=lambda f: (f[0], f[2] != " ", f[1][0], f[2] == ","))
        return delimiter, row
    for delimiter in _DELIMITERS:
        rows = split_rows(top, source, delimiter)
        cells = next((cells for _, cells in rows if not cells[0].startswith("#")), None)
        if cells is None:
            raise FileError(f"{source}: is empty")
        if is_numeric(cells) and (len(cells) > 1 or delimiter == ","):
            return delimiter, None
    names = ", ".join(column.name for column in wanted)
    raise FileError(
        f"{source}: row 1: no header was found down to the limit of {MAX_TITLE_ROWS} rows; "
        f"name the columns from: {names}"
    )


def _candidates(text: str, delimiter: str, known: set[str]) -> Iterator[tuple[int, Row]]:
    """The rows that name columns, with how many. They end where the numbers begin."""
    has_candidate = False
    with suppress(FileError):
        for line, cells in islice(split_rows(text, "", delimiter), MAX_TITLE_ROWS):
            named = known & {
                normalize_name(name) for cell in cells for name, _ in names_and_units(cell)
            }
            numbers = sum(plain_number(cell) is not None for cell in cells)
            if has_candidate and numbers >= max(3, len(cells) / 2):
                return
            if named:
                has_candidate = True
                yield len(named), (line, cells)
