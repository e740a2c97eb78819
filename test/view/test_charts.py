"""What the live plots draw, and what they say of it."""

import re

import numpy as np
import pytest

from robotic_arm_ik import Limits, constant_acceleration, minimum_snap
from robotic_arm_ik.view.curves import curves_of
from robotic_arm_ik.view.panels.charts import chart

ENDS = [[0.0, 0.0], [4.0, 0.0]]
# At 1 rad/s²: one second up to 1 rad/s, three at that speed, and one down.
TRAPEZOID = constant_acceleration(ENDS, limits=Limits(velocity=1.0, acceleration=1.0))


def test_steps_in_acceleration_are_spikes_of_jerk_in_their_direction():
    assert not len(curves_of(TRAPEZOID, 2).spike_times)
    jerk = curves_of(TRAPEZOID, 3)
    assert jerk.spike_times == pytest.approx([0, 1, 4, 5], abs=1e-3)
    assert jerk.rises.T.tolist() == [[True, False, False, True], [False] * 4]
    assert jerk.falls.T.tolist() == [[False, True, True, False], [False] * 4]
    pop = curves_of(TRAPEZOID, 6)
    assert pop.rises[:, 0].all() and pop.falls[:, 0].all()


def test_minimum_snap_is_bounded_up_to_snap_also_when_taken_over_in_mid_move():
    move = minimum_snap([[0.0], [1.0], [0.5], [2.0]], times=[0, 1, 2, 3])
    for part in (move, move.between(0.5, 3.0)):
        assert not any(len(curves_of(part, order).spike_times) for order in range(5))
    assert curves_of(move, 5).spike_times.tolist() == [0, 3]


def test_a_long_move_keeps_its_peaks():
    rows = np.zeros((2001, 1))
    rows[1234] = 1.0
    curves = curves_of(constant_acceleration(rows, times=np.arange(2001.0)), 0)
    assert len(curves.times) <= 600 and curves.values.max() == pytest.approx(1.0)


@pytest.mark.parametrize("duration", [0.01, 0.8, 300.0])
def test_ticks_are_short_and_true_at_every_size(duration):
    move = minimum_snap(ENDS, times=[0, duration])
    for order in range(7):
        curves = curves_of(move, order)
        drawing, scale = chart(curves, None)
        ticks = re.findall(r'class="y"[^>]*>([^<]*)', drawing)
        assert 2 <= len(ticks) <= 6 and max(map(len, ticks)) <= 5
        power = int(scale[2:].translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")) or 0)
        peak, highest = abs(curves.values).max(), max(abs(float(t)) for t in ticks) * 10.0**power
        assert peak / 3 < highest < 1.2 * peak
