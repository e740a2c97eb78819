import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik import IKSolver, lie
from robotic_arm_ik.collision import Box, Cylinder, Scene, Sphere
from robotic_arm_ik.collision.scene_file import LooseObject
from robotic_arm_ik.simulation.arm import SimulatedArm
from robotic_arm_ik.simulation.fingers import Fingers
from robotic_arm_ik.simulation.loose_objects import LooseObjects

ARM = load("desk_arm")
OPEN, STEP = 0.018, 0.01
PAD = 0.0005  # m from the middle to a finger's face, with the gripper closed
PART = Box((0.016, 0.016, 0.03))


def pointing_down(height):
    target = lie.pose((0.26, 0.025, height), rpy=(np.pi, 0, 0))
    return IKSolver(ARM, goal="axis").solve(target, ARM.home).q


def opened(q, objects):
    sim = SimulatedArm(ARM, q)
    sim.fingers = Fingers(ARM, sim.gripper.joint, objects)
    grip(sim, OPEN)
    return sim


def grip(sim, position, each_step=lambda: None):
    sim.gripper.aim(position)
    while sim.gripper.moving:
        sim.step(STEP)
        each_step()
    return dict(zip(sim.joint_names, sim.state()[0]))


@pytest.mark.parametrize("shape", [PART, Cylinder(0.008, 0.03), Sphere(0.008)])
@pytest.mark.parametrize("off_centre", [0.0, 0.003])
def test_fingers_stop_at_the_width_of_an_object(shape, off_centre):
    objects = {"part": (shape, lie.pose((0.26, 0.025 + off_centre, 0.025)))}
    sim = opened(pointing_down(0.02), lambda: objects)
    joints = grip(sim, 0.0)
    assert sim.fingers.held == "part"
    assert joints["gripper_joint"] == pytest.approx(0.008 - PAD, abs=1e-5)
    assert joints["gripper_mimic_joint"] == joints["gripper_joint"]
    assert grip(sim, 0.001)["gripper_joint"] == joints["gripper_joint"]
    assert grip(sim, OPEN)["gripper_joint"] == OPEN
    assert not sim.fingers.held


@pytest.mark.parametrize("position", [(0.3, 0.025, 0.015), (0.26, 0.06, 0.015)])
def test_fingers_close_fully_beside_an_object(position):
    sim = opened(pointing_down(0.02), lambda: {"part": (PART, lie.pose(position))})
    assert grip(sim, 0.0)["gripper_joint"] == 0.0
    assert not sim.fingers.held


def test_a_streamed_command_that_leaps_stops_on_the_object_too():
    objects = {"part": (PART, lie.pose((0.26, 0.025, 0.015)))}
    sim = opened(pointing_down(0.02), lambda: objects)
    sim.jump([*ARM.joint_names, "gripper_joint"], [*sim.q, 0.0])
    sim.step(STEP)
    assert sim.fingers.position == pytest.approx(0.008 - PAD, abs=1e-4)


@pytest.mark.compiled
def test_a_loose_object_is_centred_carried_and_dropped():
    loose = LooseObjects(Scene(ARM), [LooseObject("part", PART, lie.pose((0.26, 0.028, 0.015)))])
    low, high = pointing_down(0.02), pointing_down(0.07)
    sim = opened(low, lambda: {"part": (PART, loose.poses[0])})

    def step_objects():
        loose.step(STEP, sim.q, sim.q_dot, sim.off_chain, sim.fingers.held)

    grip(sim, 0.0, step_objects)
    for q in [*np.linspace(low, high, 30), high]:
        sim.jump(ARM.joint_names, q)
        sim.step(STEP)
        step_objects()
    assert loose.poses[0][:3, 3] == pytest.approx((0.26, 0.025, 0.065), abs=1e-3)
    grip(sim, OPEN, step_objects)
    loose.step(2.0, high, 0 * high, sim.off_chain)
    assert loose.at_rest
    assert loose.poses[0][2, 3] < 0.016
