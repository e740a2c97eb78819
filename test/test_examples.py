"""Runs the examples that need no ROS, and checks what each claims to show."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]


def run(name):
    """The example's variables."""
    return type("Example", (), runpy.run_path(str(ROOT / "examples" / f"{name}.py")))


def tool_poses(arm, move):
    return arm.fk(move(np.linspace(0, move.duration, 100)))


def test_every_example_is_listed_and_has_a_test():
    page = (ROOT / "docs/examples.md").read_text("utf-8")
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob("test/**/*.py"))
    for path in ROOT.glob("examples/*.py"):
        assert f"(../examples/{path.name})" in page
        assert re.search(rf'(run\("|examples\.|examples import ){path.stem}\b', tests), path.name


def test_inverse_kinematics():
    example = run("inverse_kinematics")
    assert len({example.solver.branch(q) for q in example.solutions}) >= 2
    assert np.allclose(example.arm.fk(example.solutions), example.target, atol=1e-6)
    assert example.too_far.status == "out_of_reach"


@pytest.mark.compiled
def test_reachability_map():
    reachable = run("reachability_map").reachable
    assert reachable[6, 20] and not reachable[0, 0]
    assert (reachable == reachable[:, ::-1]).all()  # the arm is symmetric


def test_tool_velocity():
    example = run("tool_velocity")
    moved = example.arm.fk(example.q + 1e-6 * example.q_dot) - example.tool_in_base
    assert moved[:3, 3] / 1e-6 == pytest.approx(0.1 * example.tool_in_base[:3, 2], abs=1e-5)


@pytest.mark.compiled
def test_waypoints():
    example = run("waypoints")
    for move in example.moves.values():
        assert np.allclose(move(move.times[1:]), example.waypoints)
    assert min(example.moves, key=lambda name: example.moves[name].duration) == "time_optimal"


def test_straight_line():
    example = run("straight_line")
    assert np.allclose(
        tool_poses(example.arm, example.line.trajectory)[:, :2, 3], (0.5, 0.1), atol=1e-4
    )
    assert 0.2 / 0.05 < example.line.trajectory.duration < 4.5
    assert not example.too_long and 0 < example.too_long.fraction < 1


def test_collision_check(capsys):
    example = run("collision_check")
    assert "from the pillar" in capsys.readouterr().out
    assert example.hit.contact.second == "pillar"
    assert example.scene.in_collision(example.move(example.hit.time + 0.01))


@pytest.mark.compiled
def test_detour(capsys):
    example = run("detour")
    assert "wall" in capsys.readouterr().out
    poses = tool_poses(example.arm, example.plan.trajectory)
    assert poses[:, 2, 2].max() < -np.cos(0.0501)
    assert np.allclose(poses[-1], example.right, atol=1e-5)


@pytest.mark.compiled
def test_point_cloud(capsys):
    example = run("point_cloud")
    assert "scan" in capsys.readouterr().out
    positions = tool_poses(example.arm, example.plan.trajectory)[:, :3, 3]
    assert np.linalg.norm(positions - (0.6, 0, 0.25), axis=1).min() > 0.15


def test_replan():
    example = run("replan")
    assert np.allclose(example.second.state(0.0), example.first.state(example.now))


def test_heavy_payload():
    plans = run("heavy_payload").plans
    assert plans[0].trajectory.duration < plans[25].trajectory.duration
    assert plans[40].status == "torque_limit"


@pytest.mark.compiled
def test_follow_target():
    assert max(run("follow_target").errors) < 0.003


@pytest.mark.compiled
def test_pick_and_place():
    plan = run("pick_and_place").plan
    assert plan.scene.pose_of("pawn", plan.trajectory(plan.duration))[:3, 3] == pytest.approx(
        (0.25, 0.08, 0.02), abs=1e-3
    )
