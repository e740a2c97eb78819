"""What users stored with version 1 of each format still opens, whole.

The files named `*_output*` were written by the first release. Never write them anew.
"""

import csv
import json
import math

import numpy as np
import pytest
import yaml
from support.released import FOLDER

from robotic_arm_ik import Arm, lie
from robotic_arm_ik.cli.main import main
from robotic_arm_ik.collision import Scene, SceneFile
from robotic_arm_ik.formats.programs import read_program

FILES = FOLDER / "files"
WAYPOINTS = [[0, 0.2, 0.2, 0, 1, 0], [0.4, 0.3, 0.1, 0.2, 0.9, 0.1], [0.8, 0.2, 0.3, 0, 1.1, 0.3]]
POSITIONS = [[0.5, -0.1, 0.3005], [0.5, 0.1, 0.4]]


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.chdir(FILES)

    def run(command, options):
        assert main([command, "industrial_arm", *options.split()]) == 0
        return capsys.readouterr().out

    return run


def stored(name):
    return (FILES / name).read_text("utf-8")


def parsed(name, text):
    if name.endswith(".csv"):
        return list(csv.DictReader(text.splitlines()))
    return json.loads(text) if name.endswith(".json") else yaml.safe_load(text)


def assert_holds_all_of(new, old, key=""):
    """`new` may have further keys."""
    if isinstance(old, dict):
        for name in old.keys() - {"message"}:
            assert_holds_all_of(new[name], old[name], name)
    elif isinstance(old, list):
        assert len(new) == len(old), key
        for pair in zip(new, old):
            assert_holds_all_of(*pair, key)
    elif new != old:
        assert float(new) == pytest.approx(float(old), abs=1e-8), key


@pytest.mark.parametrize(
    ("name", "command", "options"),
    [
        ("plan_output.csv", "plan", "joints.csv --rate 2"),
        ("plan_output.json", "plan", "joints.csv --rate 2 --json"),
        ("plan_output.json", "plan", "joints.yaml --rate 2 --json"),
        ("plan_output.yaml", "plan", "joints.csv --format yaml"),
        ("fk_output.csv", "fk", "--csv joints.csv"),
        ("fk_output.json", "fk", "--csv joints.csv --json"),
        ("ik_output.csv", "ik", "--csv poses.csv"),
        ("ik_output.json", "ik", "--csv poses.csv --json"),
        ("ik_output_degrees.csv", "ik", "--csv poses.csv --degrees"),
    ],
)
def test_a_stored_input_gives_the_released_output(run, name, command, options):
    assert_holds_all_of(parsed(name, run(command, options)), parsed(name, stored(name)))


@pytest.mark.parametrize(("name", "count"), [("plan_output.csv", 7), ("plan_output.yaml", 17)])
def test_a_stored_trajectory_opens_as_waypoints(run, name, count):
    plan = json.loads(run("plan", f"{name} --rate 2 --json"))
    assert np.allclose(plan["waypoint_times"], np.linspace(0, 3, count))
    assert np.allclose(plan["positions"][::3], WAYPOINTS)


@pytest.mark.parametrize("name", ["poses.csv", "poses.yaml", "ik_output.csv"])
def test_stored_poses_open_as_waypoints(run, name):
    q = json.loads(run("plan", f"{name} --json"))["positions"]
    expected = [lie.pose(xyz, rpy=(math.pi, 0, 0)) for xyz in POSITIONS]
    assert np.allclose(Arm.from_urdf("industrial_arm").fk([q[0], q[-1]]), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["ik_output.csv", "ik_output_degrees.csv"])
def test_the_stored_output_of_ik_opens_in_fk(run, name):
    rows = json.loads(run("fk", f"--csv {name} --json"))["rows"]
    assert [row["name"] for row in rows] == ["first", "second"]
    assert np.allclose([row["xyz"] for row in rows], POSITIONS)


