"""Runs the xacro library on our own file reader and package lookup, so that it needs no ROS."""

import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from xml.dom import minidom

import xacro
from xacro import substitution_args

from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.base.text_files import read_text
from robotic_arm_ik.base.xml_files import parse_xml, parseable
from robotic_arm_ik.model.parsers.packages import find_package

MAX_MACRO_CALLS = 5000

# Stands for a package that is missing. That matters only if xacro reads from it: meshes and
# simulator settings may be absent.
_MISSING = "/missing-package/"
_XACRO_GLOBALS = threading.Lock()


class _Arguments(dict[str, str]):
    """Remembers which names the description declares or reads."""

    def __init__(self, given: Mapping[str, object]) -> None:
        for name, value in given.items():
            self[name] = str(value).lower() if isinstance(value, bool) else str(value)
        self.known: set[str] = set()

    def __contains__(self, name: object) -> bool:
        self.known.add(str(name))
        return super().__contains__(name)

    def __getitem__(self, name: str) -> str:
        self.known.add(name)
        return super().__getitem__(name)


def expand(text: str, path: Path, given: Mapping[str, object]) -> tuple[str, set[str]]:
    """The expanded text of the file at `path`, and the names of the arguments that it takes."""
    arguments = _Arguments(given)
    with _XACRO_GLOBALS, _hooked(path.parent):
        try:
            xacro.init_stacks(str(path))
            document = minidom.parseString(parseable(text))
            xacro.process_doc(document, mappings=arguments)
            expanded = parseable(document.toprettyxml(indent="  "))
        except FileError:
            raise
        except Exception as error:  # an expression in the file can raise anything
            raise _explained(error, path) from None
    return re.sub(f"(file://)?{_MISSING}", "package://", expanded), arguments.known


@contextmanager
def _hooked(near: Path) -> Iterator[None]:
    call_macro, calls = xacro.handle_macro_call, 0

    def counted_call(node: Any, *context: Any) -> Any:
        nonlocal calls
        calls += node.tagName.startswith("xacro:")
        if calls > MAX_MACRO_CALLS:
            raise xacro.XacroException(f"more macro calls than the limit of {MAX_MACRO_CALLS}")
        return call_macro(node, *context)

    def find(package: str) -> str:
        try:
            return str(find_package(package, near))
        except FileError:
            return _MISSING + package

    with ExitStack() as restore:
        for names, name, ours in (
            (vars(xacro), "parse", _parse_included),
            (vars(xacro), "handle_macro_call", counted_call),
            (vars(substitution_args), "_eval_find", find),
            (substitution_args._eval_dict, "find", find),
        ):
            restore.callback(names.update, {name: names[name]})
            names[name] = ours
        yield


def _parse_included(_: None, filename: str) -> minidom.Document:
    if not Path(filename).exists():
        xacro.filestack.pop()
        # By this inner error, xacro knows that it may skip an optional include.
        raise xacro.XacroException("cannot include", exc=FileNotFoundError(filename))
    text = read_text(filename)
    parse_xml(text, filename)  # holds it to the stated limits
    return minidom.parseString(parseable(text))


def _explained(error: Exception, path: Path) -> FileError:
    problem = " ".join(str(error).split())
    if missing := re.search(rf"{_MISSING}([\w-]+)", problem):
        problem = (
            f"package {missing[1]!r} was not found; source its workspace, or add the folder "
            "above it to ROS_PACKAGE_PATH"
        )
    elif undefined := re.match(r"Undefined substitution argument (\S+)", problem):
        problem = f"the argument {undefined[1]!r} has no default; give {undefined[1]}:=VALUE"
    elif "recursion depth" in problem:
        problem = "a macro or an include calls itself without end"
    if xacro.macrostack:
        problem += f" (in macro {xacro.macrostack[-1].body.getAttribute('name')!r})"
    elif xacro.filestack[-1] != str(path):
        problem += f" (in {xacro.filestack[-1]})"
    return FileError(f"{path}: xacro failed: {problem}")
