"""Node scenarios run on real processes, on this machine only and in a ROS domain of their own."""

import gc
import itertools
import os
import random

import pytest
from support import forked
from support.arms import load
from support.browser import NO_BROWSER
from support.octomaps import NO_OCTOMAP

from robotic_arm_ik import Planner
from robotic_arm_ik.base.jit import COMPILED
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.ros.bringup.supervisor import discovery, missing_ros


def own_domain():
    """One that differs between the workers of a run, and from any that a command picks."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
    first = random.Random(os.environ.get("PYTEST_XDIST_TESTRUNUID")).randrange(17)
    return str(215 + (first + worker) % 17)


os.environ.update(discovery(private=True), ROS_DOMAIN_ID=own_domain())
_numbers = itertools.count()

if missing_ros() and os.environ.get("ROBOTIC_ARM_IK_REQUIRE_ROS"):
    raise RuntimeError(f"the node scenarios must run here, but: {missing_ros()}")


_NEED_NO_ROS = ("test_graph.py", "test_moveit_config.py", "test_layout.py", "test_frame_tree.py")


def pytest_configure(config):
    if not missing_ros():
        config.pluginmanager.import_plugin("support.machine")


def pytest_collectstart(collector):
    """Without ROS, skips a module before it is imported. Humble's pytest has this hook too."""
    is_module = isinstance(collector, pytest.Module) and "test_" in collector.name
    if is_module and missing_ros() and not collector.name.endswith(_NEED_NO_ROS):
        collector.collect = lambda: pytest.skip(
            f"the nodes are not tested: {missing_ros()}", allow_module_level=True
        )


def pytest_itemcollected(item):
    """The tests of a file may share a graph, so they stay with one worker."""
    item.add_marker(pytest.mark.xdist_group(item.location[0]))


def pytest_collection_modifyitems(items):
    """Within a file, tests on its `graph` go last: it runs from then until the file ends."""
    items[:] = [
        item
        for _, in_file in itertools.groupby(items, lambda item: item.location[0])
        for item in sorted(in_file, key=lambda item: "graph" in item.fixturenames)
    ]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """With ROS at hand, a skipped scenario fails, unless it lacks a URDF, a browser or OctoMap."""
    report = (yield).get_result()
    excuses = "ROBOTIC_ARM_IK_REAL_ARMS", NO_BROWSER, NO_OCTOMAP
    excused = any(why in str(report.longrepr) for why in excuses)
    if report.skipped and os.environ.get("ROBOTIC_ARM_IK_REQUIRE_ROS") and not excused:
        report.outcome = "failed"


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    """Once and here, not by each process of the first graph against a test's patience."""
    arm = load("industrial_arm")
    Planner(arm, Scene(arm)).warm_up(detours=COMPILED)
    gc.freeze()  # or a full collection would silence a test that plays a driver or a camera


@pytest.fixture(scope="session", autouse=True)
def fork_server(compiled_kernels):
    forked.start_server()


@pytest.fixture
def namespace():
    """One for each test, as ended processes linger in discovery."""
    return f"arm_{os.getpid()}_{next(_numbers)}"


@pytest.fixture
def processes():
    from support.graph import Processes

    with Processes() as started:
        yield started


@pytest.fixture
def probe(namespace):
    from support.graph import Probe

    with Probe(namespace) as node:
        yield node
