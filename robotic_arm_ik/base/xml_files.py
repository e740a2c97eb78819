"""Parses XML into elements that know their line, within limits on size and nesting."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.base.text_files import MAX_TEXT_BYTES

MAX_DEPTH = 100
MAX_ELEMENTS = 50_000

_DECLARATION = re.compile(r"<\?xml\s[^>]{0,200}\?>")
_COMMENT = re.compile(r"<!--(.*?)(-->|\Z)", re.DOTALL)
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\w+);)")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_VALUE = re.compile(r"""(=\s*(?:"[^"<]*"|'[^'<]*'))(?=(\w?))""")
_DASHES = re.compile(r"-(?=-|\Z)")


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    place: str  # file:line
    children: list["Element"] = field(default_factory=list)

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def first(self, tag: str) -> "Element":
        """The first such child, or an empty one, whose attributes all take their defaults."""
        return next(iter(self.all(tag)), None) or Element(tag, {}, self.place)

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def error(self, owner: str, problem: str) -> FileError:
        return FileError(f"{self.place}: {owner}: {problem}")

    def text(self, name: str, owner: str) -> str:
        """An attribute that must be there. `owner` says in errors whose it is."""
        value = self.attributes.get(name, "").strip()
        if not value:
            raise self.error(owner, f"needs <{self.tag} {name}=...>")
        return value

    def numbers(self, name: str, owner: str, count: int, default: Any = None) -> tuple[float, ...]:
        if default is not None and not self.attributes.get(name, "").strip():
            return tuple(default)
        text = self.text(name, owner)
        try:
            values = tuple(float(word) for word in text.replace("−", "-").split())
        except ValueError:
            values = ()
        if len(values) != count or not all(map(math.isfinite, values)):
            wanted = "a finite number" if count == 1 else f"{count} finite numbers"
            hint = "; use decimal points, and spaces between numbers" if "," in text else ""
            raise self.error(owner, f'<{self.tag} {name}="{text:.60}"> must be {wanted}{hint}')
        return values

    def number(self, name: str, owner: str, default: float | None = None) -> float:
        return self.numbers(name, owner, 1, None if default is None else [default])[0]


def parseable(text: str) -> str:
    """Removes what urdfdom accepts and expat does not, and keeps the line numbers.

    That is a declaration after a blank line or a comment, `--` inside a comment, a bare `&`,
    control characters, and attributes with no space between them.
    """
    text = _CONTROL.sub(" ", text if "<!ENTITY" in text else _BARE_AMPERSAND.sub("&amp;", text))
    text = _VALUE.sub(lambda found: found[1] + " " * len(found[2]), text)
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text.lstrip("\ufeff"), 1)
    return _COMMENT.sub(lambda found: f"<!--{_DASHES.sub('=', found[1])}{found[2]}", text)


def parse_xml(text: str, source: str, notes: list[str] | None = None) -> Element:
    """The root element. `source` names the text in messages.

    With `notes`, anything after the root element is reported there and ignored, as in urdfdom.
    """
    if len(text) > MAX_TEXT_BYTES:
        raise FileError(f"{source}: is larger than the limit of {MAX_TEXT_BYTES / 1e6:g} MB")
    parser = expat.ParserCreate()
    parser.specified_attributes = True  # a DTD's defaults could multiply the text
    open_elements = [Element("", {}, source)]
    references = text.count("&")
    count = 0

    def refuse(problem: str) -> FileError:
        return FileError(f"{source}:{parser.CurrentLineNumber}: {problem}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        if count > MAX_ELEMENTS:
            raise refuse(f"has more elements than the limit of {MAX_ELEMENTS}")
        if len(open_elements) > MAX_DEPTH:
            raise refuse(f"is nested deeper than the limit of {MAX_DEPTH}")
        element = Element(tag, attributes, f"{source}:{parser.CurrentLineNumber}")
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def declare_entity(name: str, _: bool, value: str | None, *__: object) -> None:
        if value is None or "&" in value or len(text) + len(value) * references > MAX_TEXT_BYTES:
            raise refuse(f"entity {name!r} is over the limit: it must be short, plain text")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.EntityDeclHandler = declare_entity
    try:
        parser.Parse(parseable(text).encode(errors="replace"), True)
    except expat.ExpatError as error:
        place, reason = f"{source}:{error.lineno}", expat.ErrorString(error.code)
        if notes is None or not count or len(open_elements) > 1:
            raise FileError(f"{place}: is not well-formed XML: {reason}") from None
        notes.append(f"{place}: the rest of the file, after the root element's end, is ignored")
    return open_elements[0].children[0]
