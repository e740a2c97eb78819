"""On real node processes, the command never jumps and a stop is never given up."""

import math
import time

import numpy as np
import pytest
from control_msgs.msg import JointTrajectoryControllerState
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger
from support.arms import load
from support.graph import COMPILING
from support.reference_steps import reference_steps
from support.rig import as_path
from trajectory_msgs.msg import JointTrajectory

from robotic_arm_ik.ros.conversions.messages import from_trajectory, seconds, to_time
from robotic_arm_ik.ros.runtime.status import read_status
from robotic_arm_ik.simulation.arm import SimulatedArm

ARM = load("industrial_arm")
TURN = np.eye(ARM.dof)[0]


def await_targets(probe):
    """As `wait_ready` does, but the probe's own timers run on."""
    topic = probe.node.resolve_topic_name("target_pose")
    probe.wait(lambda: probe.node.count_subscribers(topic), COMPILING)


@pytest.mark.parametrize("output", ["action", "trajectory"])
def test_blends_and_stops_do_not_step_the_reference(output, processes, probe, namespace):
    arguments = {"urdf": "industrial_arm", "controller": "jtc", "namespace": namespace}
    processes.start("sim_arm", **arguments)
    processes.start("arm_nodes", output=output, speed_scale=0.3, **arguments)
    states = probe.listen(JointTrajectoryControllerState, "jtc/controller_state")
    processes.wait_ready()
    probe.until_connected(ARM)
    probe.accepted(probe.send_joints(ARM, ARM.home + 2.5 * TURN))
    probe.spin(0.8)
    states.clear()
    for count in range(8):
        last = probe.send_joints(ARM, ARM.home + 2.5 * TURN + 0.02 * (-1) ** count)
        probe.accepted(last)
        probe.spin(0.08)
    probe.trigger("stop")
    assert probe.outcome(last).state == "stopped"
    assert max(abs(state.reference.velocities[0]) for state in states) > 0.5
    assert reference_steps(states).max() < 5e-4

    # One client's good request is not lost behind another's bad ones.
    probe.trigger("resume")
    goal = probe.joints(ARM) + 0.02
    good, *bad = (probe.send_joints(ARM, q) for q in [goal, *[ARM.limits.upper + 1] * 20])
    assert probe.outcome(good).success
    assert {probe.outcome(stamp).state for stamp in bad} == {"refused"}


class SilentDriver:
    """A trajectory controller that runs on while it is cut off from the network."""

    def __init__(self, probe):
        self.sim, self.is_silent, self._time = SimulatedArm(ARM, ARM.home - 2.5 * TURN), False, 0.0
        self._states = probe.publisher(JointState, "joint_states", listeners=0)
        probe.node.create_subscription(JointTrajectory, "jtc/joint_trajectory", self._follow, 10)
        probe.node.create_timer(0.01, self._step)

    def _follow(self, message):
        if self.is_silent:
            return
        self._step()
        points = from_trajectory(message).points(ARM.joint_names)
        self.sim.follow(as_path(ARM, points), self._time, seconds(message.header.stamp))

    def _step(self):
        earlier, self._time = self._time, time.time()
        self.sim.step(self._time - earlier)
        if not self.is_silent:
            positions, velocities = self.sim.state()
            state = JointState(name=ARM.joint_names, position=positions, velocity=velocities)
            state.header.stamp = to_time(self._time)
            self._states.publish(state)


def test_a_stop_without_feedback_says_so_and_goes_on(processes, probe, namespace):
    driver = SilentDriver(probe)
    arguments = {"urdf": "industrial_arm", "controller": "jtc", "output": "trajectory"}
    processes.start("arm_nodes", namespace=namespace, **arguments)
    await_targets(probe)
    probe.until_connected(ARM)
    stamp = probe.send_joints(ARM, ARM.home + 2.5 * TURN)
    probe.accepted(stamp)
    probe.spin(0.5)
    driver.is_silent = True
    assert probe.outcome(stamp).state == "failed"
    answer = probe.call(Trigger, "stop", Trigger.Request())
    assert not answer.success and "may still be moving" in answer.message
    driver.is_silent = False
    statuses = probe.heard["trajectory_status"]
    probe.wait(lambda: "at rest now" in read_status(statuses[-1]).message)
    assert probe.at_rest(ARM) and driver.sim.q[0] < 0.0


def test_a_joint_that_is_reported_within_half_a_turn(processes, probe, namespace, tmp_path):
    urdf, q = tmp_path / "endless.urdf", ARM.home + 3.0 * TURN
    urdf.write_text(
        ARM.robot.urdf.replace('"joint_1" type="revolute"', '"joint_1" type="continuous"')
    )
    sent = probe.listen(Float64MultiArray, "servo/commands")
    states = probe.publisher(JointState, "joint_states", listeners=0)

    def report():
        first, *others = sent[-1].data if sent else q.tolist()
        state = JointState(
            name=ARM.joint_names, position=[math.remainder(first, math.tau), *others]
        )
        state.header.stamp = to_time(time.time())
        states.publish(state)

    probe.node.create_timer(0.02, report)
    arguments = {"controller": "servo", "output": "positions", "speed_scale": 0.3}
    processes.start("arm_nodes", urdf=urdf, namespace=namespace, **arguments)
    await_targets(probe)
    probe.until_connected(ARM)
    assert probe.outcome(probe.send_pose(ARM.fk(q + 0.5 * TURN))).success
    firsts = [message.data[0] for message in sent]
    assert firsts[-1] == pytest.approx(3.5) and abs(np.diff(firsts)).max() < 0.06


def test_the_first_target_on_a_simulated_clock(processes, probe, namespace):
    clock, began = probe.publisher(Clock, "/clock", listeners=0), time.monotonic()

    def now():
        return 100.0 + time.monotonic() - began

    probe.node.create_timer(0.01, lambda: clock.publish(Clock(clock=to_time(now()))))
    processes.start_graph(namespace=namespace, use_sim_time=True)
    await_targets(probe)
    assert probe.outcome(probe.send_pose(ARM.fk(ARM.home + 0.05), stamp=now())).success
