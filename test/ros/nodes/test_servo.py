"""The servo on real nodes: moveit_servo's topics and services, the client, `jog` and a joystick."""

import os
import pty
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from control_msgs.msg import JointJog
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TwistStamped
from moveit_msgs.srv import ServoCommandType
from sensor_msgs.msg import Joy
from std_srvs.srv import SetBool
from support.arms import load
from support.graph import PATIENCE, Probe, Processes

from examples.joystick import to_twist
from robotic_arm_ik import lie
from robotic_arm_ik.ros import ArmClient
from robotic_arm_ik.ros.client.connection import Connection
from robotic_arm_ik.ros.conversions.messages import to_pose
from robotic_arm_ik.ros.runtime.status import read_status
from robotic_arm_ik.view.session import Session

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
START = np.array([0, 0.2, 0.2, 0, 1.1, 0])
JOINTS, TWISTS, POSES = (
    f"servo_node/{name}_cmds" for name in ("delta_joint", "delta_twist", "pose_target")
)


@pytest.fixture(scope="module")
def graph():
    namespace = f"servo_{os.getpid()}"
    with Processes() as processes, Probe(namespace) as probe:
        nodes = processes.start_graph(namespace=namespace, servo=True, servo_max_linear_speed=0.25)
        processes.wait_ready()
        probe.until_connected(ARM)
        probe.listen(DiagnosticArray, "servo_status")
        yield SimpleNamespace(probe=probe, name=namespace, log=processes.log(nodes["arm_nodes"]))


@pytest.fixture
def probe(graph):
    probe = graph.probe
    probe.wait(lambda: probe.at_rest(ARM, 0.15))
    assert probe.outcome(probe.send_joints(ARM, START)).success
    probe.heard["servo_status"].clear()
    return probe


def twist(x=0.0, y=0.0, z=0.0, frame=""):
    message = TwistStamped()
    message.header.frame_id, linear = frame, message.twist.linear
    linear.x, linear.y, linear.z = x, y, z
    return message


def repeat(probe, send, until):
    probe.wait(lambda: (send(), probe.spin(0.02), until())[-1])


def travel(probe):
    return (ARM.fk(probe.joints(ARM)) - ARM.fk(START))[:3, 3]


def statuses(probe):
    return [read_status(message) for message in probe.heard["servo_status"]]


