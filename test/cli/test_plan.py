import io
import os
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.interpolate import BPoly
from support.arms import load

from robotic_arm_ik import Planner
from robotic_arm_ik.base.resources import data_folder
from robotic_arm_ik.planning import Payload

ARM = load("desk_arm")
POINTS = ARM.home + np.array([[0, 0, 0, 0], [0.5, 0.1, -0.2, 0.1], [0.2, -0.1, 0.1, 0]])
ROWS = POINTS.tolist()
DOWN = "x,y,z,roll (deg),pitch,yaw\n0.5,-0.1,0.3,180,0,0\n0.5,0.1,0.4,180,0,0\n"
REACH = [[0, 0, 0, 0, 0.5, 0], [1, 1.1, -0.9, 0, 1.2, 0], [2, 0.2, 0.3, 1, 0.2, 0]]


def as_csv(rows=ROWS, times=None):
    lines = [",".join(map(str, row)) for row in (ARM.joint_names, *rows)]
    return (
        "\n".join(f"{t},{line}" for t, line in zip(["Time", *times], lines))
        if times
        else "\n".join(lines)
    )


def samples(text):
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)


@pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])
def test_samples_pass_the_waypoints_within_the_limits(run, profile):
    line = f"plan desk_arm w.csv --profile {profile} --rate 1000 --speed-scale 0.5"
    table = samples(run(line, w_csv=as_csv()).out)
    times, (q, velocity, acceleration) = table[:, 0], np.split(table[:, 1:], 3, axis=1)
    assert np.diff(times)[:-1] == pytest.approx(0.001)
    assert q[[0, -1]] == pytest.approx(POINTS[[0, -1]]) and abs(q - POINTS[1]).max(1).min() < 1e-3
    assert np.gradient(q, times, axis=0) == pytest.approx(velocity, abs=0.01)
    shares = (
        abs(velocity) / ARM.limits.velocity * 2,
        abs(acceleration) / ARM.limits.acceleration * 4,
    )
    assert 0.9 < np.max(shares) < 1 + 1e-6


@pytest.mark.parametrize("times", [[0, 2, 5], [1, 3, 6]])
def test_given_times_are_kept(run, times):
    answer = run("plan desk_arm w.csv --json --rate 1", w_csv=as_csv(times=times)).data
    assert answer["waypoint_times"] == times
    assert np.array(answer["positions"])[times] == pytest.approx(POINTS)


@pytest.mark.parametrize(
    "content",
    [
        {"waypoints": ROWS, "times": [0, 2, 4.5]},
        [{"time": t, **dict(zip(ARM.joint_names, row))} for t, row in zip([0, 2, 4.5], ROWS)],
        {
            "joint_names": ARM.joint_names[::-1],
            "points": [
                {"positions": row[::-1], "time_from_start": {"sec": sec, "nanosec": nanosec}}
                for row, sec, nanosec in zip(ROWS, [0, 2, 4], [0, 0, 500_000_000])
            ],
        },
    ],
    ids=["lists", "by name", "message"],
)
def test_yaml_gives_what_csv_gives(run, content):
    expected = run("plan desk_arm w.csv", w_csv=as_csv(times=[0, 2, 4.5]))
    assert run("plan desk_arm w.txt", w_txt=yaml.dump(content)) == expected


def test_a_controller_would_follow_the_yaml_along_the_same_curve(run):
    run("plan desk_arm w.csv -o move.yaml", w_csv=as_csv())
    message = yaml.safe_load(Path("move.yaml").read_text())
    points = message["points"]
    times = [p["time_from_start"]["sec"] + p["time_from_start"]["nanosec"] / 1e9 for p in points]
    states = [[p["positions"], p["velocities"], p["accelerations"]] for p in points]
    table = samples(run("plan desk_arm w.csv").out)
    assert message["joint_names"] == ARM.joint_names
    assert BPoly.from_derivatives(times, states)(table[:, 0]) == pytest.approx(
        table[:, 1:5], abs=1e-5
    )


