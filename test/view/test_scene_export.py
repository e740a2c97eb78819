"""A saved scene opens again with all that it had."""

import numpy as np
import pytest
import trimesh
from support.arms import load

from robotic_arm_ik import InputError, lie
from robotic_arm_ik.collision import Box, Mesh, Scene, SceneFile
from robotic_arm_ik.collision.shape_entries import shape_entry
from robotic_arm_ik.view.playback_arm import PlaybackArm
from robotic_arm_ik.view.scene_export import scene_text

ARM = load("industrial_arm")
CELL = """
floor_height: -0.01
obstacles:
  - {name: "shelf: #1 ü", box: [0.3, 0.8, 0.02], xyz: [0.7, 0, 0.5], rpy: [0, !degrees 90, 1]}
  - {name: "007", mesh: {file: meshes/bin.stl, scale: 0.00001}, xyz: [0.4, 0.4, 0], touch: [link_1]}
  - {name: pen, capsule: {radius: 0.005, length: 0.1}, link: tool0, touch: [link_5]}
  - {name: post, cylinder: {radius: 0.05, length: 1}, frame: link_1, xyz: [1, 1, 0]}
  - {name: wall, half_space: {}, xyz: [-1, 0, 0], rpy: [0, 1.57, 0]}
  - {name: "null", compound: [{sphere: 0.1}, {mesh: meshes/bin.stl, xyz: [0, 0, 3]}]}
  - {name: scan, point_cloud: {file: meshes/scan.npy, resolution: 0.02, scale: 2}}
allowed: [[pen, "007"], [link_1, link_3]]
loose_objects:
  - {name: ball, sphere: 0.05, xyz: [0.6, 0, 0.4], mass: 0.2, velocity: [0, 1, 0]}
"""


def opened(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    scene, file = Scene(ARM), SceneFile(path)
    file.apply(scene)
    return scene, file


def test_a_scene_opens_again_whole_from_another_folder(tmp_path):
    (tmp_path / "meshes").mkdir()
    trimesh.creation.box().export(tmp_path / "meshes/bin.stl")
    np.save(tmp_path / "meshes/scan.npy", np.eye(3))
    scene, file = opened(tmp_path / "cell.yaml", CELL)
    backend, placed = PlaybackArm(ARM, scene), lie.pose((0.1, 0.9, 0.3), rpy=(0.1, 0.2, 0.3))
    backend.put_obstacle(None, Box((0.1, 0.2, 0.3)), placed)
    backend.put_obstacle("post", Box((0.1, 0.1, 0.1)), placed)
    np.testing.assert_allclose(scene.pose_of("post"), placed, atol=1e-12)

    text = scene_text(scene, file)
    again, saved = opened(tmp_path / "downloads/scene.yaml", text)
    assert list(again.objects) == list(scene.objects) and again.allowed == scene.allowed
    for item, twin in zip(scene.objects.values(), again.objects.values()):
        assert (twin.frame, twin.held, twin.touch) == (item.frame, item.held, item.touch)
        assert shape_entry(twin.shape) == shape_entry(item.shape)
        np.testing.assert_allclose(twin.pose, item.pose, atol=1e-8)
    (ball,) = saved.loose_objects
    assert (saved.floor_height, ball.name, ball.mass, ball.velocity) == (
        -0.01,
        "ball",
        0.2,
        (0, 1, 0),
    )
    assert "vertices" not in text and (tmp_path / "cell.yaml").read_text("utf-8") == CELL


def test_an_empty_scene_opens_again(tmp_path):
    assert not opened(tmp_path / "scene.yaml", scene_text(Scene(ARM), None))[0].objects


def test_a_scene_that_would_not_open_is_not_saved(monkeypatch):
    monkeypatch.setattr("robotic_arm_ik.base.yaml_files.MAX_VALUES", 50)
    scene, cube = Scene(ARM), trimesh.creation.box()
    scene.add("cube", Mesh(cube.vertices, cube.faces))
    with pytest.raises(InputError, match=r"not saved.*limit of 50"):
        scene_text(scene, None)
