"""Detours on MotionBenchMaker's shelves, tables and cages, beside OMPL and VAMP.

ROBOTIC_ARM_IK_PLANNING_PROBLEMS names the folder of the problems, which docs/performance.md
describes. Each problem is planned once, on a scene that no search has seen yet.
"""

import json
import os
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from support.arms import random_configurations
from support.cells import CoalJudge, along, stepped

from benchmarks.harness import QUICK, duration, print_table, verdict
from benchmarks.planning_peers import MPLIB_PYTHON, Ompl, Vamp, has_vamp
from robotic_arm_ik import Arm, Limits, Planner, lie
from robotic_arm_ik.collision import Box, Cylinder, Scene
from robotic_arm_ik.collision.spheres.checker_builder import checker_for
from robotic_arm_ik.collision.spheres.robot_spheres import robot_spheres
from robotic_arm_ik.planning import KeepAxis
from robotic_arm_ik.planning.detours import search_context
from robotic_arm_ik.planning.sampling.search import Search
from robotic_arm_ik.trajectory import first_violation

FOLDER = os.environ.get("ROBOTIC_ARM_IK_PLANNING_PROBLEMS")
TIPS = {"panda": "panda_hand", "ur5": "ee_link"}
VELOCITY, ACCELERATION = 2.0, 10.0
LIMITS = Limits(velocity=VELOCITY, acceleration=ACCELERATION)
STRIDE = 10 if QUICK else 1
OMPL_STRIDE = 5 if QUICK else 7  # of those; OMPL needs about a second for each
TILT = 0.1  # rad


def timed(call, *arguments):
    start = time.perf_counter()
    answer = call(*arguments)
    return time.perf_counter() - start, answer


def shapes_of(problem):
    for item in problem["obstacles"]:
        pose = lie.pose(item["xyz"])
        pose[:3, :3] = Rotation.from_quat(item["quaternion"]).as_matrix()
        yield (
            item["name"],
            Box(item["box"]) if "box" in item else Cylinder(**item["cylinder"]),
            pose,
        )


def furnished(empty, shapes):
    scene = empty.copy()
    with scene.transaction():
        for shape in shapes:
            scene.add(*shape)
    return scene


def ready_for_search(empty, shapes):
    return checker_for(furnished(empty, shapes).snapshot())


def search_alone(planner, start, goal):
    """The search and its simplifier, with the Python that sets them up, and without the proof."""
    context = search_context(planner._context(), planner.arm)
    began = time.perf_counter()
    search = Search(planner.arm, context, start, goal[None])
    search.simplified(search.find_route())
    return time.perf_counter() - began


def length(path):
    return np.nan if path is None else np.linalg.norm(np.diff(path, axis=0), axis=1).sum()


def straight_duration(start, goal):
    """Of the time-optimal straight move."""
    way = abs(goal - start).max()
    peak = min(VELOCITY, np.sqrt(way * ACCELERATION))
    return way / peak + peak / ACCELERATION


def upright_goal(planner, start, seed):
    """A free pose at a random place, which is the start's turned about the vertical."""
    arm, random = planner.arm, np.random.default_rng(seed)
    for q in random_configurations(arm, 1000, seed):
        pose = lie.pose(rpy=(0, 0, random.uniform(-np.pi, np.pi))) @ arm.fk(start)
        pose[:3, 3] = arm.fk(q)[:3, 3]
        if planner.solver.solve(pose, accept=lambda q: not planner.scene.in_collision(q)):
            return pose
    raise AssertionError("no upright pose is free")


class Trial:
    """The measurements on one robot, each as a list with an entry for each problem."""

    def __init__(self, name):
        folder = Path(FOLDER, name)
        self.name, self.srdf = name, folder / f"{name}.srdf"
        self.arm = Arm.from_urdf(folder / f"{name}.urdf", tip=TIPS[name])
        self.empty, self.judge = Scene(self.arm, self.srdf), CoalJudge(self.arm, self.srdf)
        self.problems = json.loads((folder / "problems.json").read_text())["problems"][::STRIDE]
        self.fit_seconds, self.spheres = timed(robot_spheres, self.empty.snapshot())
        self.found = defaultdict(list)

    def run(self):
        Planner(self.arm, self.empty).warm_up(detours=True)
        ompl = Ompl(self.arm, self.srdf) if MPLIB_PYTHON.exists() else None
        vamp = Vamp(self.name) if has_vamp() else None
        solved = []
        for index, problem in enumerate(self.problems):
            start, goal = np.array([problem["start"], problem["goal"]], float)
            scene = furnished(self.empty, shapes_of(problem))
            if scene.in_collision(start) or scene.in_collision(goal):
                continue
            solved.append(self._ours(problem, start, goal))
            for name, peer in (("VAMP", vamp), ("OMPL", None if index % OMPL_STRIDE else ompl)):
                seconds, path = peer.solve(problem) if peer else (np.nan, None)
                self._note({name: seconds, f"{name} length": length(path)})
        if ompl:
            ompl.close()
        for index, (planner, plan, start, goal) in enumerate(solved):
            self._judge(planner, plan, start, goal)
            self._upright(planner, goal, index)
        self.found = {name: np.array(values, float) for name, values in self.found.items()}

    def _note(self, values):
        for name, value in values.items():
            self.found[name].append(value)

    def _planner(self, problem):
        planner = Planner(self.arm, furnished(self.empty, shapes_of(problem)), limits=LIMITS)
        planner.scene.snapshot()
        return planner

    def _ours(self, problem, start, goal):
        path_seconds, path = timed(self._planner(problem).find_path, goal, start)
        plan_seconds, plan = timed((planner := self._planner(problem)).plan, goal, start)
        self._note({"find_path": path_seconds, "plan": plan_seconds, "length": length(path.path)})
        self._note({"search": search_alone(planner, start, goal) if plan else np.nan})
        return planner, plan, start, goal

    def _judge(self, planner, plan, start, goal):
        self._note({"solved": plan.success})
        if move := plan.trajectory:
            places = np.vstack([stepped(plan.path), along(move)])
            self._note(
                {
                    "touches": self.judge.contacts(planner.scene, places) > 0,
                    "breaks": first_violation(move, planner.limits) is not None,
                    "duration": move.duration / straight_duration(start, goal),
                }
            )

    def _upright(self, planner, start, seed):
        """From a problem's grasp, with the tool's axis that is vertical there kept so."""
        axis, goal = self.arm.fk(start)[2, :3], upright_goal(planner, start, seed)
        seconds, plan = timed(planner.plan, goal, start, [KeepAxis(axis, (0, 0, 1), TILT)])
        self._note({"upright": seconds, "upright solved": plan.success})
        if plan:
            places = along(plan.trajectory)
            tilt = np.arccos((self.arm.fk(places)[:, 2, :3] @ axis).min().clip(-1, 1))
            is_wrong = tilt > TILT + 1e-4 or self.judge.contacts(planner.scene, places) > 0
            self._note({"upright wrong": is_wrong})

    def new_scene_seconds(self):
        shapes = list(shapes_of(max(self.problems, key=lambda each: len(each["obstacles"]))))[:20]
        return np.median([timed(ready_for_search, self.empty, shapes)[0] for _ in range(50)])


