"""Gives clients the robot's description as move_group does: by parameters, and on a topic."""

from itertools import combinations
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from std_msgs.msg import String

from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model.groups import DEFAULT_GROUP
from robotic_arm_ik.ros.bringup.moveit_config.client_parameters import client_parameters
from robotic_arm_ik.ros.moveit import GENERATED_SRDF, SRDF
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.planners import PIPELINES
from robotic_arm_ik.ros.runtime.node import LATCHED
from robotic_arm_ik.ros.runtime.process import SpinThread, destroy


class MoveGroupNode(Node):
    """A node named `move_group`. Its parameters only describe: setting one is refused."""

    def __init__(self, bridge: BridgeContext) -> None:
        super().__init__(
            "move_group",
            namespace=bridge.node.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
        )
        self._bridge, self._declared, self._is_loading = bridge, list[str](), False
        self._publisher: Any = None
        self.add_on_set_parameters_callback(self._on_set)
        self.load()
        self._spinner = SpinThread.of(self)

    def close(self) -> None:
        self._spinner.end()
        destroy(self)

    def load(self) -> None:
        """Describes the cell's present robot."""
        cell, settings = self._bridge.cell, self._bridge.node.settings
        srdf = cell.scene.srdf
        values = {
            **client_parameters(cell.arm, srdf, settings),
            "planning_pipelines": list(PIPELINES),
            "robot_description": cell.arm.robot.urdf,
            SRDF: srdf.text if srdf else default_srdf(cell.scene),
        }
        self._is_loading = True
        for name in self._declared:
            self.undeclare_parameter(name)
        for name, value in values.items():
            self.declare_parameter(name, value, ParameterDescriptor(dynamic_typing=True))
        self._declared, self._is_loading = list(values), False

        if srdf is None or settings.srdf or settings.robot_description_semantic:
            owner = self._bridge.node
            self._publisher = self._publisher or owner.create_publisher(String, SRDF, LATCHED)
            self._publisher.publish(String(data=values[SRDF]))
        elif self._publisher is not None:  # another node has begun to publish a real one
            self._bridge.node.destroy_publisher(self._publisher)
            self._publisher = None

    def _on_set(self, _: list[Any]) -> SetParametersResult:
        if self._is_loading:
            return SetParametersResult(successful=True)
        reason = "this node only describes the robot; see the parameters of trajectory_node"
        return SetParametersResult(successful=False, reason=reason)


def default_srdf(scene: Scene) -> str:
    """The configured chain as the one group, and the pairs of links that we do not check."""
    arm = scene.arm
    root = Element("robot", name=arm.robot.name)
    group = SubElement(root, "group", name=DEFAULT_GROUP)
    SubElement(group, "chain", base_link=arm.base, tip_link=arm.tip)
    for first, second in combinations(scene.checked_links, 2):
        if scene._geometry.skips(first, second):
            SubElement(root, "disable_collisions", link1=first, link2=second, reason="Default")
    return GENERATED_SRDF + tostring(root, "unicode")
