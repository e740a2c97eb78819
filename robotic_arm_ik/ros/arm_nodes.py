"""ik_node and trajectory_node in one process, with one scene and one owner of the motion."""

import sys

from robotic_arm_ik.ros.ik_node import IkNode
from robotic_arm_ik.ros.node import ArmNode
from robotic_arm_ik.ros.process import run
from robotic_arm_ik.ros.trajectory_node import TrajectoryNode


def _together() -> list[ArmNode]:
    trajectory_node = TrajectoryNode()
    nodes = [trajectory_node, IkNode(trajectory_node.cell)]
    trajectory_node.cell.start()
    return nodes


def main() -> int:
    return run(_together)


if __name__ == "__main__":
    sys.exit(main())
