"""moveit_bridge: arm_nodes with the MoveIt bridge, whatever the parameter `moveit` says."""

import sys

from robotic_arm_ik.ros.nodes import arm_nodes


def main() -> int:
    # The default with MoveIt. The user's arguments come later, and win.
    sys.argv[1:1] = ["--ros-args", "-p", "soft_limits:=true", "--"]
    return arm_nodes.main(with_bridge=True)


if __name__ == "__main__":
    sys.exit(main())
