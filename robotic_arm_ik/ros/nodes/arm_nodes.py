"""ik_node, trajectory_node and moveit_bridge in one process, with one scene and one executor."""

import sys

from robotic_arm_ik.ros.moveit.bridge_node import MoveItBridge
from robotic_arm_ik.ros.nodes.ik_node import IkNode
from robotic_arm_ik.ros.nodes.trajectory_node import TrajectoryNode
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.process import run


def _make_nodes(with_bridge: bool) -> list[ArmNode]:
    trajectory_node = TrajectoryNode()
    nodes = [trajectory_node, IkNode(trajectory_node.cell)]
    if with_bridge or trajectory_node.settings.moveit != "false":
        nodes.append(MoveItBridge(trajectory_node.cell, trajectory_node.reporter))
    trajectory_node.cell.start()
    return nodes


def main(with_bridge: bool = False) -> int:
    return run(lambda: _make_nodes(with_bridge))


if __name__ == "__main__":
    sys.exit(main())
