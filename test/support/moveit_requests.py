"""One call for each of move_group's services, on the bundled industrial arm."""

import numpy as np
from moveit_msgs import msg, srv
from std_msgs.msg import Header

from robotic_arm_ik.ros.conversions.messages import from_pose, to_pose
from support.arms import load
from support.graph import positions_of
from support.moveit import (
    Code,
    curve,
    get_scene,
    ik_request,
    state,
)

ARM = load("industrial_arm")
HOME, NAMES, TURN = ARM.home, ARM.joint_names, np.eye(6)[0]
SPEED, ACCELERATION, FLOOR = 3.0, 40.0, -0.01
HAS_WORDS = hasattr(Code, "message")  # not in Humble


def motion(goal, **fields):
    goals = goal if isinstance(goal, list) else [goal]
    usual = {"group_name": "arm", "goal_constraints": goals, "planner_id": "minimum_snap"}
    return msg.MotionPlanRequest(**{**usual, **fields})


def plan(probe, goal, **fields):
    request = srv.GetMotionPlan.Request(motion_plan_request=motion(goal, **fields))
    return probe.call(srv.GetMotionPlan, "plan_kinematic_path", request).motion_plan_response


def planned(probe, goal, **fields):
    answer = plan(probe, goal, **fields)
    assert answer.error_code.val == Code.SUCCESS, answer.error_code
    return curve(ARM, answer.trajectory)


def cartesian(probe, poses, frame="", **fields):
    fields = {"group_name": "arm", "max_step": 0.01, "avoid_collisions": True, **fields}
    request = srv.GetCartesianPath.Request(
        header=Header(frame_id=frame), waypoints=list(map(to_pose, poses)), **fields
    )
    return probe.call(srv.GetCartesianPath, "compute_cartesian_path", request)


def ik(probe, pose, **fields):
    answer = probe.call(srv.GetPositionIK, "compute_ik", ik_request(pose, **fields))
    return answer.error_code.val, positions_of(ARM, answer.solution.joint_state)


def fk(probe, links, frame="", **fields):
    request = srv.GetPositionFK.Request(
        header=Header(frame_id=frame), fk_link_names=links, **fields
    )
    answer = probe.call(srv.GetPositionFK, "compute_fk", request)
    return answer.error_code.val, [from_pose(placed.pose) for placed in answer.pose_stamped]


def validity(probe, q, **fields):
    request = srv.GetStateValidity.Request(robot_state=state(ARM, q), **fields)
    return probe.call(srv.GetStateValidity, "check_state_validity", request)


def names_in(probe):
    scene = get_scene(probe, msg.PlanningSceneComponents.WORLD_OBJECT_NAMES)
    return {item.id for item in scene.world.collision_objects}