def test_the_tool_goes_through_poses_or_along_a_line(run):
    arm = load("industrial_arm")
    ends = np.array([[0.5, -0.1, 0.3], [0.5, 0.1, 0.4]])
    for options in ("", "--path line --speed 0.1"):
        tool = arm.fk(samples(run(f"plan industrial_arm w.csv {options}", w_csv=DOWN).out)[:, 1:7])
        assert tool[[0, -1], :3, 3] == pytest.approx(ends, abs=1e-5)
    assert abs(np.cross(tool[:, :3, 3] - ends[0], ends[1] - ends[0])).max() < 1e-4
    assert np.linalg.norm(np.diff(tool[:, :3, 3], axis=0), axis=1).max() < 0.101 / 100
    poses = yaml.dump({"waypoints": [{"xyz": xyz, "rpy": [180, 0, 0]} for xyz in ends.tolist()]})
    from_yaml = run("plan industrial_arm w.yaml --degrees", w_yaml=poses)
    assert from_yaml == run("plan industrial_arm w.csv --degrees")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (as_csv([[9, 0, 0, 0], ROWS[0]]), "w.csv: row 2: base_yaw is at 9"),
        (as_csv(times=[0, 0.01, 0.02]), "limit"),
        ("x,y,z\n0.2,0,0.1\n3,0,0", "w.csv: row 3: out of reach"),
    ],
    ids=["limit", "too fast", "reach"],
)
def test_a_move_that_cannot_be_made_writes_nothing(run, text, words):
    code, out, err = run("plan desk_arm w.csv -o m.csv --plot", w_csv=text)
    assert (code, out, os.listdir()) == (1, "", ["w.csv"]) and words in err


@pytest.mark.compiled
def test_a_scene_is_checked(run):
    x, y, z = ARM.fk(POINTS[1])[:3, 3]
    scene = f"obstacles: [{{name: ball, sphere: 0.03, xyz: [{x}, {y}, {z}]}}]"
    code, _, err = run("plan desk_arm w.csv --scene s.yaml", w_csv=as_csv(), s_yaml=scene)
    assert code == 1 and "hit ball" in err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (as_csv(times=[0, 2, 2]), "row 4: the time 2 is not after 2"),
        (as_csv(ROWS[:1]), "row 2: is the only waypoint"),
        (as_csv(times=[0, 2, 9000]), "lower --rate"),
        ("base_yaw,shoulder,elbow\n0,0,0", "no column wrist"),
        ("waypoints:\n- [0, 0, 0, 0]\n- [0, 0]", "w.txt:3: waypoints: must be 4 numbers"),
        ("waypoints: [[0, 0, 0, 0]]\ntime: [1]", "did you mean 'times'"),
        ("joint_names: [a]\nwaypoints: [[0]]", "unknown joint 'a'"),
        ("- [0, 0, 0, 0]\n- {xyz: [0, 0, 0]}", "w.txt:2: the file: must have the same keys"),
    ],
)
def test_bad_waypoints_are_refused_with_their_place(refusal, text, words):
    assert words in refusal("plan desk_arm w.txt", w_txt=text)


def test_the_plot_marks_jerk_as_unbounded_where_the_acceleration_steps():
    from robotic_arm_ik import constant_acceleration
    from robotic_arm_ik.view.plots import derivative_figure

    move = constant_acceleration([ARM.home, ARM.home + 0.1], limits=ARM.limits)
    charts = derivative_figure(ARM, move, ARM.limits).axes[:: ARM.dof]
    assert [chart.get_title("right") == "unbounded" for chart in charts] == [False] * 3 + [True] * 4


