import numpy as np
import pytest
from support.arms import load
from support.curves import assert_continues, assert_within, largest_step, sample_times

from robotic_arm_ik import Arm, Limits, Planner
from robotic_arm_ik.base.resources import data_folder

ARM = load("industrial_arm")
STEEPENING = np.outer([0, 0.1, 1], np.eye(6)[0])


def worst_overshoot(move, waypoints, since=0.0):
    t = sample_times(move)
    t = t[t >= since]
    before = move.times[1:-1].searchsorted(t)
    low, high = np.sort((waypoints[before], waypoints[before + 1]), axis=0)
    return abs(move(t) - move(t).clip(low, high)).max()


def test_a_timed_curve_that_leaves_its_waypoints_range_says_so():
    plan = Planner(ARM).through(STEEPENING, STEEPENING[0], [0, 3, 6])
    assert worst_overshoot(plan.trajectory, STEEPENING) == pytest.approx(0.071, abs=5e-4)
    assert "joint_1 swings to -0.071" in plan.message and "at 0 and 0.1" in plan.message
    assert "overshoot=False" in plan.message


@pytest.mark.parametrize(
    ("profile", "middle"), [("minimum_snap", 0.5), ("constant_acceleration", 0.1)]
)
def test_a_curve_that_stays_between_its_waypoints_has_no_note(profile, middle):
    waypoints = np.outer([0, middle, 1], np.eye(6)[0])
    plan = Planner(ARM, profile=profile).through(waypoints, waypoints[0], [0, 3, 6])
    assert plan.success and plan.message == ""


@pytest.mark.compiled
@pytest.mark.parametrize("is_timed", [True, False])
@pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])
def test_overshoot_can_be_forbidden(profile, is_timed):
    jerk = 50 if profile == "minimum_snap" else None
    planner, random = (
        Planner(ARM, profile=profile, limits=Limits(jerk=jerk)),
        np.random.default_rng(0),
    )
    for count in (2, 3, 4, 8, 30):
        waypoints = random.normal(0, 0.6, (count, 6)).clip(-1.1, 1.1).round(1)
        waypoints[-2] = waypoints[count // 2]  # a repeat, or a return
        times = random.uniform(4, 12, count - 1).cumsum() if is_timed else None
        plan = planner.through(waypoints[1:], waypoints[0], times, overshoot=False)
        move = plan.trajectory
        assert plan.message == ""
        assert move(move.times) == pytest.approx(waypoints, abs=1e-9)
        assert worst_overshoot(move, waypoints) < 1e-9
        assert largest_step(move, 3 if jerk else 1) < 1e-6
        assert_within(move, planner.limits)


def test_without_overshoot_the_arm_still_runs_through_a_waypoint_on_the_way():
    move = Planner(ARM).through(STEEPENING, STEEPENING[0], [0, 3, 6], overshoot=False).trajectory
    assert move(3.0, 1)[0] > 0.02 and move(sample_times(move))[:, 0].min() > -1e-9


def test_without_overshoot_a_running_move_brakes_first():
    planner = Planner(ARM)
    running = planner.to_joints(-STEEPENING[2], STEEPENING[0]).trajectory
    rest = running.between(0.2, running.duration)
    move = planner.through(STEEPENING[1:], rest, overshoot=False).trajectory
    assert_continues(move, rest, 4)
    braking = planner.brake(rest)
    waypoints = np.vstack((braking(braking.duration), STEEPENING[1:]))
    assert worst_overshoot(move, waypoints, since=braking.duration) < 1e-9


@pytest.fixture(scope="module")
def endless(tmp_path_factory):
    """A planner for the industrial arm with a continuous first joint."""
    urdf = (data_folder("urdf") / "industrial_arm.urdf").read_text()
    path = tmp_path_factory.mktemp("arms") / "endless.urdf"
    path.write_text(urdf.replace('type="revolute"', 'type="continuous"', 1))
    return Planner(Arm.from_urdf(path))


def turning(degrees, joint=0):
    return np.outer(np.radians(degrees), np.eye(6)[joint])


CALLS = {
    "quickest": lambda planner, rows, **options: planner.through(rows[1:], rows[0], **options),
    "timed": lambda planner, rows, **options: planner.through(
        rows, rows[0], 20.0 * np.arange(len(rows)), overshoot=False, **options
    ),
    "retime": lambda planner, rows, **options: planner.retime(rows, 1e-4, **options),
}


@pytest.mark.compiled
@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("written", "short", "words"),
    [
        ([160, 179, -170, -160], [160, 179, 190, 200], "from 179° to -170°"),
        ([-179, 170, 30, -100, 170], [-179, -190, -330, -460, -550], "from -179° to 170°"),
        ([340, 355, 10], [340, 355, 370], "from 355° to 10°"),
    ],
)
def test_wrapped_waypoints_are_literal_with_a_note_or_take_the_short_way(
    endless, call, written, short, words
):
    literal = CALLS[call](endless, turning(written))
    assert words in literal.message and "short_way=True" in literal.message
    assert literal.trajectory(literal.trajectory.times) == pytest.approx(turning(written), abs=1e-4)
    plan = CALLS[call](endless, turning(written), short_way=True)
    assert plan.message == ""
    assert plan.trajectory(plan.trajectory.times) == pytest.approx(turning(short), abs=1e-4)


def test_the_short_way_counts_from_a_start_that_has_turned_before(endless):
    move = endless.through(turning([-170]), turning([900])[0], short_way=True).trajectory
    assert move(move.duration) == pytest.approx(turning([910])[0])


@pytest.mark.parametrize("written", [[0, 360], [0, 400, 800], [0, 180, 0], [-90, 90.01]])
def test_whole_turns_and_half_turns_get_no_note(endless, written):
    assert CALLS["quickest"](endless, turning(written)).message == ""


def test_a_joint_with_limits_never_takes_the_short_way(endless):
    waypoints = turning([179, -170], joint=5)
    plan = CALLS["quickest"](endless, waypoints, short_way=True)
    assert plan.message == "" and plan.trajectory(99.0) == pytest.approx(waypoints[-1])
