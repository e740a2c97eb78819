"""A further thread for some of a node's subscriptions and services."""

from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation

from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.process import Spinner

_FOR_EVER = -1


class CallbackThread(CallbackGroup):
    """Its callbacks run in order, and neither they nor the node's others wait for each other.

    It waits and takes as `rclpy.wait_for_message` does. An executor would build two wait sets for
    each message, which costs more than solving a target.
    """

    def __init__(self, node: ArmNode, name: str) -> None:
        super().__init__()
        self._node, self._name = node, f"{node.get_name()}/{name}"

    def can_execute(self, entity: Any) -> bool:
        """Asked by the node's executor."""
        return False

    def start(self) -> None:
        """Call once the thread has all of its subscriptions and services."""
        node = self._node
        self._subscriptions = [s for s in node.subscriptions if s.callback_group is self]
        self._services = [s for s in node.services if s.callback_group is self]
        # These warn of a publisher whose QoS does not fit.
        self._events = [event for s in self._subscriptions for event in s.event_handlers]
        self._wake = GuardCondition(None, None, node.context)
        counts = len(self._subscriptions), 1, 0, 0, len(self._services), len(self._events)
        self._waiting = rclpy_implementation.WaitSet(*counts, node.context.handle)
        node.threads.append(Spinner(node, self._name, self._turn, self._wake.trigger))

    def take_waiting(self, subscription: Any, most: int) -> list[Any]:
        """Up to `most` further messages, oldest first. Call it from the subscription's callback."""
        messages: list[Any] = []
        while len(messages) < most and (
            taken := subscription.handle.take_message(subscription.msg_type, subscription.raw)
        ):
            messages.append(taken[0])
        return messages

    def _turn(self) -> None:
        self._wait()
        waiting = self._waiting
        for index, subscription in enumerate(self._subscriptions):
            if waiting.is_ready("subscription", index):
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
                if taken is not None:
                    subscription.callback(taken[0])
        for index, service in enumerate(self._services):
            if waiting.is_ready("service", index):
                request, header = service.handle.service_take_request(service.srv_type.Request)
                if header is not None:
                    response = service.callback(request, service.srv_type.Response())
                    service.send_response(response, header)
        for event in self._events:
            if event.is_ready(waiting) and (status := event.take_data()):
                event.callback(status)

    def _wait(self) -> None:
        waiting = self._waiting
        waiting.clear_entities()
        waiting.add_guard_condition(self._wake.handle)
        for subscription in self._subscriptions:
            waiting.add_subscription(subscription.handle)
        for service in self._services:
            waiting.add_service(service.handle)
        for event in self._events:
            event.add_to_wait_set(waiting)
        waiting.wait(_FOR_EVER)
