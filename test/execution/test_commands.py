"""What is sent, and when: no step, nothing needless, nothing unsafe, nothing under the lock."""

import math

import numpy as np
import pytest
from support.arms import load
from support.rig import Rig, states
from support.schedules import planners
from support.virtual_cell import VirtualCell

from robotic_arm_ik import Planner, lie
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.execution import commands
from robotic_arm_ik.execution.guard import CommandGuard
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.tolerances import ExecutionTolerances
from robotic_arm_ik.execution.tracking import Measurement
from robotic_arm_ik.planning import Plan
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.simulation.arm import Flaws
from robotic_arm_ik.trajectory import Trajectory

ARM = load("industrial_arm")
TURN = np.eye(ARM.dof)[0]
START, GOAL = ARM.home - 2.6 * TURN, ARM.home + 2.6 * TURN


def moving_cell(**network):
    cell = VirtualCell(Planner(ARM), START, "trajectory", np.random.default_rng(0), **network)
    cell.run(0.1)
    cell.heard = []
    move(cell, GOAL)
    cell.run(0.6)
    return cell


def move(cell, goal):
    plan = lambda planner, start: planner.to_joints(goal, start)  # noqa: E731
    cell.request(Request(plan, cell.heard.append, goal=goal))


@pytest.mark.parametrize("skew", [0.0, 0.2, -0.2])
@pytest.mark.parametrize("delay", [0.001, 0.02, 0.05])
def test_blends_and_a_stop_join_without_a_step(delay, skew):
    cell = moving_cell(delay=delay, skew=skew)
    for count in range(10):
        move(cell, GOAL + 0.1 * (-1) ** count)
        cell.run(0.03)
    cell.executor.stop()
    cell.run(1.5)
    assert len(cell.pickups) > 8 and max(pickup.step for pickup in cell.pickups) < 1e-5
    assert cell.heard[-1].state == "stopped"


@pytest.mark.parametrize("slider", [0.8, 0.3])
def test_with_the_slider_down_the_time_to_build_and_send_leaves_no_step(slider):
    cell = moving_cell()
    cell.sim.flaws = Flaws(speed_factor=slider)
    cell.run(0.2)
    output = cell.executor.output
    build, deliver = output.build, output.deliver
    output.build = lambda *arguments: cell.run(0.003) or build(*arguments)
    output.deliver = lambda *message: cell.at(cell.time + 0.003, deliver, *message)
    for count in range(10):
        move(cell, GOAL + 0.1 * (-1) ** count)
        cell.run(0.031)
    assert len(cell.pickups) > 10 and max(pickup.step for pickup in cell.pickups) < 5e-4


def test_a_stop_with_the_slider_at_zero_leaves_the_command_where_it_is():
    cell = moving_cell(delay=0.02)
    cell.run(0.8)
    cell.sim.flaws = Flaws(speed_factor=0.0)
    cell.run(0.3)
    controller = cell.sim.controller
    command = controller.command()
    assert abs(command - controller.reference()).max() > 0.02
    cell.executor.stop()
    cell.run(0.3)
    cell.sim.flaws = Flaws()
    cell.run(0.3)
    assert controller.command() == pytest.approx(command, abs=1e-6)


def test_an_unchanged_goal_sends_nothing():
    cell = moving_cell()
    for _ in range(5):
        move(cell, GOAL)
        cell.run(0.05)
    cell.run(3.0)
    move(cell, GOAL)
    cell.run(0.5)
    assert len(cell.pickups) == 1
    assert states(cell.heard).count("accepted") == 7 and states(cell.heard).count("succeeded") == 2


def test_no_callback_message_or_geometry_runs_under_the_lock(monkeypatch):
    scene = Scene(ARM)
    rig, called = Rig(ARM, scene=scene), set()
    executor = rig.executor

    def watch(owner, name):
        function = getattr(owner, name)

        def watched(*arguments, **named):
            assert not executor._lock.locked(), name
            called.add(name)
            return function(*arguments, **named)

        monkeypatch.setattr(owner, name, watched)

    places = {
        executor: ("on_active", "scene_problem"),
        executor.output: ("build", "send", "problem"),
        commands: ("controller_points",),
        Planner: ("brake", "to_joints"),
        Scene: ("sweep",),
        Request: ("tell",),
    }
    for owner, names in places.items():
        for name in names:
            watch(owner, name)
    rig.go(GOAL)
    rig.run(0.2)
    scene.add("ball", Sphere(0.05), lie.pose(ARM.fk(GOAL)[:3, 3]))
    rig.settle()
    assert called == {name for names in places.values() for name in names}


@pytest.mark.parametrize("streams", [False, True])
def test_a_planner_that_leaps_is_caught_by_the_guard(streams):
    rig, heard = Rig(ARM, streams), []
    leap = Trajectory([0.0, 0.1, 0.2], [[ARM.home], [ARM.home + TURN]])
    rig.submit(Request(lambda planner, start: Plan(Status.SOLVED, "", leap), heard.append))
    rig.run(1.0)
    assert heard[-1].code == "unsafe_command" and "joint_1" in heard[-1].message
    assert abs(np.array(rig.trace) - ARM.home).max() < 1e-9


@pytest.mark.parametrize(
    ("command", "previous", "arm", "is_stop", "words"),
    [
        (0.05, 0.0, 0.0, False, ""),
        (0.5, None, 0.0, False, "would jump"),
        (2.0, 0.0, 2.0, True, "too far from the command before"),  # a hold at a wrapped position
        (2.0, 2.0, 0.0, False, "too far from the arm"),
        (2.0, 2.0, 0.0, True, ""),  # a broken sensor must not keep the arm from braking
        (3.1, 3.1, 3.1, True, "outside its limits"),
        (math.nan, 0.0, 0.0, True, "outside its limits"),
    ],
)
def test_the_guard_compares_a_command_with_the_last_and_the_arm(
    command, previous, arm, is_stop, words
):
    def at(first):
        return None if first is None else np.r_[first, ARM.home[1:]]

    guard = CommandGuard(ARM, ARM.limits.velocity, ExecutionTolerances())
    try:
        guard.check_position(at(command), at(previous), 0.0, Measurement(at(arm), 0.0), is_stop)
    except RefusalError as refusal:
        assert words and words in str(refusal)
    else:
        assert not words


@pytest.mark.parametrize("speed", [3.0, -3.0])
def test_a_wrapped_joint_is_unwrapped_over_many_turns(speed):
    joints = JointStates(planners()[0].arm.robot)
    for time in np.arange(1.0, 9.0, 0.02):
        angle = speed * (time - 1.0)
        joints.update(["joint_1"], [math.remainder(angle, math.tau)], [], time, time)
        assert joints.positions()["joint_1"] == pytest.approx(angle)
    assert joints.velocities(["joint_1"]) == pytest.approx([speed])
