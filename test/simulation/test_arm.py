import numpy as np
import pytest
from scipy.interpolate import BPoly
from support.arms import load

from robotic_arm_ik import InputError
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.simulation.arm import Flaws, SimulatedArm

ARM = load("desk_arm")
NAMES, ZERO, SOME = ARM.joint_names, [0.0] * 4, [0.1, 0.2, 0.3, 0.4]


@pytest.mark.parametrize(
    ("path", "start", "cause"),
    [
        (JointPath([], [1.0], [SOME]), 0, "no value for base_yaw"),
        (JointPath([*NAMES[:3], "knee"], [1.0], [SOME]), 0, "knee"),
        (JointPath(NAMES, [], []), 0, "no points"),
        (JointPath(NAMES, [1.0], [SOME[:3]]), 0, "3 positions for 4"),
        (JointPath(NAMES, [1.0, 1.0], [ZERO, SOME]), 0, "strictly increase"),
        (JointPath(NAMES, [1.0], [SOME], [[2e-7, 0, 0, 0]]), 0, "velocity must be zero"),
        (JointPath(NAMES, [1.0], [SOME], has_efforts=True), 0, "effort"),
        (JointPath(NAMES, [1.0], [SOME]), 98.0, "in the past"),
    ],
)
def test_it_rejects_what_the_real_controller_rejects(path, start, cause):
    sim = SimulatedArm(ARM, np.zeros(4))
    with pytest.raises(InputError, match=cause):
        sim.follow(path, now=100.0, start=start)
    sim.step(1.0)
    assert not sim.q.any()


@pytest.mark.parametrize("orders", [1, 2, 3])
def test_it_interpolates_by_lines_cubics_or_quintics_from_the_arms_state(orders):
    middle = np.array([SOME, [0.5, -0.2, 0.1, 0.0], [1.0, 0.0, -2.0, 0.3]])[:orders]
    end = np.array([[0.3] * 4, ZERO, ZERO])[:orders]
    expected = BPoly.from_derivatives([0, 0.5, 1.2], [np.zeros((orders, 4)), middle, end])
    sim = SimulatedArm(ARM, np.zeros(4))
    sim.follow(JointPath(NAMES[::-1], [0.5, 1.2], *np.stack([middle, end], axis=1)[..., ::-1]))
    for time in np.arange(1, 12) / 10:
        sim.step(0.1)
        assert sim.q == pytest.approx(expected(time), abs=1e-9)


def test_it_jumps_to_a_first_point_at_time_zero():
    sim = SimulatedArm(ARM, np.zeros(4))
    sim.follow(JointPath(NAMES, [0.0, 1.0], [SOME, SOME]))
    sim.step(1e-3)
    assert sim.q == pytest.approx(SOME)


def test_speed_factor_lag_and_sag():
    sim = SimulatedArm(ARM, np.zeros(4))
    sim.flaws = Flaws(speed_factor=0.3)
    sim.follow(JointPath(NAMES, [1.0], [SOME]))
    sim.step(1.0)
    assert sim.q == pytest.approx(0.3 * np.array(SOME))
    sim.flaws = Flaws(lag=0.5)
    sim.jump(NAMES, ZERO)
    sim.step(0.5)
    assert sim.q == pytest.approx(0.3 * np.array(SOME) / np.e)
    sim.flaws = Flaws(sag=0.05)
    sim.jump(NAMES, ARM.home)
    sim.step(0.01)
    assert np.abs(sim.q - ARM.home).max() == pytest.approx(0.05, rel=0.01)
    assert ARM.fk(sim.q)[2, 3] < ARM.fk(ARM.home)[2, 3] - 0.005
