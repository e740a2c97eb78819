"""Messages as RViz can draw them, and as they are read at a glance. Its font has only ASCII."""

import re
import textwrap
import unicodedata

_LINE = 40  # characters
# A number with its unit, unless it is part of a name or a setting's value.
_FIGURE = re.compile(r"(?<![\w.=/-])(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)(°| m\b(?!/)|(?![\w/-]|\.\d))")
_SIGNS = str.maketrans({"°": " deg", "·": " ", "≤": "<=", "≥": ">=", "±": "+/-"})


def marker_text(message: str) -> str:
    """Rounds the figures, spells the rest in ASCII, and breaks the lines."""
    letters = unicodedata.normalize("NFKD", _FIGURE.sub(_rounded, message).translate(_SIGNS))
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return textwrap.fill(unaccented.encode("ascii", "replace").decode(), _LINE)


def _rounded(figure: re.Match[str]) -> str:
    number, unit = float(figure[1]), figure[2]
    if unit == "°":
        return f"{_short(number)} deg"
    if unit:
        return f"{_short(1000 * number)} mm" if abs(number) < 1 else f"{round(number, 2):g} m"
    return (
        figure[1]
        if figure[1].isdigit()
        else f"{round(number, 3 if abs(number) < 1 else 2) + 0.0:g}"
    )


def _short(number: float) -> str:
    """A whole number from 10 on, and below that two digits."""
    return f"{number:.0f}" if abs(number) >= 9.95 else f"{number:.2g}"
