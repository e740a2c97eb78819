"""Which IK solution a pose gets when the arm may go around obstacles."""

import threading

import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik import Planner, lie
from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.planning.detour_solution import nearest_by_detour
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
SWING = np.eye(6)[0]
START, END = ARM.home - 1.45 * SWING, ARM.home + 1.45 * SWING
AT_THE_TOOL = Sphere(0.1), ARM.fk(ARM.home)
AT_THE_SHOULDER = Sphere(0.02), lie.pose((0.165, 0, 0.4))  # the first joint cannot pass it


def solve(obstacle, allow_branch_change=True, is_cancelled=False):
    scene, cancel = Scene(ARM), threading.Event()
    scene.add("ball", *obstacle)
    planner = Planner(ARM, scene)
    planner.warm_up(detours=True)
    if is_cancelled:
        cancel.set()
    goal = PoseGoal(planner.solver, ARM.fk(END), allow_branch_change=allow_branch_change)
    return planner, nearest_by_detour(planner, goal, START, START, cancel).q


def test_a_detour_to_the_nearest_solution_comes_before_a_direct_move_to_another():
    planner, q = solve(AT_THE_TOOL)
    assert planner.to_pose(ARM.fk(END), START, any_solution=True)
    assert q == pytest.approx(END) and not planner.to_joints(q, START)


def test_another_solution_is_taken_if_no_path_leads_to_the_nearest():
    planner, q = solve(AT_THE_SHOULDER)
    assert q[0] < 0 and ARM.fk(q) == pytest.approx(ARM.fk(END), abs=1e-6)
    assert planner.plan(q, START)


@pytest.mark.parametrize("option", [{"allow_branch_change": False}, {"is_cancelled": True}])
def test_the_branch_guard_or_a_cancel_leaves_the_nearest(option):
    assert solve(AT_THE_SHOULDER, **option)[1] == pytest.approx(END)
