"""The limits of messages in docs/limits.md that need no running nodes: at each, and one past it."""

import threading
from itertools import combinations, islice
from types import SimpleNamespace

import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs.action import MoveGroup
from moveit_msgs.msg import AllowedCollisionEntry, AllowedCollisionMatrix
from support.arms import load
from support.graph import PATIENCE
from support.moveit import Action, Code
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robotic_arm_ik import InputError
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.ros.conversions.messages import from_trajectory
from robotic_arm_ik.ros.moveit.execution import ExecutionActions
from robotic_arm_ik.ros.moveit.scene.allowed_collision_matrix import read_matrix


def matrix(size, allowed_pairs):
    rows = [[False] * size for _ in range(size)]
    for first, second in islice(combinations(range(size), 2), allowed_pairs):
        rows[first][second] = rows[second][first] = True
    return AllowedCollisionMatrix(
        entry_names=[f"part_{number}" for number in range(size)],
        entry_values=[AllowedCollisionEntry(enabled=row) for row in rows],
    )


def test_points_in_a_trajectory():
    point = JointTrajectoryPoint(positions=[0.5])
    message = JointTrajectory(joint_names=["a"], points=[point] * 100_000)
    assert from_trajectory(message).points(["a"]).positions.shape == (100_000, 1)
    message.points.append(point)
    with pytest.raises(InputError, match="the limit is 100000"):
        from_trajectory(message)


def test_names_in_a_collision_matrix():
    scene = Scene(load("industrial_arm"))
    assert read_matrix(matrix(1000, 1), scene) == {frozenset(("part_0", "part_1")): True}
    with pytest.raises(InputError, match="the limit is 1000"):
        read_matrix(matrix(1001, 1), scene)


def test_pairs_that_a_collision_matrix_changes():
    scene = Scene(load("industrial_arm"))
    assert len(read_matrix(matrix(80, 3000), scene)) == 3000
    with pytest.raises(InputError, match="the limit is 3000"):
        read_matrix(matrix(80, 3001), scene)


def test_goals_waiting_to_be_planned(probe):
    """The real action server, with a planner that is busy until the test lets it go."""
    busy, release = threading.Event(), threading.Event()

    def current_state():
        busy.set()
        release.wait(PATIENCE)
        raise RefusalError("timed_out", "nothing is planned here")

    plans = SimpleNamespace(current_state=current_state)
    ExecutionActions(
        SimpleNamespace(node=probe.node), plans, editor=None, dispatcher=None, sequences=None
    )
    action, options = Action(probe, MoveGroup, "move_action"), MoveGroup.Goal().planning_options
    options.plan_only = True
    action.send(planning_options=options)
    probe.wait(busy.is_set)
    goals = [action.send(planning_options=options) for _ in range(101)]
    release.set()
    assert [goal.accepted for goal in goals] == [True] * 100 + [False]
    assert {action.result(goal).error_code.val for goal in goals[:100]} == {Code.TIMED_OUT}
