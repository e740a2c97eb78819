import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.arms import load
from support.scenes import CUBE_CORNERS, CUBE_TRIANGLES, gantry, line, open_bin

from robotic_arm_ik import InputError
from robotic_arm_ik.collision import (
    Box,
    Capsule,
    Compound,
    Cylinder,
    HalfSpace,
    Mesh,
    Scene,
    Sphere,
)
from robotic_arm_ik.collision.state import MAX_SHAPES
from robotic_arm_ik.lie.poses import pose

ORIGIN = np.zeros(3)


@pytest.fixture
def scene():
    scene = Scene(gantry())
    scene.add("ball", Sphere(0.1), pose((1, 0, 0)))
    return scene


def test_each_edit_shows_in_the_next_query_and_in_the_revision(scene):
    for edit, distance in (
        (lambda: scene.move("ball", pose((0, 2, 0))), 1.85),
        (lambda: scene.add("ball", Sphere(0.2), pose((1, 0, 0))), 0.75),
        (lambda: scene.allow("probe", "ball"), np.inf),
        (lambda: scene.remove("ball"), np.inf),
        (lambda: scene.add("ball", Sphere(0.3), pose((1, 0, 0))), 0.65),
    ):
        before = scene.revision
        edit()
        assert scene.revision > before
        assert scene.distance(ORIGIN) == pytest.approx(distance)


def test_an_object_is_carried_from_where_it_was_taken_to_where_it_is_left(scene):
    scene.attach("ball", "probe", [0.9, 0, 0])
    assert (scene.objects["ball"].link, scene.in_collision(ORIGIN)) == ("probe", False)
    scene.set_joints({"y": 1.0})
    scene.detach("ball")
    assert scene.objects["ball"].link is None
    assert scene.objects["ball"].pose == pytest.approx(pose((0.1, 1, 0)))


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda s: s.add("ball", Box((1, -1, 1))), "box's size"),
        (lambda s: s.add("ball", Box((1, 1))), "shape"),
        (lambda s: s.add("ball", Sphere(np.nan)), "finite"),
        (lambda s: s.add("ball", Sphere("1")), "real numbers"),
        (lambda s: s.add("ball", Cylinder(1, np.inf)), "cylinder's length"),
        (lambda s: s.add("ball", Capsule(-1, 1)), "capsule's radius"),
        (lambda s: s.add("ball", Mesh([], [])), "empty"),
        (lambda s: s.add("ball", Mesh(CUBE_CORNERS, CUBE_TRIANGLES + 1)), "from 0 to 7"),
        (lambda s: s.add("ball", Mesh(CUBE_CORNERS * np.nan, CUBE_TRIANGLES)), "finite"),
        (lambda s: s.add("ball", Mesh(CUBE_CORNERS, CUBE_TRIANGLES, 0)), "scale"),
        (lambda s: s.add("ball", Mesh(CUBE_CORNERS, np.zeros((500_001, 3)))), "limit"),
        (lambda s: s.add("ball", Compound([])), "at least one"),
        (lambda s: s.add("ball", "box"), "must be a Box"),
        (lambda s: s.add("ball", Sphere(1), 2 * np.eye(4)), "rigid"),
        (lambda s: s.add("ball", Sphere(1), pose((1e5, 0, 0))), "limit"),
        (lambda s: s.add("ball", Sphere(1), link="prob"), "did you mean 'probe'"),
        (lambda s: s.add("ball", Sphere(1), touch=["hand"]), "unknown link"),
        (lambda s: s.add("ball", HalfSpace(), link="probe"), "cannot be held"),
        (lambda s: s.add("probe", Sphere(1)), "no link has"),
        (lambda s: s.remove("bal"), "did you mean 'ball'"),
        (lambda s: s.move("ball", np.full((4, 4), np.nan)), "finite"),
        (lambda s: s.allow("ball", "hand"), "unknown link or object"),
        (lambda s: s.attach("ball", "hand"), "unknown link"),
        (lambda s: s.set_joints({"x": 1.0, "y": np.nan}), "finite"),
        (lambda s: s.set_joints({"w": 1.0}), "unknown joint"),
        (lambda s: s.set_floor(np.nan), "finite"),
        (lambda s: s.for_arm(load("cobot")), "another description"),
        (lambda s: s.in_collision(np.array([0, np.nan, 0])), "finite"),
        (lambda s: s.distance(np.zeros(4)), "shape"),
        (lambda s: Scene(s.arm, padding=-1), "padding"),
        (lambda s: Scene(s.arm, broad_phase="octree"), "aabb, obb, spheres"),
    ],
)
def test_bad_input_is_named_and_leaves_the_scene_as_it_was(scene, edit, words):
    before = scene.revision
    with pytest.raises(InputError, match=words):
        edit(scene)
    assert (scene.revision, list(scene.objects), scene.joint_positions) == (before, ["ball"], {})
    assert scene.distance(ORIGIN) == pytest.approx(0.85)


