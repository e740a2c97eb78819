"""What is drawn for a link."""

import numpy as np
import pytest
from support.arms import ALL_NAMES, load
from support.meshed_arms import files

from robotic_arm_ik import Arm
from robotic_arm_ik.collision import Box, Capsule, Cylinder, Sphere

trimesh = pytest.importorskip("trimesh")

from robotic_arm_ik.view.drawing.surfaces import link_surfaces, merged, of_shape  # noqa: E402


def solid(surface):
    return trimesh.Trimesh(surface.vertices, surface.faces)


def arm_with(folder, shapes):
    (folder / "arm.urdf").write_text(f"""<robot name="r">
      <link name="a">{shapes}</link><link name="b"/><link name="tool0"/>
      <joint name="j" type="continuous"><parent link="a"/><child link="b"/>
        <origin xyz="0 0 0.5"/></joint>
      <joint name="f" type="fixed"><parent link="b"/><child link="tool0"/>
        <origin xyz="0 1 0"/></joint></robot>""")
    return Arm.from_urdf(folder / "arm.urdf")


@pytest.mark.parametrize(
    ("shape", "extents", "volume"),
    [
        (Box((1, 2, 3)), (1, 2, 3), 6),
        (Sphere(1), (2, 2, 2), 4 / 3 * np.pi),
        (Cylinder(1, 3), (2, 2, 3), 3 * np.pi),
        (Capsule(1, 3), (2, 2, 5), 13 / 3 * np.pi),
    ],
)
def test_primitives_have_their_size_and_face_outward(shape, extents, volume):
    mesh = solid(of_shape(shape))
    np.testing.assert_allclose(mesh.extents, extents, rtol=0.02)
    assert mesh.volume == pytest.approx(volume, rel=0.04)


def test_a_mesh_is_scaled_mirrored_placed_and_coloured(tmp_path):
    trimesh.creation.box().export(tmp_path / "cube.stl")
    visual = """<visual><origin xyz="1 0 0"/>
      <geometry><mesh filename="cube.stl" scale="0.1 -0.2 0.3"/></geometry>
      <material name="m"><color rgba="1 0 0.2 1"/></material></visual>"""
    surfaces, unreadable_links = link_surfaces(arm_with(tmp_path, visual))
    (surface,) = surfaces["a"]
    np.testing.assert_allclose(solid(surface).bounds, [[0.95, -0.1, -0.15], [1.05, 0.1, 0.15]])
    assert solid(surface).volume == pytest.approx(0.006)
    assert (surface.color, unreadable_links) == ((255, 0, 51), {})


@pytest.mark.parametrize("content", [None, b"", b"not a mesh"])
def test_a_mesh_that_cannot_be_read_is_replaced(tmp_path, content):
    if content is not None:
        (tmp_path / "lost.stl").write_bytes(content)
    visual = '<visual><geometry><mesh filename="lost.stl"/></geometry></visual>'
    surfaces, unreadable_links = link_surfaces(arm_with(tmp_path, visual))
    assert "lost.stl" in unreadable_links["a"]
    assert merged(surfaces["b"]).vertices[:, 1].max() == pytest.approx(1, abs=0.03)

    collision = '<collision><geometry><box size="1 2 3"/></geometry></collision>'
    surfaces, unreadable_links = link_surfaces(arm_with(tmp_path, visual + collision))
    assert not unreadable_links
    np.testing.assert_allclose(solid(*surfaces["a"]).extents, (1, 2, 3))


def test_a_makers_meshes_are_read():
    surfaces, unreadable_links = link_surfaces(Arm.from_urdf(files("UR5 meshes")[0]))
    assert not unreadable_links
    assert 0.425 < solid(merged(surfaces["upper_arm_link"])).extents.max() < 0.6
    assert any(
        part.color[2] > part.color[0] + 20 for part in surfaces["upper_arm_link"]
    )  # blue caps
    assert len({part.color for part in surfaces["upper_arm_link"]}) > 1


@pytest.mark.parametrize("name", ALL_NAMES)
def test_no_gap_is_left_between_the_joints_of_any_arm(name):
    arm = load(name)
    surfaces, _ = link_surfaces(arm)
    poses = arm.robot.link_poses({})
    parts = [part.placed(poses[link], part.color) for link in surfaces for part in surfaces[link]]
    vertices = merged(parts).vertices
    for joint in arm.joints:
        assert np.linalg.norm(vertices - poses[joint.child][:3, 3], axis=1).min() < 0.1, joint.name
