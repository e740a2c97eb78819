import re
import struct

import numpy as np
import pytest
from support.scenes import CUBE_CORNERS, CUBE_TRIANGLES, gantry, gantry_urdf

from robotic_arm_ik import Arm
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.collision import Box, Capsule, Mesh, Scene, SceneFile, Sphere
from robotic_arm_ik.lie.poses import pose

pytest.importorskip("trimesh")

CUBE = CUBE_CORNERS[CUBE_TRIANGLES]
BINARY_STL = b"solid".ljust(80) + struct.pack("<I", 12)
BINARY_STL += b"".join(struct.pack("<12fH", 0, 0, 0, *corners.ravel(), 0) for corners in CUBE)
TEXT_STL = "solid würfel\n{}endsolid\n".format(
    "".join(
        "facet normal 0 0 0\nouter loop\n"
        + "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners)
        + "endloop\nendfacet\n"
        for corners in CUBE
    )
)
OBJ = "mtllib absent.mtl\n" + "".join(f"v {x} {y} {z}\n" for x, y, z in CUBE_CORNERS)
OBJ += "".join(f"f {a}/1 {b}/1 {c}/1\n" for a, b, c in CUBE_TRIANGLES + 1)
DAE = f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="centimetre" meter="0.01"/><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="s">
<float_array id="a" count="24">{" ".join(map(str, CUBE_CORNERS.ravel()))}</float_array>
<technique_common><accessor source="#a" count="8" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="12"><input semantic="VERTEX" source="#v" offset="0"/>
<p>{" ".join(map(str, CUBE_TRIANGLES.ravel()))}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w">
<node id="n"><scale>100 100 100</scale><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene>
</COLLADA>"""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.STL", BINARY_STL),
        ("a.stl", BINARY_STL + b"\0\0"),
        ("a.stl", TEXT_STL),
        ("a.stl", TEXT_STL.upper().replace("\n", "\r\n").encode("utf-16")),
        ("a.obj", OBJ),
        ("a.obj", OBJ.replace(" ", "\t ").encode("utf-8-sig")),
        (
            "a.obj",
            "".join(
                "v {} {} {}\n".format(*at) + "f -3 -2 -1\n" * (i % 3 == 2)
                for i, at in enumerate(CUBE.reshape(-1, 3))
            ),
        ),
        ("a.dae", DAE),
        ("a.dae", ("\n" + DAE).encode("utf-16")),
    ],
    ids=lambda value: str(len(value)),
)
def test_each_format_gives_the_same_cube(tmp_path, name, content):
    if name.endswith("dae"):
        pytest.importorskip("collada")
    mesh = Mesh.from_file(write(tmp_path / name, content), scale=(1, 2, 3))
    assert mesh.vertices[mesh.triangles] == pytest.approx(CUBE * (1, 2, 3))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.stl", b""),
        ("a.stl", BINARY_STL[:-60]),
        ("a.stl", TEXT_STL[:-200]),
        ("a.stl", TEXT_STL.replace("0.5", "0,5")),
        ("a.stl", TEXT_STL.replace("0.5", "nan", 1)),
        ("a.stl", "version https://git-lfs.github.com/spec/v1\n"),
        ("a.obj", "v 0 0 0\n"),
        ("a.obj", OBJ + "f 1 2 99\n"),
        ("a.obj", OBJ.replace("0.5", "0,5")),
        ("a.obj", OBJ + "f 1 2 3\n" * 500_000),
        ("a.dae", DAE[:-100]),
        ("a.dae", DAE.replace('url="#g"', 'url="#lost"')),
        ("a.dae", DAE.replace('<instance_geometry url="#g"/>', '<instance_node url="#n"/>')),
        ("a.obj", OBJ + "v 1 2 3\n" * 1_500_000),
        ("a.dae", DAE.replace("<asset>", "<extra/>" * 200_000 + "<asset>")),
        ("a.step", "ISO-10303-21;"),
    ],
    ids=lambda value: str(len(value)),
)
def test_a_damaged_mesh_is_an_error_that_names_the_file(tmp_path, name, content):
    with pytest.raises(FileError, match=name):
        Mesh.from_file(write(tmp_path / name, content))


def meshed_gantry(folder, address):
    geometry = f'<mesh filename="{address}" scale="0.2 0.2 -0.2"/>'
    return Arm.from_urdf(write(folder / "parts/urdf/arm.urdf", gantry_urdf(geometry)))


@pytest.mark.parametrize(
    "address", ["package://parts/meshes/a.stl", "../meshes/a.stl", "file://{}"]
)
def test_a_urdfs_meshes_are_found_and_scaled(tmp_path, address):
    path = write(tmp_path / "parts/meshes/a.stl", BINARY_STL)
    scene = Scene(meshed_gantry(tmp_path, address.format(path)))
    scene.add("speck", Sphere(0))
    assert scene.distance([1, 0, 0]) == pytest.approx(0.9)
    assert scene.distance([0, 0, 0.01]) == pytest.approx(-0.09)


def test_a_missing_mesh_is_never_silently_free_space(tmp_path):
    arm = meshed_gantry(tmp_path, "package://parts/lost.stl")
    with pytest.raises(
        FileError, match=f"'probe'.*lost.stl.*Looked in.*{re.escape(str(tmp_path))}"
    ):
        Scene(arm)
    scene = Scene(arm, missing_meshes="skip")
    scene.set_floor(0.0)
    assert "lost.stl" in scene.unchecked_links["probe"]
    assert scene.sweep([0, 1], np.ones((1, 2, 3))) is None


@pytest.mark.parametrize("geometry", ['<box size="1 -1 1"/>', '<box size="1 1"/>', "<cone/>"])
def test_a_bad_collision_element_counts_as_missing(geometry):
    with pytest.raises(FileError, match="'probe' cannot be checked"):
        Scene(gantry(geometry))


SCENE = """\
floor_height: -1
obstacles:
  - {name: table, box: [1, 2, 1e-1], xyz: [1, 0, 0], rpy: [0, 0, !degrees 90]}
  - {name: cube, mesh: {file: meshes/a.stl, scale: 0.5}, quaternion: [0, 0, 0, 1]}
  - {name: pen, capsule: {radius: 0.01, length: 0.1}, link: probe, touch: [base]}
