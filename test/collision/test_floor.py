import warnings

import numpy as np
import pytest
from support.scenes import gantry_urdf

from robotic_arm_ik import Arm, InputError
from robotic_arm_ik.base.errors import FileError, RobotWarning
from robotic_arm_ik.cli.main import main
from robotic_arm_ik.collision import Scene, SceneFile
from robotic_arm_ik.collision.scene_file import fill_scene

MOUNT = (
    '<link name="{root}"/><joint name="mount" type="fixed"><parent link="{root}"/>'
    '<child link="{base}"/><origin xyz="0 0 1" rpy="{roll} 0 0"/></joint></robot>'
)


def mounted(folder, roll, root="room"):
    """The gantry, 1 m above the root. Its probe is a ball of 5 cm radius."""
    (path := folder / "arm.urdf").write_text(gantry_urdf())
    base = Arm.from_urdf(path).base
    path.write_text(
        gantry_urdf().replace("</robot>", MOUNT.format(root=root, base=base, roll=roll))
    )
    return Arm.from_urdf(path, base)


def scene_file(folder, text):
    (folder / "cell.yaml").write_text(text)
    return SceneFile(folder / "cell.yaml")


@pytest.mark.parametrize(("roll", "words"), [(np.pi, "upside down"), (np.pi / 2, "tilted by 90°")])
def test_a_floor_that_follows_a_mount_gets_a_warning(tmp_path, roll, words):
    with pytest.warns(RobotWarning, match=f"{words}.*floor_frame to room"):
        scene_file(tmp_path, "floor_height: 0").apply(Scene(mounted(tmp_path, roll)))


def test_an_upright_base_or_a_named_frame_gets_none(tmp_path):
    upright, hanging = (Scene(mounted(tmp_path, roll)) for roll in (0.001, np.pi))
    with warnings.catch_warnings():
        warnings.simplefilter("error", RobotWarning)
        upright.set_floor(-1.0)
        hanging.set_floor(-1.0, frame=hanging.arm.base)
    assert hanging.distance([0, 0, 0.5]) == pytest.approx(1.45)


def test_a_floor_in_the_roots_frame_is_level(tmp_path):
    from_file, overridden = (Scene(mounted(tmp_path, np.pi)) for _ in range(2))
    scene_file(tmp_path, "floor_height: 0.1\nfloor_frame: room").apply(from_file)
    fill_scene(overridden, scene_file(tmp_path, "floor_height: 0.1"), floor_frame="room")
    for scene in (from_file, overridden):
        assert scene.distance([0, 0, 0.5]) == pytest.approx(0.35)


def test_a_floor_frame_needs_a_height_and_a_link(tmp_path):
    scene = Scene(mounted(tmp_path, 0.0))
    with pytest.raises(FileError, match=r":1: .*without floor_height"):
        scene_file(tmp_path, "floor_frame: room")
    with pytest.raises(InputError, match="without floor_height"):
        fill_scene(scene, None, floor_frame="room")
    with pytest.raises(FileError, match="did you mean 'room'"):
        scene_file(tmp_path, "floor_height: 0\nfloor_frame: rom").apply(scene)


def test_plan_takes_a_floor_in_the_roots_frame(tmp_path, capsys):
    arm = mounted(tmp_path, np.pi)
    (tmp_path / "down.csv").write_text("0,0,0\n0,0,0.9\n")
    plan = ["plan", str(tmp_path / "arm.urdf"), str(tmp_path / "down.csv"), "--base", arm.base]
    assert main([*plan, "--floor-height", "0", "--floor-frame", "room"]) == 0
    assert main([*plan, "--floor-height", "0.2", "--floor-frame", "room"]) == 1
    assert "would hit floor" in "".join(capsys.readouterr())


@pytest.mark.parametrize("in_file", [True, False])
def test_an_obstacle_named_floor_counts_beside_the_floor(tmp_path, in_file):
    scene = Scene(mounted(tmp_path, 0.0))
    text = "obstacles: [{name: floor, box: [0.2, 0.2, 0.2], xyz: [1, 0, 0]}]\n"
    file = scene_file(tmp_path, text + "floor_height: -0.5" * in_file)
    for _ in range(2):
        fill_scene(scene, file, None if in_file else -0.5)
    assert [c.second for c in scene.contacts([1, 0, 0])] == ["floor"]
    assert [c.second for c in scene.contacts([0, 0, -0.5])] == ["floor_height"]
    assert len(scene.objects) == 2


def test_a_link_named_floor_does_not_keep_the_floor_out(tmp_path):
    scene = Scene(mounted(tmp_path, 0.0, root="floor"))
    scene_file(tmp_path, "floor_height: -0.5").apply(scene)
    assert scene.distance([0, 0, 0]) == pytest.approx(0.45)
