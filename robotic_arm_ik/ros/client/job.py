"""A request that has been sent to the nodes, and what they have said of it."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from robotic_arm_ik.base.checks import as_number
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.client.client_node import ClientNode

_GRAPH_CHECK_PERIOD = 0.2  # s between looks at whether the node that took the request is there


class Job:
    """What `ArmClient.start` returns: a program that runs while the caller does something else.

    Ctrl-C during one of its waits cancels it.

    Attributes:
        statuses: All that the nodes have said of it so far, in order.
    """

    def __init__(
        self,
        node: ClientNode,
        is_lost: Callable[["Job"], Outcome | None] = lambda job: None,
        cancel: Callable[[], None] = lambda: None,
        reword: Callable[[str], str] = str,
    ) -> None:
        """`is_lost` gives the outcome once no final status can come any more."""
        self.statuses: list[Outcome] = []
        self._node, self._is_lost, self._cancel, self._reword = node, is_lost, cancel, reword
        self._checked_at = time.monotonic()

    @property
    def done(self) -> bool:
        """Whether the job has ended, well or not."""
        if self._outcome is None and time.monotonic() > self._checked_at + _GRAPH_CHECK_PERIOD:
            self._checked_at = time.monotonic()
            if lost := self._is_lost(self):
                self.take(lost)
        return self._outcome is not None

    @property
    def step(self) -> int:
        """The number of the step that runs or ran last, from 1. It is 0 before the first."""
        steps = (status.details.get("step") for status in reversed(self.statuses))
        return int(next(filter(None, steps), 0))

    def wait(self, timeout: float | None = None) -> Outcome | None:
        """Waits for the job to end.

        Args:
            timeout: The longest wait, in s. By default there is no limit.

        Returns:
            The final outcome, or None if the job still runs after `timeout`.
        """
        limit = math.inf if timeout is None else as_number(timeout, "timeout", 0.0)
        self._wait_until(lambda: self.done, limit)
        return self._outcome

    def result(self) -> Outcome:
        """Waits for the job to end, and returns its final outcome."""
        outcome = self.wait()
        assert outcome is not None
        return outcome

    def progress(self) -> Iterator[Outcome]:
        """Yields each status as it comes. The last one is the final outcome."""
        seen = 0

        def has_news() -> bool:
            return self.done or seen < len(self.statuses)

        while self._outcome is None or seen < len(self.statuses):
            self._wait_until(has_news, math.inf)
            seen += 1
            yield self.statuses[seen - 1]

    def cancel(self) -> Outcome:
        """Ends the job, and waits until the arm has braked. Unlike `stop`, it latches nothing.

        Returns:
            The final outcome. Its code is `cancelled`, unless the job had ended already.
        """
        if not self.done:
            self._cancel()
        return self.result()

    def take(self, status: Outcome) -> None:
        """Takes a status that is about this job. This is for the client's own use."""
        status = replace(status, message=self._reword(status.message))
        if status.state is not State.ACCEPTED:
            details = {k: v for each in (*self.statuses, status) for k, v in each.details.items()}
            status = replace(status, details=details)
        if self._outcome is None:
            self.statuses.append(status)

    @property
    def _outcome(self) -> Outcome | None:
        last = self.statuses[-1] if self.statuses else None
        return last if last and last.state is not State.ACCEPTED else None

    def _wait_until(self, condition: Callable[[], bool], timeout: float) -> None:
        try:
            if not condition():
                self._node.wait(condition, timeout)
        except KeyboardInterrupt:  # whoever ends a script does not expect its program to run on
            self._cancel()
            raise
