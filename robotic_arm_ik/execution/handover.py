"""The point at which a new curve can take over from the running one."""

from typing import NamedTuple

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.playback.timeline import Timeline
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.trajectory.trajectory import Trajectory


class Handover(NamedTuple):
    """Where a new curve can take over. It holds while the command's version stays the same."""

    planner: Planner
    version: int
    start: Array | Trajectory  # a configuration at rest, or the rest of the running move
    splice: float | None = None  # the time on `timeline`; None replaces the command as a whole
    timeline: Timeline | None = None
    revision: int | None = None  # of the scene, before planning
    is_prompt: bool = False  # as for `Playback.earliest_splice`

    @classmethod
    def on(
        cls,
        timeline: Timeline,
        splice: float,
        planner: Planner,
        version: int,
        revision: int | None = None,
        is_prompt: bool = False,
    ) -> "Handover":
        start = timeline.rest(splice) if splice < timeline.end else timeline.goal
        return cls(planner, version, start, splice, timeline, revision, is_prompt)
