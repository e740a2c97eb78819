"""Whole frames of a depth camera, beside OctoMap, and the memory over ten minutes of them."""

import os
import resource
import time

import numpy as np
from support.arms import load

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik import lie
from robotic_arm_ik.base.resources import data_folder
from robotic_arm_ik.collision import Scene, SceneFile, Sphere
from robotic_arm_ik.collision.occupancy.camera_map import CameraMap
from robotic_arm_ik.collision.occupancy.map_objects import OCTOMAP
from robotic_arm_ik.simulation.depth_camera import DepthCamera

ARM = load("industrial_arm")
CAMERA = lie.pose((-0.2, -0.6, 1.4), rpy=(-2.4, 0, -1.07))  # each of its rays hits something
RATE, MAX_RANGE = 15, 3.0  # Hz, m
NOISE = 0.002  # of a point's range
PICTURES, MINUTES = (4, 1) if QUICK else (8, 10)


def pictures():
    """Points and joint values: the arm swings before a shelf, and a ball goes by."""
    random = np.random.default_rng(0)
    for share in np.linspace(0, 1, PICTURES):
        world = Scene(ARM)
        SceneFile(data_folder("config") / "shelf.yaml").apply(world)
        world.add("ball", Sphere(0.12), lie.pose((0.6, share - 0.8, 0.4)))
        positions = dict(zip(ARM.joint_names, ARM.home + (2 * share - 1) * np.eye(6)[0]))
        points = DepthCamera(world).render(CAMERA, positions).reshape(-1, 3)
        yield points * random.normal(1, NOISE, (len(points), 1)).astype(np.float32), positions


class Ours:
    def __init__(self, resolution):
        self.scene = Scene(ARM)
        region = (-5, -5, -5, 5, 5, 5)  # as OctoMap, it maps all that is in range
        self._map = CameraMap(resolution, (0.1, MAX_RANGE), region=region)

    def __call__(self, picture):
        self._map.insert(self.scene, picture[0], CAMERA, picture[1])
        return self.scene.in_collision(ARM.home)  # so the map is ready for queries


def peer(resolution):
    """It is given the points already in the map's frame, and filters nothing."""
    os.environ["OMP_NUM_THREADS"] = "1"
    import octomap

    tree, origin = octomap.OcTree(resolution), CAMERA[:3, 3].copy()
    return lambda picture: tree.insertPointCloud(picture[2], origin, MAX_RANGE, False, True)


def frame_row(resolution, frames):
    ours = Ours(resolution)
    cases = [(points, at, points @ CAMERA[:3, :3].T + CAMERA[:3, 3]) for points, at in frames]
    seconds = interleaved({"ours": ours, "peer": peer(resolution)}, cases, rounds=2)[0]
    own, other = np.median(seconds["ours"]), np.median(seconds["peer"])
    worst, voxels = seconds["ours"].max(), len(ours.scene.objects[OCTOMAP].shape.voxels)
    figures = *map(duration, (own, worst, other)), f"{other / own:.0f}×"
    met = other >= 10 * own and seconds["ours"].mean() < 1 / RATE
    return [f"{100 * resolution:g} cm", f"{voxels:,}", *figures, verdict(met)]


def memory_row(frames):
    """Each frame is shifted a little, so that the map never settles."""
    ours, random, peaks = Ours(0.02), np.random.default_rng(1), []
    began, count = time.perf_counter(), MINUTES * 60 * RATE
    for number in range(1, count + 1):
        points, positions = frames[number % len(frames)]
        ours((points * np.float32(random.normal(1, NOISE)), positions))
        if number % (count // 10) == 0:
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3)
    sizes = (f"{peaks[tenth]:.0f} MB" for tenth in (0, 4, 9))
    met = peaks[-1] < 1.02 * peaks[0]
    return [count, duration(time.perf_counter() - began), *sizes, verdict(met)]


def main():
    frames = list(pictures())
    print_table(  # first, since OctoMap's trees would raise the peak
        f"Peak memory over {MINUTES} min of frames at {RATE} Hz, at 2 cm (target: flat)",
        ["frames", "taken in", "after a tenth", "after half", "at the end", ""],
        [memory_row(frames)],
    )
    print_table(
        f"A frame of 640×480 points (target: 10× faster, and {RATE} Hz on average)",
        ["voxel", "in the map", "ours", "our worst", "OctoMap", "faster", ""],
        [frame_row(resolution, frames) for resolution in (0.02, 0.01)],
    )


if __name__ == "__main__":
    main()
