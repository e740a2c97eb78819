"""Gets the search for detours ready, once the parameter `detours` or a program asks for it."""

import gc
import threading
import time
from functools import partial

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.process import Worker

_LONGEST_WAIT = 5.0  # s; enough to load the kernels, and no move starts long after its target
_POLL = 0.005  # s


class SearchLoader:
    """Compiles or loads the kernels, and fits the robot's spheres."""

    def __init__(self, node: ArmNode) -> None:
        self._node, self._worker = node, Worker(node)
        self._wanted: Scene | None = None  # each description has a scene of its own
        self._loaded: Scene | None = None

    @property
    def is_ready(self) -> bool:
        return self._loaded is not None and self._loaded is self._wanted

    def load(self, planner: Planner) -> None:
        """A node that is starting waits for this. A running one goes on serving meanwhile."""
        if planner.scene is None or planner.scene is self._wanted:
            return
        self._wanted = planner.scene
        if self._node.ready:
            self._worker.put(partial(self._load, planner))
        else:
            self._load(planner)

    def wait(self, cancel: threading.Event, timeout: float = _LONGEST_WAIT) -> None:
        """Return once the search is ready. Raises a RefusalError if it is late, or cancelled."""
        deadline = time.monotonic() + timeout
        while not self.is_ready:
            if cancel.is_set():
                raise RefusalError(Status.CANCELLED, "the search was cancelled")
            if time.monotonic() > deadline:
                raise RefusalError(
                    Status.COLLISION,
                    "the direct move is blocked, and the search for detours is still compiling; "
                    "send the target again when the log says that detours are ready",
                )
            time.sleep(_POLL)

    def _load(self, planner: Planner) -> None:
        planner.warm_up(detours=True)
        gc.freeze()  # or each full collection would go through all that the compiler has left
        self._loaded = planner.scene
        self._node.get_logger().info("detours are ready")
