import pytest

from robotic_arm_ik.base.jit import COMPILED

pytest.register_assert_rewrite("support")


def pytest_runtest_setup(item):
    if item.get_closest_marker("compiled") and not COMPILED:
        pytest.skip("too slow without Numba")
