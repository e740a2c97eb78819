"""The recent joint states, to look up where the robot was when a cloud was taken."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Collection, Sequence

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.model.robot import Robot

_KEPT = 3000  # states of each joint: 3 s of the fastest drivers


class JointHistory:
    """One thread adds; any may read."""

    def __init__(self, robot: Robot) -> None:
        self._turning = {name for name, j in robot.drivers.items() if j.kind == "continuous"}
        self._samples: dict[str, deque[tuple[float, float]]] = {
            name: deque(maxlen=_KEPT) for name in robot.drivers
        }

    def add(self, names: Sequence[str], positions: Sequence[float], stamp: float) -> None:
        for name, position in zip(names, positions):
            samples = self._samples.get(name)
            if samples is not None and math.isfinite(position):
                if samples and stamp < samples[-1][0] - 1.0:  # the clock was reset
                    samples.clear()
                if not samples or stamp > samples[-1][0]:
                    samples.append((stamp, position))

    def has_reached(self, stamp: float, names: Collection[str]) -> bool:
        """Whether these joints have been measured at that time or later."""
        newest = (self._samples[name].copy() for name in names)
        return all(samples and samples[-1][0] >= stamp for samples in newest)

    def at(self, stamp: float, required: Collection[str], max_gap: float) -> dict[str, float]:
        """Interpolates each joint. Those that are not `required` may give their nearest state.

        Raises:
            InputError: A required joint has no states around the stamp within `max_gap` seconds.
        """
        positions = {}
        for name, live in self._samples.items():
            samples = live.copy()
            index = bisect_left(samples, (stamp, -math.inf))
            around = [samples[n] for n in (index - 1, index) if 0 <= n < len(samples)]
            if len(around) == 2 and around[1][0] - around[0][0] <= max_gap:
                (start, first), (end, last) = around
                step = last - first
                step = math.remainder(step, math.tau) if name in self._turning else step
                positions[name] = first + step * (stamp - start) / (end - start)
            elif name in required and not (around and around[-1][0] == stamp):
                raise InputError(f"joint_states does not give {name} at the cloud's stamp")
            elif around:
                positions[name] = min(around, key=lambda sample: abs(sample[0] - stamp))[1]
        return positions