def test_the_stored_output_of_fk_opens_in_ik(run):
    rows = json.loads(run("ik", "--csv fk_output.csv --json"))["rows"]
    assert [row["name"] for row in rows] == ["start", "=via", "007"]
    assert np.allclose([row["q"] for row in rows], WAYPOINTS, atol=1e-6)


def test_a_stored_scene_opens_whole():
    pytest.importorskip("trimesh")
    arm = Arm.from_urdf("industrial_arm")
    scene, file = Scene(arm), SceneFile(FILES / "scene.yaml")
    file.apply(scene)
    assert list(scene.objects) == ["floor", "shelf", "lamp", "post", "bin", "table", "pen"]
    shapes = {name: item.shape for name, item in scene.objects.items()}
    assert tuple(shapes["shelf"].size) == (0.3, 0.8, 0.02) and shapes["lamp"].radius == 0.1
    assert (shapes["post"].radius, shapes["post"].length, shapes["pen"].length) == (0.05, 1, 0.1)
    assert np.isclose(shapes["bin"].vertices.max(), 0.1)
    for name, pose in {
        "floor": lie.pose((0, 0, -0.05)),
        "shelf": lie.pose((1.7, 0, 0.5), rpy=(0, 0, math.pi / 6)),
        "post": lie.pose((-1.5, 0, 0.5), rpy=(0, 0, math.pi)),
        "pen": arm.fk(arm.home) @ lie.pose((0, 0, 0.07)),
    }.items():
        assert np.allclose(scene.pose_of(name, arm.home), pose), name
    scene.move("shelf", arm.fk(arm.home) @ lie.pose((0, 0, 0.1)))
    assert not scene.in_collision(arm.home)  # the pen may touch the shelf, and the base the table
    ball, die = file.loose_objects
    assert (ball.mass, ball.restitution, tuple(ball.velocity)) == (0.2, 0.7, (0, 1, 0))
    assert (die.friction, tuple(die.angular_velocity)) == (0.8, (0, 0, 2))


def test_a_program_of_version_1():
    names = ["base_yaw", "shoulder", "elbow", "wrist"]
    program = read_program(FILES / "program.yaml", joint_names=names[::-1])
    pawn, _, above, line, arc, pick, place, wait, grip, allow, *_, rest = program.steps
    titles = "add pawn, add bin, move_j, move_l, move_c, pick pawn, place pawn, wait, grip, allow"
    titles += ", attach pawn, detach pawn, remove pawn, move_j"
    assert [program.title(number + 1) for number in range(14)] == titles.split(", ")
    down = (math.pi, 0, 0)
    poses = [
        (pawn.pose, lie.pose((0.25, -0.08, 0.02))),
        (above.goal, lie.pose((0.25, 0, 0.08), rpy=down)),
        (line.pose, lie.pose((0.27, 0, 0.08), rpy=down)),
        (arc.via, (0.26, 0.01, 0.08)),
        (pick.grasps[0].pose, lie.pose((0, 0, 0.005), rpy=down)),
        (place.pose, lie.pose((0.25, 0.08, 0.02), rpy=(0, 0, math.radians(35)))),
        (rest.goal, (0.6, 0.4, 0.2, 0)),
    ]
    for found, expected in poses:
        np.testing.assert_allclose(found, expected, atol=1e-12)
    assert (pawn.shape.radius, pawn.payload.mass, pawn.payload.centre[2]) == (0.008, 0.02, -0.005)
    assert (above.speed_scale, above.blend, line.speed, pick.lift) == (0.5, 0.01, 0.05, 0.03)
    assert [(g.distance, g.open, g.closed) for g in pick.grasps] == [(0.04, 0.015, 0.002)]
    assert (place.upright, wait.seconds, grip.effort, allow.second) == (True, 0.25, 2, "hand")
    assert (rest.profile, rest.detour) == ("constant_acceleration", True)
    assert rest.constraints[0].shape.size == (2, 2, 2)
