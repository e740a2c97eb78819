"""What the cells of a CSV file mean: names and units in its header, numbers below."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

_DEGREE = math.pi / 180


class Quantity(Enum):
    """What a column measures, with the SI value of each unit that its heading may name."""

    LENGTH = (("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254))
    ANGLE = (("rad", 1.0), ("radians", 1.0), ("deg", _DEGREE), ("degrees", _DEGREE), ("°", _DEGREE))
    TIME = (("s", 1.0), ("sec", 1.0), ("seconds", 1.0), ("ms", 0.001))
    NUMBER = (("unitless", 1.0),)

    @property
    def units(self) -> dict[str, float]:
        return dict(self.value)


@dataclass(frozen=True)
class Column:
    name: str
    quantity: Quantity
    aliases: tuple[str, ...] = ()


UNITS = {unit for quantity in Quantity for unit in quantity.units}

_BRACKETED_UNIT = re.compile(r"(.+?)\s*[(\[（［](.*)[)\]）］]")
_TRAILING_UNIT = re.compile(r"(.+)[\s_/](\S+)")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*(?!\1)[.,]\d+")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_FORMULA_STARTS = tuple("=+-@\t\r\n")
# What a spreadsheet would rewrite as a number or a date: 007, 1e5, 1.10, 3-4.
_LOOKS_NUMERIC = re.compile(r"0\d+|\d{16,}|\d+([-./:,eE]\d+)+")


def escape_cell(name: str) -> str:
    """Puts an apostrophe before a name that a spreadsheet, or our reader, would not keep."""
    at_risk = name.lstrip(" ").startswith(_FORMULA_STARTS) or _LOOKS_NUMERIC.fullmatch(name)
    is_like_comment = name.startswith("#") and not name[1:2].isdigit()
    return f"'{name}" if at_risk or is_like_comment else name


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and escape_cell(cell[1:]) == cell else cell


def normalize_name(name: str) -> str:
    """Gives the same text for the ways in which people write one name.

    >>> {normalize_name(name) for name in ("Joint 1", "joint_1", "JOINT-1")}
    {'joint1'}
    """
    return re.sub(r"[\s_.#-]+", "", unicodedata.normalize("NFKC", name).casefold())


def names_and_units(heading: str) -> list[tuple[str, str]]:
    """The (name, unit) pairs that a heading may stand for, the plainest first."""
    heading = unescape_cell(heading)
    found = [(heading, "")]
    if bracketed := _BRACKETED_UNIT.fullmatch(heading):
        found.append((bracketed[1], bracketed[2].strip().lower()))
    elif (trailing := _TRAILING_UNIT.fullmatch(heading)) and trailing[2].lower() in UNITS:
        found.append((trailing[1], trailing[2].lower()))
    return found


def plain_number(cell: str) -> str | None:
    """The cell with an ASCII sign and no grouping, if it is a number."""
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    if _NUMBER.fullmatch(text):
        return text
    grouped = _GROUPED.fullmatch(text)
    return text.replace(grouped[1], "") if grouped else None


def ambiguous_separators(numbers: Iterable[str], delimiter: str) -> str:
    """The marks that, in a file with these numbers, might group thousands as in 1,234."""
    certain, seen = set(), set()
    for number in numbers:
        mark = "," if "," in number else "." if "." in number else ""
        seen.add(mark)
        if mark not in certain and not could_be_thousands(number):
            certain.add(mark)
    comma_is_decimal = "." not in seen and ("," in certain or delimiter == ";")
    return ("." if "," in seen else "") + ("" if comma_is_decimal else ",")


def could_be_thousands(number: str) -> bool:
    return _THOUSANDS_OR_DECIMALS.fullmatch(number) is not None
