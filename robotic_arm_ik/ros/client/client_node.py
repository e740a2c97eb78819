"""A node for programs that talk to the running nodes and wait for their answers."""

import itertools
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any

import rclpy
from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.srv import GetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.ros.runtime.calls import call, wait_until
from robotic_arm_ik.ros.runtime.node import LATCHED

_numbers = itertools.count()


class ClientNode(Node):
    """Has a ROS context of its own, and spins in a thread that Ctrl-C does not reach."""

    def __init__(self, name: str, namespace: str, use_sim_time: bool = False) -> None:
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        super().__init__(
            f"{name}_{os.getpid()}_{next(_numbers)}",
            context=context,
            namespace=namespace,
            start_parameter_services=False,
            parameter_overrides=[Parameter("use_sim_time", value=use_sim_time)],
        )
        self.description = ""  # the newest on the topic robot_description
        self.on_new_description: Callable[[], None] = lambda: None  # if it replaces another
        self.create_subscription(String, "robot_description", self._on_description, LATCHED)
        self._getters = {
            node: self.create_client(GetParameters, f"{node}/get_parameters")
            for node in ("trajectory_node", "ik_node")
        }
        self._own_executor = SingleThreadedExecutor(context=context)
        self._is_open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)

    def start(self) -> None:
        self._own_executor.add_node(self)
        self._thread.start()

    def wait(self, condition: Callable[[], object], timeout: float) -> bool:
        """Whether `condition` came true within `timeout` seconds."""
        came_true = wait_until(lambda: not self._is_open or condition(), timeout)
        self.require_open()
        return came_true

    def require_open(self) -> None:
        if not self._is_open:
            raise InputError("the client is closed")

    def call(self, send: Callable[[], Any], timeout: float) -> Any:
        """The result of the future that `send` makes, or None after `timeout` seconds."""
        return call(self, send, timeout, self.wait)

    def read_parameters(self, node: str, names: Sequence[str], timeout: float) -> dict[str, Any]:
        """A running node's parameters by name, or nothing if it does not answer."""
        getter, request = self._getters[node], GetParameters.Request(names=names)
        ready = self.wait(getter.service_is_ready, timeout)
        answer = self.call(lambda: getter.call_async(request), timeout) if ready else None
        pairs = zip(names, answer.values if answer else ())
        messages = (ParameterMessage(name=name, value=value) for name, value in pairs)
        return {m.name: Parameter.from_parameter_msg(m).value for m in messages}

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._own_executor.create_task(lambda: None)
            self._thread.join()
            self._own_executor.shutdown()
            self.destroy_node()
            self.context.shutdown()

    def _on_description(self, message: String) -> None:
        if self.description not in ("", message.data):
            self.on_new_description()
        self.description = message.data

    def _spin(self) -> None:
        while self._is_open:
            try:
                self._own_executor.spin_once()
            except Exception as error:  # such as a status that is not ours
                self.get_logger().warning(f"ignored: {error!r}", throttle_duration_sec=1.0)
