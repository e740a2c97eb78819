"""Finds the running nodes, and learns from them which arm they move and how."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.parameter import Parameter

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.model.robot import Robot
from robotic_arm_ik.ros.bringup.graph import check_name
from robotic_arm_ik.ros.client.client_node import ClientNode
from robotic_arm_ik.ros.client.live_arm import LiveArm
from robotic_arm_ik.ros.runtime.calls import wait_until
from robotic_arm_ik.ros.runtime.description import arm_from_settings
from robotic_arm_ik.ros.runtime.parameters import NODES, USE_SIM_TIME, Settings

_POLL = 0.05  # s
_RETRY_PERIOD = 2.0  # s; an answer is lost if it comes before we are discovered
_SAME_POSE = 1e-6


class Connection:
    """The browser view's link to the nodes in one namespace."""

    def __init__(self, namespace: str = "") -> None:
        check_name("namespace", namespace)
        self._node = node = ClientNode("browser_view", namespace.strip("/"))
        self._live = LiveArm(node)
        node.on_new_description = self._live.mark_outdated
        node.start()

    def wait_for_arm(self, tell: Callable[[str], None], robot: Robot | None = None) -> LiveArm:
        """`tell` hears what is waited for. `robot` stands in for the nodes', if it moves alike."""
        live, domain = self._live, os.environ.get("ROS_DOMAIN_ID") or 0
        where = f"in the namespace {self._node.get_namespace()} and ROS_DOMAIN_ID {domain}"
        tell(f"waiting for ik_node and trajectory_node {where}; `robotic-arm-ik up` starts them")
        _wait(lambda: live.client.is_connected)
        planning = self._read("trajectory_node")
        values = planning | self._read("ik_node") | {"detours": planning["detours"]}
        self._node.set_parameters([Parameter("use_sim_time", value=values.pop("use_sim_time"))])
        settings = Settings(**values)
        if not (settings.robot_description or self._node.description):
            tell(f"waiting for the topic robot_description {where}")
        _wait(lambda: settings.robot_description or self._node.description)
        live.load(self._arm(settings, robot), settings)
        if not _wait(lambda: live.is_measured, 1.0):
            tell(f"waiting for joint_states {where}")
        _wait(lambda: live.is_measured or not live.is_current)
        return live if live.is_measured else self.wait_for_arm(tell, robot)

    def _read(self, node: str) -> dict[str, Any]:
        names = [parameter.name for parameter in (*NODES[node], USE_SIM_TIME)]
        while not (values := self._node.read_parameters(node, names, _RETRY_PERIOD)):
            pass
        return values

    def _arm(self, settings: Settings, own: Robot | None) -> Arm:
        """The nodes' files may be on another machine, and their xacro is not ours to run."""
        robot = parse_robot(settings.robot_description or self._node.description)
        if os.path.isfile(settings.urdf):
            robot = replace(robot, folder=Path(settings.urdf).resolve().parent)
        if not os.path.isfile(settings.joint_limits):
            settings = settings.replace(joint_limits="")
        theirs = arm_from_settings(robot, settings)
        if own is None:
            return theirs
        ours = arm_from_settings(own, settings.replace(base_link=theirs.base, tip_link=theirs.tip))
        q = theirs.default_seed + 0.1
        if ours.joint_names != theirs.joint_names or not np.allclose(
            ours.fk(q), theirs.fk(q), atol=_SAME_POSE
        ):
            raise InputError(f"{own.name} is not the arm that the nodes move, {theirs.robot.name}")
        return ours

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self._node.close()


def _wait(condition: Callable[[], object], timeout: float = np.inf) -> bool:
    return wait_until(condition, timeout, _POLL)
