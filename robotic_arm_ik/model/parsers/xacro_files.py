"""Xacro. It runs code, so it is expanded only from a file that the user names."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from robotic_arm_ik.base.errors import FileError, InputError
from robotic_arm_ik.base.text_files import FilePath, read_text
from robotic_arm_ik.base.xml_files import Element, parse_xml, parseable

_CONTENT = ("link", "joint", "group", "group_state", "disable_collisions")


def parse_arguments(words: Iterable[str]) -> dict[str, str]:
    """Reads `name:=value` words, as the xacro command takes them."""
    arguments = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"a xacro argument is written name:=value, not {word!r}")
        arguments[name.removesuffix(":")] = value
    return arguments


def is_xacro(root: Element) -> bool:
    declared = "xmlns:xacro" in root.attributes
    return any(
        element.tag.startswith("xacro:")
        or (declared and any("${" in text or "$(" in text for text in element.attributes.values()))
        for element in root.walk()
    )


def needs_expansion(root: Element) -> bool:
    """Whether the description makes no sense without xacro.

    Plain URDF or SRDF with a tag left over does make sense, and urdfdom takes it.
    """
    content = [child for child in root.children if child.tag in _CONTENT]
    texts = (text for child in content for e in child.walk() for text in e.attributes.values())
    macros = (macro.attributes.get("name") for macro in root.all("xacro:macro"))
    return is_xacro(root) and (
        all(child.tag == "link" for child in content)
        or any("${" in text or "$(arg" in text for text in texts)
        or not {child.tag for child in root.children}.isdisjoint(f"xacro:{m}" for m in macros)
    )


def read_xml(
    path: FilePath, arguments: Mapping[str, object] | None, notes: list[str]
) -> tuple[Element, str, set[str]]:
    """An XML file's root element and text, expanded if it is xacro, and the arguments it takes."""
    if arguments is not None and not isinstance(arguments, Mapping):
        raise InputError(f"xacro_args must be a dict of names and values, not {arguments!r:.60}")
    text = read_text(path)
    root = parse_xml(text, str(path), notes)
    if not is_xacro(root):
        return root, parseable(text), set()
    from robotic_arm_ik.model.parsers.xacro_expansion import expand

    try:
        text, known = expand(text, Path(path).expanduser().absolute(), arguments or {})
    except FileError as error:
        if ".xacro" in Path(path).suffixes or needs_expansion(root):
            raise
        notes.insert(0, f"{error}; the file is read without its xacro tags")
        return root, parseable(text), set()
    return parse_xml(text, f"{path} (expanded)"), text, known
