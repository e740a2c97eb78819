"""A pytest plugin that leaves the machine to a test that is marked `alone`.

Such a test loads a core on purpose. Beside another test on a busy machine, its nodes would fall
behind their input, and then they rightly stop the arm.
"""

import fcntl
import os

import pytest

# Any two paths serve as locks, if all workers have the same ones.
_queue, _machine = (os.open(path, os.O_RDONLY) for path in (os.path.dirname(__file__), __file__))
_KEPT = "keeps_the_machine"


def _is_alone(item):
    return item is not None and item.get_closest_marker("alone") is not None


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item, nextitem):
    if not hasattr(item, _KEPT):
        fcntl.flock(_queue, fcntl.LOCK_EX)  # or a waiting test could be passed over for ever
        fcntl.flock(_machine, fcntl.LOCK_EX if _is_alone(item) else fcntl.LOCK_SH)
        fcntl.flock(_queue, fcntl.LOCK_UN)
    yield
    if _is_alone(item) and _is_alone(nextitem):
        setattr(nextitem, _KEPT, True)
    else:
        fcntl.flock(_machine, fcntl.LOCK_UN)