def test_the_plot_shows_position_to_pop_against_the_limits(run):
    pytest.importorskip("matplotlib")
    from robotic_arm_ik.view.plots import derivative_figure

    move = Planner(ARM).through(POINTS[1:], POINTS[0]).trajectory
    charts = np.reshape(derivative_figure(ARM, move, ARM.limits).axes, (7, ARM.dof))
    assert charts[6, 0].get_ylabel() == "pop"
    for order, chart in enumerate(charts[:, 1]):
        times, values = chart.lines[0].get_data()
        assert values == pytest.approx(move(times, order)[:, 1], abs=1e-6)
    limit = ARM.limits.acceleration[0]
    assert [line.get_ydata()[0] for line in charts[2, 0].lines[1:]] == [-limit, limit]
    assert run("plan desk_arm w.csv --plot m.png", w_csv=as_csv()).code == 0
    assert Path("m.png").read_bytes().startswith(b"\x89PNG")


def test_torque_is_checked_and_drawn(run, refusal):
    pytest.importorskip("matplotlib")
    from robotic_arm_ik.planning.torque_limits import torques_of
    from robotic_arm_ik.view.plots import derivative_figure

    line = "plan industrial_arm w.yaml --profile time_optimal --check-torque --json --payload"
    loaded = run(f"{line} 16 --payload-centre 0 0 0.1 --plot m.svg", w_yaml=str(REACH))
    arm, held = load("industrial_arm"), Payload(16, (0, 0, 0.1))
    planner = Planner(arm, profile="time_optimal", check_torque=True, payload=held)
    move = planner.through(REACH[1:], REACH[0]).trajectory
    assert f"in {move.duration:.3f} s" in loaded.err and loaded.err != run(f"{line} 0").err
    assert "torque" in Path("m.svg").read_text()
    charts = derivative_figure(arm, move, arm.limits, False, torques_of(arm, held, None, move)).axes
    (times, drawn), limit = (line.get_data() for line in charts[-5].lines[:2])
    assert drawn == pytest.approx(arm.torques(*move.states(times, 3), held)[:, 1], abs=1e-6)
    assert limit[1] == [-300, -300] and charts[-5].get_title("right") == "99% of limit"

    too_heavy = run(f"{line} 40")
    assert too_heavy.code == 1 and too_heavy.data["status"] == "torque_limit"
    assert "--check-torque" in refusal("plan industrial_arm w.yaml --payload 2")
    assert "needs --payload" in refusal("plan industrial_arm w.yaml --payload-centre 0 0 1")


def test_overshoot_gets_a_note_and_can_be_forbidden(run, refusal):
    text = as_csv(ARM.home + np.outer([0, 0.1, 1], [1, 0, 0, 0]), [0, 3, 6])
    free = run("plan desk_arm w.csv", w_csv=text)
    kept = run("plan desk_arm w.csv --no-overshoot")
    assert "--no-overshoot" in free.err and "overshoot" not in kept.err
    lowest = [samples(result.out)[:, 1].min() - ARM.home[0] for result in (free, kept)]
    assert lowest == pytest.approx([-0.071, 0], abs=5e-4)
    assert "--path joint" in refusal("plan desk_arm w.csv --no-overshoot --path line")


def test_a_wrapped_continuous_joint_gets_a_note_and_can_take_the_short_way(run, refusal):
    urdf = (data_folder("urdf") / "industrial_arm.urdf").read_text()
    endless = urdf.replace('type="revolute"', 'type="continuous"', 1)
    text = "q1,q2,q3,q4,q5,q6\n" + "".join(f"{q},0,0,0,0,0\n" for q in (160, 179, -170, -160))
    literal = run("plan a.urdf w.csv --degrees", a_urdf=endless, w_csv=text)
    assert "from 179° to -170°" in literal.err and "--short-way" in literal.err
    short = run("plan a.urdf w.csv --degrees --short-way")
    assert [samples(result.out)[-1, 1] for result in (literal, short)] == [-160, 200]
    assert "--path joint" in refusal("plan a.urdf w.csv --short-way --path line")
