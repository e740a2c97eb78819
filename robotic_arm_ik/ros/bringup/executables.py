"""The entry points of the executables.

When one process ends, launch interrupts the others, which may still be importing. So each node's
module is imported only after an interrupt has been made to end the process quietly.
"""

import gc
import os
import sys
from functools import partial
from importlib import import_module

from robotic_arm_ik.ros.runtime.interrupts import exit_on_interrupt


def _main(executable: str) -> int:
    exit_on_interrupt()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on small matrices, more threads only spin
    gc.set_threshold(100_000)  # imports leave little garbage; `run` sets it back
    return import_module(f"robotic_arm_ik.ros.nodes.{executable}").main()


arm_nodes = partial(_main, "arm_nodes")
ik_node = partial(_main, "ik_node")
moveit_bridge = partial(_main, "moveit_bridge")
sim_arm = partial(_main, "sim_arm")
sim_camera = partial(_main, "sim_camera")
target_marker = partial(_main, "target_marker")
tf_broadcaster = partial(_main, "tf_broadcaster")
trajectory_node = partial(_main, "trajectory_node")

if __name__ == "__main__":
    sys.exit(_main(sys.argv.pop(1)))
