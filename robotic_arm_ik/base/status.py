"""The status codes of IK results, plans and moves."""

from enum import Enum


class Status(str, Enum):
    """Why a request ended as it did. Each member equals its text, and prints as it."""

    meaning: str  # one sentence for the manual's table

    SOLVED = "solved", "A solution was found, or the arm has arrived."

    INVALID_INPUT = "invalid_input", "The request is malformed; the message names the cause."
    STALE_TARGET = "stale_target", "The request's stamp is further from now than `max_target_age`."

    OUT_OF_REACH = "out_of_reach", "No joint values reach the target."
    JOINT_LIMIT = "joint_limit", "The goal, the move or the arm is beyond a position limit."
    NOT_CONVERGED = "not_converged", "The numerical IK method found no solution."
    REJECTED = "rejected", "The caller's `accept` turned down every IK solution."
    ORIENTATION_ERROR = "orientation_error", "The position can be reached, the orientation cannot."
    BRANCH_CHANGE = "branch_change", "The target needs a wide swing, and that is not allowed."

    COLLISION = "collision", "The goal or the move touches something."
    NO_PATH = "no_path", "The search for a way around the obstacles gave up."
    TIMED_OUT = "timed_out", "The time allowed for planning ran out."
    CONSTRAINT_VIOLATED = "constraint_violated", "The start or the goal breaks a constraint."
    TOO_FAST = "too_fast", "The given times break a velocity, acceleration or jerk limit."
    TORQUE_LIMIT = "torque_limit", "A joint is too weak to hold a pose, or to keep the given times."
    SINGULARITY = "singularity", "The joints would have to jump to keep the tool on its path."
    START_MISMATCH = "start_mismatch", "The waypoint at time 0 is not where the arm is."
    UNCHECKED_LINKS = "unchecked_links", "Some links' collision meshes could not be found or read."
    NO_SCENE = "no_scene", "The obstacles are not known well enough to move among them."

    NO_JOINT_STATE = "no_joint_state", "A joint has no usable measurement."
    STALE_JOINT_STATE = "stale_joint_state", "A joint's measurement is too old."
    RIVAL_JOINT_STATES = "rival_joint_states", "Two publishers report the same joint."
    ARM_MOVING = "arm_moving", "The arm is moving, and this request cannot take over from that."
    TRACKING_ERROR = "tracking_error", "The arm is too far from its command."
    NOT_ARRIVED = "not_arrived", "The arm came to rest too far from the goal."

    NO_CONTROLLER = "no_controller", "The controller is missing, or has stopped reporting."
    CONTROLLER_REJECTED = "controller_rejected", "The controller did not take the trajectory."
    CONTROLLER_ABORTED = "controller_aborted", "The controller gave up the trajectory."
    STALLED = "stalled", "The controller made no progress, or the fingers stopped on an object."
    UNSAFE_COMMAND = "unsafe_command", "A command would have made the arm jump, and was not sent."
    NOT_STOPPED = "not_stopped", "The arm was told to stop, and has not been seen at rest."

    PREEMPTED = "preempted", "A newer request took over."
    STOPPED = "stopped", "`stop` was called."
    CANCELLED = "cancelled", "The request was cancelled."
    LATCHED = "latched", "Every request is refused until `resume`."
    CLOCK_JUMP = "clock_jump", "The clock jumped back during the move."
    NEW_DESCRIPTION = "new_description", "The robot's description changed during the move."

    NO_ANSWER = "no_answer", "The client heard nothing from the nodes, or they ended."
    STOP = "stop", "The client's `stop` was answered."
    RESUME = "resume", "The client's `resume` was answered."
    GRIPPER_REJECTED = "gripper_rejected", "The gripper did not take the goal."
    GRIPPER_ABORTED = "gripper_aborted", "The gripper gave up the goal."
    EMPTY_GRASP = "empty_grasp", "The fingers of a pick closed on nothing."

    INVALID_GROUP = "invalid_group", "A MoveIt request names a group that cannot be used."
    INVALID_LINK = "invalid_link", "A MoveIt request names a link that cannot be used."
    INVALID_STATE = "invalid_state", "A MoveIt request has a malformed robot state."
    INVALID_GOAL = "invalid_goal", "A MoveIt request has malformed goal constraints."
    INVALID_MOTION = "invalid_motion", "A MoveIt request has a malformed arc or blend radius."
    UNKNOWN_FRAME = "unknown_frame", "A MoveIt request names a frame that is not known."
    UNKNOWN_PLANNER = "unknown_planner", "A MoveIt request names a planner that we do not have."
    START_BREAKS_PATH = "start_breaks_path", "The start breaks the path constraints."
    GOAL_BREAKS_PATH = "goal_breaks_path", "The goal breaks the path constraints."
    BREAKS_PATH = "breaks_path", "The move breaks the path constraints on its way."
    INTERNAL_ERROR = "internal_error", "A fault of ours; the node's log has the traceback."

    def __new__(cls, code: str, meaning: str = "") -> "Status":
        member = str.__new__(cls, code)
        member._value_, member.meaning = code, meaning
        return member

    def __str__(self) -> str:
        return self.value
