import numpy as np
import pytest
from scipy.integrate import quad
from scipy.interpolate import make_interp_spline
from support.curves import assert_within, largest_step, random_walk, sample_times, usage

from robotic_arm_ik import InputError, Limits, minimum_snap
from robotic_arm_ik.trajectory import LimitError
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.snap.segment_times import SegmentTimeOptimizer

LIMITS = Limits(velocity=2, acceleration=5)
WITH_JERK = LIMITS.replace(jerk=20)


def stop_and_go(waypoints):
    distances = abs(np.diff(waypoints, axis=0)).max(axis=1)
    return np.maximum(2.1875 * distances / 2, np.sqrt(7.513188 * distances / 5)).sum()


def derivatives(move, t):
    return np.array([move(t, order) for order in (1, 2, 3)])


def test_worked_rest_to_rest():
    move, t = minimum_snap([0, 1], times=[0, 1]), np.linspace(0, 1, 10_001)
    assert move.coefficients.ravel() == pytest.approx([0, 0, 0, 0, 35, -84, 70, -20])
    peaks = [abs(move(t, order)).max() for order in (1, 2, 3, 4)]
    assert peaks == pytest.approx([2.1875, 7.513188, 52.5, 840], rel=1e-6)
    assert quad(lambda x: move(x, 4)[0] ** 2, 0, 1)[0] == pytest.approx(100_800)


def test_worked_timing_decides_the_shape():
    def span(move):
        q = move(sample_times(move, 500))
        return q.min(), q.max()

    assert span(minimum_snap([0, 1, 10], times=[0, 1, 2]))[0] == pytest.approx(-0.71, abs=0.005)
    assert span(minimum_snap([0, 1, 10], times=[0, 1, 10]))[1] == pytest.approx(24.1, abs=0.05)
    assert span(minimum_snap([0, 1, 10], limits=LIMITS)) == pytest.approx((0, 10), abs=1e-9)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 9, 60])
@pytest.mark.parametrize("spread", [2, 1000])
def test_it_is_scipys_spline(count, spread):
    rng = np.random.default_rng(count)
    durations = rng.uniform(0.5, 1, count - 1) / np.where(np.arange(count - 1) % 3 == 1, spread, 1)
    times = np.append(0, durations.cumsum())
    waypoints = np.vstack(
        (np.zeros(3), rng.normal(size=(count - 1, 3)) * durations[:, None])
    ).cumsum(0)
    start, end = rng.normal(size=(2, 3, 3))
    move = minimum_snap(waypoints, times=times, start=start, end=end)
    ends = [list(enumerate(rows, 1)) for rows in (start, end)]
    reference, t = make_interp_spline(times, waypoints, k=7, bc_type=ends), sample_times(move, 5)
    for order in range(7):
        expected = reference(t, order)
        assert abs(move(t, order) - expected).max() < 1e-8 * max(1, abs(expected).max())


@pytest.mark.parametrize("speed", [0.0, 0.3])
def test_the_gradient_agrees_with_finite_differences(speed):
    rng = np.random.default_rng(0)
    waypoints = random_walk(rng, 7, 2)
    first, last = (np.vstack((q, speed * rng.normal(size=(3, 2)))) for q in waypoints[[0, -1]])
    timing, x = (
        SegmentTimeOptimizer(waypoints, first, last, Bounds.of(WITH_JERK, 2)),
        rng.normal(-0.3, 0.2, 6),
    )
    timing.kept = np.ones((7, 4, 2))
    timing.kept[1:-1, 1:] = rng.uniform(size=(5, 3, 2))
    slopes = [
        (timing.cost(x + d, 12)[0] - timing.cost(x - d, 12)[0]) / 2e-6 for d in 1e-6 * np.eye(6)
    ]
    assert timing.cost(x, 12)[1] == pytest.approx(slopes, abs=1e-6)


@pytest.mark.compiled
def test_chosen_times_reach_the_limits_and_beat_stop_and_go():
    rng, shares = np.random.default_rng(1), []
    for _ in range(40):
        waypoints = random_walk(rng, 10, 6)
        move = minimum_snap(waypoints, limits=LIMITS)
        assert move(move.times) == pytest.approx(waypoints, abs=1e-10)
        assert 0.99 < usage(move, LIMITS).max() <= 1
        assert largest_step(move, 6) < 1e-5
        shares.append(move.duration / stop_and_go(waypoints))
    assert np.median(shares) <= 0.72


@pytest.mark.parametrize("limits", [LIMITS, WITH_JERK, Limits(velocity=1), Limits(jerk=[1, 9])])
@pytest.mark.parametrize(
    "lengths",
    [[1], [1e-7], [1, 1e-3, 1], [1e-3, 1, 1e-3], [0, 1, 0, 0, 1, 0], [1, 1e-8, 1], [90, 1]],
)
def test_uneven_and_repeated_waypoints(lengths, limits):
    moves = np.random.default_rng(2).normal(size=(len(lengths), 2)) * np.array(lengths)[:, None]
    waypoints = np.vstack((np.ones(2), moves)).cumsum(axis=0)
    move = minimum_snap(waypoints, limits=limits)
    assert move(move.times) == pytest.approx(waypoints, abs=1e-9)
    assert 0.99 < usage(move, limits).max() <= 1


def test_a_short_segment_on_the_way_costs_no_stop():
    move = minimum_snap([0, 1, 1.001, 2], limits=LIMITS)
    assert move.duration < 1.05 * minimum_snap([0, 2], limits=LIMITS).duration


