"""A move that is asked of the executor."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.outcome import Outcome
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.trajectory.trajectory import Trajectory

Planning = Callable[[Planner, Array | Trajectory], Plan]
Searching = Callable[[Planner, Array | Trajectory, threading.Event], Plan]


@dataclass(eq=False)
class Request:
    """A move that is asked for.

    `plan` gets the planner and the start: a configuration, or the rest of the running move.
    It may be called more than once. The servo, which makes its own curves, has none. `report` gets
    `accepted` if the move starts, and in every case exactly one final outcome.

    With `search`, the move may go around obstacles. That is called where `plan` gives `collision`,
    with an event that cancels it. `on_reroute` gets each new route that the move takes on its way.
    """

    plan: Planning | None
    report: Callable[[Outcome], None] = lambda outcome: None
    outcome: Outcome | None = None
    trajectory: Trajectory | None = None  # once accepted
    cancelled: bool = False
    goal: Array | None = None  # of a direct move, so that a repeat of it need not be sent
    stop_epoch: int | None = None  # the executor's, when it arrived; a later `stop` refuses it
    search: Searching | None = None
    on_reroute: Callable[[Trajectory], None] = lambda trajectory: None
    is_superseded: bool = False  # a newer request has come
    created: float = field(default_factory=time.monotonic)

    def tell(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.report(outcome)
