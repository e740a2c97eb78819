"""Translates outcomes into MoveIt's error codes."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from moveit_msgs.msg import MoveItErrorCodes as Code

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State, refusal_for
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.process import log_bug

SOLVED = Outcome(State.SUCCEEDED, Status.SOLVED, "")

# A refusal that is not listed has to do with the arm or its controller.
PLANNING = {
    Status.INVALID_INPUT: Code.FAILURE,
    Status.INTERNAL_ERROR: Code.FAILURE,
    Status.INVALID_GROUP: Code.INVALID_GROUP_NAME,
    Status.INVALID_LINK: Code.INVALID_LINK_NAME,
    Status.INVALID_STATE: Code.INVALID_ROBOT_STATE,
    Status.INVALID_GOAL: Code.INVALID_GOAL_CONSTRAINTS,
    Status.INVALID_MOTION: Code.INVALID_MOTION_PLAN,
    Status.UNKNOWN_FRAME: Code.FRAME_TRANSFORM_FAILURE,
    Status.START_BREAKS_PATH: Code.START_STATE_VIOLATES_PATH_CONSTRAINTS,
    Status.GOAL_BREAKS_PATH: Code.GOAL_VIOLATES_PATH_CONSTRAINTS,
    Status.NO_SCENE: Code.COLLISION_CHECKING_UNAVAILABLE,
    Status.TIMED_OUT: Code.TIMED_OUT,
    Status.STOPPED: Code.PREEMPTED,
    Status.CANCELLED: Code.PREEMPTED,
    Status.OUT_OF_REACH: Code.NO_IK_SOLUTION,
    Status.JOINT_LIMIT: Code.NO_IK_SOLUTION,
    Status.NOT_CONVERGED: Code.NO_IK_SOLUTION,
    Status.REJECTED: Code.NO_IK_SOLUTION,
    Status.CONSTRAINT_VIOLATED: Code.NO_IK_SOLUTION,
    Status.ORIENTATION_ERROR: Code.NO_IK_SOLUTION,
    Status.NO_JOINT_STATE: Code.ROBOT_STATE_STALE,
    Status.STALE_JOINT_STATE: Code.ROBOT_STATE_STALE,
    Status.RIVAL_JOINT_STATES: Code.ROBOT_STATE_STALE,
    Status.COLLISION: Code.PLANNING_FAILED,
    Status.SINGULARITY: Code.PLANNING_FAILED,
    Status.TOO_FAST: Code.PLANNING_FAILED,
    Status.TORQUE_LIMIT: Code.PLANNING_FAILED,
    Status.NO_PATH: Code.PLANNING_FAILED,
    Status.BREAKS_PATH: Code.PLANNING_FAILED,
    Status.UNKNOWN_PLANNER: Code.PLANNING_FAILED,
}
SOLVING = {**PLANNING, Status.COLLISION: Code.NO_IK_SOLUTION, Status.TIMED_OUT: Code.NO_IK_SOLUTION}
EXECUTING = {Status.STOPPED: Code.PREEMPTED}

_HAS_MESSAGE = hasattr(Code, "message")  # not in Humble


def fill_code(code: Code, outcome: Outcome, refusals: Mapping[Status, int] = PLANNING) -> None:
    """Writes an outcome into a MoveItErrorCodes message. `refusals` has each status's code."""
    if outcome.state is State.SUCCEEDED:
        code.val = Code.SUCCESS
    elif outcome.state is State.REFUSED:
        code.val = refusals.get(Status(outcome.code), Code.CONTROL_FAILED)
    elif outcome.state is State.FAILED:
        code.val = Code.CONTROL_FAILED
    elif outcome.code == Status.COLLISION:
        code.val = Code.MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE
    else:
        code.val = Code.PREEMPTED
    if _HAS_MESSAGE and outcome.message:
        code.message, code.source = outcome.message, "moveit_bridge"


def attempt(node: ArmNode, work: Callable[[], str | None]) -> Outcome:
    """Run `work`, and turn whatever it raises into a refusal. It may return a note on success."""
    try:
        note = work()
    except (RefusalError, ValueError) as error:
        return refusal_for(error)
    except Exception as error:
        log_bug(node)
        return Outcome(State.REFUSED, Status.INTERNAL_ERROR, f"internal error: {error!r}")
    return Outcome(State.SUCCEEDED, Status.SOLVED, note) if note else SOLVED


@contextmanager
def refused_as(code: Status) -> Iterator[None]:
    """Refuse bad input in this block with that status, in place of `invalid_input`."""
    try:
        yield
    except ValueError as error:
        raise RefusalError(code, str(error)) from None
