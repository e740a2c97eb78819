"""After `robotic-arm-ik setup`, no feature has a kernel left to compile."""

import subprocess
import sys
from pathlib import Path

import pytest

LIST_THE_UNUSED = r"""
import importlib, pathlib, re
from robotic_arm_ik.precompile import precompile

list(precompile())
for file in pathlib.Path("robotic_arm_ik").rglob("*.py"):
    for name in re.findall(r"^@kernel\w*\ndef (\w+)", file.read_text("utf-8"), re.MULTILINE):
        module = importlib.import_module(".".join(file.with_suffix("").parts))
        print(file, name, bool(getattr(module, name).signatures))
"""


@pytest.mark.compiled
def test_every_kernel_is_in_a_part():
    command = [sys.executable, "-c", LIST_THE_UNUSED]
    kernels = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    lines = kernels.splitlines()
    assert lines and [line for line in lines if line.endswith("False")] == []