def test_it_waits_for_a_first_time_after_zero():
    move = minimum_snap([0, 1, 3], times=[2, 3, 5])
    assert move([0, 1.9, *move.times]).ravel() == pytest.approx([0, 0, 0, 1, 3])


def test_going_nowhere_takes_no_time():
    for waypoints in ([[1, 2]], [[1, 2]] * 3):
        move = minimum_snap(waypoints, limits=LIMITS)
        assert move.duration == 0 and len(move.times) == len(waypoints)
        assert move(0.5).tolist() == [1, 2]


@pytest.mark.compiled
@pytest.mark.parametrize("seed", range(8))
def test_swings_past_a_position_limit_are_reshaped(seed):
    limits = WITH_JERK.replace(lower=-1, upper=1)
    waypoints = np.random.default_rng(seed).normal(0, 0.8, (12, 4)).clip(-1, 1)
    times = 6.0 * np.arange(12)
    assert abs(minimum_snap(waypoints, times=times)(np.linspace(0, 66, 999))).max() > 1.01
    for move in (minimum_snap(waypoints, limits=limits, times=given) for given in (None, times)):
        assert move(move.times) == pytest.approx(waypoints, abs=1e-10)
        assert_within(move, limits)
        assert largest_step(move, 3) < 1e-7


def test_times_that_break_a_limit_are_refused_with_joint_time_and_figure():
    words = r"velocity of joint 1 reaches 2\.188 at 0\.500 s, beyond its limit of 2"
    with pytest.raises(LimitError, match=words):
        minimum_snap([[0, 0], [0, 1]], times=[0, 1], limits=Limits(velocity=2))


@pytest.mark.compiled
@pytest.mark.parametrize("count", [2, 3, 6])
def test_moving_ends_with_chosen_times(count):
    rng = np.random.default_rng(count)
    for _ in range(15):
        waypoints = random_walk(rng, count, 3)
        start, end = rng.uniform(-1, 1, (2, 3, 3)) * [[1.5], [3], [15]]
        move = minimum_snap(waypoints, limits=WITH_JERK, start=start, end=end)
        assert move(move.times) == pytest.approx(waypoints, abs=1e-8)
        assert derivatives(move, 0) == pytest.approx(start, abs=1e-7)
        assert derivatives(move, move.duration) == pytest.approx(end, abs=1e-6)
        assert 0.99 < usage(move, WITH_JERK).max() <= 1 + 2e-6
        assert largest_step(move, 3) < 1e-5


@pytest.mark.compiled
@pytest.mark.parametrize("rates", [LIMITS, WITH_JERK])
def test_any_bare_state_of_our_own_curves_can_be_replanned(rates):
    rng, limits = np.random.default_rng(3), rates.replace(lower=-2, upper=2)
    for _ in range(25):
        old = minimum_snap(rng.normal(0, 1.5, (rng.integers(2, 6), 4)).clip(-2, 2), limits=limits)
        for t in rng.uniform(0, old.duration, 8):
            goal = rng.uniform(-2, 2, 4)
            move = minimum_snap([old(t), goal], limits=limits, start=derivatives(old, t))
            assert derivatives(move, 0) == pytest.approx(derivatives(old, t), abs=1e-9)
            assert move(move.duration) == pytest.approx(goal)
            assert_within(move, limits)


def test_a_start_that_cannot_be_stopped_in_time_is_refused():
    with pytest.raises(LimitError, match=r"start=.*position of joint 0"):
        minimum_snap([0.9, 0], limits=LIMITS.replace(upper=1), start=1.9)


def test_any_kind_of_array_works_and_none_is_changed():
    waypoints = np.array([[0, 3], [1, 1], [4, 2]])
    expected = minimum_snap(waypoints.astype(float), times=[0.0, 1.0, 3.0])(1.5)
    frozen = np.asfortranarray(waypoints, dtype=float)
    frozen.flags.writeable = False
    strided = np.repeat(waypoints, 2, axis=1)[:, ::2]
    for given in (waypoints.tolist(), waypoints, waypoints.astype(np.float32), frozen, strided):
        assert (minimum_snap(given, times=(0, 1, 3))(1.5) == expected).all()
        assert (np.array(given) == [[0, 3], [1, 1], [4, 2]]).all()


@pytest.mark.parametrize(
    ("waypoints", "options", "words"),
    [
        ([0, 1], {}, "give times"),
        ([], {"limits": LIMITS}, "empty"),
        ([[0, 1], [2]], {"limits": LIMITS}, "rows of one length"),
        ([0, np.inf], {"limits": LIMITS}, "finite"),
        ([0, 1e300], {"limits": LIMITS}, "the limit is"),
        ([0, 1e9], {"limits": LIMITS}, "would take"),
        ([0, 1], {"limits": Limits(upper=5)}, "give times"),
        ([0, 1], {"limits": Limits(velocity=[1, 2])}, "for 2 joints"),
        ([0, 1], {"limits": {"velocity": 1}}, "must be a Limits"),
        ([0, 3], {"limits": LIMITS.replace(upper=2)}, "waypoint 1 has joint 0 at 3"),
        ([0, 1, 2], {"times": [0, 1, 1]}, "must increase"),
        ([0, 1], {"times": [0, 1, 2]}, "shape"),
        ([0, 1], {"times": [0, 1e9]}, "would take"),
        ([[0, 0], [1, 1]], {"times": [0, 1], "start": np.zeros((4, 2))}, "shape"),
        (np.zeros(200_001), {"limits": LIMITS}, "the limit is 200000"),
    ],
)
def test_bad_input_is_named(waypoints, options, words):
    with pytest.raises(InputError, match=words):
        minimum_snap(waypoints, **options)
