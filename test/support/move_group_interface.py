"""The calls that MoveIt's C++ MoveGroupInterface makes, in its order and with its defaults."""

from moveit_msgs import msg, srv
from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from std_msgs.msg import String

from robotic_arm_ik.model.parsers.srdf import parse_srdf
from robotic_arm_ik.ros.conversions.messages import seconds
from robotic_arm_ik.ros.runtime.node import LATCHED
from support.moveit import Action, at_joints


class MoveGroupInterface:
    def __init__(self, probe, robot):
        """It loads the SRDF from the topic, and then waits for both actions."""
        self._probe, self._robot = probe, robot
        (heard,) = probe.wait(lambda: probe.listen(String, "robot_description_semantic", LATCHED))
        self.srdf = parse_srdf(heard.data, robot)
        self._events = probe.publisher(String, "trajectory_execution_event")
        self.moves = Action(probe, MoveGroup, "move_action")
        self.executions = Action(probe, ExecuteTrajectory, "execute_trajectory")

    def joint_values(self):
        """From joint states that are newer than this call, as its state monitor has them."""
        probe, now = self._probe, self._probe.node.get_clock().now().nanoseconds * 1e-9

        def whole():
            fresh = (m for m in probe.heard["joint_states"][-50:] if seconds(m.header.stamp) > now)
            values = {name: value for m in fresh for name, value in zip(m.name, m.position)}
            return values if values.keys() >= self._robot.drivers.keys() else None

        return probe.wait(whole)

    def named_target(self, group, name):
        """A constraint for each of the group's variables, mimic joints too."""
        values = self.srdf.groups[group].states[name]
        return at_joints(values, values.values(), 1e-4)

    def request(self, group, goal, **fields):
        usual = {
            "group_name": group,
            "goal_constraints": goal if isinstance(goal, list) else [goal],
            "start_state": msg.RobotState(is_diff=True),
            "num_planning_attempts": 1,
            "allowed_planning_time": 5.0,
            "max_velocity_scaling_factor": 1.0,
            "max_acceleration_scaling_factor": 1.0,
        }
        return msg.MotionPlanRequest(**{**usual, **fields})

    def send(self, group, goal, plan_only=False, **fields):
        options = msg.PlanningOptions(plan_only=plan_only)
        options.planning_scene_diff.is_diff = options.planning_scene_diff.robot_state.is_diff = True
        request = self.request(group, goal, **fields)
        return self.moves.send(request=request, planning_options=options)

    def plan(self, group, goal, **fields):
        return self.moves.result(self.send(group, goal, plan_only=True, **fields))

    def move(self, group, goal, **fields):
        return self.moves.result(self.send(group, goal, **fields)).error_code

    def execute(self, trajectory):
        return self.executions.run(trajectory=trajectory).error_code

    def stop(self):
        self._events.publish(String(data="stop"))

    def interface_descriptions(self):
        kind = srv.QueryPlannerInterfaces
        return self._probe.call(kind, "query_planner_interface", kind.Request()).planner_interfaces

    def planner_params(self, planner_id, group):
        request = srv.GetPlannerParams.Request(planner_config=planner_id, group=group)
        params = self._probe.call(srv.GetPlannerParams, "get_planner_params", request).params
        return dict(zip(params.keys, params.values))

    def set_planner_params(self, planner_id, group, values, replace=False):
        request = srv.SetPlannerParams.Request(
            planner_config=planner_id, group=group, replace=replace
        )
        request.params = msg.PlannerParams(keys=list(values), values=list(values.values()))
        self._probe.call(srv.SetPlannerParams, "set_planner_params", request)