def top_velocity(probe, send):
    """The joints and their velocities at full speed, in a stream that goes on for 0.15 rad."""
    first = len(states := probe.heard["joint_states"])
    repeat(probe, send, lambda: abs(np.array(states[-1].position[:6]) - START).max() > 0.15)
    probe.wait(lambda: probe.at_rest(ARM, 0.15))
    moving = [state for state in states[first:] if any(state.velocity)]
    state = sorted(moving, key=lambda state: np.linalg.norm(state.velocity))[len(moving) * 3 // 4]
    return np.array(state.position[:6]), np.array(state.velocity[:6])


def test_twists_are_unitless_and_capped_and_take_their_frames_axes(graph, probe):
    assert "at most 0.25 m/s and 4 rad/s" in graph.log
    state = top_velocity(probe, lambda: probe.send(TWISTS, twist(y=0.5)))
    assert ARM.twist(*state) == pytest.approx([0, 0, 0, 0, 0.2, 0], abs=0.003)
    assert probe.outcome(probe.send_joints(ARM, START)).success
    state = top_velocity(
        probe, lambda: probe.send(TWISTS, twist(y=1.0, frame=f"{graph.name}/tool0"))
    )
    assert ARM.twist(*state, "body") == pytest.approx([0, 0, 0, 0, 0.25, 0], abs=0.003)
    assert "the tool is at its speed limit" in [status.message for status in statuses(probe)]


def test_joints_are_jogged_by_name(probe):
    message = JointJog(joint_names=[ARM.joint_names[3]], velocities=[-1.0])
    assert top_velocity(probe, lambda: probe.send(JOINTS, message))[1] == pytest.approx(
        [0, 0, 0, -0.5, 0, 0], abs=0.003
    )


def test_a_limit_that_is_lowered_while_the_nodes_run_binds_the_servo(probe):
    message = JointJog(velocities=[1.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    assert not probe.set_parameters("trajectory_node", max_velocity=[0.3])
    _, q_dot = top_velocity(probe, lambda: probe.send(JOINTS, message))
    assert not probe.set_parameters("trajectory_node", max_velocity=[100.0])
    assert q_dot[0] == pytest.approx(0.3, abs=0.003)


def test_nodes_without_the_servo_load_none_of_it():
    code = (
        "import sys, robotic_arm_ik.ros.nodes.arm_nodes;"
        "sys.exit('robotic_arm_ik.servo' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", code]) == 0


def test_a_pose_is_reached(probe):
    message = PoseStamped(pose=to_pose(lie.pose((0.03, -0.04, 0.02)) @ ARM.fk(START)))
    is_there = lambda: np.allclose(travel(probe), (0.03, -0.04, 0.02), atol=1e-4)  # noqa: E731
    repeat(probe, lambda: probe.send(POSES, message), is_there)


@pytest.mark.parametrize(
    ("topic", "message", "age", "words"),
    [
        (TWISTS, twist(z=1.0), 0.3, "stale"),
        (TWISTS, twist(z=1.0), -5.0, "stale"),
        (TWISTS, twist(x=np.nan, z=1.0), 0, "finite"),
        (TWISTS, twist(z=1.0, frame="nowhere"), 0, "nowhere"),
        (JOINTS, JointJog(joint_names=["elbow"], velocities=[1.0]), 0, "elbow"),
        (JOINTS, JointJog(velocities=[1.0]), 0, "shape"),
        (JOINTS, JointJog(displacements=[1.0] * 6), 0, "displacements"),
    ],
)
def test_a_bad_command_is_refused_and_moves_nothing(probe, topic, message, age, words):
    repeat(
        probe,
        lambda: probe.send(topic, message, time.time() - age),
        lambda: any(words in status.message for status in statuses(probe)),
    )
    assert probe.joints(ARM) == pytest.approx(START)


def test_the_client_jogs_in_si_units_and_stop_latches(graph, probe):
    with ArmClient(graph.name) as client:
        state = top_velocity(probe, lambda: client.jog([0, 0, 0, 0, -0.2, 0]))
        assert ARM.twist(*state) == pytest.approx([0, 0, 0, 0, -0.2, 0], abs=0.003)
        assert client.stop().success
        before = probe.joints(ARM)
        repeat(probe, lambda: None, lambda: client.jog([0, 0, 0, 0, 0.2, 0]).code == "latched")
        assert client.resume().success
    assert probe.joints(ARM) == pytest.approx(before)


def test_a_joystick_moves_the_arm_only_while_its_button_is_held(probe):
    joy = Joy(axes=[0.0, 0.0, 0.0, 1.0], buttons=[0] * 11)
    assert to_twist(joy) == to_twist(Joy()) == TwistStamped()
    joy.buttons[9] = 1
    repeat(probe, lambda: probe.send(TWISTS, to_twist(joy)), lambda: travel(probe)[2] > 0.02)


def test_the_keyboard_moves_the_arm_and_shows_the_pose(graph, probe):
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "robotic_arm_ik", "jog", "--namespace", graph.name]
    with subprocess.Popen(command, stdin=terminal, stderr=subprocess.PIPE, text=True) as jog:
        try:
            repeat(probe, lambda: os.write(keyboard, b"f"), lambda: travel(probe)[2] < -0.02)
            os.write(keyboard, b"q")
            shown = jog.communicate(timeout=PATIENCE)[1]
        finally:
            jog.kill()
            os.close(keyboard), os.close(terminal)
    assert jog.returncode == 0 and travel(probe)[:2] == pytest.approx([0, 0], abs=1e-4)
    assert f"{ARM.fk(START)[0, 3]:.3f}" in shown and "follows the command" in shown


def test_the_view_drags_the_arm_with_the_servo(graph, probe):
    with Connection(graph.name) as connection:
        session = Session(connection.wait_for_arm(print))
        session.set_servo(True)
        target = lie.pose((0, 0.05, 0)) @ ARM.fk(START)
        drag = lambda: (session.set_target(target), session.update())  # noqa: E731
        repeat(probe, drag, lambda: travel(probe)[1] > 0.049)
        assert session.status.headline == "Servo"


def test_pause_and_switch_choose_what_counts(probe):
    def is_refused(words):
        refused = lambda: any(words in status.message for status in statuses(probe))  # noqa: E731
        repeat(probe, lambda: probe.send(TWISTS, twist(z=1.0)), refused)
        return np.allclose(probe.joints(ARM), START)

    def switch(kind):
        request = ServoCommandType.Request(command_type=kind)
        return probe.call(ServoCommandType, "servo_node/switch_command_type", request).success

    def pause(is_paused):
        probe.spin(0.15)  # for the last command to be read, or to expire
        return probe.call(
            SetBool, "servo_node/pause_servo", SetBool.Request(data=is_paused)
        ).success

    assert pause(True) and is_refused("paused") and pause(False)
    assert switch(ServoCommandType.Request.POSE) and is_refused("switch_command_type")
    assert not switch(7) and switch(ServoCommandType.Request.TWIST)
    repeat(probe, lambda: probe.send(TWISTS, twist(z=1.0)), lambda: travel(probe)[2] > 0.01)
