import numpy as np
import pytest
from support.arms import load

from examples.chess import GRASP_HEIGHT, TRAVEL_HEIGHT, above
from robotic_arm_ik import IKSolver, Planner
from robotic_arm_ik.collision import Scene


@pytest.mark.compiled
def test_the_desk_arm_goes_straight_down_onto_all_64_squares():
    arm = load("desk_arm")
    scene = Scene(arm)
    scene.set_floor(0.0)
    planner, q = Planner(arm, scene, solver=IKSolver(arm, goal="axis")), arm.home
    for square in (file + rank for file in "abcdefgh" for rank in "12345678"):
        approach = planner.to_pose(above(square, TRAVEL_HEIGHT), start=q)
        assert approach.success, (square, approach.message)
        q = approach.trajectory(np.inf)
        descent = planner.along([above(square, GRASP_HEIGHT)], start=q)
        assert descent.success, (square, descent.message)
        reached = arm.fk(descent.trajectory(np.inf))
        assert reached[:3, 2:] == pytest.approx(above(square, GRASP_HEIGHT)[:3, 2:], abs=1e-4)
