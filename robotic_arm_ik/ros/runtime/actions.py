"""An action server whose goals are finished later, from any thread."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from robotic_arm_ik.ros.runtime.node import ArmNode


class Goal:
    """An accepted goal, which runs until `finish` is called."""

    def __init__(self, node: ArmNode, handle: Any) -> None:
        self.request = handle.request
        self.publish_feedback = handle.publish_feedback
        self.on_cancel: Callable[[], None] = lambda: None
        self.result_future = Future(executor=node.executor)
        self._node = node

    def finish(self, result: Any, success: bool) -> None:
        """Without success, the goal counts as cancelled if that was asked for, else as aborted."""
        if not self.result_future.done():
            self.result_future.set_result((result, success))
            self._node.executor.wake()  # rclpy may resume the waiting task without `create_task`


def serve_action(
    node: ArmNode,
    action_type: Any,
    name: str,
    start: Callable[[Goal], None],
    check: Callable[[Any], object] = lambda request: None,
) -> None:
    """Offers an action. `check` rejects a goal by raising ValueError; `start` must not block."""
    goals: dict[bytes, Goal] = {}

    def on_request(request: Any) -> GoalResponse:
        try:
            check(request)
        except ValueError as error:
            node.get_logger().error(f"{name} rejected a goal: {error}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def on_accepted(handle: Any) -> None:
        goal = goals[bytes(handle.goal_id.uuid)] = Goal(node, handle)
        handle.execute()
        start(goal)

    def on_cancel(handle: Any) -> CancelResponse:
        if goal := goals.get(bytes(handle.goal_id.uuid)):
            goal.on_cancel()
        return CancelResponse.ACCEPT

    async def await_result(handle: Any) -> Any:
        result, success = await goals[bytes(handle.goal_id.uuid)].result_future
        del goals[bytes(handle.goal_id.uuid)]
        if success:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result

    ActionServer(
        node,
        action_type,
        name,
        await_result,
        goal_callback=on_request,
        handle_accepted_callback=on_accepted,
        cancel_callback=on_cancel,
        result_timeout=10,
    )
