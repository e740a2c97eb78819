import pickle

import numpy as np
import pytest
from scipy.interpolate import PPoly
from support.curves import random_walk

from robotic_arm_ik import InputError, Trajectory, minimum_snap


@pytest.fixture
def move():
    return minimum_snap(random_walk(np.random.default_rng(0), 5, 3), times=[0, 1, 1.5, 3, 4])


@pytest.mark.parametrize("order", range(7))
def test_derivatives_agree_with_scipy(move, order):
    reference = PPoly(move.coefficients.swapaxes(0, 1)[::-1], move.breakpoints)
    t = np.linspace(0, 4, 41)
    assert move(t, order) == pytest.approx(reference(t, order), abs=1e-9)


def test_shapes_follow_the_times(move):
    assert move(1).shape == (3,)
    assert move([1.0]).shape == (1, 3)
    assert move(np.ones((2, 5), dtype=np.float32)).shape == (2, 5, 3)
    assert move([]).shape == (0, 3)


def test_it_stands_still_outside_its_time():
    line = Trajectory([0, 2], [[[1.0], [3.0]]])
    assert line([-1, 5, np.inf]).ravel().tolist() == [1, 7, 7]
    assert line([-1, 0, 2, 2.001], 1).ravel().tolist() == [0, 3, 3, 0]


@pytest.mark.parametrize(("t0", "t1"), [(0, 4), (0.3, 3.2), (1, 1.5), (1.1, 1.2), (3.5, 6), (5, 6)])
def test_between_is_that_part(move, t0, t1):
    part, t = move.between(t0, t1), np.linspace(0, t1 - t0, 30)[1:-1]
    assert part.duration == pytest.approx(t1 - t0)
    for order in range(4):
        assert part(t, order) == pytest.approx(move(t0 + t, order), abs=1e-9)


def test_parts_join_up_again(move):
    whole = move.between(0, 0).then(move.between(0, 1.2)).then(move.between(1.2, 4))
    t = np.linspace(0, 4, 50)
    assert whole(t, 2) == pytest.approx(move(t, 2), abs=1e-9)
    assert (np.diff(whole.breakpoints) > 0).all()
    assert move.then(Trajectory.hold(move(4), 2.0))(5.0) == pytest.approx(move(4))


def test_slowed_and_reversed_keep_the_path(move):
    t = np.linspace(0, 4, 50)
    assert move.slowed(2)(2 * t, 3) == pytest.approx(move(t, 3) / 8)
    assert move.slowed(2).times == pytest.approx(2 * move.times)
    assert move.reversed()(4 - t, 1) == pytest.approx(-move(t, 1), abs=1e-10)


def test_it_pickles(move):
    assert (pickle.loads(pickle.dumps(move))(1.3) == move(1.3)).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda move: move(np.nan), "nan"),
        (lambda move: move("1"), "numbers"),
        (lambda move: move(1, 7), "0 to 6"),
        (lambda move: move(1, 1.5), "whole number"),
        (lambda move: move.between(2, 1), "t0"),
        (lambda move: move.between(np.nan, 1), "t0"),
        (lambda move: move.then(move), "from where the first ends"),
        (lambda move: move.then(Trajectory.hold([0.0])), "3 and 1 joints"),
        (lambda move: move.slowed(0), "above 0"),
        (lambda move: move.slowed(1e9), "the limit is"),
        (lambda move: Trajectory([0, 1, 1], np.zeros((2, 2, 1))), "increase"),
        (lambda move: Trajectory([0, 1], np.zeros((1, 9, 1))), "degree 0 to 7"),
    ],
)
def test_bad_input_is_named(move, call, words):
    with pytest.raises(InputError, match=words):
        call(move)
