"""Moves that go around obstacles, and new routes for moves that get blocked."""

import numpy as np
import pytest
from support.arms import load
from support.rig import STEP, Rig, states
from support.virtual_cell import VirtualCell

from robotic_arm_ik import Planner
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.stopping_short import stop_short
from robotic_arm_ik.execution.submission import RequestQueue, reroute
from robotic_arm_ik.planning.plan import Plan

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
SWING = np.eye(6)[0]
LEFT, RIGHT = ARM.home - 2.0 * SWING, ARM.home + 2.0 * SWING

outputs = pytest.mark.parametrize("streams", [False, True], ids=["controller", "stream"])
profiles = pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])


def block(scene, angle, name="ball"):
    """Puts a ball where the tool is when the first joint is at that angle."""
    scene.add(name, Sphere(0.1), ARM.fk(ARM.home + angle * SWING))


def request_to(goal, outcomes, while_searching=lambda: None):
    def search(planner, start, cancel):
        while_searching()
        return planner.plan(goal, start, cancel=cancel)

    def plan(planner, start):
        return planner.to_joints(goal, start)

    return Request(plan, outcomes.append, goal=goal, search=search)


class Swing(Rig):
    """An arm that has been on its way from LEFT to RIGHT for `after` seconds."""

    def __init__(self, streams=False, after=0.5, while_searching=lambda: None, **options):
        self.scene, self.outcomes, self.routes = Scene(ARM), [], []
        super().__init__(ARM, streams, self.scene, LEFT, **options)
        self.request = request_to(RIGHT, self.outcomes, while_searching)
        self.request.on_reroute = self.routes.append
        self.submit(self.request)
        self.run(after)

    def block(self, angle, name="ball"):
        block(self.scene, angle, name)
        self.run(STEP)

    def reroute(self, **options):
        reroute(self.executor, sleep=lambda _: self.run(STEP), **options)

    def ended(self):
        """The one final status, of a move that touched nothing and kept the limits."""
        self.settle()
        assert not any(map(self.scene.in_collision, self.trace))
        assert self.worst_share_of_limits() < 1.02
        accepted, final = self.outcomes
        assert accepted.state == "accepted"
        return final.state, final.code

    def halts(self):
        """For how many steps the arm stood still between its start and its end."""
        is_moving = abs(np.diff(self.trace, axis=0)).max(axis=1) > 0.05 * STEP
        return np.count_nonzero(~np.trim_zeros(is_moving))


@outputs
@profiles
def test_an_obstacle_with_room_leads_to_a_new_route_without_a_stop(streams, profile):
    rig = Swing(streams, 0.3, lambda: rig.run(0.02), profile=profile)
    rig.block(1.0)
    assert rig.executor.goal == pytest.approx(RIGHT)
    rig.reroute()
    assert rig.ended() == ("succeeded", "solved")
    assert rig.sim.q == pytest.approx(RIGHT) and len(rig.routes) == 1 and rig.halts() == 0


def test_reports_that_arrive_while_the_scene_is_checked_do_not_cost_the_route(monkeypatch):
    rig = Swing(after=0.0)
    while not rig.executor.awaits_reports:
        rig.run(STEP)

    def overtaken_by_reports(*arguments):
        answer = stop_short(*arguments)
        for _ in range(20):
            rig.starve(STEP)
            rig.executor.controller_reported(rig.sim.controller.reference(), rig.now)
        monkeypatch.undo()
        return answer

    monkeypatch.setattr("robotic_arm_ik.execution.executor.stop_short", overtaken_by_reports)
    rig.block(1.0)
    rig.run(STEP)
    rig.reroute()
    assert rig.ended() == ("succeeded", "solved")


@outputs
@profiles
def test_a_new_target_in_mid_move_blends_into_its_detour(streams, profile):
    rig, outcomes = Swing(streams, profile=profile), []
    beyond = ARM.home + 2.9 * SWING
    rig.block(2.45)
    rig.submit(request_to(beyond, outcomes))
    assert rig.ended() == ("preempted", "preempted")
    assert states(outcomes) == ["accepted", "succeeded"]
    assert rig.sim.q == pytest.approx(beyond) and rig.halts() == 0


@outputs
def test_wherever_plain_braking_saves_the_arm_it_stops_in_time_without_any_search(streams):
    waited = 0
    for angle in np.append(np.arange(-1.75, -1.0, 0.1), (0.0, 1.0)):
        plain, rig = Swing(streams), Swing(streams)
        plain.request.search = None
        plain.block(angle)
        plain.settle()
        rig.block(angle)
        waited += rig.executor.is_blocked(rig.request)
        if not any(map(plain.scene.in_collision, plain.trace)):
            assert rig.ended() == ("stopped", "collision")
        else:
            rig.settle()
            assert rig.sim.q == pytest.approx(plain.sim.q)
    assert 2 < waited < 8


def test_the_controller_stops_short_even_if_the_executor_never_runs_again():
    rig = Swing()
    rig.block(1.0)
    assert rig.executor.is_blocked(rig.request)
    rig.starve(5.0)
    assert not any(map(rig.scene.in_collision, rig.trace)) and rig.sim.q[0] < 1.0


def test_the_arm_brakes_in_time_if_the_shorter_curve_is_lost():
    rig = Swing()
    deliver, rig.executor.output.deliver = rig.executor.output.deliver, lambda *_: None
    rig.block(1.0)
    rig.executor.output.deliver = deliver
    assert rig.executor.is_blocked(rig.request)
    rig.settle()
    assert not any(map(rig.scene.in_collision, rig.trace))
    assert states(rig.outcomes) == ["accepted", "stopped"]


