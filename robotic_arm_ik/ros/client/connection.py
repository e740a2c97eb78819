"""Finds the running nodes, and learns from them which arm they move and how."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.model.robot import Robot
from robotic_arm_ik.ros.bringup.graph import check_name
from robotic_arm_ik.ros.client.live_arm import LiveArm
from robotic_arm_ik.ros.runtime.description import arm_of
from robotic_arm_ik.ros.runtime.node import LATCHED
from robotic_arm_ik.ros.runtime.parameters import NODES, USE_SIM_TIME, Settings
from robotic_arm_ik.ros.runtime.process import Spinner, destroy

_POLL = 0.05  # s
_ASK_AGAIN = 2.0  # s; an answer is lost if it comes before we are discovered
_SAME_POSE = 1e-6


class Connection:
    """A node with a ROS context and a thread of its own."""

    def __init__(self, namespace: str = "") -> None:
        check_name("namespace", namespace)
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = node = rclpy.create_node(
            f"browser_view_{os.getpid()}", context=self._context, namespace=namespace.strip("/")
        )
        self._description = ""
        node.create_subscription(String, "robot_description", self._on_description, LATCHED)
        self._getters = {
            name: node.create_client(GetParameters, f"{name}/get_parameters")
            for name in ("trajectory_node", "ik_node")
        }
        self._live = LiveArm(node)
        self._spinner = Spinner.of(node)

    def wait_for_arm(self, tell: Callable[[str], None], robot: Robot | None = None) -> LiveArm:
        """`tell` hears what is waited for. `robot` stands in for the nodes', if it moves alike."""
        live, domain = self._live, os.environ.get("ROS_DOMAIN_ID") or 0
        where = f"in the namespace {self._node.get_namespace()} and ROS_DOMAIN_ID {domain}"
        tell(f"waiting for ik_node and trajectory_node {where}; `robotic-arm-ik up` starts them")
        _wait(lambda: live.remote.is_connected)
        values = self._read("trajectory_node") | self._read("ik_node")
        self._node.set_parameters([Parameter("use_sim_time", value=values.pop("use_sim_time"))])
        settings = Settings(**values)
        if not (settings.robot_description or self._description):
            tell(f"waiting for the topic robot_description {where}")
        _wait(lambda: settings.robot_description or self._description)
        live.load(self._arm(settings, robot), settings)
        if not _wait(lambda: live.is_measured, 1.0):
            tell(f"waiting for joint_states {where}")
        _wait(lambda: live.is_measured or not live.is_current)
        return live if live.is_measured else self.wait_for_arm(tell, robot)

    def _on_description(self, message: String) -> None:
        if self._description not in ("", message.data):
            self._live.outdate()
        self._description = message.data

    def _read(self, node: str) -> dict[str, Any]:
        names, client = [p.name for p in (*NODES[node], USE_SIM_TIME)], self._getters[node]
        while True:
            _wait(client.service_is_ready)
            answer = client.call_async(GetParameters.Request(names=names))
            if _wait(answer.done, _ASK_AGAIN):
                break
        messages = (
            ParameterMessage(name=n, value=v) for n, v in zip(names, answer.result().values)
        )
        return {m.name: Parameter.from_parameter_msg(m).value for m in messages}

    def _arm(self, settings: Settings, own: Robot | None) -> Arm:
        """The nodes' files may be on another machine, and their xacro is not ours to run."""
        robot = parse_robot(settings.robot_description or self._description)
        if os.path.isfile(settings.urdf):
            robot = replace(robot, folder=Path(settings.urdf).resolve().parent)
        if not os.path.isfile(settings.joint_limits):
            settings = settings.replace(joint_limits="")
        theirs = arm_of(robot, settings)
        if own is None:
            return theirs
        ours = arm_of(own, settings.replace(base_link=theirs.base, tip_link=theirs.tip))
        q = theirs.default_seed + 0.1
        if ours.joint_names != theirs.joint_names or not np.allclose(
            ours.fk(q), theirs.fk(q), atol=_SAME_POSE
        ):
            raise InputError(f"{own.name} is not the arm that the nodes move, {theirs.robot.name}")
        return ours

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self._spinner.end()
        destroy(self._node)
        self._context.shutdown()


def _wait(condition: Callable[[], object], timeout: float = np.inf) -> bool:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL)
    return True
