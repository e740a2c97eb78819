"""Opens RViz on the layout for a node's arm. The node outlives it, and goes on without it."""

import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.ros.bringup.moveit_config.client_parameters import client_parameters
from robotic_arm_ik.ros.bringup.params_file import write_sections
from robotic_arm_ik.ros.runtime.description import srdf_from_settings
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.rviz.layout import write_layout, write_moveit_layout

_TIMEOUT = 2.0  # s for RViz to close


class RvizWindow:
    """The RViz process and its layout file. The node calls `poll` from a timer."""

    def __init__(self, node: ArmNode) -> None:
        self._node = node
        self._arm: Arm | None = None  # whose layout is still to be written
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def set_arm(self, arm: Arm) -> None:
        """Takes effect in `poll`: a node that ends while it is still starting closes nothing."""
        self._arm = arm

    def poll(self) -> None:
        with self._lock:
            arm, self._arm = self._arm, None
            if arm is not None:
                self._open(arm)
            elif self._process is not None and (code := self._process.poll()) is not None:
                self._process = None
                how = f"ended with code {code}" if code else "was closed"
                self._node.get_logger().info(f"RViz {how}; the nodes go on")

    def _open(self, arm: Arm) -> None:
        node, log, is_first = self._node, self._node.get_logger(), self._folder is None
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="robotic_arm_ik_")
        prefix, namespace = node.settings.frame_prefix, node.get_namespace()
        folder, options = Path(self._folder.name), ["--ros-args", "-r", f"__ns:={namespace}"]
        if node.settings.rviz == "moveit":
            srdf, parameters = srdf_from_settings(arm, node.settings), folder / "parameters.yaml"
            layout = write_moveit_layout(folder, arm, srdf, namespace)
            write_sections(parameters, {"/**": client_parameters(arm, srdf, node.settings)})
            options += ["--params-file", str(parameters)]
        else:
            layout = write_layout(folder, arm, prefix, namespace)
        log.info(f"the RViz layout for {arm.robot.name} is {layout}")
        if not is_first or node.settings.rviz not in ("true", "moveit"):
            return
        if (program := shutil.which("rviz2")) is None:
            log.warning(
                "rviz2 is not installed, so no window opens; the nodes go on. Install it, or "
                "run `robotic-arm-ik view --ros` for the same in a browser"
            )
            return
        sim_time = str(node.get_parameter("use_sim_time").value).lower()
        options += ["-p", f"use_sim_time:={sim_time}"]
        self._process = subprocess.Popen([program, "-d", str(layout), *options])

    def close(self) -> None:
        with self._lock:
            process, self._process, self._arm = self._process, None, None
            if process is not None:
                process.terminate()
                try:
                    process.wait(_TIMEOUT)
                except subprocess.TimeoutExpired:  # it asks whether to save the layout
                    process.kill()
                    process.wait()
            if self._folder is not None:
                self._folder.cleanup()
