"""Imports Numba, and says what to do where that fails."""

import os
import sys
import warnings
from functools import cache
from importlib import import_module
from types import ModuleType

from robotic_arm_ik.base.fetched_packages import SETUP_ADVICE, import_advice, preferring


def import_numba() -> ModuleType:
    """Import Numba without letting it see `coverage`: it fails beside that of Ubuntu 24.04."""
    is_hidden = os.environ.get("NUMBA_JIT_COVERAGE", "0") == "0"
    coverage = sys.modules.get("coverage")
    if is_hidden:
        sys.modules["coverage"] = None  # type: ignore[assignment]
    try:
        with preferring("numba"):
            return import_module("numba")
    finally:
        if coverage is not None:
            sys.modules["coverage"] = coverage
        elif is_hidden:
            del sys.modules["coverage"]


def numba_works() -> bool:
    """Whether kernels are compiled. If Numba is missing or broken, a warning says so."""
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        return False
    try:
        import_numba()
    except Exception as error:  # a clash between package versions can raise anything
        warnings.warn(
            "robotic_arm_ik runs as plain Python, about 100 times slower than with Numba, "
            f"because {import_advice(error)}",
            RuntimeWarning,
            stacklevel=2,
        )
        return False
    return True


@cache
def warn_of_unknown_numba() -> None:
    warnings.warn(
        "This version of Numba lacks an interface that robotic_arm_ik uses to save time, so its "
        "kernels are compiled again at every start, which can take several minutes. "
        f"For a tested version, {SETUP_ADVICE}",
        RuntimeWarning,
        stacklevel=2,
    )
