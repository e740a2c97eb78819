"""The one thread that edits the scene."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.process import log_bug

MAX_WAITING_BYTES = 200_000_000

_FOLLOW_PERIOD = 0.05  # s between looks at the frames that obstacles are fixed in

Apply = Callable[[list[Any]], None]  # edits the scene by all of one source's waiting messages


class _Update(NamedTuple):
    apply: Apply | None
    message: Any
    then: Callable[[], None] | None


class SceneUpdater:
    """Takes all messages that are waiting at once, builds the next snapshot, and swaps it in.

    So the scene is never more than one build behind, and until the swap every query is answered
    from the snapshot before. `follow` is part of each build, and gives whether it must also be
    called while no message comes.
    """

    def __init__(
        self,
        node: ArmNode,
        scene: Callable[[], Scene],
        follow: Callable[[], bool],
        on_swap: Callable[[], None],
    ) -> None:
        self.building = threading.RLock()  # hold it to replace the scene itself
        self._node, self._scene, self._follow, self._on_swap = node, scene, follow, on_swap
        self._arrived = threading.Condition()
        self._waiting: list[_Update] = []
        self._waiting_bytes = 0
        self._follows = False
        # When the oldest message came: of the build under way, and of those that wait for the next.
        self._since: tuple[float | None, float | None] = None, None
        threading.Thread(target=self._run, name="scene", daemon=True).start()

    @property
    def lag(self) -> float:
        """How long the oldest message that does not count yet has waited, in s. Never blocks."""
        building, waiting = self._since
        since = building or waiting
        return time.monotonic() - since if since else 0.0

    def put(
        self,
        apply: Apply | None,
        message: Any,
        size: int = 0,
        then: Callable[[], None] | None = None,
    ) -> None:
        """Queues a message of `size` bytes. `then` is called once it counts, or was refused."""
        with self._arrived:
            if size and self._waiting_bytes + size > MAX_WAITING_BYTES:
                raise InputError(
                    f"the scene's messages come faster than they are built, and the limit is "
                    f"{MAX_WAITING_BYTES:,} bytes waiting; this one is dropped"
                )
            self._waiting.append(_Update(apply, message, then))
            self._waiting_bytes += size
            self._since = self._since[0], self._since[1] or time.monotonic()
            self._arrived.notify()

    def flush(self) -> None:
        """Waits until all that was put so far counts."""
        if self.lag:
            done = threading.Event()
            self.put(None, None, then=done.set)
            done.wait()

    def _run(self) -> None:
        while True:
            with self._arrived:
                period = _FOLLOW_PERIOD if self._follows else None
                self._arrived.wait_for(lambda: self._waiting, period)
                updates, self._waiting, self._waiting_bytes = self._waiting, [], 0
                self._since = self._since[1] or time.monotonic(), None
            self._guarded(self._build, updates)
            with self._arrived:
                self._since = None, self._since[1]
            for update in updates:
                if update.then:
                    self._guarded(update.then)

    def _build(self, updates: list[_Update]) -> None:
        by_source = defaultdict(list)
        for update in updates:
            if update.apply:
                by_source[update.apply].append(update.message)
        with self.building, (scene := self._scene()).transaction():
            before = scene.revision
            for apply, messages in by_source.items():
                self._guarded(apply, messages)
            self._follows = self._guarded(self._follow)
            if changed := scene.revision != before:
                scene.snapshot()  # here, so that no query has to build it
        if changed or by_source:
            self._on_swap()

    def _guarded(self, work: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return work(*arguments)
        except Exception:
            if self._node.context.ok():
                log_bug(self._node)
            return None