allowed:
  - [cube, probe]
loose_objects:
  - {name: ball, sphere: 0.1, xyz: [0, 0, 2], restitution: 0.9}
"""


def test_a_scene_file(tmp_path):
    write(tmp_path / "meshes/a.stl", BINARY_STL)
    file, scene = SceneFile(write(tmp_path / "scene.yaml", SCENE)), Scene(gantry())
    file.apply(scene)
    floor, table, cube, pen = scene.objects.values()
    assert floor.pose[2, 3] == file.floor_height == -1
    assert table.shape == Box((1, 2, 0.1))
    assert table.pose == pytest.approx(pose((1, 0, 0), rpy=(0, 0, np.pi / 2)))
    assert cube.shape.vertices.max() == 0.25
    assert (pen.shape, pen.link, pen.touch) == (Capsule(0.01, 0.1), "probe", {"base"})
    assert scene.allowed == {frozenset(("cube", "probe")): True}
    assert [(item.name, item.restitution) for item in file.loose_objects] == [("ball", 0.9)]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("obstacles", "obstacle", ":2: .*did you mean 'obstacles'"),
        ("xyz: [1", "xzy: [1", ":3: .*unknown key 'xzy'"),
        ("[1, 2, 1e-1]", "[1, -2, 1]", ":3: box: .*between 0"),
        ("[1, 2, 1e-1]", "[1, 2, 0,1]", ":3: box: must be 3 numbers"),
        ("box: [1, 2, 1e-1],", "", ":3: table: needs exactly one"),
        ("name: cube", "name: table", ":4: .*given twice"),
        ("a.stl", "b.stl", ":4: mesh: .*b.stl was not found"),
        ("0, 0, 0, 1]", "0, 0, 0, 0]", ":4: cube: the quaternion"),
        ("link: probe", "link: hand", ":5: pen: unknown link 'hand'"),
        ("[cube, probe]", "[cub, probe]", ":7: .*did you mean 'cube'"),
        ("0.9}", "1.9}", ":9: ball: restitution"),
    ],
)
def test_a_fault_in_a_scene_file_names_its_line_and_adds_nothing(tmp_path, right, wrong, words):
    write(tmp_path / "meshes/a.stl", BINARY_STL)
    scene = Scene(gantry())
    with pytest.raises(FileError, match=f"scene.yaml{words}"):
        SceneFile(write(tmp_path / "scene.yaml", SCENE.replace(right, wrong))).apply(scene)
    assert not scene.objects
