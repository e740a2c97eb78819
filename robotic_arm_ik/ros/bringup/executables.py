"""The entry points of the executables.

When one process ends, launch interrupts the others, which may still be importing. So each node's
module is imported only after an interrupt has been made to end the process quietly.
"""

from functools import partial
from importlib import import_module

from robotic_arm_ik.ros.runtime.interrupts import exit_on_interrupt


def _main(executable: str) -> int:
    exit_on_interrupt()
    return import_module(f"robotic_arm_ik.ros.nodes.{executable}").main()


arm_nodes = partial(_main, "arm_nodes")
ik_node = partial(_main, "ik_node")
moveit_bridge = partial(_main, "moveit_bridge")
sim_arm = partial(_main, "sim_arm")
sim_camera = partial(_main, "sim_camera")
target_marker = partial(_main, "target_marker")
tf_broadcaster = partial(_main, "tf_broadcaster")
trajectory_node = partial(_main, "trajectory_node")
