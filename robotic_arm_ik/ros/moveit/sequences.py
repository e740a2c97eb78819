"""Pilz's sequences of requests: the service plan_sequence_path, and what its action plans."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from typing import Any

from moveit_msgs.msg import MotionPlanRequest, MotionSequenceItem, RobotState

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.context import Start, final_configuration
from robotic_arm_ik.planning.groups import in_turn
from robotic_arm_ik.planning.groups.planning_groups import PlanningGroup
from robotic_arm_ik.planning.outcome import RefusalError, refusal_for, trajectory_of
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.sequences.sequence import plan_steps
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.error_codes import attempt
from robotic_arm_ik.ros.moveit.pilz import refusing_bad_arcs
from robotic_arm_ik.ros.moveit.planning import (
    PlannedMove,
    PlanningServices,
    ReadRequest,
    deadline_of,
    notes_of,
)
from robotic_arm_ik.ros.moveit.scene.state import SceneState

MAX_ITEMS = 1_000

_Named = tuple[str, MotionSequenceItem]


class SequenceServices:
    def __init__(self, bridge: BridgeContext, plans: PlanningServices) -> None:
        self._bridge, self._plans = bridge, plans

    def plan_sequence_path(self, request: Any, response: Any) -> Any:
        def work() -> str:
            present = self._plans.current_state()
            return notes_of(self.plan(request.request.items, present, response.response))

        outcome = attempt(self._bridge.node, work)
        self._plans.answer("plan_sequence_path", outcome, response.response.error_code)
        return response

    def plan(
        self,
        items: Sequence[MotionSequenceItem],
        state: SceneState,
        answer: Any,
        cancel: threading.Event | None = None,
        has_start_states: bool = True,
    ) -> list[PlannedMove]:
        """Plans one move for each run of items with one group, and writes them into `answer`."""
        began, planned, seen = time.monotonic(), list[PlannedMove](), set()
        for group, grouped in groupby(_checked(items), key=lambda each: each[1].req.group_name):
            run = list(grouped)
            with _naming(run[0][0]):
                parts = self._bridge.groups.parts(group)
                if has_start_states and group not in seen:
                    state = self._plans.start(group, run[0][1].req.start_state, state)
            seen.add(group)
            if len(parts) == 1 and not parts[0].is_hand:
                planned.append(self._blended(run, parts[0], state, cancel))
                state = planned[-1].end
                continue
            for name, item in run:  # a hand stops at each goal
                with _naming(name):
                    planned.append(self._plans.plan(item.req, state, cancel))
                state = planned[-1].end
        answer.planning_time = time.monotonic() - began
        answer.sequence_start = RobotState()
        starts = [answer.sequence_start, *(RobotState() for _ in planned)]
        answer.planned_trajectories = list(map(self._plans.write, planned, starts))
        return planned

    def _blended(
        self,
        run: list[_Named],
        group: PlanningGroup,
        state: SceneState,
        cancel: threading.Event | None,
    ) -> PlannedMove:
        """As in Pilz, all frames are taken where they are at the start."""
        plans, steps = self._plans, []
        shared = self._bridge.validator(group, state, (), True, math.inf)._replace(cancel=cancel)

        def plan_alone(request: MotionPlanRequest, read: ReadRequest, start: Start) -> Plan:
            there = state.with_values(group.joint_names, final_configuration(start))
            validator = shared._replace(
                constraints=read.constraints, state=there, deadline=deadline_of(request)
            )
            search = plans.search_options(request, cancel)
            planner = plans.group_planner(request, group, validator, read.method, search)
            return read.method.plan(planner, read.goals)

        radii = [0.0, *(item.blend_radius for _, item in run[:-1]), 0.0]
        for (name, item), (before, blend) in zip(run, pairwise(radii)):
            with _naming(name):
                read = plans.read(item.req, state)
                if before or blend:  # a blend has no steps in acceleration, so jerk is checked
                    read = read._replace(method=read.method._replace(profile=""))
                planner = plans.group_planner(item.req, group, shared, read.method)
                if read.method.is_tool_path:
                    step = planner.tool_step(read.goals, read.arc_point, blend)
                else:
                    step = planner.joint_step(partial(plan_alone, item.req, read), blend)
            context = step.context._replace(validator=shared._replace(constraints=read.constraints))
            steps.append(replace(step, name=name, context=context))
        with refusing_bad_arcs():
            plan = plan_steps(steps[0].context, steps, state.values(group.joint_names))
        return PlannedMove([group], state, [in_turn.Step(group, trajectory_of(plan), plan.message)])


def _checked(items: Sequence[MotionSequenceItem]) -> list[_Named]:
    """The items with their names, if they keep Pilz's rules for a sequence."""
    if len(items) > MAX_ITEMS:
        raise InputError(f"there are {len(items)} items; the limit is {MAX_ITEMS}")
    named, groups = [(f"items[{index}]", item) for index, item in enumerate(items)], set()
    for name, item in named:
        if not 0 <= item.blend_radius < math.inf:
            words = f"{name} has a blend radius of {item.blend_radius:g}; it must be 0 or more"
            raise RefusalError(Status.INVALID_MOTION, words)
        joints = item.req.start_state.joint_state
        if item.req.group_name in groups and (joints.name or joints.position):
            words = f"{name} has a start state, and only a group's first item may have one"
            raise RefusalError(Status.INVALID_STATE, words)
        groups.add(item.req.group_name)
    if items and items[-1].blend_radius:
        raise RefusalError(Status.INVALID_MOTION, "the last item's blend radius must be 0")
    return named


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Puts an item's name on the refusals that are raised within."""
    try:
        yield
    except (RefusalError, ValueError) as error:
        outcome = refusal_for(error)
        message = f"{name}: {outcome.message}"
        raise RefusalError(Status(outcome.code), message, outcome.contacts) from None
