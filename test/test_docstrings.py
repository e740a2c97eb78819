"""Runs the examples in the package's docstrings, and checks that the public ones are complete."""

import doctest
import inspect
import re
from dataclasses import is_dataclass
from enum import Enum
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PUBLIC_FOLDERS = (
    "",
    ".lie",
    ".ik",
    ".trajectory",
    ".collision",
    ".planning",
    ".servo",
    ".programs",
    ".formats.programs",
)
CHECKS_INPUT = re.compile(r"\braise |\b_?as_\w+\(|\._configuration\(|\._named\(")
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("robotic_arm_ik/**/*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_give_what_they_show(name, tmp_path, monkeypatch):
    if name.startswith("robotic_arm_ik.ros."):
        pytest.importorskip("rclpy")
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.testmod(import_module(name), verbose=False, optionflags=flags).failed == 0


def public_calls():
    """Each function and class that a core folder exports, and each public method of those."""
    folders = [import_module(f"robotic_arm_ik{folder}") for folder in PUBLIC_FOLDERS]
    calls = {}
    for folder in folders:
        for found in (getattr(folder, name) for name in folder.__all__ if name != "Motion"):
            if callable(found) and not (inspect.isclass(found) and issubclass(found, Enum)):
                calls[found.__name__] = found
    for owner in [found for found in calls.values() if inspect.isclass(found)]:
        for name in (name for name in dir(owner) if name == "__call__" or name[0] != "_"):
            member = getattr(owner, name)
            module = getattr(member, "__module__", None) or ""
            is_method = inspect.isroutine(member) and callable(member)  # no cached_property
            if is_method and module.startswith("robotic_arm_ik"):
                calls[member.__qualname__] = member
    return calls


def missing_parts(call):
    """What a Google-style docstring leaves out, by the call's signature and source."""
    text = inspect.getdoc(call) or ""
    if not re.match(r"[A-Z`].*\.$", text.partition("\n")[0]):
        return ["a first sentence"]
    if inspect.isclass(call) and issubclass(call, Exception):
        return []
    signature = inspect.signature(call)
    names = [name for name in signature.parameters if name != "self"]
    missing = [name for name in names if not re.search(rf"^    \**{name}: ", text, re.MULTILINE)]
    returns = not inspect.isclass(call) and signature.return_annotation is not None
    if returns and names and not re.search(r"^Return|^Yields:", text, re.MULTILINE):
        missing.append("Returns:")
    code = call
    if inspect.isclass(call):
        code = vars(call).get("__post_init__") or (not is_dataclass(call) and call.__init__)
    source = inspect.getsource(code) if inspect.isfunction(code) else ""
    if CHECKS_INPUT.search(source) and "Raises:" not in text:
        missing.append("Raises:")
    return missing


def test_every_public_call_documents_its_arguments_result_and_errors():
    calls = public_calls()
    assert {"Arm.fk", "Scene.add", "Planner", "minimum_snap", "exp"} <= calls.keys()
    assert {name: parts for name, call in calls.items() if (parts := missing_parts(call))} == {}


def test_an_incomplete_docstring_is_noticed():
    def scaled(q, factor) -> float:
        """Scale a value.

        Args:
            q: The value.
        """
        raise NotImplementedError

    assert missing_parts(scaled) == ["factor", "Returns:", "Raises:"]
    assert missing_parts(lambda: None) == ["a first sentence"]
