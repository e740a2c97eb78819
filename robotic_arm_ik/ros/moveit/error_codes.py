"""Our outcomes as MoveIt's error codes."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from moveit_msgs.msg import MoveItErrorCodes as Code

from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State, refusal_for
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.process import log_bug

SOLVED = Outcome(State.SUCCEEDED, "solved", "")

_NO_SOLUTION = ("out_of_reach", "joint_limit", "not_converged", "rejected", "orientation_error")
_NO_STATE = ("no_joint_state", "stale_joint_state", "rival_joint_states")
_NO_PATH = ("collision", "singularity", "too_fast", "breaks_path", "unknown_planner")

# A refusal that is not listed has to do with the arm or its controller.
PLANNING = {
    "invalid_input": Code.FAILURE,
    "internal_error": Code.FAILURE,
    "invalid_group": Code.INVALID_GROUP_NAME,
    "invalid_link": Code.INVALID_LINK_NAME,
    "invalid_state": Code.INVALID_ROBOT_STATE,
    "invalid_goal": Code.INVALID_GOAL_CONSTRAINTS,
    "unknown_frame": Code.FRAME_TRANSFORM_FAILURE,
    "start_breaks_path": Code.START_STATE_VIOLATES_PATH_CONSTRAINTS,
    "goal_breaks_path": Code.GOAL_VIOLATES_PATH_CONSTRAINTS,
    "no_scene": Code.COLLISION_CHECKING_UNAVAILABLE,
    "timed_out": Code.TIMED_OUT,
    "stopped": Code.PREEMPTED,
    **dict.fromkeys(_NO_SOLUTION, Code.NO_IK_SOLUTION),
    **dict.fromkeys(_NO_STATE, Code.ROBOT_STATE_STALE),
    **dict.fromkeys(_NO_PATH, Code.PLANNING_FAILED),
}
SOLVING = {**PLANNING, "collision": Code.NO_IK_SOLUTION, "timed_out": Code.NO_IK_SOLUTION}
EXECUTING = {"stopped": Code.PREEMPTED}

_HAS_WORDS = hasattr(Code, "message")  # not in Humble


def fill_code(code: Code, outcome: Outcome, refusals: Mapping[str, int] = PLANNING) -> None:
    if outcome.state is State.SUCCEEDED:
        code.val = Code.SUCCESS
    elif outcome.state is State.REFUSED:
        code.val = refusals.get(outcome.code, Code.CONTROL_FAILED)
    elif outcome.state is State.FAILED:
        code.val = Code.CONTROL_FAILED
    elif outcome.code == "collision":
        code.val = Code.MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE
    else:
        code.val = Code.PREEMPTED
    if _HAS_WORDS and outcome.message:
        code.message, code.source = outcome.message, "moveit_bridge"


def attempt(node: ArmNode, work: Callable[[], str | None]) -> Outcome:
    """Whatever `work` raises, the caller gets an answer. On success it may return a note."""
    try:
        note = work()
    except (RefusalError, ValueError) as error:
        return refusal_for(error)
    except Exception as error:
        log_bug(node)
        return Outcome(State.REFUSED, "internal_error", f"internal error: {error!r}")
    return Outcome(State.SUCCEEDED, "solved", note) if note else SOLVED


@contextmanager
def refused_as(code: str) -> Iterator[None]:
    """Gives bad input in this block a code of its own."""
    try:
        yield
    except ValueError as error:
        raise RefusalError(code, str(error)) from None
