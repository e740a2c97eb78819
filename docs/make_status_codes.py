"""Writes status-codes.md from the enum and the advice here: `python -m docs.make_status_codes`."""

from pathlib import Path

from robotic_arm_ik.base.status import Status

PAGE = Path(__file__).with_name("status-codes.md")

INTRODUCTION = """# Status codes, and what to do

<!-- Written by `python -m docs.make_status_codes`; edit that file, or base/status.py. -->

```python
from robotic_arm_ik import Arm, Planner, lie

arm = Arm.from_urdf("industrial_arm")
plan = Planner(arm).to_pose(lie.pose((5, 0, 0)), start=arm.home)
assert plan.status == "out_of_reach"
print(plan.message)
```

A code says why a request ended as it did. It is the `status` of an IK result or a plan, the `code`
of the client's outcome, and the key `code` in the nodes' [statuses](nodes.md#statuses). In Python
each is a member of the enum `Status` that equals its text.

**Read the message first:** it names the joint, the bodies or the topic. The settings below are
[parameters](parameters.md) of the nodes, unless they are said to be something else.
"""

ADVICE = {
    "The request and its goal": {
        "solved": "Nothing. The message may still hold a note, for example about a slowed move.",
        "invalid_input": "Correct what the message names. The library raises `InputError` instead.",
        "stale_target": "Stamp the request with the present time, or with zero. Check that the "
        "computers' clocks agree, and that all nodes have the same `use_sim_time`.",
        "out_of_reach": "Check the units, the frame and the tip link. The message says whether "
        "another orientation would do. Below six joints, choose another [goal](ik.md#goals).",
        "joint_limit": "Change the target, or turn the tool about its axis. If the arm itself is "
        "outside a limit by more than `limit_tolerance`, move it back with its own controls.",
        "not_converged": "Use the method `auto`, a nearer seed or a wider tolerance.",
        "rejected": "Loosen the `branch` or `accept` that you gave to the solver.",
        "orientation_error": "Ask for an orientation that this arm can take, set `goal` to "
        "`position` or `axis`, or raise `max_orientation_error`.",
        "branch_change": "If you want that [swing](nodes.md#large-swings), send the joint values "
        "as a target, or set `allow_branch_change`.",
    },
    "Planning": {
        "collision": "If the way is blocked, ask for a [detour](planning.md). If the goal touches "
        "something, move it or lower `padding`. If the two bodies may touch, "
        "[allow that](collisions.md#editing).",
        "no_path": "Check that the goal is not walled in. Give a pose rather than joint values, "
        "or add a waypoint. In the library, give a `timeout` to search for longer.",
        "timed_out": "Raise the call's `timeout`, or MoveIt's `allowed_planning_time`.",
        "constraint_violated": "First move to a pose that keeps the constraint, or widen it.",
        "too_fast": "Give later times, or leave them out so that the planner chooses them.",
        "torque_limit": "Check the [payload](torque.md#payloads). Keep the load nearer to the "
        "base, or leave out the times.",
        "singularity": "Move the line away from the singular pose, start it on another branch, or "
        "make that part a joint move.",
        "start_mismatch": "Plan again from where the arm is, or drop the waypoint at time 0.",
        "unchecked_links": "Source the workspace that has the meshes, and run "
        "`robotic-arm-ik setup`. `allow_unchecked_links` moves the arm without checking those "
        "links.",
        "no_scene": "Bring back the camera, the transform or the move_group that the message "
        "names. After a large mesh, wait a moment and send the request again.",
    },
    "The arm and its controller": {
        "no_joint_state": "Start the driver. Check that `joint_states` is in the nodes' namespace, "
        "and has the URDF's joint names.",
        "stale_joint_state": "Check the driver, the clocks and `use_sim_time`. For a slow driver, "
        "raise `max_joint_state_age`.",
        "rival_joint_states": "End one of them. It is often a joint_state_publisher, or a "
        "simulated arm that is still running.",
        "arm_moving": "Wait until the arm is at rest, or call `stop` and `resume`.",
        "tracking_error": "Check whether something holds the arm back, and then call `resume`. If "
        "the drives only lag, lower `speed_scale` or raise `tracking_tolerance`.",
        "not_arrived": "Check whether something holds the arm back, and then call `resume`. If the "
        "joints sag or settle slowly, raise `arrival_tolerance` or `arrival_timeout`.",
        "no_controller": "Compare `controller` and `output` with `ros2 control list_controllers`. "
        "The controller must be active.",
        "controller_rejected": "Read the controller's log. Check that it is active, and that it "
        "has the same joints as the chain.",
        "controller_aborted": "Read the controller's log, clear any protective stop, and then call "
        "`resume`.",
        "stalled": "For the arm, raise the speed slider or start the robot's own program, and then "
        "call `resume`. For a grip, this is the usual success: the fingers hold something.",
        "unsafe_command": "Check that the joint states do not jump, and that nothing else commands "
        "the arm. Then call `resume`.",
        "not_stopped": "**Take it that the arm is still moving, and use the emergency stop.** Then "
        "check the connection to the driver.",
    },
    "Interruptions": {
        "preempted": "Nothing, if you sent the newer request. Otherwise look for a second client.",
        "stopped": "Call `resume` when it is safe, and send the request again.",
        "cancelled": "Nothing. The arm takes the next request without `resume`.",
        "latched": "Read the topic `stop_reason`, remove that cause, and call `resume`.",
        "clock_jump": "Send the request again. A simulator that is reset has this effect.",
        "new_description": "Send the request again, once the nodes have logged `ready`.",
    },
    "The client and the gripper": {
        "no_answer": "Check that the nodes have logged `ready`, and that the namespace and "
        "`ROS_DOMAIN_ID` match. Between computers, give the commands `--network`.",
        "stop": "Nothing. The arm is at rest, and latched until `resume`.",
        "resume": "Nothing. The arm takes requests again.",
        "gripper_rejected": "Check the position against the gripper's range, and that its "
        "controller is active.",
        "gripper_aborted": "Read the log of the gripper's controller. If it aborts whenever it "
        "holds something, set its `allow_stalling`.",
        "empty_grasp": "Correct the object's pose in the scene, or the grasp, and pick again.",
    },
    "MoveIt's requests": {
        "invalid_group": "Use a group that the message lists. Check that the nodes have your SRDF.",
        "invalid_link": "Name a link that the group moves, or leave the name empty.",
        "invalid_state": "Give one finite position for each joint name, or leave the state empty.",
        "invalid_goal": "Correct the constraint that the message names.",
        "invalid_motion": "Follow the rules for [arcs and sequences](pilz.md).",
        "unknown_frame": "Use a link, an object of the scene or a frame that is in TF.",
        "unknown_planner": "Leave `planner_id` empty, or use one that the message lists.",
        "start_breaks_path": "First move, without the constraints, to a state that keeps them.",
        "goal_breaks_path": "Change the goal, or widen the constraints.",
        "breaks_path": "Widen the constraints, or use a planner that searches.",
    },
    "Faults": {
        "internal_error": "Please report it, with the traceback and the request.",
    },
}


def page():
    advised = {code for codes in ADVICE.values() for code in codes}
    if missing := [str(status) for status in Status if status.value not in advised]:
        raise SystemExit(f"{__file__} has no advice for {', '.join(missing)}")
    text = INTRODUCTION
    for heading, codes in ADVICE.items():
        text += f"\n## {heading}\n\n| code | meaning | what to do |\n| --- | --- | --- |\n"
        for code, advice in codes.items():
            text += f"| `{code}` | {Status(code).meaning} | {advice} |\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
