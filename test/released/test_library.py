"""A program written against the released library keeps working.

In surface.json, `*name` is keyword-only, and `=...` is a default that is not a plain value.
"""

import ast
import inspect

import numpy as np
import pytest
from support.released import MANUAL, SURFACE, resolve

from robotic_arm_ik import Arm, IKSolver, InputError, Planner, lie
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision import Box, RigidBody, Scene, collide, impact
from robotic_arm_ik.planning import PlanStatus
from robotic_arm_ik.planning.outcome import State
from robotic_arm_ik.trajectory.points import controller_points

Parameter = inspect.Parameter
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def broken_arguments(call, released):
    """The ways in which a call that was valid for the released arguments is no longer."""
    present = dict(inspect.signature(call).parameters)
    positional = [p.name for p in present.values() if p.kind is Parameter.POSITIONAL_OR_KEYWORD]
    faults = []
    for index, argument in enumerate(released):
        name, _, default = argument.lstrip("*").partition("=")
        parameter = present.pop(name, None)
        if parameter is None or parameter.kind is Parameter.POSITIONAL_ONLY:
            faults.append(f"{name} is gone")
        elif not argument.startswith("*") and positional[index : index + 1] != [name]:
            faults.append(f"{name} has moved")
        elif default and not is_same_default(parameter.default, default):
            faults.append(f"{name} has another default")
    added = (p for p in present.values() if p.kind not in VARIADIC)
    return faults + [f"{p.name} is required" for p in added if p.default is Parameter.empty]


def is_same_default(value, text):
    if text == "...":
        return value is not Parameter.empty
    return value == (np.inf if text == "inf" else ast.literal_eval(text))


@pytest.mark.parametrize(("path", "arguments"), SURFACE["library"].items(), ids=SURFACE["library"])
def test_a_released_name_takes_its_released_arguments(path, arguments):
    found = resolve(path)
    if arguments:
        assert broken_arguments(found, arguments) == []


@pytest.mark.parametrize(
    ("call", "faults"),
    [
        (lambda a, b=1, new=0, *, c=2, newer=0: None, []),
        (lambda a, b=1, c=2: None, []),
        (lambda a, b=1: None, ["c is gone"]),
        (lambda a, new=0, b=1, *, c=2: None, ["b has moved"]),
        (lambda a, *, b=1, c=2: None, ["b has moved"]),
        (lambda a, b=0, *, c=2: None, ["b has another default"]),
        (lambda a, b=1, *, c=2, new: None, ["new is required"]),
    ],
)
def test_only_an_addition_with_a_default_passes_for_the_same_call(call, faults):
    assert broken_arguments(call, ["a", "b=1", "*c=2"]) == faults


@pytest.mark.parametrize(("path", "released"), MANUAL["limits"].items(), ids=MANUAL["limits"])
def test_a_stated_limit_is_where_the_manual_named_it_and_no_lower(path, released):
    module, _, name = path.rpartition(".")
    assert resolve(f"robotic_arm_ik.{module}:{name}") >= released


def test_the_errors_are_caught_as_before():
    assert issubclass(InputError, ValueError)
    assert issubclass(resolve("robotic_arm_ik.trajectory:LimitError"), InputError)
    assert issubclass(resolve("robotic_arm_ik.base.errors:RobotWarning"), UserWarning)


def test_every_released_status_code_and_state_is_still_there():
    assert [str(Status(code)) for code in MANUAL["status_codes"]] == MANUAL["status_codes"]
    assert [str(State(state)) for state in MANUAL["states"]] == MANUAL["states"]


def test_a_plan_status_equals_its_text():
    prefix = "robotic_arm_ik.planning:PlanStatus."
    for name in (path[len(prefix) :] for path in SURFACE["library"] if path.startswith(prefix)):
        status, text = getattr(PlanStatus, name), name.lower()
        assert status == str(status) == f"{status}" == status.value == text
        assert PlanStatus(text) is status


def test_the_results_have_their_released_attributes():
    arm = Arm.from_urdf("industrial_arm")
    solver, scene, planner = IKSolver(arm), Scene(arm), Planner(arm)
    plan = planner.to_joints(arm.home + 0.1, arm.home)
    scene.add("plate", Box((0.001, 0.4, 1.0)), lie.pose((0.0, 0.5, 0.5)))
    turn = [3.0, 0, 0, 0, 0, 0]
    hit = scene.sweep([0.0, 1.0], [[np.zeros(6), turn]])
    contact, body = hit.contact, RigidBody(2.0, velocity=(3, 0, 0))
    samples = {
        "arm": arm,
        "limits": arm.limits,
        "solver": solver,
        "batch": solver.solve_batch([arm.fk(arm.home)]),
        "planner": planner,
        "plan": plan,
        "points": controller_points(plan.trajectory, planner.limits),
        "contact": contact,
        "hit": hit,
        "body": body,
        "rebound": collide(body, RigidBody(1.0), (0, 0, 0), (1, 0, 0), 0.5),
        "impact": impact(arm, hit.q, turn, contact.point, contact.normal, contact.first),
    }
    for kind, names in MANUAL["attributes"].items():
        assert [name for name in names if not hasattr(samples[kind], name)] == [], kind
    result = samples["batch"][0]
    assert plan.status is PlanStatus.SOLVED
    assert result.status == str(result.status) == samples["batch"].status[0] == "solved"
    assert plan.trajectory(0.0, derivative=1).shape == (6,)
