import sys

import pytest

from robotic_arm_ik.base.jit import COMPILED

pytest.register_assert_rewrite("support")


def pytest_runtest_setup(item):
    if module := getattr(item, "module", None):
        # Humble's pytest leaves this out, and Numba needs it for a kernel in a test file.
        sys.modules[module.__name__] = module
    if item.get_closest_marker("compiled") and not COMPILED:
        pytest.skip("too slow without Numba")
