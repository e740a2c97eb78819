"""A waiting request gives way only to a newer one that is accepted, and always hears of it."""

from support.arms import load
from support.rig import Rig, states

from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.submission import MAX_WAITING_REQUESTS, RequestQueue

ARM = load("industrial_arm")
GOOD, BAD = ARM.home + 0.1, ARM.limits.upper + 1


def served(goals):
    queue, heard = RequestQueue(), [[] for _ in goals]
    for goal, outcomes in zip(goals, heard):
        queue.put(
            Request(lambda planner, start, q=goal: planner.to_joints(q, start), outcomes.append)
        )
    queue.serve(Rig(ARM).submit)
    return heard


def test_invalid_requests_cost_an_older_valid_one_nothing():
    oldest, valid, *invalid = served([GOOD, GOOD, BAD, BAD])
    assert states(valid) == ["accepted"]
    assert [outcome.code for (outcome,) in (oldest, *invalid)] == [
        "preempted",
        *["joint_limit"] * 2,
    ]


def test_the_queue_holds_as_many_as_its_limit_says():
    (at_the_limit,) = served([GOOD] + [BAD] * (MAX_WAITING_REQUESTS - 1))[0]
    (past_it,) = served([GOOD] + [BAD] * MAX_WAITING_REQUESTS)[0]
    assert at_the_limit.state == "accepted"
    assert past_it.state == "refused" and str(MAX_WAITING_REQUESTS) in past_it.message


def test_a_request_that_crashes_is_answered_and_leaves_none_waiting(caplog):
    queue, older, newer = RequestQueue(), [], []
    queue.put(Request(lambda planner, start: planner.to_joints(GOOD, start), older.append))
    queue.put(Request(lambda planner, start: 1 / 0, newer.append))
    queue.serve(Rig(ARM).submit)
    assert states(older) == ["accepted"] and newer[0].code == "internal_error"
    assert "ZeroDivisionError" in caplog.text
