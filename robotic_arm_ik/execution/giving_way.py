"""Keeps the arm at rest while another group of its robot moves, such as a hand or a second arm."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.state_machine import OtherGroup
from robotic_arm_ik.planning.outcome import RefusalError


@contextmanager
def giving_way(
    executor: TrajectoryExecutor, name: str, stop: Callable[[str], object] = lambda reason: None
) -> Iterator[None]:
    """Within the block the executor refuses every move, and passes a `stop` on to `stop`.

    Raises:
        RefusalError: The arm is moving, or could not begin a move itself.
    """
    require_rest(executor)
    with executor.transition():
        _require_free(executor)  # again, since a move may have begun just now
        executor.other_group = OtherGroup(name, stop)
        executor.last_request = Request(None)  # by which a running program knows to end
    try:
        yield
    finally:
        executor.other_group = None
        executor.on_active()  # a new description may have been waiting


def require_rest(executor: TrajectoryExecutor) -> None:
    """Raises a RefusalError unless the arm is at rest and could begin a move."""
    _require_free(executor)
    executor.resting_command()  # for its refusals, such as of a scene that lags


def _require_free(executor: TrajectoryExecutor) -> None:
    executor.require_unlatched()
    executor.require_turn()
    if executor.is_moving:
        raise RefusalError(Status.ARM_MOVING, "the arm is moving; one group moves at a time")
