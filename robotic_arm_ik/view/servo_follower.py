"""Has the servo follow the browser view's target, until the arm has come to rest."""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.outcome import Outcome
from robotic_arm_ik.view.backend import ArmBackend

_STILL = 1e-3  # rad or m
_STILL_FRAMES = 20  # without motion, after which the servo is sent no more


class ServoFollower:
    """Follows one target. `outcome` says how that is going."""

    def __init__(self, backend: ArmBackend, target: Array) -> None:
        self._backend, self._target = backend, target
        self._frames_left, self._last_moved_at = _STILL_FRAMES, backend.goal_configuration()
        self.outcome: Outcome = backend.servo_to(target)

    def step(self) -> bool:
        """Call once a frame. Returns whether the arm may still be moving."""
        self.outcome, q = self._backend.servo_to(self._target), self._backend.goal_configuration()
        self._frames_left -= 1
        if abs(q - self._last_moved_at).max() > _STILL:
            self._frames_left, self._last_moved_at = _STILL_FRAMES, q
        return self._frames_left > 0
