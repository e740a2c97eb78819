"""Faults on real node processes. Each ends with the arm at rest and the next target working."""

import time

import numpy as np
import pytest
from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.action import ActionServer, GoalResponse
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from support.arms import load
from support.scenarios import assert_within_limits, beside, commands

from robotic_arm_ik import lie
from robotic_arm_ik.ros.conversions.messages import from_pose, seconds, to_time, xyz
from robotic_arm_ik.ros.runtime.node import LATCHED

ARM = load("industrial_arm")


def start_slow_move(probe):
    assert not probe.set_parameters("trajectory_node", speed_scale=0.3)
    stamp = probe.send_joints(ARM, beside(ARM, probe, 1.0))
    probe.accepted(stamp)
    probe.spin(0.5)
    return stamp


def assert_next_target_works(probe, arm=ARM):
    probe.wait(lambda: probe.at_rest(arm))
    probe.until_connected(arm)
    assert probe.outcome(probe.send_pose(arm.fk(probe.joints(arm) + 0.03))).success


def test_each_process_killed_in_mid_move_and_restarted(processes, probe, namespace):
    running = {}
    for name in ("tf_broadcaster", "arm_nodes", "sim_arm"):  # not the launch file's order
        running[name] = processes.start(name, namespace=namespace)
        processes.wait_ready()
    probe.until_connected(ARM)
    poses = probe.listen(PoseStamped, "tool/pose")
    for name, process in running.items():
        stamp = start_slow_move(probe)
        process.kill()
        if name == "sim_arm":
            assert probe.outcome(stamp).code in ("stale_joint_state", "no_controller")
        processes.start(name, namespace=namespace)
        processes.wait_ready()
        if name == "tf_broadcaster" and not probe.outcome(stamp).success:
            # Fast DDS can hold a publisher up for a second when its subscriber is killed.
            probe.joints(ARM)
            assert np.diff(probe.trace(ARM, seconds(stamp))[0]).max() > 0.4
            probe.trigger("resume")
        assert_next_target_works(probe)
        probe.wait(lambda: np.allclose(from_pose(poses[-1].pose), ARM.fk(probe.joints(ARM))))


def test_a_step_in_the_tools_frame_starts_at_the_arm_when_tf_lags(processes, probe, namespace):
    running = processes.start_graph(namespace=namespace)
    processes.wait_ready()
    probe.until_connected(ARM)
    assert not probe.set_parameters("ik_node", max_transform_age=60.0)
    running["tf_broadcaster"].terminate()
    assert running["tf_broadcaster"].wait(10) == 0
    start, step = beside(ARM, probe), lie.pose((0.0, 0.02, -0.02))
    assert probe.outcome(probe.send_joints(ARM, start)).success
    assert probe.outcome(probe.send_pose(step, ARM.tip)).success
    assert ARM.fk(probe.joints(ARM)) == pytest.approx(ARM.fk(start) @ step, abs=1e-5)


def test_shutting_down_in_mid_move_brakes(processes, probe, namespace):
    running = processes.start_graph(namespace=namespace)
    processes.wait_ready()
    probe.until_connected(ARM)
    sent = commands(probe)
    stamp = start_slow_move(probe)
    running["arm_nodes"].terminate()
    assert probe.outcome(stamp).state == "stopped" and probe.at_rest(ARM)
    assert_within_limits(sent[-1], ARM)
    assert np.abs(probe.joints(ARM) - sent[0].points[-1].positions).max() > 0.1
    assert running["arm_nodes"].wait(10) == 0


def test_nodes_that_end_leave_the_graph(processes, probe, namespace):
    running = processes.start_graph(namespace=namespace)
    processes.wait_ready()
    probe.until_connected(ARM)

    def offered():
        services = probe.node.get_service_names_and_types()
        return {name.split("/")[2] for name, _ in services if name.startswith(f"/{namespace}/")}

    assert {"stop", "sim_arm", "tf_broadcaster"} <= offered()
    for process in running.values():
        process.terminate()
    probe.wait(lambda: offered() == {"probe"}, timeout=10)  # DDS drops a silent node after 20 s


def test_a_second_simulator_refuses_to_start(processes, probe, namespace):
    processes.start("sim_arm", namespace=namespace)
    processes.wait_ready()
    processes.start("arm_nodes", namespace=namespace)
    processes.wait_ready()
    probe.until_connected(ARM)
    second = processes.start("sim_arm", namespace=namespace, wait_for_discovery=True)
    probe.wait(lambda: second.poll() is not None)
    assert second.returncode == 2 and "already published" in processes.log(second)


class Driver:
    """Joint states as a user's driver might publish them."""

    def __init__(self, probe):
        self.q, self.silent, self.rival = ARM.home, False, False
        self.velocity, self.since = np.zeros(6), 0.0
        self._publisher = probe.publisher(JointState, "joint_states", listeners=0)
        probe.node.create_timer(0.02, self._publish)

    def _publish(self):
        now, names = time.time(), ARM.joint_names
        q = (self.q + (now - self.since) * self.velocity).tolist()
        halves = [(names[3:], q[3:]), (["wheel", *names[2::-1]], [7.0, *q[2::-1]])]
        for part, positions in [] if self.silent else halves + self.rival * [(names, [1.0] * 6)]:
            state = JointState(name=part, position=positions, velocity=[np.nan] * len(part))
            state.header.stamp = to_time(now)
            self._publisher.publish(state)


