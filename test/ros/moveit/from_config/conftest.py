import os
from types import SimpleNamespace

import numpy as np
import pytest
from support.moveit_config import OTHERS, PROBLEMS, READY, ROOT, cobot_package, panda_package

from robotic_arm_ik import Arm
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.ros.bringup.graph import plan_graph


def pytest_collection_modifyitems(items):
    items[:] = [
        i for i in items if not ("test_other_controllers" in i.nodeid and "panda" in i.name)
    ]


def start_cobot(processes, folder, namespace):
    """As a real robot: simulators stand for its drivers, behind the controllers' names."""
    package, common = cobot_package(folder), {"namespace": namespace}
    processes.start(
        "sim_arm",
        urdf=ROOT / "examples" / "cobot_with_gripper.urdf.xacro",
        controller="arm_controller",
        initial_positions=READY,
        **common,
    )
    for name in OTHERS:  # with a streamed output, it serves no gripper_cmd
        driver = {"controller": f"{name}_controller", "output": "positions", "initial_positions": 0}
        processes.start("sim_arm", urdf=package / f"{name}.urdf", **driver, **common)
    arguments = {"moveit_config": str(package), "speed_scale": "1", **common}
    processes.start("arm_nodes", **arguments)
    return arguments, SimpleNamespace(arm="arm", both="arm_hand", palm="hand")


def start_panda(processes, folder, namespace):
    arguments = {"moveit_config": str(panda_package(folder)), "simulate": "true"}
    processes.start_graph(namespace=namespace, **arguments)
    return arguments, SimpleNamespace(arm="panda_arm", both="panda_arm_hand", palm="panda_hand")


@pytest.fixture(scope="package", params=["cobot", "panda"] if PROBLEMS else ["cobot"])
def graph(request, tmp_path_factory):
    from support.graph import Probe, Processes
    from support.move_group_interface import MoveGroupInterface

    start = start_cobot if request.param == "cobot" else start_panda
    namespace = f"config_{os.getpid()}_{request.param}"
    with Processes() as processes, Probe(namespace) as probe:
        arguments, names = start(processes, tmp_path_factory.mktemp("src"), namespace)
        taken = plan_graph(arguments).parameters
        arm = Arm.from_urdf(taken["urdf"], taken["base_link"], taken["tip_link"])
        processes.wait_ready()
        client = MoveGroupInterface(probe, arm.robot)
        probe.until_connected(arm)
        yield SimpleNamespace(
            probe=probe,
            processes=processes,
            namespace=namespace,
            client=client,
            arm=arm,
            names=names,
            home=probe.joints(arm),
            turn=np.eye(arm.dof)[0],
            empty=Scene(arm, taken["srdf"]),
        )


@pytest.fixture
def rig(graph):
    """The arm is at home, in an empty scene."""
    from moveit_msgs.msg import LinkPadding, PlanningScene
    from support.moveit import apply_scene

    arm, probe = graph.arm, graph.probe
    yield graph
    unpadded = [LinkPadding(link_name=link) for link in arm.robot.links]
    assert apply_scene(probe, PlanningScene(link_padding=unpadded))
    if abs(probe.joints(arm) - graph.home).max() > 1e-6:
        assert probe.outcome(probe.send_joints(arm, graph.home)).success
