"""Point clouds: taking one in beside coal, the self-filter, and planning among points alone."""

import json
import sys
import warnings
from pathlib import Path

import coal
import numpy as np
from support.cells import CoalJudge, along, stepped
from support.clouds import as_cloud
from support.meshed_arms import meshed_scene
from support.servoing import PANDA_READY

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from benchmarks.planning import FOLDER, LIMITS, TIPS, furnished, shapes_of, spread, timed
from robotic_arm_ik import Arm, Planner
from robotic_arm_ik.collision import PointCloud, Scene
from robotic_arm_ik.collision.spheres.fitting.surface import scattered_points, surface_of

WIDTH, HEIGHT, FOCAL_LENGTH = 640, 480, 525.0  # pixels
RESOLUTION = 0.01  # m
NOISE = 0.002  # m of depth
STRIDE = 10 if QUICK else 1


def camera_frame(scene, q, eye, target=(0.2, 0, 0.4)):
    """A noisy depth image of the robot in the corner of a room, as points in the base frame."""
    random, eye = np.random.default_rng(0), np.array(eye, float)
    forward = (target - eye) / np.linalg.norm(target - eye)
    right = np.cross(forward, (0, 0, 1)) / np.hypot(*forward[:2])
    axes = np.array([right, np.cross(forward, right), forward])
    v, u = np.mgrid[:HEIGHT, :WIDTH].reshape(2, -1) - np.array([[HEIGHT / 2], [WIDTH / 2]])
    rays = np.column_stack([u / FOCAL_LENGTH, v / FOCAL_LENGTH, np.ones(len(u))]) @ axes
    to_walls = ((-1.0, -1.2, 0.0) - eye) / np.minimum(rays, -1e-9)
    depths = to_walls.min(axis=1)
    poses = scene.arm.robot.link_poses(dict(zip(scene.arm.joint_names, q)))
    for link, solids in zip(scene.checked_links, scene.snapshot().carried):
        points = scattered_points(surface_of(solids), 200_000, random)
        x, y, z = axes @ (points @ poses[link][:3, :3].T + poses[link][:3, 3] - eye).T
        u, v = np.rint(FOCAL_LENGTH * np.array([x, y]) / z + [[WIDTH / 2], [HEIGHT / 2]]).astype(
            int
        )
        is_seen = (u >= 0) & (u < WIDTH) & (v >= 0) & (v < HEIGHT) & (z > 0)
        np.minimum.at(depths, (v * WIDTH + u)[is_seen], z[is_seen])
    return eye + rays * (depths + random.normal(0, NOISE, len(depths)))[:, None]


def intake(scene, frame):
    def ours(points):
        scene.add("camera", PointCloud(points, RESOLUTION))
        return scene.in_collision(PANDA_READY)

    contenders = {"ours": ours, "coal": lambda points: bool(coal.makeOctree(points, RESOLUTION))}
    clouds = {
        "a camera's frame": frame,
        "spread evenly through 1 m³": np.random.default_rng(0).uniform(0.3, 1.3, frame.shape),
    }
    rows = []
    for name, points in clouds.items():
        seconds = interleaved(contenders, [points] * (5 if QUICK else 10))[0]
        mine, theirs = (np.median(each) for each in seconds.values())
        voxels, ratio = len(PointCloud(points, RESOLUTION).voxels), theirs / mine
        result = f"{ratio:.1f}× faster (target 5×)", verdict(ratio >= 5)
        rows.append((name, voxels, duration(mine), duration(theirs), *result))
    title = f"From {len(frame):,} points to a scene's first answer, at 1 cm"
    print_table(title, ["", "voxels", "ours", "coal's `makeOctree`", "", "target"], rows)


def self_filter(scene, frames):
    scene.set_floor(0.0)
    rows = []
    for name, points in frames.items():
        filters = {
            objects: lambda points, objects=objects: scene.outside_robot(
                points, PANDA_READY, objects=objects
            ).mean()
            for objects in ((), ("floor",))
        }
        seconds, kept = interleaved(filters, [points] * 10)
        cells = (f"{duration(np.median(seconds[k]))}, {1 - kept[k][0]:.0%} dropped" for k in kept)
        rows.append((name, *cells))
    print_table("`outside_robot` of a meshed Panda", ["camera", "the robot", "and the floor"], rows)


def planning(name):
    folder = Path(FOLDER, name)
    arm, srdf = Arm.from_urdf(folder / f"{name}.urdf", tip=TIPS[name]), folder / f"{name}.srdf"
    empty, judge = Scene(arm, srdf), CoalJudge(arm, srdf)
    Planner(arm, empty).warm_up(detours=True)
    problems = json.loads((folder / "problems.json").read_text())["problems"][::STRIDE]
    seconds, solved, touching, voxels = [], 0, 0, []
    for problem in problems:
        start, goal = np.array([problem["start"], problem["goal"]], float)
        solids = furnished(empty, shapes_of(problem))
        seen = as_cloud(solids, empty, RESOLUTION)
        if any(scene.in_collision(q) for scene in (solids, seen) for q in (start, goal)):
            continue
        runs = [timed(Planner(arm, s, limits=LIMITS).plan, goal, start) for s in (seen, solids)]
        seconds.append([run[0] for run in runs])
        voxels.append(len(seen.objects["cloud"].shape.voxels))
        if plan := runs[0][1]:
            places = np.vstack([stepped(plan.path), along(plan.trajectory)])
            solved, touching = solved + 1, touching + (judge.contacts(solids, places) > 0)
    ours, primitives = np.transpose(seconds)
    ratio = np.median(ours) / np.median(primitives)
    rows = [
        ("start and goal stay free", f"{len(ours)} of {len(problems)}", ""),
        ("voxels", spread(np.array(voxels, float), "{:.0f}".format), ""),
        ("solved (target 95%)", f"{solved} of {len(ours)}", verdict(solved >= 0.95 * len(ours))),
        ("plans that touch the true solids in coal", touching, verdict(not touching)),
        ("`plan` among the points", spread(ours), ""),
        ("`plan` among the primitives", spread(primitives), ""),
        ("ratio of the medians (target 5×)", f"{ratio:.1f}×", verdict(ratio <= 5)),
    ]
    print_table(f"The {name} among points (median, p95, worst)", ["", "ours", "target"], rows)


def main():
    warnings.simplefilter("ignore")
    scene = meshed_scene("Panda meshes")
    eyes = {"1.6 m away": (1.4, 0.8, 1.2), "0.6 m away": (0.45, 0.5, 0.6)}
    frames = {name: camera_frame(scene, PANDA_READY, eye) for name, eye in eyes.items()}
    intake(scene.copy(), frames["1.6 m away"])
    self_filter(scene.copy(), frames)
    if not FOLDER:
        print("Planning skipped: set ROBOTIC_ARM_IK_PLANNING_PROBLEMS", file=sys.stderr)
        return
    for name in TIPS:
        planning(name)


if __name__ == "__main__":
    main()
