"""Sequences of blended lines: the planning time, and how well the speed is held."""

import numpy as np

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik import Arm, Planner, lie
from robotic_arm_ik.collision import Box, Scene
from robotic_arm_ik.planning import MoveL
from robotic_arm_ik.trajectory.points import controller_points

SPEED, BLEND = 0.08, 0.015  # m/s and m
COUNTS = (100, 1000)
TIME_FOR_100 = 0.5  # s


def zigzag(count):
    """Poses 0.1 m apart, 2 cm over the table, with a right angle to either side at each."""
    rng, cell, heading = np.random.default_rng(0), 0j, 1j
    for _ in range(count):
        turns = [heading * side for side in (1j, -1j)]
        heading = rng.choice([h for h in turns if abs((cell + h).real) < 2 > abs((cell + h).imag)])
        cell += heading
        yield down(0.5 + 0.1 * cell.real, 0.1 * cell.imag)


def down(x, y):
    return lie.pose((x, y, 0.22), rpy=(np.pi, 0, 0))


def speed_error(arm, move):
    """The largest share by which the tool is off its speed, apart from starting and stopping."""
    times = np.linspace(0.15, move.duration - 0.15, 100_000)
    before, after = (arm.fk(move(times + step))[:, :3, 3] for step in (-1e-4, 1e-4))
    return abs(np.linalg.norm(after - before, axis=1) / (2e-4 * SPEED) - 1).max()


def rows(name):
    arm = Arm.from_urdf(name)
    scene = Scene(arm)
    scene.add("table", Box((0.5, 0.6, 0.2)), lie.pose((0.55, 0, 0.1)))
    planner = Planner(arm, scene)
    start = planner.solver.solve(down(0.5, 0), accept=lambda q: not scene.in_collision(q)).q
    for count in COUNTS:
        poses = list(zigzag(count))
        moves = [MoveL(pose, speed=SPEED, blend=BLEND) for pose in poses]
        contenders = {"sequence": lambda _, moves=moves: planner.sequence(moves, start)}
        if count == COUNTS[0]:
            contenders["along"] = lambda _, poses=poses: planner.along(poses, start, speed=SPEED)
        seconds, plans = interleaved(contenders, range(2 if QUICK else 5))
        plan, ours = plans["sequence"][0], np.median(seconds["sequence"])
        assert plan, plan.message
        error = speed_error(arm, plan.trajectory)
        yield (
            name,
            count,
            duration(ours),
            duration(np.median(seconds["along"])) if "along" in seconds else "",
            f"{100 * error:.1f}%",
            len(controller_points(plan.trajectory, planner.limits).times),
            verdict(ours < TIME_FOR_100 * count / 100 and error < 0.02),
        )


def main():
    header = "arm", "lines", "`sequence`", "`along`, with stops", "off the speed", "points", "goal"
    table = [row for name in ("industrial_arm", "cobot") for row in rows(name)]
    print_table("Blended lines over a table", header, table)


if __name__ == "__main__":
    main()
