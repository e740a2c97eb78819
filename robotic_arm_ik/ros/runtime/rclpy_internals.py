"""Every use of rclpy's private interfaces. Without them the nodes still work, more slowly.

They are tested with rclpy 9. package.xml and setup.py have the upper bound.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import CallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.guard_condition import GuardCondition
from rclpy.node import Node

_IMPLEMENTATION = "rclpy.impl.implementation_singleton"
_OVERRIDES = "_parameter_overrides"
_FOR_EVER = -1


def parameter_overrides(node: Node, declared: Iterable[str]) -> dict[str, Any]:
    """The values that a node was started with. The public way finds only the `declared` names."""
    if hasattr(node, _OVERRIDES):
        return {name: given.value for name, given in getattr(node, _OVERRIDES).items()}
    values, any_type = {}, ParameterDescriptor(dynamic_typing=True)
    for name in declared:
        values[name] = node.declare_parameter(name, None, any_type).value
        node.undeclare_parameter(name)
    return {name: value for name, value in values.items() if value is not None}


def executor_for(node: Node, group: CallbackGroup) -> "_WaitSetExecutor | _GroupExecutor":
    """Makes an executor for the subscriptions and services that one callback group has now."""
    try:
        return _WaitSetExecutor(node, group)
    except (ImportError, AttributeError, TypeError) as error:
        warning = f"rclpy lacks a private interface, so each message takes longer ({error})"
        node.get_logger().warning(warning, once=True)
        return _GroupExecutor(node, group)


class _WaitSetExecutor:
    """Waits and takes as `rclpy.wait_for_message` does.

    An executor builds two wait sets for each message, which costs more than solving a target.
    """

    def __init__(self, node: Node, group: CallbackGroup) -> None:
        self._subscriptions = [s for s in node.subscriptions if s.callback_group is group]
        self._services = [s for s in node.services if s.callback_group is group]
        # These warn of a publisher whose QoS does not fit.
        self._events = [event for s in self._subscriptions for event in s.event_handlers]
        self._guard = GuardCondition(None, None, node.context)
        self.interrupt = self._guard.trigger
        counts = len(self._subscriptions), 1, 0, 0, len(self._services), len(self._events)
        implementation = import_module(_IMPLEMENTATION).rclpy_implementation
        self._wait_set = implementation.WaitSet(*counts, node.context.handle)
        # A missing call must show here, while the other way can still be taken.
        self._is_ready = self._wait_set.is_ready
        self._take_message = implementation.Subscription.take_message
        self._take_request = implementation.Service.service_take_request
        self._wait(0)

    def spin_once(self) -> None:
        self._wait(_FOR_EVER)
        for index, subscription in enumerate(self._subscriptions):
            if self._is_ready("subscription", index) and (taken := self.take(subscription)):
                subscription.callback(taken[0])
        for index, service in enumerate(self._services):
            if self._is_ready("service", index):
                request, header = self._take_request(service.handle, service.srv_type.Request)
                if header is not None:
                    response = service.callback(request, service.srv_type.Response())
                    service.send_response(response, header)
        for event in self._events:
            if event.is_ready(self._wait_set) and (status := event.take_data()):
                event.callback(status)

    def take(self, subscription: Any) -> Any:
        """The next waiting message and its metadata, or None."""
        return self._take_message(subscription.handle, subscription.msg_type, subscription.raw)

    def _wait(self, nanoseconds: int) -> None:
        wait_set = self._wait_set
        wait_set.clear_entities()
        wait_set.add_guard_condition(self._guard.handle)
        for subscription in self._subscriptions:
            wait_set.add_subscription(subscription.handle)
        for service in self._services:
            wait_set.add_service(service.handle)
        for event in self._events:
            event.add_to_wait_set(wait_set)
        wait_set.wait(nanoseconds)


class _GroupExecutor(SingleThreadedExecutor):
    """The same by public interfaces. The node itself stays with its own executor."""

    def __init__(self, node: Node, group: CallbackGroup) -> None:
        super().__init__(context=node.context)
        self._node, self._group = node, group

    def get_nodes(self) -> list[Node]:
        return [self._node]

    def can_execute(self, entity: Any) -> bool:
        return entity.callback_group is self._group

    def interrupt(self) -> None:
        self.create_task(lambda: None)

    def take(self, subscription: Any) -> None:
        """There is no public way to look ahead, so each message gets its own callback."""
