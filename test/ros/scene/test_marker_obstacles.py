"""From serialized markers and TF to the scene, without nodes."""

import time
from contextlib import nullcontext

import numpy as np
import pytest
from geometry_msgs.msg import Point
from rclpy.serialization import deserialize_message, serialize_message
from scipy.spatial.transform import Rotation
from std_msgs.msg import ColorRGBA
from support.arms import load
from support.obstacles import clutter, cube, mesh, message
from visualization_msgs.msg import Marker, MarkerArray, UVCoordinate

from robotic_arm_ik import InputError, lie
from robotic_arm_ik.collision import Mesh, Scene
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.ros.conversions.marker_cdr import MarkerData, read_markers, write_markers
from robotic_arm_ik.ros.conversions.markers import marker_shape
from robotic_arm_ik.ros.conversions.messages import fill_xyz, to_pose, to_time, xyz, xyzw
from robotic_arm_ik.ros.scene import meshes
from robotic_arm_ik.ros.scene.frame_tree import FrameTree, RobotFrames, TransformSample
from robotic_arm_ik.ros.scene.obstacles import MarkerObstacles, ReceivedMessage
from robotic_arm_ik.ros.scene.updater import SceneUpdater

ARM = load("industrial_arm")


def random_marker(random):
    def text():
        return "aé/b_cd9"[: random.integers(9)]

    def some(make):
        return [make() for _ in range(random.integers(4))]

    marker = Marker(ns=text(), id=int(random.integers(-9, 9)), type=int(random.integers(12)))
    marker.header.frame_id, marker.header.stamp = text(), to_time(random.integers(4000) / 4)
    marker.pose = to_pose(lie.exp(random.normal(size=6)))
    fill_xyz(marker.scale, random.random(3).tolist())
    marker.color.g, marker.lifetime.sec, marker.frame_locked = 0.5, 7, bool(random.integers(2))
    marker.points = some(lambda: Point(x=random.random(), z=random.random()))
    marker.colors, marker.uv_coordinates = some(ColorRGBA), some(UVCoordinate)
    marker.texture_resource, marker.text, marker.mesh_resource = text(), text(), text()
    marker.texture.header.frame_id, marker.texture.format = text(), text()
    marker.texture.data, marker.mesh_file.data = some(int), some(int)
    marker.mesh_file.filename, marker.action = text(), int(random.integers(4))
    return marker


def fields(marker):
    pose, color = marker.pose, marker.color
    return (
        (marker.header.frame_id, marker.ns, marker.id, marker.type, marker.action),
        (*xyz(pose.position), *xyzw(pose.orientation), *xyz(marker.scale)),
        (color.r, color.g, color.b, color.a, marker.frame_locked),
        [list(xyz(point)) for point in marker.points],
    )


def test_markers_are_read_and_written_as_rclpy_does():
    random = np.random.default_rng(0)
    theirs = [random_marker(random) for _ in range(100)]
    ours = read_markers(serialize_message(MarkerArray(markers=theirs)))
    assert [(m.stamp, m.mesh_resource) for m in ours] == [
        (m.header.stamp.sec + m.header.stamp.nanosec * 1e-9, m.mesh_resource) for m in theirs
    ]
    assert [
        (
            (m.frame, m.ns, m.id, m.type, m.action),
            (*m.pose, *m.scale),
            (*m.color, m.frame_locked),
            m.points.tolist(),
        )
        for m in ours
    ] == list(map(fields, theirs))
    again = deserialize_message(write_markers(ours), MarkerArray).markers
    assert list(map(fields, again)) == list(map(fields, theirs))


def test_a_message_that_is_cut_short_is_refused():
    with pytest.raises(InputError, match="not a MarkerArray"):
        read_markers(message(mesh(200))[:-1000])


class Cell:
    """A scene, TF and a clock."""

    def __init__(self):
        self.scene, self.tree, self.now, self.refusals = Scene(ARM), FrameTree(), 100.0, []
        self.joints = JointStates(ARM.robot)
        self.markers = MarkerObstacles(
            lambda _: RobotFrames(self.tree, ARM, self.joints, "", 0.5),
            lambda error: self.refusals.append(str(error)),
        )

    def transform(self, child, parent, pose, static=False):
        self.tree.add(
            child, TransformSample(self.now, parent, pose[:3, 3], lie.quaternion(pose)), static
        )

    def drive(self, pose, seconds=0.05):
        self.now += seconds
        self.transform("base_link", "odom", pose)
        self.markers.follow(self.scene, self.now)

    def receive(self, *messages):
        received = [ReceivedMessage(message(*markers), self.now) for markers in messages]
        self.markers.apply(received, self.scene, self.now)
        self.markers.follow(self.scene, self.now)

    def place(self, name):
        return self.scene.objects[f"{name}/0"].pose[:3, 3]


@pytest.fixture
def cell():
    return Cell()


