"""Two users' set-ups, against sim_arm started apart from our graph, as a driver would be."""

import os
import time

import numpy as np
import pytest
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from support.arms import BUNDLED, REAL, load, source
from support.graph import Probe, Processes
from support.scenarios import beside
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robotic_arm_ik import IKSolver
from robotic_arm_ik.ros import ArmClient
from robotic_arm_ik.ros.conversions.messages import to_duration
from robotic_arm_ik.ros.runtime.node import LATCHED

CONTROLLER = "scaled_joint_trajectory_controller"
INDUSTRIAL = "ur5e" if "ur5e" in REAL else "industrial_arm"
HOBBY = "so101" if "so101" in REAL else "desk_arm"


@pytest.fixture(scope="module")
def graph():
    """The driver and the description are the robot's own; we are told only the controller."""
    namespace, arm = f"cell_{os.getpid()}", load(INDUSTRIAL)
    with Processes() as processes, Probe(namespace) as probe:
        probe.publisher(String, "robot_description", LATCHED, 0).publish(
            String(data=arm.robot.urdf)
        )
        processes.start("sim_arm", controller=CONTROLLER, namespace=namespace)
        ours = processes.start_graph(controller=CONTROLLER, namespace=namespace)
        assert "sim_arm" not in ours
        processes.wait_ready()
        assert "the scene is empty" in processes.log(ours["arm_nodes"])
        if INDUSTRIAL not in BUNDLED:
            probe.wait(lambda: probe.publishers_of("trajectory_status"))
            probe.joints(arm)
            assert probe.outcome(probe.send_joints(arm, arm.home)).code == "unchecked_links"
            assert not probe.set_parameters("trajectory_node", allow_unchecked_links=True)
        probe.until_connected(arm)
        yield probe


@pytest.fixture
def cell(graph):
    probe = graph
    yield probe, load(INDUSTRIAL)
    probe.set_parameters("sim_arm", speed_factor=1.0, lag=0.0, path_tolerance=0.0)
    probe.set_parameters("trajectory_node", speed_scale=1.0, stall_timeout=5.0)
    probe.trigger("resume")
    probe.wait(lambda: probe.at_rest(load(INDUSTRIAL)))


def test_a_real_arm_starts_slow_and_gets_no_second_publishers(cell):
    probe, arm = cell
    stamp = probe.send_joints(arm, arm.home + 0.04)
    slow = float(probe.accepted(stamp).details["duration"])
    assert probe.outcome(stamp).success
    assert not probe.set_parameters("trajectory_node", speed_scale=1.0)
    stamp = probe.send_joints(arm, arm.home)
    assert float(probe.accepted(stamp).details["duration"]) == pytest.approx(slow / 10, rel=0.05)
    assert probe.outcome(stamp).success
    assert probe.publishers_of("robot_description") == probe.publishers_of("joint_states") == 1
    on_tf = [*map(probe.node.get_publishers_info_by_topic, ("/tf", "/tf_static"))]
    assert probe.node.get_namespace() not in {i.node_namespace for infos in on_tf for i in infos}


def test_a_change_of_branch_is_refused_unless_allowed(cell):
    probe, arm = cell
    solver, here = IKSolver(arm), probe.joints(arm)
    targets = arm.fk(np.random.default_rng(0).uniform(-2, 2, (500, arm.dof)))
    stamps = (
        probe.send_pose(target)
        for target in targets
        if solver.solve(target, seed=here).success
        and not solver.solve(target, seed=here, branch=solver.branch(here)).success
    )
    assert any(probe.outcome(stamp).code == "branch_change" for stamp in stamps)
    assert np.array_equal(probe.joints(arm), here)


def test_blending_and_braking_follow_the_speed_slider(cell):
    probe, arm = cell
    probe.set_parameters("trajectory_node", speed_scale=1.0)
    probe.set_parameters("sim_arm", speed_factor=0.3)
    began = time.time()
    first = probe.send_joints(arm, beside(arm, probe, 0.8))
    probe.spin(1.2)
    second = probe.send_joints(arm, arm.home)
    assert probe.outcome(first).state == "preempted"
    probe.spin(0.6)
    probe.trigger("stop")
    assert probe.outcome(second).state == "stopped" and probe.at_rest(arm)
    times, positions = probe.trace(arm, began)
    speeds = np.abs(positions[5:] - positions[:-5]) / (times[5:] - times[:-5])[:, None]
    assert (speeds / arm.limits.velocity).max() < 0.35


def test_a_pause_is_waited_out_and_a_long_stall_latches(cell):
    probe, arm = cell
    probe.set_parameters("trajectory_node", speed_scale=1.0, stall_timeout=2.0)
    stamp = probe.send_joints(arm, beside(arm, probe, 0.5))
    probe.accepted(stamp)
    probe.set_parameters("sim_arm", speed_factor=0.0)
    probe.spin(1.0)
    probe.set_parameters("sim_arm", speed_factor=1.0)
    assert probe.outcome(stamp).success
    probe.set_parameters("sim_arm", speed_factor=0.0)
    assert probe.outcome(probe.send_joints(arm, arm.home)).code == "stalled"
    probe.spin(0.2)
    probe.set_parameters("sim_arm", speed_factor=1.0)
    assert probe.at_rest(arm)
    assert probe.outcome(probe.send_joints(arm, arm.home)).code == "latched"


