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
UPRIGHT_STRIDE = 1 if QUICK else 3
UPRIGHT_STARTS = "from a random upright pose", "from the problem's grasp"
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


def upright_solution(planner, pose, seed):
    """Free joint values with the tool at a random place, and `pose` turned about the vertical."""
    arm, random = planner.arm, np.random.default_rng(seed)
    for q in random_configurations(arm, 1000, seed):
        target = lie.pose(rpy=(0, 0, random.uniform(-np.pi, np.pi))) @ pose
        target[:3, 3] = arm.fk(q)[:3, 3]
        for solution in planner.solver.solve_all(target, q):
            if not planner.scene.in_collision(solution):
                return solution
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
            if index % UPRIGHT_STRIDE == 0:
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

    def _upright(self, planner, grasp, seed):
        """The tool's axis that is vertical at the problem's grasp stays so on the way."""
        arm, pose = self.arm, self.arm.fk(grasp)
        elsewhere, goal = (upright_solution(planner, pose, 2 * seed + n) for n in range(2))
        upright = KeepAxis(pose[2, :3], (0, 0, 1), TILT)
        for kind, start in zip(UPRIGHT_STARTS, (elsewhere, grasp)):
            seconds, plan = timed(planner.plan, arm.fk(goal), start, [upright])
            self._note({kind: seconds, f"{kind} solved": plan.success})
            if plan:
                places = along(plan.trajectory)
                is_tilted = (arm.fk(places)[:, 2, :3] @ upright.axis).min() < np.cos(TILT + 1e-4)
                self._note(
                    {f"{kind} wrong": is_tilted or self.judge.contacts(planner.scene, places)}
                )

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
    result = (
        f"{ratio:.{2 if ratio < 10 else 0}f}× faster on the same {both.sum()} (target {target}×)"
    )
    return what, spread(ours), spread(theirs), result, verdict(ratio >= target)


def length_row(ours, theirs):
    both, show = ~np.isnan(ours + theirs), "{:.2f}".format
    row = "path length in rad, against VAMP", spread(ours, show), spread(theirs, show)
    if not both.any():
        return *row, "", ""
    ratio = np.median(ours[both]) / np.median(theirs[both])
    return *row, f"{ratio:.2f}× (target 1.05×)", verdict(ratio <= 1.05)


def upright_row(found, kind):
    seconds, solved, wrong = (
        found[kind],
        found[f"{kind} solved"],
        (found[f"{kind} wrong"] > 0).sum(),
    )
    is_met = solved.mean() >= 0.95 and np.median(seconds) < 0.05 and not wrong
    result = f"{solved.sum():g} of {len(solved)} solved, {wrong} wrong (target 95%, 50 ms)"
    return f"`KeepAxis` at {TILT} rad, {kind}", spread(seconds), "", result, verdict(is_met)


def solved_row(found):
    peers = [
        f"{name} {np.isfinite(found[f'{name} length']).sum()} of {tried}"
        for name in ("OMPL", "VAMP")
        if (tried := np.isfinite(found[name]).sum())
    ]
    ours = f"{found['solved'].sum():g} of {len(found['solved'])}"
    return "solved", ours, ", ".join(peers), "", verdict(found["solved"].all())


def limit_row(what, values, limit, show=duration, remark=""):
    text = spread(values, show) if np.ndim(values) else show(values)
    return what, text, "", f"{remark}(target {show(limit)})", verdict(np.median(values) <= limit)


def report(trial):
    found, robot = trial.found, trial.spheres
    spheres = f"{len(robot.spheres)} spheres, at most {1e3 * robot.excess:.1f} mm out "
    rows = [
        solved_row(found),
        limit_row("plans in which coal finds a contact", int(found["touches"].sum()), 0, str),
        limit_row("plans that break a limit", int(found["breaks"].sum()), 0, str),
        speed_row("`find_path`, against OMPL", found["find_path"], found["OMPL"], 200),
        speed_row("`plan`, against OMPL", found["plan"], found["OMPL"], 75),
        speed_row("search and simplifier, against VAMP", found["search"], found["VAMP"], 1),
        length_row(found["length"], found["VAMP length"]),
        limit_row("duration over the straight move's", found["duration"], 1.35, "{:.2f}".format),
        *(upright_row(found, kind) for kind in UPRIGHT_STARTS),
        limit_row("first fit", trial.fit_seconds, 10, remark=spheres),
        limit_row("a new scene of 20 obstacles", trial.new_scene_seconds(), 2e-3),
    ]
    title = f"Detours of the {trial.name} (median, p95, worst)"
    print_table(title, ["", "ours", "peer", "", "target"], rows)


def main():
    if not FOLDER:
        print("Skipped: set ROBOTIC_ARM_IK_PLANNING_PROBLEMS", file=sys.stderr)
        return
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["XDG_CACHE_HOME"] = empty_cache
        for name in TIPS:
            trial = Trial(name)
            trial.run()
            report(trial)


if __name__ == "__main__":
    main()
