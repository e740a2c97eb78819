import shutil
from dataclasses import is_dataclass

import numpy as np
import pytest
from support.released import FOLDER
from support.scenes import open_bin
from support.shape_pairs import random_pose

from robotic_arm_ik import InputError, lie
from robotic_arm_ik.collision import (
    Box,
    Capsule,
    Compound,
    Cylinder,
    HalfSpace,
    Mesh,
    PointCloud,
    Sphere,
)
from robotic_arm_ik.formats.programs import (
    format_program,
    parse_program,
    program_text,
    read_program,
)
from robotic_arm_ik.formats.programs.reader import Header, parse_header
from robotic_arm_ik.formats.programs.schema import STEPS
from robotic_arm_ik.formats.programs.writer import with_header
from robotic_arm_ik.planning import KeepAxis, MoveC, MoveJ, MoveL, Payload, StayInside
from robotic_arm_ik.programs import (
    Add,
    Allow,
    Attach,
    Detach,
    Grasp,
    Grip,
    Pick,
    Place,
    Remove,
    Wait,
)

STORED = FOLDER / "files" / "program.yaml"
JOINTS = ["base_yaw", "shoulder", "elbow", "wrist"]


def assert_same(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, Mesh):
        assert (found.vertices[found.triangles] == expected.vertices[expected.triangles]).all()
    elif isinstance(expected, PointCloud):
        assert format_program([Add("a", found)]) == format_program([Add("a", expected)])
    elif is_dataclass(expected) or isinstance(expected, Compound):
        assert_same(list(vars(found).items()), list(vars(expected).items()))
    elif isinstance(expected, list | tuple):
        assert len(found) == len(expected)
        for pair in zip(found, expected):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray | float):
        assert np.shape(found) == np.shape(expected)
        np.testing.assert_allclose(found, expected, rtol=1e-14, atol=4e-15)
    else:
        assert found == expected


