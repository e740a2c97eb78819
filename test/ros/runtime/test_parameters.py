"""Parameters that change what the nodes take the robot and its cell to be."""

import pytest
from support.arms import load
from support.graph import ROOT

from robotic_arm_ik.ros.runtime.parameters import Settings

URDF = (ROOT / "urdf" / "industrial_arm.urdf").read_text()
ARM = load("industrial_arm")
SOFT = '<safety_controller soft_lower_limit="-0.2" soft_upper_limit="0.2" k_velocity="1"/><limit'
CEILING = """<link name="room"/><joint name="mount" type="fixed"><parent link="room"/>
<child link="{}"/><origin xyz="0 0 {}" rpy="3.141592653589793 0 0"/></joint></robot>"""


def test_a_parameter_of_another_node_is_an_error_and_not_its_default():
    settings = Settings(urdf="cobot")
    assert (settings.replace(urdf="desk_arm").urdf, settings.urdf) == ("desk_arm", "cobot")
    with pytest.raises(AttributeError, match="speed_scale"):
        _ = settings.speed_scale


@pytest.mark.parametrize(
    ("executable", "parameters", "code"),
    [
        ("arm_nodes", {"moveit": "true"}, "joint_limit"),
        ("moveit_bridge", {}, "joint_limit"),
        ("moveit_bridge", {"soft_limits": False}, "solved"),
    ],
)
def test_soft_limits_count_with_moveit(
    processes, probe, namespace, tmp_path, executable, parameters, code
):
    (urdf := tmp_path / "arm.urdf").write_text(URDF.replace("<limit", SOFT, 1))
    processes.start("sim_arm", urdf=urdf, namespace=namespace)
    processes.start(executable, parameters, urdf=urdf, namespace=namespace)
    processes.wait_ready()
    probe.until_connected(ARM)
    assert probe.outcome(probe.send_joints(ARM, [0.3, *ARM.home[1:]])).code == code


def test_a_ceiling_arm_keeps_off_a_floor_in_the_roots_frame(processes, probe, namespace, tmp_path):
    height = ARM.fk(ARM.home)[2, 3] + 0.3
    urdf = tmp_path / "arm.urdf"
    urdf.write_text(URDF.replace("</robot>", CEILING.format(ARM.robot.root, height)))
    floor = {"floor_height": 0, "floor_frame": "room"}
    processes.start_graph(urdf=urdf, base_link=ARM.base, namespace=namespace, **floor)
    processes.wait_ready()
    probe.until_connected(ARM)
    straight = [0, 0, -1.5, 0, 0, 0]
    assert ARM.fk(straight)[2, 3] > height
    refusal = probe.outcome(probe.send_joints(ARM, straight))
    assert refusal.code == "collision" and "floor" in refusal.message