def test_nodes_alone_with_joint_states_that_are_split_stop_or_go_bad(processes, probe, namespace):
    for name in ("ik_node", "trajectory_node", "tf_broadcaster"):
        processes.start(name, namespace=namespace)
    processes.wait_ready()
    sent, twists = commands(probe), probe.listen(TwistStamped, "tool/velocity")

    def answer(code):
        def ask():
            stamp = probe.send_pose(ARM.fk(ARM.home))
            probe.spin(0.15)
            heard = probe.statuses(stamp, "ik_status") + probe.statuses(stamp)
            return [outcome for outcome in heard if outcome.code == code]

        return probe.wait(ask)[0].message

    assert "joint_1" in answer("no_joint_state") and not sent
    driver = Driver(probe)
    probe.until_connected(ARM)
    driver.silent = True
    assert "old" in answer("stale_joint_state")
    driver.silent, driver.q = False, ARM.home * [1, np.nan, 1, 1, 1, 1]
    assert "NaN" in answer("no_joint_state")
    driver.q, driver.rival = ARM.home, True
    assert "rival" in answer("rival_joint_states")
    driver.rival = False
    probe.spin(1.1)
    probe.trigger("resume")
    probe.until_connected(ARM)
    assert all(np.isfinite(point.positions).all() for m in sent for point in m.points)

    driver.velocity, driver.since = 0.5 * np.eye(6)[0], time.time()
    probe.spin(1.0)
    moving = [message for message in twists if seconds(message.header.stamp) > driver.since]
    turning = np.median([xyz(message.twist.angular)[2] for message in moving])
    assert turning == pytest.approx(0.5, rel=0.2)


def test_a_controller_that_is_missing_rejects_or_disappears(processes, probe, namespace):
    processes.start("arm_nodes", urdf="industrial_arm", controller="jtc", namespace=namespace)
    driver = Driver(probe)
    processes.wait_ready()

    def answered(code):
        return probe.wait(
            lambda: probe.outcome(probe.send_joints(ARM, ARM.home + 0.3)).code == code
        )

    probe.wait(lambda: probe.publishers_of("trajectory_status"))
    probe.spin(0.3)
    answered("no_controller")
    server = ActionServer(
        probe.node,
        FollowJointTrajectory,
        "jtc/follow_joint_trajectory",
        lambda handle: None,
        goal_callback=lambda goal: GoalResponse.REJECT,
    )
    answered("controller_rejected")
    server.destroy()
    answered("no_controller")
    assert np.array_equal(driver.q, ARM.home)


def test_a_simulated_clock_that_pauses_and_jumps_back(processes, probe, namespace):
    clock, now, rate = probe.publisher(Clock, "/clock", listeners=0), [100.0], [1.0]

    def tick():
        now[0] += 0.01 * rate[0]
        clock.publish(Clock(clock=to_time(now[0])))

    def move(q):
        return probe.send_joints(ARM, q, stamp=now[0])

    def position():
        return probe.heard["joint_states"][-1].position[0]

    processes.start_graph(namespace=namespace, use_sim_time=True)
    poses = probe.listen(PoseStamped, "tool/pose")
    probe.node.create_timer(0.01, tick)
    processes.wait_ready()
    probe.wait(lambda: len(poses) > 50)
    assert 100 <= poses[-1].header.stamp.sec < 200
    assert "use_sim_time" in probe.outcome(probe.send_joints(ARM, ARM.home)).message
    stamp = move(ARM.home + 0.4)
    probe.accepted(stamp)
    rate[0] = 0.0
    probe.spin(1.0)
    assert len(probe.statuses(stamp)) == 1 and position() < ARM.home[0] + 0.39
    rate[0] = 1.0
    assert probe.outcome(stamp).success
    stamp = move(ARM.home - 1.0 * np.eye(6)[0])
    probe.accepted(stamp)
    probe.spin(0.3)
    now[0] -= 60
    assert probe.outcome(stamp).code == "clock_jump" and position() > ARM.home[0] - 0.9
    probe.spin(0.3)
    assert probe.outcome(move(ARM.home)).success


def test_a_new_description_in_mid_move(processes, probe, namespace):
    description = probe.publisher(String, "robot_description", LATCHED, listeners=0)
    description.publish(String(data="<robot"))
    processes.start("sim_arm", urdf="industrial_arm", controller="jtc", namespace=namespace)
    ours = processes.start("arm_nodes", controller="jtc", output="trajectory", namespace=namespace)
    probe.wait(lambda: "not well-formed" in processes.log(ours))
    description.publish(String(data=ARM.robot.urdf))
    processes.wait_ready()
    probe.until_connected(ARM)
    stamp = start_slow_move(probe)
    longer = ARM.robot.urdf.replace(
        "</robot>",
        '<link name="probe"/><joint name="mount" '
        'type="fixed"><parent link="tool0"/><child link="probe"/></joint></robot>',
    )
    description.publish(String(data=longer))
    assert probe.outcome(stamp).code == "new_description"
    probe.wait(lambda: processes.log(ours).count("ready: ") == 4)
    assert_next_target_works(probe)
    assert probe.outcome(probe.send_pose(np.eye(4), "probe")).success
