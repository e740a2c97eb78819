"""A further thread for some of a node's subscriptions and services."""

import threading
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup

from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.process import SpinThread
from robotic_arm_ik.ros.runtime.rclpy_internals import executor_for


class CallbackThread(ReentrantCallbackGroup):
    """A callback group with its own thread, so that it and the node never wait for each other.

    Its callbacks run one after the other.
    """

    def __init__(self, node: ArmNode, name: str) -> None:
        super().__init__()
        self._node, self._name = node, f"{node.get_name()}/{name}"

    def can_execute(self, entity: Any) -> bool:
        """Keeps the node's own executor, which runs in another thread, away."""
        return threading.current_thread().name == self._name

    def start(self) -> None:
        """Call once the group has all of its subscriptions and services."""
        self._executor = executor = executor_for(self._node, self)
        spinner = SpinThread(self._node, self._name, executor.spin_once, executor.interrupt)
        self._node.threads.append(spinner)

    def take_waiting(self, subscription: Any, most: int) -> list[Any]:
        """Up to `most` further messages, oldest first. Call it from the subscription's callback."""
        messages: list[Any] = []
        while len(messages) < most and (taken := self._executor.take(subscription)):
            messages.append(taken[0])
        return messages
