"""A further thread for some of a node's callbacks."""

import threading
from types import SimpleNamespace
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.executors import SingleThreadedExecutor

from robotic_arm_ik.ros.node import ArmNode
from robotic_arm_ik.ros.process import Spinner


class Lane(CallbackGroup):
    """Its callbacks run in order, and neither they nor the node's others wait for each other.

    rclpy's MultiThreadedExecutor would do that too, but it waits on all of the node's entities
    for each message, which takes longer than most requests do.
    """

    def __init__(self, node: ArmNode, name: str) -> None:
        super().__init__()
        self._node, self._name = node, f"{node.get_name()}/{name}"

    def start(self) -> None:
        """Call once the lane has all of its entities."""
        spinner = Spinner(self._node, _LaneExecutor(self._node, self), self._name)
        self._node.lanes.append(spinner)

    def can_execute(self, entity: Any) -> bool:
        return threading.current_thread().name == self._name

    def beginning_execution(self, entity: Any) -> bool:
        return True

    def ending_execution(self, entity: Any) -> None:
        pass


class _LaneExecutor(SingleThreadedExecutor):
    """Sees only the lane's part of the node.

    Shown the whole, it would run any guard condition that is due, and the node's own thread,
    finding its group busy, would wait for a wake that never comes.
    """

    def __init__(self, node: ArmNode, lane: Lane) -> None:
        super().__init__(context=node.context)
        self._part = SimpleNamespace()
        for kind in ("subscriptions", "timers", "clients", "services", "guards", "waitables"):
            setattr(self._part, kind, [e for e in getattr(node, kind) if e.callback_group is lane])

    def get_nodes(self) -> list[Any]:
        return [self._part]
