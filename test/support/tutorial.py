"""Follows the tutorial as a reader does: saves its files, and runs its code and commands."""

import re
import shlex
from pathlib import Path

from robotic_arm_ik.cli.main import main

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text("utf-8")


def enter(folder, monkeypatch):
    """Works in a folder that has the examples, and the files that the reader is told to save."""
    monkeypatch.chdir(folder)
    Path("examples").symlink_to(ROOT / "examples")
    for name, text in re.findall(r"Save this.*? as `(.*?)`.*?```yaml\n(.*?)```", PAGE, re.DOTALL):
        Path(name).write_text(text)


def follow(step, names, start=None):
    """Runs one numbered step. `start` gets the words of a command that would not end by itself."""
    (text,) = re.findall(rf"^## {step}\. .*?(?=^## )", PAGE, re.DOTALL | re.MULTILINE)
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", "").splitlines():
            program, *words = shlex.split(line)
            assert program == "robotic-arm-ik"
            if words[0] in ("up", "view"):
                start(words)
            else:
                assert main(words) == 0, line
