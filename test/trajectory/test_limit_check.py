import numpy as np
import pytest
from numpy.polynomial import Polynomial

from robotic_arm_ik import Limits, Trajectory, constant_acceleration, constant_velocity
from robotic_arm_ik.trajectory import first_violation


@pytest.mark.parametrize("order", range(4))
def test_peaks_agree_with_the_roots_of_the_next_derivative(order):
    rng, name = np.random.default_rng(order), ("upper", "velocity", "acceleration", "jerk")[order]
    for _ in range(30):
        curve = Polynomial.fromroots(rng.uniform(0, 2, 7))
        move, values = Trajectory([0, 2], curve.coef[None, :, None]), curve.deriv(order)
        t = np.append(values.deriv().roots().real.clip(0, 2), [0, 2])
        sizes = abs(values(t)) if order else values(t)
        assert first_violation(move, Limits(**{name: sizes.max() * (1 + 1e-5)})) is None
        violation = first_violation(move, Limits(**{name: sizes.max() * (1 - 1e-4)}))
        assert abs(violation.value) == pytest.approx(sizes.max())
        assert violation.time == pytest.approx(t[sizes.argmax()], abs=1e-3)


def test_a_peak_between_any_samples_is_found():
    bump = Trajectory([0, 1000], [[[-(333.3**2) + 1e-6], [2 * 333.3], [-1.0]]])
    assert first_violation(bump, Limits(upper=0)).time == pytest.approx(333.3, abs=1e-3)


def test_it_names_the_joint_the_time_and_the_figure():
    move = constant_acceleration([[0, 0], [1, -4]], times=[0, 2])
    violation = first_violation(move, Limits(lower=-3.5), ["pan", "lift"])
    assert str(violation) == "the position of lift reaches -4 at 2.000 s, beyond its limit of -3.5"


def test_a_step_in_velocity_breaks_an_acceleration_limit():
    corner = constant_velocity([0, 1, 0], times=[0, 1, 2])
    assert first_violation(corner, Limits(velocity=1)) is None
    violation = first_violation(corner, Limits(acceleration=100))
    assert (violation.quantity, violation.time, violation.value) == ("acceleration", 1, -np.inf)
