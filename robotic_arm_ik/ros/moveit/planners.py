"""Chooses how a request is planned, by its `pipeline_id` and `planner_id`.

A new way to plan is a `Method`, and a row in `PIPELINES`, which RViz's panel lists too.
"""

import re
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from robotic_arm_ik.base.errors import unknown_name
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.groups.group_planner import GroupPlanner
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.trajectory.profiles import PROFILES


class Method(NamedTuple):
    """One way to plan: what takes the group to any of the goals, and how the move is timed."""

    plan: Callable[..., Plan]  # takes a GroupPlanner and its Goals
    profile: str = ""  # by default the node's
    is_tool_path: bool = False  # whether the tip follows a line or an arc


class Pipeline(NamedTuple):
    description: str
    methods: dict[str, Method]  # by planner_id; the first is the default


SEARCH = Method(GroupPlanner.around_obstacles)
DIRECT = Method(GroupPlanner.directly)
_LINE = Method(GroupPlanner.along_line_or_arc, is_tool_path=True)
_PILZ_PATH = _LINE._replace(plan=partial(GroupPlanner.along_line_or_arc, joints_mean_pose=True))

DEFAULT_PIPELINE = "ompl"
PIPELINES = {
    DEFAULT_PIPELINE: Pipeline("robotic_arm_ik: around obstacles", {"RRTConnect": SEARCH}),
    "pilz_industrial_motion_planner": Pipeline(
        "robotic_arm_ik: industrial moves",
        {
            "PTP": Method(GroupPlanner.directly, "constant_acceleration"),
            "LIN": _PILZ_PATH,
            "CIRC": _PILZ_PATH,
        },
    ),
    "direct": Pipeline(
        "robotic_arm_ik: direct moves",
        {
            "minimum_snap": Method(GroupPlanner.directly, "minimum_snap"),
            **{name: Method(GroupPlanner.directly, name) for name in PROFILES},
            "line": _LINE,
            "straight_line": _LINE,
        },
    ),
}

# These promise only some free path, so the one search stands in for them all.
_SEARCHING = re.compile(
    r"RRT|PRM|EST|KPIECE|FMT|SBL|SPARS|STRIDE|PDST|ITstar|Anytime|kConfigDefault|CHOMP|STOMP"
)


def choose_method(pipeline_id: str, planner_id: str, ompl_names: Collection[str] = ()) -> Method:
    """A planner's name counts in any pipeline. `ompl_names` are the user's own for OMPL's."""
    if not planner_id:
        methods = PIPELINES.get(pipeline_id, PIPELINES[DEFAULT_PIPELINE]).methods
        return next(iter(methods.values()))
    known = {name: way for each in PIPELINES.values() for name, way in each.methods.items()}
    if planner_id in known:
        return known[planner_id]
    if _SEARCHING.search(planner_id) or planner_id.rpartition("[")[2].rstrip("]") in ompl_names:
        return SEARCH
    raise RefusalError(Status.UNKNOWN_PLANNER, unknown_name("planner_id", planner_id, known))