def every_step(seed):
    rng = np.random.default_rng(seed)
    a, b, c = (random_pose(rng, 1.0) for _ in range(3))
    move = {"blend": rng.random(), "speed_scale": rng.random(), "profile": "constant_acceleration"}
    limits = [KeepAxis(rng.normal(size=3), (0, 1, 0), 0.3), KeepAxis(), StayInside(HalfSpace(), a)]
    handling = {"speed": 1e-5, "speed_scale": 0.5, "detour": False, "constraints": limits}
    load = Payload(2.5, (0, 0.1, 0), (1, 2, 3))
    shapes = [Box((1, 2, 3)), Sphere(1e-7), Cylinder(1, 2), Capsule(1, 2), open_bin(), HalfSpace()]
    shapes += [Compound([(shapes[0], a), (shapes[4], b)]), PointCloud(rng.random((5, 3)), 0.02)]
    return [
        *(MoveJ(goal) for goal in (rng.normal(size=4), a, [a], [a, b], "home", "1.5")),
        MoveJ(b, detour=True, constraints=limits, **move),
        MoveL(a, speed=0.08, **move),
        MoveC(rng.normal(size=3), a),
        MoveC(lie.pose((1, 2, 3)), c, speed=2),
        Grip(-0.1, 7),
        Wait(0),
        *(Add("thing", shape, c) for shape in shapes),
        Add("pen", Sphere(1), link="tool0", touch=["a", "b"], payload=load),
        Remove("thing"),
        Attach("thing"),
        Attach("thing", "hand", touch=[], payload=0),
        Detach("thing"),
        Allow("a"),
        Allow("a", "b", False),
        Pick("thing"),
        Pick("thing", [Grasp(), Grasp(np.eye(4)), Grasp(a, (1, 1, 0), 0, 0.03, 0, 5)], **handling),
        Pick("thing", lift=(0, 0.1, 0.2), payload=3),
        Place("thing", [a]),
        Place("thing", b, lift=0, retreat=0, open=0, upright=True, **handling),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_every_step_is_read_back_as_it_was_written(seed):
    steps = every_step(seed)
    assert {type(step) for step in steps} == set(STEPS.values())
    assert_same(list(parse_program(format_program(steps)).steps), steps)


@pytest.mark.parametrize(
    "name",
    ["no", "~", "1e3", "a: b", "#1", " x ", "<<", "[", "'\"", "größe 杯", "a\nb", "!degrees"],
)
def test_a_name_stays_the_text_that_it_is(name):
    frames = {name: lie.pose((1, 2, 3))}
    text = format_program([Allow(name, name + "2"), MoveJ(name), MoveL(np.eye(4))], frame=name)
    allow, state, line = parse_program(text, find_frame=frames.__getitem__).steps
    assert (allow.first, allow.second, state.goal) == (name, name + "2", name)
    assert line.pose[:3, 3].tolist() == [1, 2, 3]


def test_joints_by_name_reach_an_arm_with_another_order():
    text = format_program([MoveJ([1, 2, 3, 4])], joint_names=JOINTS)
    assert parse_program(text, joint_names=JOINTS[::-1]).steps[0].goal.tolist() == [4, 3, 2, 1]
    with pytest.raises(InputError, match="joint_names"):
        parse_program(text)


def test_the_frame_of_a_program_holds_for_poses_and_points_but_not_for_grasps_or_held_objects():
    frame, at = lie.pose((1, 0, 0), rpy=(0, 0, np.pi / 2)), lie.pose((0.5, 0, 0))
    steps = [MoveC((0, 1, 0), at), Add("a", Sphere(1), at, link="hand"), Pick("a", Grasp(at))]
    text = format_program(steps, frame="camera")
    arc, held, pick = parse_program(text, find_frame={"camera": frame}.__getitem__).steps
    np.testing.assert_allclose([arc.via, arc.pose[:3, 3]], [(0, 0, 0), (1, 0.5, 0)], atol=1e-15)
    np.testing.assert_array_equal([held.pose, pick.grasps[0].pose], [at, at])


@pytest.mark.parametrize(
    "mesh",
    [
        "{mesh: FILE}",
        "{mesh: {file: 'file://FILE'}}",
        "{compound: [{mesh: FILE}]}",
        "{point_cloud: FILE}",
        "{point_cloud: {file: FILE}}",
    ],
)
def test_text_from_a_topic_names_no_file(mesh):
    shape = mesh.replace("FILE", str(STORED.with_name("bin.stl")))
    with pytest.raises(InputError, match=r"^program:3: "):
        parse_program(f"version: 1\nsteps:\n- {{add: a, <<: {shape}}}")


def test_a_file_becomes_text_with_its_meshes_and_keeps_its_lines(tmp_path):
    shutil.copy(STORED.with_name("bin.stl"), tmp_path / "größe.stl")
    np.save(tmp_path / "cloud.npy", np.eye(3))
    path = tmp_path / "job.yaml"
    lines = [
        "version: 1  # größe 杯",
        "steps:",
        "  - {add: ä, mesh: &same größe.stl, xyz: [1, 0, 0]}",
        "  - add: b",
        "    mesh:",
        "      file: größe.stl  # in mm",
        "      scale: 0.001",
        "",
        "    xyz: [2, 0, 0]",
        "  - {add: c, mesh: *same}",
        "  - add: d",
        "    mesh:",
        "      file: größe.stl",
        "  - {add: cloud, point_cloud: {file: cloud.npy, resolution: 0.02}}",
        "  - add: e",
        "    mesh:",
        "      file: größe.stl",
    ]
    path.write_bytes("\r\n".join(lines).encode("utf-16"))
    sent, read = parse_program(program_text(path)), read_program(path)
    assert sent.lines == read.lines == (3, 4, 10, 11, 14, 15)
    assert_same(sent.steps, read.steps)


@pytest.mark.parametrize(
    "text",
    [
        "version: 1\nsteps:\n- wait: 1",
        "---\n  version: 1\n  steps:\n  - wait: 1  # s\n---\n",
        '\n{"version": 1,\n"steps": [{"wait": 1}]}',
    ],
)
def test_a_header_is_added_without_moving_a_line(text):
    sent = with_header(text, header := Header((17, 5), plan_only=True))
    assert (parse_header(text), parse_header(sent)) == (Header(), header)
    assert parse_program(sent).lines == parse_program(text).lines


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("version: 1", "version: 2\nloops: 3", ":2: version: this release reads version 1, not 2"),
        ("version: 1", "", "needs the line `version: 1`"),
        ("version: 1", "version: 1\nplan_only: true", ":3: .*unknown key 'plan_only'"),
        ("  - wait: 0.25", "  - wiat: 0.25", ":30: step 8: unknown step 'wiat' .*mean 'wait'"),
        ("  - wait: 0.25", "    wait: 0.25", ":27: step 7: has both place and wait"),
        ("  - wait: 0.25", "  - wait", ":30: step 8: must be `key: value`"),
        ("wait: 0.25", "wait: 0,25", ":30: wait: .*decimal point"),
        ("wait: 0.25", "wait: -1", ":30: step 8: the time must be between 0"),
        ("blend: 0.01", "speed: 0.01", ":19: step 3: unknown key 'speed'"),
        ("speed_scale: 0.5", "speed_scale: 50", ":17: step 3: speed_scale must be between"),
        ("move_j: above", "move_j: abve", ":17: move_j: unknown pose or state .*mean 'above'"),
        ("move_c: above", "move_c: rest", ":21: move_c: 'rest' is joint values"),
        ("move_c: above", "move_c: [0.2, 0, 0.1]", r":21: move_c: must be a pose, as in \{xyz"),
        ("    via: [0.26, 0.01, 0.08]\n", "", ":21: step 5: needs the key 'via'"),
        ("move_j: above", "move_j: table", ":17: move_j: needs the tool's orientation"),
        ("frame: above,", "frame: table,", ":20: move_l: needs the tool's orientation"),
        (" quaternion: [1, 0, 0, 0],", "", ":25: grasps: needs the tool's orientation"),
        ("pose: slot", "pose:", ":28: pose: must be a pose"),
        ("{frame: tray,", "{frame: try,", ":9: frame: unknown frame 'try' .*mean 'tray'"),
        ("table: {xyz", "table: {frame: tray, xyz", ":4: frame: 'tray' must be defined before"),
        ("  slot:", "  tray:", ":9: tray: is already the name of a frame"),
        ("elbow: 0.4, ", "", ":7: joints: needs the key 'elbow'"),
        ("[1, 0, 0, 0]", "[1, 1, 0, 0]", ":25: grasps: the quaternion has length 1.414"),
        ("[pawn, hand]", "[a, b, c]", ":32: allow: must be one or two names"),
        ("upright: true", "upright: 0.2", ":29: upright: must be true or false"),
        ("{box: [2, 2, 2]}", "{box: [2, 2]}", ":40: box: must be 3 numbers"),
        ("!degrees 35", "35", ":5: rpy: 35 rad is over a whole turn; .*!degrees 35"),
        ("quaternion: [1, 0, 0, 0]", "rpy: [180, 0, 0]", ":25: rpy: 180 rad is over"),
        ("!degrees 35", "!degree 3", ":5: rpy: unknown unit '!degree' .*mean '!degrees'"),
        ("{joints: {", "{joints: !degrees {", ":7: joints: !degrees must stand before a number"),
        ("speed: 0.05", "speed: 50", ":20: step 4: speed must be between 1e-06 and 10, not 50"),
        ("lift: 0.03", "speed: 50", ":23: step 6: speed must be between"),
        ("{frame: above, xyz: [0.02, 0, 0]}", "{rpy: [3, 0, 0]}", ":20: .*the tool's position"),
        ("bin.stl", "gone.stl", ":16: mesh: .*gone.stl"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, right, wrong, words):
    shutil.copy(STORED.with_name("bin.stl"), tmp_path)
    text = STORED.read_text()
    assert right in text
    (path := tmp_path / "job.yaml").write_text(text.replace(right, wrong))
    with pytest.raises(InputError, match=words):
        read_program(path, states=["home"], joint_names=JOINTS)


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        (10_000, lambda n: "- wait: 0\n" * n),
        (256, lambda n: f"- {{pick: a, grasps: [{'{},' * n}]}}"),
        (256, lambda n: f"- {{place: a, pose: [{'{xyz: [0, 0, 0]},' * n}]}}"),
    ],
)
def test_a_program_at_a_limit_is_read_and_one_past_it_is_refused(limit, text):
    assert parse_program(f"version: 1\nsteps:\n{text(limit)}").steps
    with pytest.raises(InputError, match=rf"^program:\d+: .*{limit}"):
        parse_program(f"version: 1\nsteps:\n{text(limit + 1)}")
