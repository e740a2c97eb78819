import pytest
from support.arms import load

from examples.chess import PIECE, on
from robotic_arm_ik import IKSolver, Planner
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.programs import Add, Pick, Remove, plan_program


@pytest.mark.compiled
def test_the_desk_arm_picks_a_piece_from_each_of_the_64_squares():
    arm = load("desk_arm")
    scene = Scene(arm)
    scene.set_floor(0.0)
    steps = []
    for square in (file + rank for file in "abcdefgh" for rank in "12345678"):
        steps += [Add(square, PIECE, on(square)), Pick(square, detour=False), Remove(square)]
    plan = plan_program(Planner(arm, scene, solver=IKSolver(arm, goal="axis")), steps, arm.home)
    assert plan.success, plan.message