def test_the_limit_on_shapes(scene):
    heap = Compound([(Compound([(Sphere(0.1), pose())] * 100), pose())] * (MAX_SHAPES // 100))
    with pytest.raises(InputError, match=f"limit is {MAX_SHAPES}"):
        scene.add("heap", heap)


def test_arguments_of_any_layout_work_and_are_not_kept(scene):
    placed = pose((0, 1, 0)).astype(np.float32)
    scene.move("ball", placed)
    placed[1, 3] = 9
    frozen = np.zeros(3)
    frozen.flags.writeable = False
    for q in ([0, 0, 0], np.zeros(3, np.float32), np.zeros(6)[::2], frozen):
        assert scene.distance(q) == pytest.approx(0.85)


def test_a_transaction_is_all_or_nothing(scene):
    with pytest.raises(InputError), scene.transaction():
        scene.remove("ball")
        assert scene.distance(ORIGIN) == np.inf
        scene.remove("ball")
    assert scene.distance(ORIGIN) == pytest.approx(0.85)


def test_copies_and_pickles_are_independent(scene):
    scene.add("bin", open_bin(), pose((0, 0, -0.1)))
    assert scene.distance(ORIGIN) == pytest.approx(0.05)
    for twin in (scene.copy(), pickle.loads(pickle.dumps(scene))):
        assert twin.distance(ORIGIN) == pytest.approx(0.05)
        twin.remove("bin")
        assert twin.distance(ORIGIN) == pytest.approx(0.85)
        assert scene.distance(ORIGIN) == pytest.approx(0.05)


def test_threads_never_see_half_a_transaction(scene):
    def edit():
        for turn in range(40):
            with scene.transaction():
                scene.remove("ball")
                scene.add("ball", Sphere(0.1), pose((1 + turn % 2, 0, 0)))

    def query():
        seen = {round(scene.distance(ORIGIN), 6)}
        while not editing.done():
            seen.add(round(scene.distance(ORIGIN), 6))
            assert scene.sweep(*line(ORIGIN, [3, 0, 0])) is not None
        return seen

    scene.warm_up()
    with ThreadPoolExecutor(3) as pool:
        editing = pool.submit(edit)
        for seen in [pool.submit(query) for _ in range(2)]:
            assert seen.result() <= {0.85, 1.85}
    editing.result()


def test_measured_joints_do_not_wait_for_a_transaction_and_outlast_it(scene):
    with ThreadPoolExecutor(1) as pool, scene.transaction():
        scene.move("ball", pose((2, 0, 0)))
        scene.set_joints({"x": 0.25})
        pool.submit(scene.set_joints, {"y": 0.5}).result(timeout=30)
        assert pool.submit(lambda: dict(scene.joint_positions)).result() == {"y": 0.5}
    assert scene.joint_positions == {"x": 0.25, "y": 0.5}
    assert scene.distance(ORIGIN) == pytest.approx(1.85)


def test_a_snapshot_built_in_a_transaction_leaves_the_published_one_in_place(scene):
    scene.add("bin", open_bin(), pose((0, 0, -0.1)))
    published = scene.snapshot()
    with ThreadPoolExecutor(1) as pool, scene.transaction():
        scene.move("bin", pose((0, 0, -0.2)))
        built = scene.snapshot()
        assert pool.submit(scene.snapshot).result() is published
    assert scene.snapshot() is built and built.pool is published.pool
