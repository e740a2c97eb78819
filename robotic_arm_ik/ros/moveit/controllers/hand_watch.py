"""Checks the rest of a hand's move again whenever the scene changes."""

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.playback.timeline import Timeline
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.trajectory.trajectory import Trajectory


class HandWatch:
    """Make it before the move's first check, so that it misses no change."""

    def __init__(self, bridge: BridgeContext, fingers: Arm) -> None:
        self._bridge, self._fingers = bridge, fingers
        self._scene = bridge.cell.scene.for_arm(fingers)  # whose revision ignores the fingers
        self._revision = self._scene.revision
        self.hindrance: Outcome | None = None  # why the move must end

    def look(self, move: Trajectory) -> Outcome | None:
        """Updates `hindrance`, and returns it."""
        if problem := self._bridge.executor.scene_problem():
            self.hindrance = Outcome(State.FAILED, Status.NO_SCENE, problem)
        elif self._revision != (revision := self._scene.revision):
            self._revision, self.hindrance = revision, self._collision(move)
        return self.hindrance

    def _collision(self, move: Trajectory) -> Outcome | None:
        state, timeline = self._bridge.current_state(), Timeline(move)
        if (scene := self._bridge.checked_scene(state, self._fingers)) is None:
            return None
        # A gripper goes at a speed of its own, so only its position tells how far it is.
        q = state.values(self._fingers.joint_names)
        rest = timeline.rest(timeline.locate(q, 0.0, 0.0, timeline.end).time)
        if (hit := scene.sweep(rest.breakpoints, rest.coefficients)) is None:
            return None
        words = f"{hit.contact.first} would hit {hit.contact.second}"
        return Outcome(State.STOPPED, Status.COLLISION, words, [hit.contact])