@pytest.mark.parametrize(
    ("flaws", "code"),
    [({"path_tolerance": 0.02}, "controller_aborted"), ({}, "tracking_error")],
)
def test_an_abort_or_a_blocked_arm_latches(cell, flaws, code):
    probe, arm = cell
    probe.set_parameters("sim_arm", lag=500.0, **flaws)
    outcome = probe.outcome(probe.send_joints(arm, beside(arm, probe, 0.6)))
    assert (outcome.state, outcome.code) == ("failed", code)
    probe.spin(0.3)
    stuck = probe.joints(arm)
    probe.set_parameters("sim_arm", lag=0.0)
    probe.spin(0.2)
    assert probe.joints(arm) == pytest.approx(stuck, abs=0.01)
    assert probe.outcome(probe.send_joints(arm, arm.home)).code == "latched"
    probe.trigger("resume")
    assert probe.outcome(probe.send_joints(arm, arm.home)).success


def test_the_simulators_action_gives_feedback_and_takes_preemption_and_cancels(cell):
    probe, arm = cell
    client = ActionClient(
        probe.node, FollowJointTrajectory, f"{CONTROLLER}/follow_joint_trajectory"
    )
    probe.wait(client.server_is_ready)
    feedback = []

    def answer(future):
        probe.wait(future.done)
        return future.result()

    def send(names):
        end = JointTrajectoryPoint(positions=list(arm.home + 0.3), time_from_start=to_duration(5))
        goal = FollowJointTrajectory.Goal(
            trajectory=JointTrajectory(joint_names=names, points=[end])
        )
        return answer(client.send_goal_async(goal, feedback.append))

    assert not send(list("abcdef")).accepted
    first, second = send(arm.joint_names), send(arm.joint_names)
    assert answer(first.get_result_async()).result.error_code == -1
    assert probe.wait(lambda: feedback)[0].feedback.joint_names == arm.joint_names
    assert answer(second.cancel_goal_async()).goals_canceling
    assert answer(second.get_result_async()).status == 5 and probe.at_rest(arm)
    client.destroy()


@pytest.mark.parametrize(
    ("output", "message_type", "topic"),
    [("positions", Float64MultiArray, "commands"), ("joint_state", JointState, "joint_commands")],
)
def test_a_sagging_hobby_arm_on_a_stream(output, message_type, topic, processes, probe, namespace):
    arm, (urdf, base, tip) = load(HOBBY), source(HOBBY)
    gripper = "gripper" if HOBBY == "so101" else "gripper_joint"
    both = {"urdf": urdf, "base_link": base, "tip_link": tip, "gripper_joint": gripper}
    both.update(namespace=namespace, output=output, controller="driver")
    processes.start("sim_arm", sag=0.045, lag=0.03, **both)
    ours = processes.start_graph(allow_unchecked_links=True, speed_scale=0.7, rate=50, **both)
    processes.wait_ready()
    sent = probe.listen(message_type, f"driver/{topic}")
    probe.wait(lambda: probe.publishers_of(f"driver/{topic}"))
    opening = arm.robot.joints[gripper].upper * 0.8
    with ArmClient(namespace) as client:
        assert client.move_to(arm.fk(arm.home + 0.2)).success
        assert client.grip(opening).code == "solved"
        assert client.grip(100.0).state == "refused"
        assert client.move_joints(arm.home).success
    assert probe.publishers_of("gripper_cmd/_action/status") == 1
    probe.spin(0.1)
    stamp = probe.send_joints(arm, arm.home + np.eye(arm.dof)[0])
    probe.accepted(stamp)
    probe.spin(0.7)
    ours["arm_nodes"].terminate()
    assert probe.outcome(stamp).state == "stopped"
    probe.spin(0.1)
    samples = np.array([list(m.data if output == "positions" else m.position) for m in sent])
    assert samples[-1, -1] == opening and samples[-1, 0] < arm.home[0] + 0.9
    steps = np.abs(np.diff(samples[:, :-1], axis=0)) / arm.limits.velocity
    assert steps.max() <= 0.05 * 0.7 and steps[-1].max() < steps.max() / 5


def test_open_loop_commands_a_driver_that_says_nothing(processes, probe, namespace):
    arm, sent = load("desk_arm"), probe.listen(Float64MultiArray, "commands")
    processes.start_graph(
        urdf="desk_arm",
        namespace=namespace,
        output="positions",
        open_loop=True,
        initial_positions=arm.home.tolist(),
        command_joints=arm.joint_names[::-1],
    )
    processes.wait_ready()
    probe.until_connected(arm)
    assert probe.outcome(probe.send_joints(arm, arm.home + 0.02)).success
    assert sent[0].data[::-1] == pytest.approx(arm.home, abs=1e-5)
    assert probe.joints(arm) == pytest.approx(arm.home + 0.02)
    assert sent[-1].data[::-1] == pytest.approx(arm.home + 0.02)
