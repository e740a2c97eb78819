import io

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation
from support.arms import load

from robotic_arm_ik.collision import Scene, Sphere

ARM = load("industrial_arm")
POINTS = ARM.home + np.outer([-0.8, 0.8, 1.2], np.eye(6)[0])
BALL = ARM.fk(ARM.home)
SCENE = yaml.dump({"obstacles": [{"name": "ball", "sphere": 0.1, "xyz": BALL[:3, 3].tolist()}]})
LINE = "plan industrial_arm w.yaml --scene s.yaml"


def files(points, **more):
    return {"w_yaml": yaml.dump({"waypoints": points.tolist(), **more}), "s_yaml": SCENE}


@pytest.mark.compiled
@pytest.mark.parametrize("as_poses", [False, True])
def test_a_detour_passes_each_waypoint_and_touches_nothing(run, as_poses):
    given, start = files(POINTS), ["--start", *POINTS[0]]
    if as_poses:
        poses = [
            {
                "xyz": pose[:3, 3].tolist(),
                "quaternion": Rotation.from_matrix(pose[:3, :3]).as_quat().tolist(),
            }
            for pose in ARM.fk(POINTS[1:])
        ]
        given["w_yaml"] = yaml.dump(poses)
    refused = run(LINE, *start, **given)
    assert refused.code == 1 and "--detour" in refused.err
    out = run(f"{LINE} --detour", *start).out
    q = np.loadtxt(io.StringIO(out), delimiter=",", skiprows=1)[:, 1:7]
    scene = Scene(ARM)
    scene.add("ball", Sphere(0.1), BALL)
    assert not any(map(scene.in_collision, q))
    assert abs(q[:, None] - POINTS).max(axis=2).min(axis=0).max() < 1e-3


def test_a_free_move_stays_as_it_is(run):
    assert run(LINE, **files(POINTS[1:])) == run(f"{LINE} --detour")


def test_a_waypoint_inside_an_obstacle_is_named(run):
    done = run(f"{LINE} --detour", **files(np.array([POINTS[0], ARM.home])))
    assert done.code == 1 and "w.yaml" in done.err and "at the goal" in done.err


def test_options_that_set_the_path_or_its_times_are_refused(refusal):
    assert "own times" in refusal(f"{LINE} --detour", **files(POINTS, times=[0, 2, 4]))
    for option in ("--path line", "--no-overshoot"):
        assert option in refusal(f"{LINE} --detour {option}", **files(POINTS))