@outputs
def test_a_search_that_outlasts_the_move_starts_nothing(streams):
    rig = Swing(streams, while_searching=lambda: rig.run(5.0))
    rig.block(1.0)
    rig.reroute()
    assert rig.ended() == ("stopped", "collision") and not rig.routes


@outputs
def test_without_a_route_the_arm_brakes_at_once_and_says_why(streams):
    rig, waiting = Swing(streams), Swing(streams)
    for each in (rig, waiting):
        each.block(2.0)
    rig.reroute()
    assert rig.ended() == waiting.ended() == ("stopped", "collision")
    assert "no detour: at the goal" in rig.outcomes[-1].message
    assert rig.sim.q[0] < waiting.sim.q[0] - 0.3


def test_a_second_obstacle_is_seen_while_the_move_waits_for_its_route():
    rig = Swing(after=0.3)
    rig.block(1.6)
    rig.block(-0.4, "nearer")
    assert rig.ended() == ("stopped", "collision") and "nearer" in rig.outcomes[-1].message


@pytest.mark.parametrize(
    ("interrupt", "ending"),
    [
        (lambda rig: (rig.executor.stop(), rig.executor.resume()), ("stopped", "stopped")),
        (lambda rig: rig.executor.cancel(rig.request), ("stopped", "cancelled")),
        (lambda rig: rig.go(LEFT), ("preempted", "preempted")),
    ],
    ids=["stop", "cancel", "target"],
)
@pytest.mark.parametrize("is_heeded", [True, False], ids=["in_search", "after_search"])
def test_what_ends_a_move_ends_its_search(interrupt, ending, is_heeded):
    rig, plans = Swing(), []

    def search(planner, start, cancel):
        interrupt(rig)
        plans.append(planner.plan(RIGHT, start, cancel=cancel if is_heeded else None))
        return plans[-1]

    rig.request.search = search
    rig.block(1.2)
    rig.reroute()
    assert [plan.status for plan in plans] == ["cancelled" if is_heeded else "solved"]
    assert rig.ended() == ending and not rig.routes


def test_a_new_route_gives_way_to_a_waiting_request_and_goes_on_if_that_is_refused():
    newer = []
    rig = Swing(while_searching=lambda: newer.append(None))
    rig.block(1.2)
    rig.reroute(has_newer=lambda: bool(newer))
    assert rig.executor.is_blocked(rig.request)
    assert states(rig.go(RIGHT + 9)) == ["refused"]
    rig.reroute()
    assert rig.ended() == ("succeeded", "solved")


def test_the_same_target_again_gets_a_route_and_not_the_shorter_curve():
    rig, outcomes = Swing(), []
    rig.block(1.2)
    rig.submit(request_to(RIGHT, outcomes))
    assert rig.ended() == ("preempted", "preempted")
    assert outcomes[-1].success and rig.sim.q == pytest.approx(RIGHT)


@pytest.mark.parametrize(
    ("cause", "age", "expected"),
    [("stop", 0, "stopped"), ("newer", 1, "preempted"), ("newer", -9, "solved")],
)
def test_a_first_search_is_cancelled_by_a_stop_or_once_it_is_old_by_a_newer_request(
    cause, age, expected
):
    scene, queue, outcomes = Scene(ARM), RequestQueue(), []
    block(scene, 0.0)
    rig = Rig(ARM, scene=scene, q=LEFT)
    newer = Request(lambda *_: Plan(Status.INVALID_INPUT))
    interrupt = rig.executor.stop if cause == "stop" else lambda: queue.put(newer)
    request = request_to(RIGHT, outcomes, interrupt)
    request.created -= age
    queue.put(request)
    queue.serve(rig.submit)
    assert [outcome.code for outcome in outcomes] == [expected]
    rig.run(0.5)
    assert np.allclose(rig.sim.q, LEFT) == (expected != "solved")


@pytest.mark.parametrize("output", ["action", "trajectory", "positions"])
def test_on_a_slow_network_with_searches_of_any_length_the_arm_touches_nothing(output):
    endings = set()
    for seed in range(6):
        random, scene, outcomes = np.random.default_rng(seed), Scene(ARM), []
        planner = Planner(ARM, scene, speed_scale=random.uniform(0.4, 1.0))
        cell = VirtualCell(planner, LEFT, output, random, delay=0.02, feedback_delay=0.02)
        cell.executor.on_blocked = lambda cell=cell: cell.at(
            cell.time + 0.025, reroute, cell.executor, lambda: False, cell.run
        )
        took = random.choice([0.01, 0.05, 0.3, 3.0])
        cell.run(0.3)
        cell.request(request_to(RIGHT, outcomes, lambda cell=cell, took=took: cell.run(took)))
        cell.run(random.uniform(0.0, 0.5))
        block(scene, random.uniform(0.3, 1.4))
        while cell.executor.is_active:
            cell.run(0.2)
        assert not any(map(scene.in_collision, cell.trace)), seed
        assert len(outcomes) == 2 and not cell.alerts, seed
        assert max((pickup.step for pickup in cell.pickups), default=0) < 1e-3, seed
        endings.add(outcomes[-1].code)
    assert endings == {"solved", "collision"}
