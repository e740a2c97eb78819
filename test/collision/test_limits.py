"""The stated limits of meshes and scenes, each at the limit and one past it."""

import struct
from contextlib import nullcontext

import numpy as np
import pytest
from support.scenes import gantry, joint, link, urdf

from robotic_arm_ik import Arm, InputError
from robotic_arm_ik.collision import Box, Compound, Mesh, Scene, SceneFile, Sphere
from robotic_arm_ik.lie.poses import pose
from robotic_arm_ik.simulation.loose_objects import LooseObjects

pytestmark = pytest.mark.parametrize("over", [0, 1], ids=["at", "past"])

STL = bytes(80) + struct.pack("<I", 1) + struct.pack("<12fH", 0, 0, 0, *np.eye(3).ravel(), 0)
DAE = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">{extra}
<library_geometries><geometry id="g"><mesh>
<source id="s"><float_array id="a" count="9">1 0 0 0 1 0 0 0 1</float_array>
<technique_common><accessor source="#a" count="3" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="{count}"><input semantic="VERTEX" source="#v" offset="0"/><p>{p}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node id="n"><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>"""
DAE_ELEMENTS = 22


def refused_if(over, limit):
    return pytest.raises(InputError, match=f"limit.* {limit}") if over else nullcontext()


def balls(count):
    return Compound([(Sphere(0.01), np.eye(4))] * count)


def test_the_size_of_a_mesh_file(tmp_path, over):
    pytest.importorskip("trimesh")
    with (tmp_path / "a.stl").open("wb") as file:
        file.write(STL)
        file.truncate(100_000_000 + over)
    with refused_if(over, "100 MB"):
        assert len(Mesh.from_file(tmp_path / "a.stl").triangles) == 1


@pytest.mark.parametrize("kind", ["arrays", "stl", "obj", "dae"])
def test_the_triangles_of_a_mesh(tmp_path, over, kind):
    count, path = 500_000 + over, tmp_path / f"a.{kind}"
    if kind != "arrays":
        pytest.importorskip("collada" if kind == "dae" else "trimesh")
    if kind == "stl":
        path.write_bytes(bytes(80) + struct.pack("<I", count) + STL[84:] * count)
    elif kind == "obj":
        path.write_text("# made of faces\nv 1 0 0\nv 0 1 0\nv 0 0 1\n" + "f 1 2 3\n" * count)
    elif kind == "dae":
        path.write_text(DAE.format(extra="", count=count, p="0 1 2 " * count))
    with refused_if(over, 500_000):
        mesh = Mesh.from_file(path) if path.exists() else Mesh(np.eye(3), [(0, 1, 2)] * count)
        assert len(mesh.triangles) == count


def test_the_vertices_of_a_mesh(over):
    with refused_if(over, 1_500_000):
        assert len(Mesh(np.ones((1_500_000 + over, 3)), [(0, 1, 2)]).vertices) == 1_500_000


def test_the_elements_of_a_dae(tmp_path, over):
    pytest.importorskip("collada")
    extra = "<extra></extra>" * (100_000 + over - DAE_ELEMENTS)
    (tmp_path / "a.dae").write_text(DAE.format(extra=extra, count=1, p="0 1 2"))
    with refused_if(over, 100_000):
        assert len(Mesh.from_file(tmp_path / "a.dae").triangles) == 1


def test_the_shapes_of_a_scene(over):
    scene = Scene(gantry())
    scene.add("heap", balls(19_999), pose((1, 0, 0)))
    with refused_if(over, 20_000):
        scene.add("more", balls(1 + over), pose((0.5, 0, 0)))
        assert scene.distance(np.zeros(3)) == pytest.approx(0.44)


def test_the_shapes_that_the_robot_holds(over):
    scene = Scene(gantry())
    scene.add("ball", Sphere(0.1), pose((2, 0, 0)))
    with refused_if(over, 2000):
        scene.add("load", balls(1999 + over), pose((1, 0, 0)), link="probe")
        assert scene.distance(np.zeros(3)) == pytest.approx(0.89)


def test_the_shapes_of_the_robots_links(tmp_path, over):
    element = '<collision><geometry><sphere radius="0.1"/></geometry></collision>'
    hand = f'<link name="hand">{element * (2000 + over)}</link>'
    text = urdf(link("base"), hand, joint("slide", "prismatic", "base", "hand"))
    (tmp_path / "arm.urdf").write_text(text)
    with refused_if(over, 2000):
        assert not Scene(Arm.from_urdf(tmp_path / "arm.urdf")).in_collision([0.0])


@pytest.mark.parametrize(
    "make",
    [
        lambda size: (Box((size, 1, 1)), pose((0, 2, 0))),
        lambda size: (Sphere(1), pose((0, -size, 0))),
        lambda size: (Mesh(np.eye(3), [(0, 1, 2)], size), pose()),
    ],
    ids=["size", "position", "vertex"],
)
def test_a_size_or_a_coordinate(over, make):
    scene = Scene(gantry())
    with pytest.raises(InputError, match="10000") if over else nullcontext():
        scene.add("far", *make(10_000 + 1e-6 * over))
        assert not scene.in_collision(np.zeros(3))


def test_the_loose_objects_of_a_file(tmp_path, over):
    entries = "".join(f"- {{name: ball{n}, sphere: 0.1}}\n" for n in range(50 + over))
    (tmp_path / "cell.yaml").write_text("loose_objects:\n" + entries)
    with refused_if(over, 50):
        assert len(SceneFile(tmp_path / "cell.yaml").loose_objects) == 50


def test_one_step_of_their_simulation(over):
    objects = LooseObjects(Scene(gantry()), [])
    with pytest.raises(InputError, match="and 60,") if over else nullcontext():
        objects.step(60 + 1e-3 * over, [0, 0, 1], np.zeros(3))
        assert objects.at_rest
