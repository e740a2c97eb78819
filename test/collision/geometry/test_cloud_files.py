"""PLY, PCD and .npy files, laid out as cameras' and libraries' writers do."""

import io
import struct

import numpy as np
import pytest
import yaml
from support.scenes import gantry

from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.collision import PointCloud, Scene, SceneFile
from robotic_arm_ik.collision.geometry import cloud_files, lzf
from robotic_arm_ik.collision.shape_entries import shape_entry

POINTS = np.array([[0.105, -0.205, 0.305], [np.nan] * 3, [1.005, 0.005, -2.505], [0.105, 0, 0]])
VOXELS = [[10, -21, 30], [10, 0, 0], [100, 0, -251]]

XYZ = "property float x\nproperty float y\nproperty float z\n"
MIXED = "property uchar red\nproperty double z\nproperty float32 x\nproperty float y\n"
FACES = "element face 1\nproperty list uchar int vertex_indices\n"
CAMERA = "element camera 1\nproperty float focal\nproperty short width\n"
PADDED = "FIELDS rgb z _ x y\nSIZE 4 8 1 4 4\nTYPE U F U F F\nCOUNT 1 1 3 1 1\n"


def ply(kind, properties=XYZ, before="", after="", count=4):
    head = f"ply\nformat {kind} 1.0\ncomment scène\n{before}element vertex {count}\n"
    return f"{head}{properties}{after}end_header\n".encode()


def pcd(kind, fields="FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\n", size="WIDTH 2\nHEIGHT 2\nPOINTS 4"):
    return (
        f"# .PCD v0.7\nVERSION 0.7\n{fields}{size}\nVIEWPOINT 1 2 3 1 0 0 0\nDATA {kind}\n".encode()
    )


def text(row="{x} {y} {z}"):
    return "".join(row.format(x=x, y=y, z=z) + "\n" for x, y, z in POINTS).encode()


def mixed(layout):
    return b"".join(struct.pack(layout, 10, z, x, y) for x, y, z in POINTS)


def compressed(content):
    runs = [content[start : start + 32] for start in range(0, len(content), 32)]
    packed = b"".join(bytes([len(run) - 1]) + run for run in runs)
    return struct.pack("<II", len(packed), len(content)) + packed


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


PLAIN_PLY, PLAIN_PCD, FLOATS = ply("ascii") + text(), pcd("ascii") + text(), POINTS.astype("<f4")
COMPRESSED = pcd("binary_compressed") + compressed(FLOATS.T.tobytes())
GOOD = {
    "text.ply": PLAIN_PLY,
    "windows.PLY": (PLAIN_PLY.decode() + "\n").replace("\n", "\r\n").encode("utf-16"),
    "mesh.ply": ply("ascii", MIXED, CAMERA, FACES)
    + b"1 2\n"
    + text("9 {z}\t{x} {y} ")
    + b"3 0 2 3",
    "little.ply": ply("binary_little_endian").replace(b"\n", b"\r\n") + FLOATS.tobytes(),
    "big.ply": ply("binary_big_endian", MIXED, CAMERA, FACES)
    + bytes(6)
    + mixed(">Bdff")
    + bytes(13),
    "text.pcd": PLAIN_PCD,
    "fields.pcd": pcd("ascii", PADDED, "WIDTH 4\nHEIGHT 1") + text("7 {z} 0 0 0 {x} {y}"),
    "padded.pcd": pcd("binary", PADDED) + mixed("<Id3xff") + bytes(4000),
    "compressed.pcd": COMPRESSED + bytes(100),
    "rows.npy": npy(np.asfortranarray(POINTS)),
    "image.npy": npy(POINTS.reshape(2, 2, 3).astype(">f4")),
    "colours.npy": npy(np.hstack([POINTS, np.ones((4, 3))])),
    "records.npy": npy(np.rec.fromarrays(POINTS.T[::-1], names="Z,y,x")),
}
BAD = {
    "cloud.xyz": (text(), "must be a PLY, PCD or .npy"),
    "empty.ply": (b"", "no header"),
    "cut.ply": (PLAIN_PLY.replace(b"vertex 4", b"vertex 5"), "has 4 of the 5 points"),
    "longer.ply": (PLAIN_PLY + b"1 2 3\n", "more points than the 4"),
    "commas.ply": (ply("ascii") + text().replace(b".", b","), "point 1 .* decimal points"),
    "flat.ply": (PLAIN_PLY.replace(b"float z", b"float w"), "needs the fields x, y and z"),
    "type.ply": (PLAIN_PLY.replace(b"float z", b"real z"), "header is damaged"),
    "count.ply": (ply("ascii", count=-4), "'-4' where a count must be"),
    "faces first.ply": (ply("binary_big_endian", before=FACES), "only follow the vertices"),
    "huge.ply": (ply("binary_big_endian", count=10_000_001), "over the limit of 10000000"),
    "huge.pcd": (pcd("ascii", size="POINTS 10000001"), "over the limit of 10000000"),
    "cut.pcd": (pcd("binary") + FLOATS.tobytes()[:-1], "has 3 of the 4 points"),
    "column.pcd": (pcd("ascii") + text("{x} {y}"), "point 1 must be 3 numbers"),
    "sizes.pcd": (PLAIN_PCD.replace(b"SIZE 4 4 4", b"SIZE 4 4"), "for each of its FIELDS"),
    "cut compressed.pcd": (COMPRESSED[:-5], "damaged or cut short"),
    "bomb.pcd": (pcd("binary_compressed") + struct.pack("<II", 2, 2**31), "limit of 500 MB"),
    "blind.npy": (npy(POINTS[1:2]), "no point with finite"),
    "depths.npy": (npy(np.ones((48, 64))), r"not \(48, 64\)"),
    "pickled.npy": (npy(np.array([[{}, 1, 2]])), "cannot be read as NPY"),
    "cut.npy": (npy(POINTS)[:-8], "cannot be read as NPY"),
    "millimetres.npy": (npy(POINTS * 1000), "check its scale"),
}


