"""Xacro. It runs code, so it is expanded only from a file that the user names."""

import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

from robotic_arm_ik.base.errors import FileError, InputError
from robotic_arm_ik.base.text_files import FilePath, read_text
from robotic_arm_ik.base.xml_files import Element, parse_xml, without_declaration
from robotic_arm_ik.model.packages import find_package

_XACRO_GLOBALS = threading.Lock()


def parse_arguments(words: Iterable[str]) -> dict[str, str]:
    """From `name:=value` words, as the xacro command takes them."""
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


def read_xml(path: FilePath, arguments: Mapping[str, object] | None = None) -> tuple[Element, str]:
    """The root element and the text of an XML file, expanded if its content is xacro."""
    text = read_text(path)
    root = parse_xml(text, str(path))
    if not is_xacro(root):
        return root, without_declaration(text)
    text = _expand(text, Path(path).expanduser().absolute(), arguments or {})
    return parse_xml(text, f"{path} (expanded)"), text


def _expand(text: str, path: Path, arguments: Mapping[str, object]) -> str:
    import xacro
    from xacro import substitution_args

    mappings = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in arguments.items()
    }
    with _XACRO_GLOBALS:
        # Xacro's own $(find) needs ROS and a built workspace; ours also finds a bare checkout.
        find_with_ros = substitution_args._eval_find
        substitution_args._eval_find = lambda name: str(find_package(name, path.parent))
        try:
            xacro.init_stacks(str(path))
            document = xacro.parse(without_declaration(text))
            xacro.process_doc(document, mappings=mappings)
            return without_declaration(document.toprettyxml(indent="  "))
        except Exception as error:  # an expression in the file can raise anything
            raise FileError(f"{path}: xacro failed: {' '.join(str(error).split())}") from None
        finally:
            substitution_args._eval_find = find_with_ros
