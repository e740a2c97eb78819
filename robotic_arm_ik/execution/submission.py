"""Trajectories as a source of commands: each request is planned, and then handed to the executor.

Planning holds no lock, so nothing waits for it.
"""

import logging
import threading
import time
from collections.abc import Callable

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.polled_event import PolledEvent
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State, refusal_for, trajectory_of
from robotic_arm_ik.trajectory.trajectory import Trajectory

MAX_WAITING_REQUESTS = 100

_SHORTEST_LEAD = 0.01  # s allowed for planning at the first attempt
_LONGEST_FIRST_LEAD = 0.1  # s, the same where recent plans were slow
_LEAD_KEPT = 0.9  # the share of a slow plan's time that the next request still allows for
_REROUTE_LEAD = 0.04  # s, the same where a search is expected
_SEARCH_GRACE = 0.2  # s in which no newer request cancels a search, or a stream would get none
_ATTEMPTS = 8
_POLL, _MOST_POLLS = 0.005, 120  # s, and how often, while the controller's progress is unclear
_OVERTAKEN = Outcome(State.REFUSED, Status.PREEMPTED, "a newer request came before this one began")
_STOPPED = Outcome(State.REFUSED, Status.STOPPED, "stopped before the move began")
_CROWDED_OUT = Outcome(
    State.REFUSED, Status.PREEMPTED, f"more than {MAX_WAITING_REQUESTS} newer requests are waiting"
)


def submit(
    executor: TrajectoryExecutor, request: Request, sleep: Callable[[float], object] = time.sleep
) -> None:
    """Plan a request in the caller's thread, and start its move or blend into it.

    The plan begins a little ahead of the arm. If the arm has passed that point when the plan is
    ready, it is made again from further ahead. A refusal leaves a running move as it is.
    """
    if request.stop_epoch is None:
        request.stop_epoch = executor.stop_epoch

    def is_stopped() -> bool:
        return request.cancelled or request.stop_epoch != executor.stop_epoch

    def is_overtaken() -> bool:
        return request.is_superseded and time.monotonic() > request.created + _SEARCH_GRACE

    executor.being_planned.add(request)
    try:
        _start(executor, request, sleep, lambda: is_stopped() or is_overtaken(), is_reroute=False)
    except (RefusalError, ValueError) as error:
        if request.trajectory is not None:
            raise  # from the caller's own `report`, since the move has begun
        refusal = refusal_for(error)
        if request.search is not None and refusal.code is Status.CANCELLED:
            refusal = _STOPPED if is_stopped() else _OVERTAKEN
        request.tell(refusal)
    finally:
        executor.being_planned.discard(request)


def reroute(
    executor: TrajectoryExecutor,
    has_newer: Callable[[], bool] = lambda: False,
    sleep: Callable[[float], object] = time.sleep,
) -> None:
    """Search a new route for a move that is blocked, and blend into it. If there is none, brake.

    The move already stops short of the obstacle, so no stop waits for this. Once `has_newer` is
    true the search ends and the move stays blocked: call again when those requests are served.
    """
    request = executor.request
    if request is None or not executor.is_blocked(request):
        return

    def is_unwanted() -> bool:
        return has_newer() or not executor.is_blocked(request)

    try:
        _start(executor, request, sleep, is_unwanted, is_reroute=True)
    except (RefusalError, ValueError) as error:
        refusal = refusal_for(error)
        if refusal.code is not Status.CANCELLED:
            executor.give_up_route(request, refusal.message)


def _start(
    executor: TrajectoryExecutor,
    request: Request,
    sleep: Callable[[float], object],
    is_unwanted: Callable[[], bool],
    is_reroute: bool,
) -> None:
    assert request.plan is not None
    # On a busy computer, attempts that are bound to be late would let a stream's arm come to rest.
    lead = _REROUTE_LEAD if is_reroute else max(executor.recent_lead, _SHORTEST_LEAD)
    for _ in range(_ATTEMPTS):
        for _ in range(_MOST_POLLS):
            if not executor.awaits_reports:
                break
            sleep(_POLL)
        if is_reroute and is_unwanted():
            return
        began = executor.clock()
        handover = executor.handover(request, lead)
        if handover is None:
            return
        plan = request.plan(handover.planner, handover.start)
        if plan.status is Status.COLLISION and request.search is not None:
            plan = request.search(handover.planner, handover.start, PolledEvent(is_unwanted))
        curve = trajectory_of(plan)
        _require_usable(executor, curve, handover.start)
        is_taken = executor.take_over(request, handover, curve, is_reroute)
        needed = 2 * (executor.clock() - began)
        if handover.splice is not None:
            kept = _LEAD_KEPT * executor.recent_lead
            executor.recent_lead = min(max(needed, kept), _LONGEST_FIRST_LEAD)
        if is_taken:
            return
        lead = max(2 * lead, needed)
    raise RefusalError(Status.ARM_MOVING, "the arm kept moving away while the move was planned")


def _require_usable(
    executor: TrajectoryExecutor, curve: Trajectory, start: Array | Trajectory
) -> None:
    first = start(0.0) if isinstance(start, Trajectory) else start
    if not (
        np.isfinite(curve.coefficients).all() and executor.monitor.starts_near(curve(0.0), first)
    ):
        raise RefusalError(Status.INVALID_INPUT, "the trajectory does not start where the arm is")


class RequestQueue:
    """Requests that wait to be planned. Any thread may `put`, and one serves them.

    The newest is planned first. Older ones are dropped only once a newer one has been accepted,
    so one client's bad request costs no other client its good one. Each gets a final status.
    """

    def __init__(self) -> None:
        self._waiting: list[Request] = []
        self._newest: Request | None = None
        self._lock = threading.Lock()

    def has_waiting(self) -> bool:
        return bool(self._waiting)

    def put(self, request: Request) -> None:
        with self._lock:
            if self._newest is not None:
                self._newest.is_superseded = True
            self._newest = request
            self._waiting.append(request)
            oldest = self._waiting.pop(0) if len(self._waiting) > MAX_WAITING_REQUESTS else None
        if oldest is not None:
            oldest.tell(_CROWDED_OUT)

    def serve(self, start: Callable[[Request], None]) -> Request | None:
        """Calls `start` on requests until one is accepted, and returns that one."""
        while True:
            with self._lock:
                if not self._waiting:
                    return None
                request = self._waiting.pop()
                older = set(self._waiting)
            try:
                start(request)
            except Exception as error:  # the older ones must not be left to run much later
                logging.getLogger("robotic_arm_ik").exception("internal error, please report it")
                if request.outcome is None:
                    request.tell(Outcome(State.REFUSED, Status.INTERNAL_ERROR, repr(error)))
            if request.trajectory is not None:
                break
        with self._lock:
            overtaken = [other for other in self._waiting if other in older]
            self._waiting = [other for other in self._waiting if other not in older]
        for other in overtaken:
            other.tell(_OVERTAKEN)
        return request