def test_merged_messages_give_what_they_give_one_by_one():
    random = np.random.default_rng(1)

    def marker():
        action = random.choice([Marker.ADD, Marker.DELETE, Marker.DELETEALL], p=[0.7, 0.25, 0.05])
        return cube(random.choice(list("abcde")), random.random(3), action=action)

    merged, stepped = Cell(), Cell()
    for _ in range(30):
        messages = [[marker() for _ in range(3)] for _ in range(5)]
        messages[random.integers(5)].append(cube("bad", (0, 0, 0), action=9))
        merged.receive(*messages)
        for markers in messages:
            stepped.receive(markers)
        assert merged.scene.objects.keys() == stepped.scene.objects.keys()
        assert all((merged.place(n[0]) == stepped.place(n[0])).all() for n in merged.scene.objects)
    assert len(merged.refusals) == 30


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (cube("bad", (0, 0, 0), (-1, 1, 1)), "size"),
        (cube("bad", (np.nan, 0, 0)), "finite"),
        (cube("bad", (1e5, 0, 0)), "limit"),
        (cube("bad", (0, 0, 0), pose=(0, 0, 0, 0, 0, 0, 2)), "quaternion"),
        (cube("bad", (0, 0, 0), frame="nowhere"), "unknown frame"),
        (cube("bad", (0, 0, 0), type=Marker.ARROW), "no solid"),
        (cube("bad", (0, 0, 0), type=Marker.CUBE_LIST), "at least one"),
    ],
)
def test_what_a_refused_message_would_have_replaced_still_counts(cell, bad, cause):
    cell.receive([cube("wall", (1, 0, 0))], [cube("wall", (2, 0, 0)), bad])
    assert list(cell.scene.objects) == ["wall/0"] and cell.place("wall")[0] == 1
    (refusal,) = cell.refusals
    assert "marker bad/0" in refusal and cause in refusal


def test_markers_that_are_sent_again_unchanged_cost_no_build(cell):
    cell.drive(np.eye(4))
    markers = [*clutter(0, 5), mesh(200), cube("post", (1, 0, 0), frame="odom")]
    cell.receive(markers)
    revision = cell.scene.revision
    cell.receive(markers)
    assert cell.scene.revision == revision and len(cell.scene.objects) == 7


def test_a_large_mesh_comes_back_from_the_helper_process_as_it_is_built_here(cell):
    marker = mesh(6000)
    cell.receive([marker])
    here = Mesh(marker.points, np.arange(18_000).reshape(-1, 3)).tables
    there = cell.scene.objects["mesh/0"].shape.tables
    assert all(np.array_equal(a, b) for a, b in zip(here, there))
    meshes._helper._process.kill()
    meshes._helper._process.wait()
    cell.receive([mesh(6000, seed=1)])
    assert not cell.refusals and cell.scene.objects["mesh/0"].shape.tables is not there


def test_a_mesh_file_is_read_again_only_when_it_has_changed(cell, tmp_path):
    path = tmp_path / "part.obj"
    marker = cube("part", (2, 0, 0), (1, 1, 1), type=Marker.MESH_RESOURCE)
    sent = deserialize_message(message(marker), MarkerArray)
    sent.markers[0].mesh_resource = f"file://{path}"
    shapes = []
    for text in ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", None, "v 0 0 0\nf 1 2 3\n"):
        if text:
            path.write_text(text)
        cell.markers.apply([ReceivedMessage(serialize_message(sent), 0.0)], cell.scene, 0.0)
        shapes.append(cell.scene.objects["part/0"].shape)
    assert shapes[0] is shapes[1] and len(shapes[0].triangles) == 1
    assert len(cell.refusals) == 1 and "part.obj" in cell.refusals[0]


@pytest.mark.parametrize("frame", ["odom", "", "base_link", "camera"])
def test_a_marker_stays_where_it_was_in_the_world_at_its_stamp(cell, frame):
    cell.transform("camera", "base_link", np.eye(4), static=True)
    cell.drive(np.eye(4))
    seen = cell.now
    cell.drive(lie.pose((0.5, 0, 0)))
    sent = deserialize_message(message(cube("post", (2, 0, 0), frame=frame)), MarkerArray)
    sent.markers[0].header.stamp = to_time(seen)
    cell.markers.apply([ReceivedMessage(serialize_message(sent), cell.now)], cell.scene, cell.now)
    assert cell.place("post") == pytest.approx([1.5, 0, 0])
    cell.drive(lie.pose((1, 0, 0), rpy=(0, 0, np.pi / 2)))
    assert cell.place("post") == pytest.approx([0, -1, 0])