@pytest.mark.parametrize("name", GOOD)
def test_every_layout_gives_the_same_voxels(name, tmp_path):
    (tmp_path / name).write_bytes(GOOD[name])
    assert sorted(PointCloud.from_file(tmp_path / name).voxels.tolist()) == VOXELS


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(name, tmp_path):
    (tmp_path / name).write_bytes(BAD[name][0])
    with pytest.raises(FileError, match=f"{name}: .*{BAD[name][1]}"):
        PointCloud.from_file(tmp_path / name)


@pytest.mark.filterwarnings("ignore")
def test_damage_anywhere_gives_a_cloud_or_a_file_error(tmp_path):
    rng, refused = np.random.default_rng(0), 0
    for name, content in [*GOOD.items()] * 40:
        damaged = bytearray(content)
        damaged[rng.integers(min(len(content), 300))] = rng.choice([*b"09 \n-(x\xff\0"])
        (tmp_path / name).write_bytes(damaged)
        try:
            PointCloud.from_file(tmp_path / name)
        except FileError:
            refused += 1
    assert 100 < refused < 500


def test_a_file_has_a_limit_of_size(tmp_path, monkeypatch):
    monkeypatch.setattr(cloud_files, "MAX_CLOUD_BYTES", len(PLAIN_PLY) - 1)
    (tmp_path / "a.ply").write_bytes(PLAIN_PLY)
    with pytest.raises(FileError, match="larger than the limit"):
        PointCloud.from_file(tmp_path / "a.ply")


def test_lzf_repeats_may_be_long_far_and_overlap_what_they_write():
    short, long, far = (
        b"\x40\x01",
        b"\xe0\xff\x00",
        b"\x21\x0d",
    )  # 4 from 2 back, 264 from 1, 3 from 270
    content = lzf.expanded(b"\x01ab" + short + long + far, 273).tobytes()
    assert content == b"ababab" + b"b" * 264 + b"aba"
    for damaged in b"\x01ab\x40\x02", b"\x01ab\xe0\x00", b"\x01ab" + long, b"\x01ab", b"\x05ab":
        with pytest.raises(ValueError, match="damaged"):
            lzf.expanded(damaged, 6)


def applied(tmp_path, entry):
    (tmp_path / "scene.yaml").write_text(f"obstacles:\n  - {{name: scan, {entry}}}\n")
    SceneFile(tmp_path / "scene.yaml").apply(scene := Scene(gantry()))
    return scene


def test_a_scene_file_names_a_cloud_or_lists_its_points(tmp_path):
    (tmp_path / "scan.pcd").write_bytes(PLAIN_PCD)
    (tmp_path / "mm.npy").write_bytes(npy(POINTS * 1000))
    plain = applied(tmp_path, "point_cloud: scan.pcd, xyz: [0.2, 0, 0]")
    assert plain.distance([0, 0, 0]) == pytest.approx(0.25)
    coarse = applied(tmp_path, "point_cloud: {file: mm.npy, scale: 0.001, resolution: 0.08}")
    assert coarse.distance([0, 0, 0]) == pytest.approx(0.03)
    written = yaml.dump(shape_entry(plain.objects["scan"].shape), default_flow_style=True)
    listed = applied(tmp_path, written.strip()[1:-1])
    assert sorted(listed.objects["scan"].shape.voxels.tolist()) == VOXELS


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("lost.ply", "lost.ply"),
        ("{resolution: 0.1}", "needs the key 'file'"),
        ("{points: [[0, 0, 0]], resolution: 0}", "resolution must be between"),
        ("{file: a.ply, scale: -1}", "scale must be above 0"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(entry, message, tmp_path):
    with pytest.raises(FileError, match=f"scene.yaml:2.*{message}"):
        applied(tmp_path, f"point_cloud: {entry}")
