import json
import struct
from base64 import b64encode

import numpy as np
import pytest
from support.scenes import CUBE_CORNERS, CUBE_TRIANGLES, gantry_urdf

from robotic_arm_ik import Arm
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.collision import Mesh, Scene, Sphere
from robotic_arm_ik.lie.poses import pose

pytest.importorskip("trimesh")

CUBE = CUBE_CORNERS[CUBE_TRIANGLES]
DATA = CUBE_CORNERS.astype("<f4").tobytes() + CUBE_TRIANGLES.astype("<u2").tobytes()
INSIDE = "data:application/gltf-buffer;base64," + b64encode(DATA).decode()
SURFACE = {"attributes": {"POSITION": 0}, "indices": 1}


def gltf(uri=INSIDE, **changes):
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "name": "würfel"}],
        "meshes": [{"primitives": [SURFACE]}],
        "buffers": [{"byteLength": len(DATA), **({"uri": uri} if uri else {})}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 96},
            {"buffer": 0, "byteOffset": 96, "byteLength": 72},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"},
        ],
    }
    return json.dumps({**document, **changes}, ensure_ascii=False).encode()


def glb():
    text = gltf(uri="")
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(DATA), b"BIN\0") + DATA
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def read(folder, content, name="a.gltf"):
    (folder / "the data.bin").write_bytes(DATA)
    (folder / name).write_bytes(content)
    mesh = Mesh.from_file(folder / name)
    return mesh.vertices[mesh.triangles]


LOOKS = {
    "meshes": [{"primitives": [{**SURFACE, "material": 0}, {**SURFACE, "mode": 1}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}],
    "images": [{"uri": "lost.png"}],
    "extensionsRequired": ["KHR_texture_transform"],
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.gltf", gltf()),
        ("a.gltf", gltf().decode().encode("utf-8-sig")),
        ("a.gltf", gltf("the%20data.bin")),
        ("a.gltf", gltf(**LOOKS)),
        ("a.gltf", gltf(scenes=[{"nodes": [0.0]}], nodes=[{"mesh": 0.0}])),
        ("a.GLB", glb()),
    ],
    ids=["inside", "bom", "beside", "looks", "indices as 0.0", "binary"],
)
def test_each_form_gives_the_same_cube(tmp_path, name, content):
    assert read(tmp_path, content, name) == pytest.approx(CUBE)


def test_nodes_place_and_repeat_a_mesh(tmp_path):
    nodes = [
        {"children": [1, 2], "translation": [0, 0, 5]},
        {"mesh": 0, "scale": [1, 2, 3]},
        {"mesh": 0, "translation": [4, 0, 0], "rotation": [0, 0, 0.5**0.5, 0.5**0.5]},
    ]
    corners = read(tmp_path, gltf(nodes=nodes)).reshape(-1, 3)
    assert len(corners) == 72
    assert np.array([corners.min(0), corners.max(0)]) == pytest.approx(
        np.array([[-0.5, -1, 3.5], [4.5, 1, 6.5]])
    )


def test_a_triangle_strip(tmp_path):
    strip = {"attributes": {"POSITION": 0}, "mode": 5}
    triangles = read(tmp_path, gltf(meshes=[{"primitives": [strip]}]))
    assert [sorted(map(tuple, corners)) for corners in triangles] == [
        sorted(map(tuple, CUBE_CORNERS[first : first + 3])) for first in range(6)
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gltf()[:-20], "GLTF"),
        (glb()[:-20], "cut short"),
        (gltf("lost.bin"), "lost.bin"),
        (gltf(extensionsRequired=["KHR_draco_mesh_compression"]), "draco"),
        (gltf(extensionsUsed=["EXT_mesh_gpu_instancing"]), "instancing"),
        (gltf(meshes=[{"primitives": [SURFACE, {**SURFACE, "mode": 6}]}]), "fans"),
        (gltf(scenes=[]), "no scene"),
        (gltf(nodes=[{"children": [0]}]), "GLTF"),
        (gltf(nodes=[*({"children": [n + 1] * 2} for n in range(40)), {"mesh": 0}]), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_whole_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(FileError, match=f"a.gltf.*{cause}"):
        read(tmp_path, content)


def test_a_link_is_checked_by_its_glb(tmp_path):
    (tmp_path / "a.glb").write_bytes(glb())
    (tmp_path / "arm.urdf").write_text(gantry_urdf('<mesh filename="a.glb" scale="0.2 0.2 0.2"/>'))
    scene = Scene(Arm.from_urdf(tmp_path / "arm.urdf"))
    scene.add("ball", Sphere(0.1), pose((1, 0, 0)))
    assert scene.distance(np.zeros(3)) == pytest.approx(0.8)
