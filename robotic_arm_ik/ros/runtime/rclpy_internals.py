"""Every use of rclpy's private interfaces. Without them the nodes still work, more slowly.

They are tested with rclpy 7 and 9. package.xml and setup.py have the upper bound.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import CallbackGroup
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.guard_condition import GuardCondition
from rclpy.node import Node
from rclpy.waitable import NumberOfEntities

_IMPLEMENTATION = "rclpy.impl.implementation_singleton"
_OVERRIDES = "_parameter_overrides"
_FOR_EVER = -1
_EVENT_PERIOD = 1_000_000_000  # ns between a busy thread's looks at events, which are only logged


def parameter_overrides(node: Node, declared: Iterable[str]) -> dict[str, Any]:
    """The values that a node was started with. The public way finds only the `declared` names."""
    if hasattr(node, _OVERRIDES):
        return {name: given.value for name, given in getattr(node, _OVERRIDES).items()}
    values, any_type = {}, ParameterDescriptor(dynamic_typing=True)
    for name in declared:
        values[name] = node.declare_parameter(name, None, any_type).value
        node.undeclare_parameter(name)
    return {name: value for name, value in values.items() if value is not None}


def executor_for(node: Node, group: CallbackGroup) -> "_GroupWaitSet | _GroupExecutor":
    """Makes an executor for the subscriptions and services that one callback group has now."""
    executor = _unless_unknown(node, lambda: _GroupWaitSet(node, group))
    return executor or _GroupExecutor(node, group)


def node_executor(node: Node) -> SingleThreadedExecutor:
    """Makes an executor for all else of a node, and adds the node to it."""
    executor = _unless_unknown(node, lambda: _NodeExecutor(node))
    executor = executor or SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    return executor


def _unless_unknown(node: Node, make: Callable[[], Any]) -> Any:
    try:
        return make()
    except (ImportError, AttributeError, TypeError) as error:
        warning = f"rclpy lacks a private interface, so each message takes longer ({error})"
        node.get_logger().warning(warning, once=True)
        return None


class _LastingWaitSet:
    """Waits on a node's entities, and calls their callbacks.

    rclpy's executor builds a wait set for each message, which costs more than solving a target.
    Clients and actions are only waited on: their answers need such an executor.
    """

    def __init__(self, node: Node, accepts: Callable[[Any], bool], alarm: GuardCondition) -> None:
        self._alarm, self._held = alarm, ExitStack()
        self._subscriptions, self._services, self._timers, self._guards, self._clients = (
            [entity for entity in list(kind) if accepts(entity) and self._hold(entity.handle)]
            for kind in (node.subscriptions, node.services, node.timers, node.guards, node.clients)
        )
        waitables = [each for each in list(node.waitables) if accepts(each) and self._hold(each)]
        self._events = [each for each in waitables if each.get_num_entities().num_events]
        self._actions = [each for each in waitables if each not in self._events]
        self._events_due = 0
        own = self._subscriptions, [alarm, *self._guards], self._timers, self._clients
        count = NumberOfEntities(*map(len, (*own, self._services)))
        for waitable in waitables:
            count += waitable.get_num_entities()
        implementation = import_module(_IMPLEMENTATION).rclpy_implementation
        self._wait_set = implementation.WaitSet(
            *(count.num_subscriptions, count.num_guard_conditions, count.num_timers),
            *(count.num_clients, count.num_services, count.num_events, node.context.handle),
        )
        # A missing call must show here, while the other way can still be taken.
        self._is_ready = self._wait_set.is_ready
        self._take_message = implementation.Subscription.take_message
        self._take_request = implementation.Service.service_take_request
        self._call_timer = implementation.Timer.call_timer
        self._fill([])

    def _hold(self, handle: Any) -> bool:
        """Keeps an entity from being destroyed under a wait. Returns False if it is gone."""
        with suppress(InvalidHandle):
            self._held.enter_context(handle)
            return True
        return False

    def release(self) -> None:
        self._held.close()

    def spin_once(self) -> bool:
        """Waits, and calls what is ready. Returns whether a client or an action is ready too."""
        watches_events = time.monotonic_ns() > self._events_due
        self._fill(self._events if watches_events else [])
        self._wait_set.wait(_FOR_EVER if watches_events else _EVENT_PERIOD)
        is_ready, wait_set = self._is_ready, self._wait_set
        for index, guard in enumerate(self._guards, 1):  # first, since the wait has reset them
            if is_ready("guard_condition", index):
                guard.callback()
        with suppress(InvalidHandle):  # one callback has destroyed the entity of another
            self._call_callbacks()
        if watches_events:
            self._events_due = time.monotonic_ns() + _EVENT_PERIOD
            for event in self._events:
                if event.is_ready(wait_set) and (status := event.take_data()):
                    event.callback(status)
        return any(action.is_ready(wait_set) for action in self._actions) or any(
            is_ready("client", index) for index in range(len(self._clients))
        )

    def take(self, subscription: Any) -> Any:
        """The next waiting message and its metadata, or None."""
        with subscription.handle:
            return self._take_message(subscription.handle, subscription.msg_type, subscription.raw)

    def _call_callbacks(self) -> None:
        is_ready = self._is_ready
        for index, timer in enumerate(self._timers):
            if is_ready("timer", index) and timer.is_ready():
                self._call_timer(timer.handle)
                timer.callback()
        for index, subscription in enumerate(self._subscriptions):
            if is_ready("subscription", index) and (taken := self.take(subscription)):
                subscription.callback(taken[0])
        for index, service in enumerate(self._services):
            if is_ready("service", index):
                request, header = self._take_request(service.handle, service.srv_type.Request)
                if header is not None:
                    response = service.callback(request, service.srv_type.Response())
                    service.send_response(response, header)

    def _fill(self, events: list[Any]) -> None:
        wait_set = self._wait_set
        wait_set.clear_entities()
        for guard in (self._alarm, *self._guards):
            wait_set.add_guard_condition(guard.handle)
        for subscription in self._subscriptions:
            wait_set.add_subscription(subscription.handle)
        for service in self._services:
            wait_set.add_service(service.handle)
        for timer in self._timers:
            wait_set.add_timer(timer.handle)
        for client in self._clients:
            wait_set.add_client(client.handle)
        for waitable in (*self._actions, *events):
            waitable.add_to_wait_set(wait_set)


class _GroupWaitSet(_LastingWaitSet):
    def __init__(self, node: Node, group: CallbackGroup) -> None:
        alarm = GuardCondition(None, None, node.context)
        super().__init__(node, lambda entity: entity.callback_group is group, alarm)
        self.interrupt = alarm.trigger
        self.release()  # a group's entities last as long as its thread


class _NodeExecutor(SingleThreadedExecutor):
    """Takes rclpy's own turn only for tasks, clients and actions, and when the entities change."""

    def __init__(self, node: Node) -> None:
        super().__init__(context=node.context)
        self._node, self._alarm = node, GuardCondition(None, None, node.context)
        self._lasting = _LastingWaitSet(node, self.can_execute, self._alarm)
        self._has_changed = self._has_work = True

    def wake(self) -> None:
        """A node calls this when it has made or destroyed an entity."""
        self._has_changed = self._has_work = True
        self._alarm.trigger()

    def create_task(self, *arguments: Any, **options: Any) -> Any:
        task = super().create_task(*arguments, **options)
        self._has_work = True
        self._alarm.trigger()
        return task

    def shutdown(self, *arguments: Any, **options: Any) -> bool:
        """Lets go of the entities. Otherwise they would stay in the graph after the node's end."""
        self._lasting.release()
        return bool(super().shutdown(*arguments, **options))

    def spin_once(self, timeout_sec: None = None) -> None:
        if self._has_changed:
            self._has_changed = False
            self._lasting.release()
            self._lasting = _LastingWaitSet(self._node, self.can_execute, self._alarm)
        elif self._has_work:
            self._has_work = False
            self._take_a_turn()
        elif self._lasting.spin_once():
            self._has_work = True

    def _take_a_turn(self) -> None:
        with suppress(TimeoutException):
            while True:
                task = self.wait_for_ready_callbacks(timeout_sec=0)[0]
                task()
                if error := task.exception():
                    self._has_work = True  # for the rest of this turn
                    raise error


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
