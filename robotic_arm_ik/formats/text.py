"""Numbers, tables and objects as text."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from typing import Any

from robotic_arm_ik.formats.tables.columns import escape_cell


def format_number(value: float, decimals: int = 7) -> str:
    """By default, enough decimals that a printed pose can be solved again."""
    return f"{round(value, decimals) + 0.0:.{decimals}f}".rstrip("0").rstrip(".")


def as_json(answer: dict[str, Any]) -> str:
    return json.dumps(answer, default=lambda array: array.tolist(), allow_nan=False) + "\n"


def as_csv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(escape_cell, header))
    writer.writerows(
        [escape_cell(c) if isinstance(c, str) else format_number(c, 10) for c in r] for r in rows
    )
    return text.getvalue()
