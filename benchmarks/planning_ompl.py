"""OMPL's RRT-Connect over FCL, as MoveIt plans, through mplib.

mplib needs NumPy 1, so this file runs in a Python of its own and imports nothing of ours. It takes
a URDF, an SRDF and a tip link, and answers each problem on its input with one line on its output.
"""

import json
import os
import sys
import time

import mplib
import numpy as np
from mplib.collision_detection import fcl

TIME_LIMIT = 5.0  # s


def obstacle(item):
    if "box" in item:
        shape = fcl.Box(*item["box"])
    else:
        shape = fcl.Cylinder(item["cylinder"]["radius"], item["cylinder"]["length"])
    return fcl.CollisionObject(shape, mplib.Pose(item["xyz"], np.roll(item["quaternion"], 1)))


def solve(planner, problem):
    world, start = planner.planning_world, np.array(problem["start"], float)
    for name in world.get_object_names():
        world.remove_object(name)
    for item in problem["obstacles"]:
        world.add_object(item["name"], obstacle(item))
    planner.robot.set_qpos(start, False)
    began = time.perf_counter()
    status, path = planner.planner.plan(
        start, [np.array(problem["goal"], float)], time=TIME_LIMIT, range=1.0, simplify=True
    )
    return time.perf_counter() - began, path.tolist() if status == "Exact solution" else None


def main(urdf, srdf, tip):
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # mplib and OMPL print as they go
    mplib.set_global_seed(1)
    planner = mplib.Planner(urdf, tip, srdf=srdf)
    for line in sys.stdin:
        print(json.dumps(solve(planner, json.loads(line))), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
