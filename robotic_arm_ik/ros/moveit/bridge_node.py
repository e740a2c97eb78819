"""The node that serves MoveIt's interfaces, in place of move_group or beside it.

This module imports without moveit_msgs, so that it can say what to install.
"""

from std_msgs.msg import String

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.moveit import GENERATED_SRDF, SRDF
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.node import LATCHED, ArmNode
from robotic_arm_ik.ros.runtime.optional_packages import require_moveit_msgs
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.ros.scene.move_reporter import MoveReporter
from robotic_arm_ik.ros.scene.workcell import Workcell

_FIRST_PERIOD, _LATER_PERIOD = 0.1, 1.0  # s between checks of the graph


class MoveItBridge(ArmNode):
    """Starts its services once the robot is known and, in place, no move_group has shown up."""

    def __init__(self, cell: Workcell, reporter: MoveReporter) -> None:
        require_moveit_msgs()
        from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
        from robotic_arm_ik.ros.moveit.scene_server.server import SceneEditor

        super().__init__("moveit_bridge")
        cell.add_node(self, self._on_load)
        self._bridge = BridgeContext(self, cell, reporter)
        self._editor = SceneEditor(self._bridge)
        self._threads: list[CallbackThread] = []
        self._loaded = False
        self._is_beside = self.settings.moveit == "beside"
        cell.on_load.insert(0, self._load_kernels)  # before any move can start
        if self._is_beside:
            cell.scene_problem = "move_group's planning scene has not been read; is it running?"
        if not (self.settings.srdf or self.settings.robot_description_semantic):
            if self.settings.moveit_config:
                raise InputError(
                    "moveit_config is read by the launch file and by `up`; use one of them"
                )
            cell.node.create_subscription(String, SRDF, self._on_srdf, LATCHED)
        self._timer = self.create_timer(_FIRST_PERIOD, self._check_graph, clock=self.steady_clock)

    def _on_srdf(self, message: String) -> None:
        if not message.data.startswith(GENERATED_SRDF):
            self._bridge.cell.use_srdf(message.data)

    def _load_kernels(self) -> None:
        cell = self._bridge.cell
        self._bridge.octomaps.warm_up()
        if self._bridge.may_search and not self._is_beside:
            cell.search.load(Planner(cell.arm, cell.checked_scene))

    def _on_load(self) -> None:
        self.apply(self.settings)
        self._editor.restore_settings()
        self._loaded = True
        for listener in self._bridge.on_load:
            listener()
        if self.ready:
            self._announce()

    def apply(self, settings: Settings) -> None:
        self._bridge.configure(settings)

    def wind_down(self) -> None:
        for listener in self._bridge.on_wind_down:
            listener()

    def _check_graph(self) -> None:
        from robotic_arm_ik.ros.moveit.beside import serve_beside
        from robotic_arm_ik.ros.moveit.in_place import find_move_group, serve_in_place

        if not self._is_beside and (rival := find_move_group(self)):
            self.fatal_error = (
                f"{rival}, so moveit_bridge cannot take its place; use moveit:=beside"
            )
            return
        is_discovered = self._is_beside or self.knows_the_graph
        if self._loaded and is_discovered and not self._threads:
            serve = serve_beside if self._is_beside else serve_in_place
            try:
                self._threads = serve(self._bridge, self._editor)
            except InputError as error:  # in one of MoveIt's files
                self.fatal_error = str(error)
                return
            for thread in self._threads:
                thread.start()
            self._timer.timer_period_ns = round(_LATER_PERIOD * 1e9)
            self._announce()
        if self._threads and self._is_beside:
            self._timer.cancel()

    def _announce(self) -> None:
        place = "beside" if self._is_beside else "in place of"
        self.announce_ready(f"{place} move_group; groups: {', '.join(self._bridge.groups.names)}")