def spread(values, show=duration):
    values = values[~np.isnan(values)]
    return ", ".join(map(show, np.percentile(values, [50, 95, 100]))) if len(values) else "not run"


def speed_row(what, ours, theirs, target):
    both = ~np.isnan(ours + theirs)
    if not both.any():
        return what, spread(ours), "not run", "", ""
    ratio = np.median(theirs[both]) / np.median(ours[both])
    result = f"{ratio:.3g}× faster on the same {both.sum()} (target {target}×)"
    return what, spread(ours), spread(theirs), result, verdict(ratio >= target)


def length_row(ours, theirs):
    both, show = ~np.isnan(ours + theirs), "{:.2f}".format
    row = "path length in rad, against VAMP", spread(ours, show), spread(theirs, show)
    if not both.any():
        return *row, "", ""
    ratio = np.median(ours[both]) / np.median(theirs[both])
    return *row, f"{ratio:.2f}× (target 1.05×)", verdict(ratio <= 1.05)


def report(trial):
    found, scene_seconds = trial.found, trial.new_scene_seconds()
    peers_solved = ", ".join(
        f"{name} {np.isfinite(found[f'{name} length']).sum()} of {tried}"
        for name in ("OMPL", "VAMP")
        if (tried := np.isfinite(found[name]).sum())
    )
    touches, breaks, wrong = (int(found[k].sum()) for k in ("touches", "breaks", "upright wrong"))
    solved, upright, slower = found["solved"], found["upright solved"], found["duration"]
    is_upright_met = upright.mean() >= 0.95 and np.median(found["upright"]) < 0.05 and not wrong
    spheres = f"{len(trial.spheres.spheres)} spheres, excess {1e3 * trial.spheres.excess:.1f} mm"
    rows = [
        ("solved", f"{solved.sum():g} of {len(solved)}", peers_solved, "", verdict(solved.all())),
        (
            "coal finds a contact; a limit is broken",
            f"{touches}; {breaks}",
            "",
            "",
            verdict(touches + breaks == 0),
        ),
        speed_row("`find_path`, against OMPL", found["find_path"], found["OMPL"], 200),
        speed_row("`plan`, against OMPL", found["plan"], found["OMPL"], 75),
        speed_row("search and simplifier, against VAMP", found["search"], found["VAMP"], 1),
        length_row(found["length"], found["VAMP length"]),
        (
            "duration over the straight move's",
            spread(slower, "{:.2f}".format),
            "",
            "target 1.35",
            verdict(np.median(slower) <= 1.35),
        ),
        (
            f"`KeepAxis` at {TILT} rad",
            spread(found["upright"]),
            "",
            f"{upright.mean():.1%} solved, {wrong} wrong",
            verdict(is_upright_met),
        ),
        ("first fit", duration(trial.fit_seconds), "", spheres, verdict(trial.fit_seconds <= 10)),
        (
            "a new scene of 20 obstacles",
            duration(scene_seconds),
            "",
            "",
            verdict(scene_seconds <= 2e-3),
        ),
    ]
    title = f"Detours of the {trial.name} (median, p95, worst)"
    print_table(title, ["", "ours", "peer", "", "target"], rows)


def main():
    if not FOLDER:
        print("Skipped: set ROBOTIC_ARM_IK_PLANNING_PROBLEMS", file=sys.stderr)
        return
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as os.environ[
        "XDG_CACHE_HOME"
    ]:  # so that the fit is a first
        for name in TIPS:
            trial = Trial(name)
            trial.run()
            report(trial)


if __name__ == "__main__":
    main()
