"""Results go to stdout or a file, and messages for people go to stderr."""

import sys
from collections.abc import Sequence

from robotic_arm_ik.formats.output_files import write_atomically

NO_SOLUTION = 1  # exit code


def format_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def print_message(message: str) -> None:
    print(message, file=sys.stderr)


def write_result(text: str, name: str | None) -> None:
    if name and name != "-":
        write_atomically(text.encode(), name)
    else:
        sys.stdout.write(text)
