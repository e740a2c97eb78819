"""The velocities that come of a driver's messages."""

import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik.execution.joint_states import JointStates

PERIOD = 0.02


def after(positions, velocities):
    """The last velocity of a joint, and whether its driver counts as filling in zeros."""
    joints = JointStates(load("industrial_arm").robot)
    for index, (q, q_dot) in enumerate(zip(positions, velocities), start=1):
        joints.update(["joint_1"], [q], [q_dot], index * PERIOD, index * PERIOD)
    return joints.velocities(["joint_1"])[0], bool(joints.zero_filled)


@pytest.mark.parametrize("speed", [0.5, -0.01])
def test_zeros_from_a_joint_that_moves_give_way_to_differences(speed):
    assert after(speed * PERIOD * np.arange(50), np.zeros(50)) == (pytest.approx(speed), True)


def test_a_velocity_that_is_not_zero_is_believed_again():
    assert after(0.01 * np.arange(12), [0] * 10 + [0.4, 0]) == (0, False)


@pytest.mark.parametrize("positions", [[0, 0.0015] * 50, [0] * 10 + [1]], ids=["noise", "reset"])
def test_zeros_from_a_joint_at_rest_are_believed(positions):
    assert after(positions, np.zeros(len(positions))) == (0, False)
