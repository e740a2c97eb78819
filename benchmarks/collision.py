"""Collision checks beside Pinocchio and coal: agreement, speed, and growth with size."""

import sys
import time
import tracemalloc
import warnings
from collections import Counter
from functools import partial
from itertools import pairwise

import numpy as np
from support.arms import load, random_configurations
from support.meshed_arms import MESHED, NO_MESHED_ARMS, SHARE, PinocchioScene, meshed_scene
from support.scenes import ring, scatter, smooth_move
from support.shape_pairs import LAYOUTS, judge, random_pairs

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.collision.geometry.solids import BROAD_PHASES
from robotic_arm_ik.collision.scene import DEFAULT_BROAD_PHASE

CASES = 500 if QUICK else 5000
# Half the side of the cube in which obstacles lie, and their largest half extent, in metres.
CLUTTER = {"in a 6 m room": (3.0, 0.1), "all in a 2 m cube": (1.0, 0.015)}


def medians(contenders, cases):
    return {name: np.median(times) for name, times in interleaved(contenders, cases)[0].items()}


def pairs_against_coal():
    count = 4000 if QUICK else 100_000
    verdicts = Counter((layout, judge(*pair)) for layout, *pair in random_pairs(count, seed=1))
    kinds = ("agrees", "coal errs", "we err", "we miss")
    rows = []
    for layout in LAYOUTS:
        counts = [verdicts[layout, kind] for kind in kinds]
        rows.append([layout, *counts, verdict(not any(counts[2:]))])
    print_table(
        f"{count} pairs of convex shapes against coal (target: none wrong by 1e-6 m, none missed)",
        ["layout", "within 1e-6 m", "coal shown wrong", "ours wrong", "missed", "target"],
        rows,
    )


def self_collision():
    checks, distances = [], []
    for name in MESHED:
        scene, peer = meshed_scene(name), PinocchioScene(name)
        cases = [(q, peer.configuration(q)) for q in random_configurations(scene.arm, CASES)]
        seconds, answers = interleaved(
            {
                "ours": lambda case, scene=scene: scene.in_collision(case[0]),
                "broad": lambda case, peer=peer: peer.in_collision(case[1]),
                "plain": lambda case, peer=peer: peer.in_collision_pair_by_pair(case[1]),
            },
            cases,
        )
        ours, broad, plain = (np.median(times) for times in seconds.values())
        same = sum(a == b for a, b in zip(answers["ours"], answers["broad"]))
        times = map(duration, (ours, np.percentile(seconds["ours"], 99), broad, plain))
        met = ours <= broad and same == len(cases)
        checks.append([name, *times, f"{broad / ours:.1f}×", f"{same}/{len(cases)}", verdict(met)])

        seconds, answers = interleaved(
            {
                "ours": lambda case, scene=scene: scene.distance(case[0]),
                "peer": lambda case, peer=peer: peer.distance(case[1]),
            },
            cases[: CASES // 10],
        )
        ours, theirs = (np.median(times) for times in seconds.values())
        error = np.ptp(np.maximum([answers["ours"], answers["peer"]], 0), axis=0).max()
        times = map(duration, (ours, seconds["ours"].mean(), theirs, seconds["peer"].mean()))
        met = verdict(theirs >= 10 * ours) if "meshes" in name else "none"
        distances.append([name, *times, f"{theirs / ours:.1f}×", f"{error:.0e} m", met])
    print_table(
        "Self-collision check (target: no slower than Pinocchio's broad phase, the same verdicts)",
        ["arm", "median", "p99", "Pinocchio", "without broad phase", "faster", "same", "target"],
        checks,
    )
    print_table(
        "Least distance (target: meshes 10× faster; only ours measures a mesh's depth)",
        ["arm", "median", "mean", "Pinocchio", "its mean", "faster", "differ by", "target"],
        distances,
    )


def empty_scene(name, broad_phase=DEFAULT_BROAD_PHASE):
    if name in MESHED:
        return meshed_scene(name, broad_phase)
    return Scene(load(name), broad_phase=broad_phase)


def among_obstacles(names):
    """Only free configurations count, since a contact ends a check early."""
    rows = []
    for name in names:
        for clutter, (spread, size) in CLUTTER.items():
            scenes = {
                (phase, count): scatter(empty_scene(name, phase), count, 0, spread, size)
                for phase in BROAD_PHASES
                for count in (10, 1000)
            }
            full = scenes[DEFAULT_BROAD_PHASE, 1000]
            free = [q for q in random_configurations(full.arm, CASES) if not full.in_collision(q)]
            times = medians({key: scene.in_collision for key, scene in scenes.items()}, free)
            ratio = times[DEFAULT_BROAD_PHASE, 1000] / times[DEFAULT_BROAD_PHASE, 10]
            cells = (f"{duration(times[p, 10])}, {duration(times[p, 1000])}" for p in BROAD_PHASES)
            rows.append([name, clutter, *cells, f"{ratio:.1f}×", verdict(ratio <= 3)])
    print_table(
        f"A check among 10 and 1,000 obstacles (target: at most 3×, with {DEFAULT_BROAD_PHASE})",
        ["arm", "obstacles", *BROAD_PHASES, "growth", "target"],
        rows,
    )


def sweeps(names):
    rows = []
    for name in names:
        scene = scatter(empty_scene(name), 10)
        scene.set_floor(0.0)
        free = [q for q in random_configurations(scene.arm, CASES) if not scene.in_collision(q)]
        for share in (0.02, 1.0):
            moves = [smooth_move(a, a + share * (b - a)) for a, b in pairwise(free[:300])]
            seconds, hits = interleaved({name: lambda move, s=scene: s.sweep(*move)}, moves)
            times = map(duration, np.percentile(seconds[name], [50, 99, 100]))
            blocked = sum(hit is not None for hit in hits[name]) / len(moves)
            rows.append([name, f"{share:.0%}", *times, f"{blocked:.0%}"])
    print_table(
        "Sweeping a move toward a random configuration, with a floor and 10 obstacles",
        ["arm", "of the way", "median", "p99", "worst", "blocked"],
        rows,
    )


def growth():
    def add_mesh(triangles, scene):
        scene.add("ring", ring(1.0, 0.1, triangles // 40, 20))

    builds = {f"a mesh of {n} triangles": partial(add_mesh, n) for n in (5000, 50_000)}
    builds |= {f"{n} obstacles": partial(scatter, count=n, spread=5) for n in (1000, 10_000)}
    rows = []
    for what, build in builds.items():

        def run(build=build):
            scene = empty_scene("cobot")
            build(scene)
            scene.in_collision(scene.arm.home)

        start = time.process_time()
        run()
        seconds = time.process_time() - start
        tracemalloc.start()
        run()
        rows.append([what, duration(seconds), f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB"])
        tracemalloc.stop()
    print_table("Building a scene, to its first answer", ["with", "time", "peak memory"], rows)


def main():
    warnings.simplefilter("ignore")
    names = ["industrial_arm"]
    if SHARE:
        self_collision()
        names += ["UR5 meshes", "Panda meshes"]
    else:
        print(f"Skipped the real arms: {NO_MESHED_ARMS}", file=sys.stderr)
    among_obstacles(names)
    sweeps(names)
    growth()
    pairs_against_coal()


if __name__ == "__main__":
    main()
