"""ArmClient ends every call with a true reason, and drives both kinds of gripper."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import control_msgs.action
import pytest
from rclpy.action import ActionServer
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from support.arms import load

from robotic_arm_ik.ros import ArmClient
from robotic_arm_ik.ros.client import arm_observer
from robotic_arm_ik.ros.conversions.messages import to_time

ARM = load("desk_arm")


@pytest.fixture
def begin(namespace):
    """Begins a call of the client in a thread, so that the probe can spin meanwhile."""
    with ThreadPoolExecutor() as pool, ArmClient(namespace) as client:
        yield lambda name, *arguments: pool.submit(getattr(client, name), *arguments)


def ended(probe, call):
    probe.wait(call.done)
    return call.result()


def test_a_move_ends_when_the_nodes_restart_in_its_middle(processes, probe, namespace, begin):
    settings = {"urdf": "desk_arm", "speed_scale": 0.02, "namespace": namespace}
    nodes = processes.start_graph(**settings)["arm_nodes"]
    processes.wait_ready()
    move = begin("move_joints", [2, *ARM.home[1:]])
    probe.wait(lambda: probe.joints(ARM)[0] > ARM.home[0] + 1e-3)
    nodes.kill()
    processes.start("arm_nodes", **settings)
    outcome = ended(probe, move)
    assert (outcome.state, outcome.code) == ("failed", "no_answer")
    assert "restarted" in outcome.message


def serve_stop(probe, success=True):
    def answer(_, response):
        response.success, response.message = success, "the node's own words"
        return response

    probe.node.create_service(Trigger, "stop", answer)


def report(probe, state_at):
    """Publishes `state_at(time)`, a stamp and positions by name, as a driver would."""
    publisher = probe.node.create_publisher(JointState, "joint_states", 10)

    def publish():
        stamp, positions = state_at(time.time())
        state = JointState(name=list(positions), position=list(positions.values()))
        state.header.stamp = to_time(stamp)
        publisher.publish(state)

    probe.node.create_timer(0.01, publish)


@pytest.mark.parametrize(
    ("state_at", "code", "words"),
    [
        (lambda t: (t, {"a": math.copysign(3.1415, math.sin(90 * t))}), "stopped", "at rest"),
        (lambda t: (t, {"a": 0.0, "b": 0.1 * t % 100}), "not_stopped", "still moves b"),
        (lambda t: (5.0, {"a": 0.0}), "not_stopped", "no fresh joint state for a"),
        (lambda t: (t, {}), "not_stopped", "no fresh joint state"),
    ],
    ids=["at rest where it wraps", "moving", "one state repeated", "no states"],
)
def test_stop_reports_what_the_joint_states_show(probe, begin, monkeypatch, state_at, code, words):
    monkeypatch.setattr(arm_observer, "_LONGEST_BRAKING", arm_observer._FIRST_STATE_TIMEOUT)
    serve_stop(probe)
    report(probe, state_at)
    outcome = ended(probe, begin("stop"))
    assert (outcome.success, outcome.code) == (code == "stopped", code) and words in outcome.message


def test_a_stop_that_the_node_cannot_promise_fails(probe, begin):
    serve_stop(probe, success=False)
    report(probe, lambda t: (t, {"a": 0.0}))
    outcome = ended(probe, begin("stop"))
    assert str(outcome) == "failed (not_stopped): the node's own words"


def test_stop_judges_the_whole_chain_and_nothing_else(processes, probe, namespace, begin):
    reported = dict(zip(ARM.joint_names, ARM.home))
    report(probe, lambda t: (t, {**reported, "wheel": t % 100}))
    processes.start_graph(urdf="desk_arm", output="trajectory", namespace=namespace)
    probe.wait(lambda: probe.node.count_subscribers(f"/{namespace}/joint_target"), 300)
    assert ended(probe, begin("stop")).code == "stopped"
    del reported["elbow"]
    probe.spin(0.1)
    assert ended(probe, begin("stop")).code == "not_stopped"


def serve_gripper(probe, kind):
    """A gripper that stalls at 4 mm. Gives the list of the commands that it gets."""
    action, commands = getattr(control_msgs.action, kind, None), []
    if action is None:
        pytest.xfail(f"this ROS 2 has no {kind}")

    def execute(goal):
        commands.append(goal.request.command)
        goal.abort()  # as a controller does without allow_stalling
        if kind == "GripperCommand":
            return action.Result(position=0.004, stalled=True)
        return action.Result(state=JointState(position=[0.004]), stalled=True)

    ActionServer(probe.node, action, "gripper_cmd", execute)
    return commands


@pytest.mark.parametrize("kind", ["GripperCommand", "ParallelGripperCommand"])
def test_grip_uses_the_served_action_type_and_a_nonzero_effort(
    processes, probe, namespace, begin, kind
):
    commands = serve_gripper(probe, kind)
    report(probe, lambda t: (t, dict(zip(ARM.joint_names, ARM.home))))
    processes.start_graph(urdf="desk_arm", output="trajectory", namespace=namespace)
    probe.wait(lambda: probe.node.count_subscribers(f"/{namespace}/joint_target"), 300)
    assert str(ended(probe, begin("grip", 0.001))) == "succeeded (stalled): the gripper is at 0.004"
    assert not probe.set_parameters("trajectory_node", gripper_effort=5)
    assert ended(probe, begin("grip", 0.002)).success and ended(probe, begin("grip", 0, 9)).success
    if kind == "GripperCommand":
        sent = [(command.position, command.max_effort) for command in commands]
    else:
        sent = [(*command.position, *command.effort) for command in commands]
    assert sent == [(0.001, 3.0), (0.002, 5.0), (0.0, 9.0)]  # the joint's limit is 15 N


def test_without_a_known_effort_a_parallel_gripper_keeps_its_own(probe, begin):
    commands = serve_gripper(probe, "ParallelGripperCommand")
    assert ended(probe, begin("grip", 0.001)).success
    assert not commands[0].effort
