import numpy as np
import pytest
from support.jobs import cell, home

from robotic_arm_ik import Planner
from robotic_arm_ik.programs import Pick, Program, Wait, plan_program


@pytest.mark.compiled
def test_the_plot_shows_the_fingers_and_the_weight_of_what_is_held():
    pytest.importorskip("matplotlib")
    from robotic_arm_ik.view.program_plot import program_figure

    scene, program = cell(), Program([Pick("part", payload=1.0), Wait(1)])
    arm, planner = scene.arm, Planner(scene.arm, scene, check_torque=True)
    plan = plan_program(planner, program, home(scene))
    *_, torques, fingers = program_figure(planner, program, plan).axes
    ends, still = plan.trajectory([0, plan.duration]), np.zeros(arm.dof)
    expected = [arm.torques(q, still, still, payload=kg) for q, kg in zip(ends, (0.0, 1.0))]
    drawn = np.transpose([line.get_ydata()[[0, -2]] for line in torques.lines])
    np.testing.assert_allclose(drawn, 100 * np.array(expected) / arm.effort_limits, atol=0.05)
    np.testing.assert_allclose(
        fingers.lines[0].get_ydata()[[0, 2, -1]], (0, 0.04, 0.0195), atol=1e-4
    )
