"""The same scenarios, through the launch file."""
# ruff: noqa: E402

import os

import pytest

pytest.importorskip("launch_ros", reason="launch_ros is not installed")
launch_pytest = pytest.importorskip("launch_pytest")

from ament_index_python import get_packages_with_prefixes
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from support.arms import load
from support.graph import COMPILING, ROOT, Probe
from support.scenarios import SCENARIOS

from launch import LaunchDescription

if "robotic_arm_ik" not in get_packages_with_prefixes():
    pytest.skip("launch needs the package built by colcon and sourced", allow_module_level=True)

NAMESPACE = f"launched_{os.getpid()}"


@launch_pytest.fixture(scope="module")
def launched():
    source = PythonLaunchDescriptionSource(str(ROOT / "launch" / "arm.launch.py"))
    included = IncludeLaunchDescription(source, launch_arguments=[("namespace", NAMESPACE)])
    return LaunchDescription([included, launch_pytest.actions.ReadyToTest()])


@pytest.mark.launch(fixture=launched)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_through_the_launch_file(scenario):
    arm = load("industrial_arm")
    with Probe(NAMESPACE) as probe:
        probe.wait(lambda: probe.node.count_subscribers(f"/{NAMESPACE}/target_pose"), COMPILING)
        probe.until_connected(arm)
        scenario(probe, arm)
