"""tf_broadcaster beside a driver that is not ours."""

import itertools

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import JointState
from support.arms import load


def test_the_tool_has_a_twist_although_the_driver_sends_zeros(processes, probe, namespace):
    arm, node = load("industrial_arm"), processes.start("tf_broadcaster", namespace=namespace)
    twists, ticks = probe.listen(TwistStamped, "tool/velocity"), itertools.count(1)
    processes.wait_ready()

    def turn_the_first_joint():
        time = 0.02 * next(ticks)
        state = JointState(name=arm.joint_names, velocity=[0.0] * 6)
        state.position = [0.5 * time, 0.0, 0.0, 0.0, 0.0, 0.0]
        probe.send("joint_states", state, stamp=time)
        probe.spin(0.02)
        return len(twists) > 10

    probe.wait(turn_the_first_joint)
    twist, radius = twists[-1].twist, np.hypot(*arm.fk(np.zeros(6))[:2, 3])
    assert twist.angular.z == pytest.approx(0.5)
    assert np.hypot(twist.linear.x, twist.linear.y) == pytest.approx(0.5 * radius)
    assert processes.log(node).count("differences of the positions") == 1
