"""Xacro. It runs code, so it is expanded only from a file that the user names."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.text_files import FilePath, read_text
from robotic_arm_ik.base.xml_files import Element, parse_xml, parseable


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


def read_xml(
    path: FilePath, arguments: Mapping[str, object] | None = None, notes: list[str] | None = None
) -> tuple[Element, str]:
    """The root element and the text of an XML file, expanded if its content is xacro.

    An argument that the file does not take is added to `notes`.
    """
    if arguments is not None and not isinstance(arguments, Mapping):
        raise InputError(f"xacro_args must be a dict of names and values, not {arguments!r:.60}")
    given, text = arguments or {}, read_text(path)
    root = parse_xml(text, str(path))
    known: set[str] = set()
    if is_xacro(root):
        from robotic_arm_ik.model.parsers.xacro_expansion import expand

        text, known = expand(text, Path(path).expanduser().absolute(), given)
        root = parse_xml(text, f"{path} (expanded)")
    if notes is not None:
        notes += [
            f"{path}: ignored: {unknown_name('xacro argument', name, sorted(known))}"
            for name in given
            if name not in known
        ]
    return root, parseable(text)
