import os
from types import SimpleNamespace

import pytest

from robotic_arm_ik.trajectory.limit_check import first_violation
from robotic_arm_ik.trajectory.points import interpolate

SRDF = """<robot name="industrial_arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="tip" value="tool0"/>
  <group name="arm"><chain base_link="base_link" tip_link="${tip}"/></group>
  <group name="wrist"><joint name="joint_4"/><joint name="joint_5"/><joint name="joint_6"/></group>
  <group name="apart"><joint name="joint_1"/><joint name="joint_5"/></group>
  <disable_collisions link1="base_link" link2="link_3"/>
</robot>"""


@pytest.fixture(scope="package")
def graph(tmp_path_factory):
    # Imported here, since this file is also read where ROS is missing.
    from moveit_msgs import msg
    from moveit_msgs.action import ExecuteTrajectory, MoveGroup
    from support.graph import Probe, Processes
    from support.moveit import Action
    from support.moveit_requests import ACCELERATION, ARM, FLOOR, NAMES, SPEED
    from trajectory_msgs.msg import JointTrajectory

    from robotic_arm_ik.ros.conversions.messages import from_trajectory

    folder, namespace = tmp_path_factory.mktemp("config"), f"requests_{os.getpid()}"
    (folder / "arm.srdf.xacro").write_text(SRDF)
    rates = f"{{max_velocity: {SPEED}, max_acceleration: {ACCELERATION}}}"
    limits = "joint_limits:\n" + "".join(f"  {name}: {rates}\n" for name in NAMES)
    (folder / "joint_limits.yaml").write_text(limits)
    with Processes() as processes, Probe(namespace) as probe:
        processes.start_graph(
            moveit="true",
            namespace=namespace,
            srdf=folder / "arm.srdf.xacro",
            joint_limits=folder / "joint_limits.yaml",
            floor_height=FLOOR,
        )
        commands = probe.listen(JointTrajectory, "joint_trajectory")
        probe.listen(msg.DisplayTrajectory, "display_planned_path")
        processes.wait_ready()
        move = Action(probe, MoveGroup, "move_action")
        execute = Action(probe, ExecuteTrajectory, "execute_trajectory")
        probe.until_connected(ARM)
        yield SimpleNamespace(probe=probe, move=move, execute=execute, commands=commands)
        # Whatever the tests sent, every command kept the limits.
        limits = ARM.limits.replace(velocity=1.002 * SPEED, acceleration=1.002 * ACCELERATION)
        for command in commands:
            assert (
                first_violation(interpolate(from_trajectory(command).points(NAMES)), limits) is None
            )


@pytest.fixture
def probe(graph):
    from moveit_msgs import msg
    from support.moveit import apply_scene
    from support.moveit_requests import ARM, HOME

    probe = graph.probe
    if abs(probe.joints(ARM) - HOME).max() > 1e-6:
        assert probe.outcome(probe.send_joints(ARM, HOME)).success
    yield probe
    assert apply_scene(probe, msg.PlanningScene())