def test_what_a_wrist_camera_saw_stays_behind_and_what_is_locked_to_it_is_held(cell):
    cell.transform("lens", "tool0", lie.pose((0, 0, 0.1)), static=True)
    cell.joints.update(ARM.joint_names, ARM.home, (), cell.now, cell.now)
    cell.receive(
        [
            cube(name, (0, 0, 0.2), frame="lens", frame_locked=name == "held")
            for name in ("seen", "held")
        ]
    )
    elsewhere = ARM.home + 0.3
    cell.joints.update(ARM.joint_names, elsewhere, (), cell.now, cell.now)
    cell.markers.follow(cell.scene, cell.now)
    ahead = lie.pose((0, 0, 0.3))
    assert cell.scene.pose_of("seen/0", elsewhere) == pytest.approx(ARM.fk(ARM.home) @ ahead)
    assert cell.scene.pose_of("held/0", elsewhere) == pytest.approx(ARM.fk(elsewhere) @ ahead)
    assert cell.scene.objects["held/0"].link == "tool0"


def test_a_locked_marker_follows_its_frame_and_stays_where_that_was_last_seen(cell):
    cell.drive(np.eye(4))
    cell.transform("cart", "odom", lie.pose((2, 0, 0)))
    cell.receive(
        [cube("cart", (0, 0, 1), frame="cart", frame_locked=True)],
        [cube("mast", (0, 1, 0), frame_locked=True)],
    )
    cell.now += 0.05
    cell.transform("cart", "odom", lie.pose((3, 0, 0)))
    cell.drive(np.eye(4), 0.0)
    assert cell.place("cart") == pytest.approx([3, 0, 1])
    cell.drive(lie.pose((1, 0, 0)), 5.0)
    assert cell.place("cart") == pytest.approx([2, 0, 1]) and not cell.markers.problem
    assert cell.place("mast") == pytest.approx([0, 1, 0])


def test_a_noisy_frame_costs_at_most_one_update_a_second_and_a_drift_is_not_lost(cell):
    random = np.random.default_rng(2)
    cell.drive(np.eye(4))
    cell.receive([cube("far", (30, 0, 0), frame="odom"), cube("near", (1, 0, 0), frame="odom")])
    before = cell.scene.revision
    for _ in range(100):
        turn = Rotation.from_rotvec(random.uniform(-2e-4, 2e-4, 3)).as_quat()
        cell.drive(lie.pose(random.uniform(-1e-3, 1e-3, 3), quaternion=turn))
    assert cell.scene.revision - before <= 5
    for step in range(200):
        cell.drive(lie.pose((1e-4 * step, 0, 0)))
        assert cell.place("near")[0] == pytest.approx(1 - 1e-4 * step, abs=0.005)
    cell.drive(lie.pose((0.02, 0, 0)), 1.0)
    assert cell.place("near")[0] == pytest.approx(0.98, abs=0.0005)


def test_lost_odometry_is_a_problem_until_it_is_back_or_the_markers_are_gone(cell):
    cell.drive(np.eye(4))
    cell.receive([cube("post", (1, 0, 0))])
    for cure in (lambda: cell.drive(np.eye(4)), lambda: cell.receive([MarkerData(action=3)])):
        cell.now += 0.6
        cell.markers.follow(cell.scene, cell.now)
        assert "from 'odom' to 'base_link' is 0.6 s old" in cell.markers.problem
        cure()
        assert not cell.markers.problem


def test_a_marker_that_was_attached_no_longer_stays_in_the_world(cell):
    cell.drive(np.eye(4))
    cell.receive([cube("part", (1, 0, 0))])
    cell.scene.attach("part/0", "tool0", ARM.home)
    held = cell.scene.objects["part/0"]
    cell.drive(lie.pose((1, 0, 0)))
    assert cell.scene.objects["part/0"] is held


@pytest.mark.parametrize("over", [0, 1], ids=["at", "past"])
@pytest.mark.parametrize(
    ("kind", "limit", "each"),
    [
        (Marker.TRIANGLE_LIST, 500_000, 3),
        (Marker.CUBE_LIST, 20_000, 1),
        (Marker.SPHERE_LIST, 20_000, 1),
    ],
)
def test_the_limits_of_a_markers_points(kind, limit, each, over):
    points = np.ones((each * (limit + over), 3))
    (marker,) = read_markers(message(cube("many", (0, 0, 0), type=kind, points=points)))
    with pytest.raises(InputError, match=f"limit.* {limit}") if over else nullcontext():
        shape = marker_shape(marker)
        assert len(shape.triangles if each == 3 else shape.parts) == limit


def test_the_limit_on_waiting_messages_and_the_lag_that_they_cause(cell):
    batches = []
    updater = SceneUpdater(None, lambda: cell.scene, lambda: False, lambda: None)
    with updater.building:
        updater.put(batches.append, "first")
        while updater._waiting:  # until the thread has begun on it
            time.sleep(0.001)
        updater.put(batches.append, "second", 199_999_999)
        updater.put(batches.append, "third", 1)
        with pytest.raises(InputError, match="limit is 200,000,000 bytes"):
            updater.put(batches.append, "fourth", 1)
        time.sleep(0.05)
        assert updater.lag >= 0.05
    updater.flush()
    assert batches == [["first"], ["second", "third"]]
