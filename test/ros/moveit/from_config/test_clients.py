"""What each of MoveIt's clients asks for when it starts, in the order of its source."""

import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import msg, srv
from rcl_interfaces.srv import GetParameters
from std_srvs.srv import Empty
from support.graph import positions_of
from support.moveit import Code, apply_scene, at_joints, box, get_scene, scene_diff, spinning

from robotic_arm_ik import lie

pytestmark = pytest.mark.compiled


def test_the_panel_starts_plans_and_follows_the_scene(rig):
    probe, client, group = rig.probe, rig.client, rig.names.arm
    monitored = probe.listen(msg.PlanningScene, "monitored_planning_scene")
    shown = probe.listen(msg.DisplayTrajectory, "display_planned_path")
    scene = get_scene(probe, 1023)
    assert scene.robot_model_name == rig.arm.robot.name and not scene.is_diff
    assert scene.robot_state.multi_dof_joint_state.joint_names == ["virtual_joint"]
    assert {fixed.child_frame_id for fixed in scene.fixed_frame_transforms} == {"world"}
    assert not probe.wait(lambda: monitored)[0].is_diff
    pipelines = {each.pipeline_id: each.planner_ids for each in client.interface_descriptions()}
    assert next(iter(pipelines)) == "ompl" and "LIN" in pipelines["pilz_industrial_motion_planner"]
    assert client.planner_params("RRTConnect", group) == {"seed": "0"}
    probe.call(Empty, "clear_octomap", Empty.Request())

    # "Plan" sends the whole state that the scene gave, and "Execute" the plan.
    goal = at_joints(rig.arm.joint_names, rig.home + 0.3 * rig.turn, 1e-4)
    probe.wait(lambda: probe.publishers_of("display_planned_path"))
    for planner_id in pipelines["ompl"]:
        fields = {"start_state": scene.robot_state, "pipeline_id": "ompl", "planner_id": planner_id}
        result = client.plan(group, goal, **fields)
        assert result.error_code.val == Code.SUCCESS, result.error_code
    probe.wait(lambda: shown or not client.plan(group, goal))
    assert client.execute(result.planned_trajectory).val == Code.SUCCESS
    arrived = pytest.approx(rig.home + 0.3 * rig.turn, abs=1e-6)
    probe.wait(lambda: positions_of(rig.arm, monitored[-1].robot_state.joint_state) == arrived)
    assert monitored[-1].is_diff and monitored[-1].robot_state.is_diff

    def operations():
        return [(each.id, each.operation) for m in monitored for each in m.world.collision_objects]

    crate = box("crate", lie.pose((2, 0, 0)), frame="world")
    assert apply_scene(probe, scene_diff(crate))
    probe.wait(lambda: operations() == [("crate", crate.ADD)])
    assert apply_scene(probe, scene_diff(msg.CollisionObject(id="crate", operation=crate.REMOVE)))
    probe.wait(lambda: operations()[1:] == [("crate", crate.REMOVE)])


def test_a_planners_settings_are_kept_by_group(rig):
    client = rig.client
    client.set_planner_params("PRM", "", {"range": "1", "seed": "3"})
    client.set_planner_params("PRM", "hand", {"range": "2"})
    client.set_planner_params("PRM", "hand", {"seed": "many"})
    client.set_planner_params("PRM", "hand", {str(number): "" for number in range(10_000)})
    assert client.planner_params("PRM", "hand") == {"range": "2", "seed": "3"}
    client.set_planner_params("PRM", "", {"type": "mine"}, replace=True)
    assert client.planner_params("PRM", rig.names.arm) == {"type": "mine"}


def test_the_node_named_move_group_describes_the_robot(rig):
    speed = f"robot_description_planning.joint_limits.{rig.arm.joint_names[0]}.max_velocity"
    solver = f"robot_description_kinematics.{rig.names.arm}.kinematics_solver"
    request = GetParameters.Request(
        names=["robot_description", "robot_description_semantic", speed, solver]
    )
    urdf, srdf, speed, solver = rig.probe.call(
        GetParameters, "move_group/get_parameters", request
    ).values
    assert (urdf.string_value, srdf.string_value) == (rig.arm.robot.urdf, rig.empty.srdf.text)
    assert speed.double_value == 3.0
    assert solver.string_value.startswith("pick_ik" if rig.names.arm == "arm" else "kdl")
    assert "trajectory_node" in rig.probe.set_parameters("move_group", robot_description="")


def test_a_node_that_offers_the_scene_too_is_no_rival(rig):
    def moveit_py(node):
        node.create_publisher(msg.PlanningScene, "monitored_planning_scene", 10)
        node.create_service(srv.GetPlanningScene, "get_planning_scene", lambda _, answer: answer)

    goal = at_joints(rig.arm.joint_names, rig.home + 0.5 * rig.turn)
    with spinning(rig.namespace, "moveit_py", moveit_py):
        rig.probe.wait(lambda: rig.probe.publishers_of("monitored_planning_scene") == 2)
        # The move lasts beyond the bridge's next look at the graph.
        code = rig.client.move(rig.names.arm, goal, max_velocity_scaling_factor=0.3)
    assert code.val == Code.SUCCESS
    rig.probe.wait(lambda: rig.probe.publishers_of("monitored_planning_scene") == 1)
