"""The joints as last measured, gathered by name from messages that come in any order and split."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.clock_offset import ClockOffset
from robotic_arm_ik.model.robot import Robot
from robotic_arm_ik.planning.outcome import RefusalError

_LARGEST_POSITION = 1e6
_DRIFT_WINDOW = 0.1  # s; long enough that one encoder tick is no speed
_SMALLEST_LEAP = 0.02
_RIVAL_MEMORY = 1.0  # s
_EXPECTED_FOR = 0.5  # s for which a commanded position says on which turn a joint is
_NEAR_EXPECTED = 0.5  # rad
_TRAVEL_AT_ZERO = 0.005  # rad or m; more than an encoder's noise
_STEPS_AT_ZERO = 3  # one step can be a reset of a simulator
_WALL_CLOCK = 1e9  # s; wall clocks are past this, and simulated ones are not


class _Reading(NamedTuple):
    position: float
    velocity: float
    stamp: float
    received: float
    time: float  # the stamp on our clock


class JointStates:
    """One thread updates; any may read.

    Some drivers report a continuous joint within ±π. Its position here is unwrapped: it goes on
    past π, as the commands do. Others fill their velocities with zeros: `zero_filled` names the
    joints that have moved at a reported velocity of 0, and those get differences of positions.
    """

    def __init__(self, robot: Robot) -> None:
        self._top_speeds = {
            name: min(joint.velocity, 10.0) for name, joint in robot.drivers.items()
        }
        self._turns = {
            name: 0.0 for name, joint in robot.drivers.items() if joint.kind == "continuous"
        }  # the angle that unwrapping adds to each
        self._expected: tuple[dict[str, float], float] = {}, -math.inf
        self._readings: dict[str, _Reading] = {}
        self._clocks = {name: ClockOffset() for name in robot.drivers}  # by a message's first joint
        self._windows: dict[str, _Reading] = {}  # where each drift window began, and the last drift
        self._leaps: dict[str, tuple[float, _Reading]] = {}
        self._contested: dict[str, float] = {}
        self._unusable: dict[str, str] = {}
        self._zeros: dict[str, tuple[float, int]] = {}  # where the zeros began, and the steps since
        self.zero_filled: set[str] = set()

    def update(
        self,
        names: Sequence[str],
        positions: Sequence[float],
        velocities: Sequence[float],
        stamp: float,
        now: float,
    ) -> list[str]:
        """Takes one message, and gives the robot's joints that it measured."""
        if len(positions) != len(names):
            reason = f"{len(names)} names but {len(positions)} positions"
            self._unusable.update((name, reason) for name in names if name in self._top_speeds)
            return []
        if len(velocities) != len(names):
            velocities = [math.nan] * len(names)
        measured: list[str] = []
        stamp = time = stamp or now
        for name, position, velocity in zip(names, positions, velocities):
            if name not in self._top_speeds:
                continue
            if abs(position) < _LARGEST_POSITION:
                if not measured:
                    time = self._clocks[name].on_our_clock(stamp, now)
                self._record(name, _Reading(position, velocity, stamp, now, time))
                measured.append(name)
            else:
                self._unusable[name] = f"the position {position}".replace("nan", "NaN")
        return measured

    def expect(self, names: Sequence[str], commanded: Array, now: float) -> None:
        """Takes the present command, which settles the turn after a gap in the messages."""
        if self._turns:
            self._expected = dict(zip(names, commanded.tolist())), now

    def _unwrapped(self, name: str, reported: float, stamp: float, now: float) -> float:
        (commands, when), last = self._expected, self._readings.get(name)
        expected = commands.get(name, math.inf) if abs(now - when) < _EXPECTED_FOR else math.inf
        is_wrapped = abs(reported) <= math.pi + 1e-3 and expected < math.inf
        is_after_gap = not last or abs(stamp - last.stamp) * self._top_speeds[name] >= math.pi
        if is_wrapped and (
            is_after_gap or abs(math.remainder(expected - reported, math.tau)) < _NEAR_EXPECTED
        ):
            self._turns[name] = math.tau * round((expected - reported) / math.tau)
        elif last and not is_after_gap:
            # It cannot have made half a turn since, so only a wrap can look like one.
            step = last.position - self._turns[name] - reported
            if abs(abs(step) - math.tau) < math.pi / 2:
                self._turns[name] += math.copysign(math.tau, step)
        return reported + self._turns[name]

    def _record(self, name: str, reported: _Reading) -> None:
        position, velocity, stamp, now, time = reported
        if name in self._turns:
            position = self._unwrapped(name, position, stamp, now)
        last = self._readings.get(name)
        if self._is_zero_filled(name, position, velocity) or not abs(velocity) < _LARGEST_POSITION:
            interval = stamp - last.stamp if last else 0.0
            velocity = (position - last.position) / interval if last and interval > 0 else 0.0
        reading = self._readings[name] = _Reading(position, velocity, stamp, now, time)
        if self._unusable:
            self._unusable.pop(name, None)
        if last and abs(position - last.position) > _SMALLEST_LEAP:
            self._watch_for_rivals(name, last, reading)
        window = self._windows.setdefault(name, reading)
        if abs(now - window.received) >= _DRIFT_WINDOW:
            drift = (position - window.position) / (now - window.received)
            self._windows[name] = reading._replace(velocity=drift)

    def _is_zero_filled(self, name: str, position: float, velocity: float) -> bool:
        if velocity != 0:
            self._zeros.pop(name, None)
            self.zero_filled.discard(name)
        elif name not in self.zero_filled:
            start, steps = self._zeros.get(name, (position, 0))
            steps += name in self._zeros and position != self._readings[name].position
            self._zeros[name] = start, steps
            if steps >= _STEPS_AT_ZERO and abs(position - start) > _TRAVEL_AT_ZERO:
                self.zero_filled.add(name)
        return name in self.zero_filled

    def _watch_for_rivals(self, name: str, last: _Reading, new: _Reading) -> None:
        """Two publishers show as a leap that the joint could not make, and straight back."""
        step = new.position - last.position
        interval = max(abs(new.stamp - last.stamp), new.received - last.received)
        if abs(step) > _SMALLEST_LEAP + 2 * self._top_speeds[name] * interval:
            earlier_step, earlier = self._leaps.get(name, (0.0, None))
            if step * earlier_step < 0 and earlier is last:
                self._contested[name] = new.received
            self._leaps[name] = (step, new)

    def require(self, names: Sequence[str], now: float, max_age: float) -> Array:
        """These joints' positions. Refuses unless all are known, fresh and undisputed."""
        readings = {name: self._readings.get(name) for name in names}
        fresh = [r.position for r in readings.values() if r and abs(now - r.stamp) <= max_age]
        if len(fresh) < len(names):
            raise self._refusal(readings, now, max_age)
        for name in names if self._contested else ():
            if 0 <= now - self._contested.get(name, -math.inf) < _RIVAL_MEMORY:
                raise RefusalError(
                    Status.RIVAL_JOINT_STATES,
                    f"{name} leaps back and forth in joint_states, so two rival publishers "
                    "report it; stop one of them",
                )
        return np.array(fresh)

    def _refusal(
        self, readings: dict[str, _Reading | None], now: float, max_age: float
    ) -> RefusalError:
        missing = [name for name, reading in readings.items() if reading is None]
        stale = {
            name: r.stamp for name, r in readings.items() if r and abs(now - r.stamp) > max_age
        }
        for name in (*missing, *stale):
            if reason := self._unusable.get(name):
                return RefusalError(Status.NO_JOINT_STATE, f"joint_states gives {name} {reason}")
        if missing:
            return RefusalError(
                Status.NO_JOINT_STATE,
                f"no joint state for {', '.join(missing)}; is the driver publishing joint_states?",
            )
        return RefusalError(
            Status.STALE_JOINT_STATE,
            f"the joint state of {', '.join(stale)} is stale: "
            + describe_age(min(stale.values()), now, max_age),
        )

    def has(self, name: str) -> bool:
        return name in self._readings

    def positions(self) -> dict[str, float]:
        """The last position of every joint that was ever measured."""
        return {name: reading.position for name, reading in self._readings.copy().items()}

    def stamps(self) -> dict[str, float]:
        """When each of those positions was measured."""
        return {name: reading.stamp for name, reading in self._readings.copy().items()}

    def velocities(self, names: Sequence[str]) -> Array:
        """As reported, or else from the last two positions."""
        return np.array([self._readings[name].velocity for name in names])

    def drift(self, names: Sequence[str]) -> Array:
        """Mean velocities over the last tenth of a second, which noise does not reach."""
        return np.array([self._windows[name].velocity for name in names])

    def oldest_stamp(self, names: Sequence[str]) -> float:
        return min(self._readings[name].stamp for name in names)

    def oldest_time(self, names: Sequence[str]) -> float:
        """The same on our own clock, which may differ from the driver's."""
        return min(self._readings[name].time for name in names)


def describe_age(stamp: float, now: float, max_age: float) -> str:
    """Words for a stamp that is too far from now."""
    if (stamp > _WALL_CLOCK) != (now > _WALL_CLOCK):
        return (
            f"it is stamped {stamp:.1f} s and this node's clock reads {now:.1f} s; "
            "use_sim_time must be the same in every node, and /clock published if it is true"
        )
    if stamp > now:
        return f"it is stamped {stamp - now:.3g} s in the future; synchronise the clocks"
    return f"it is {now - stamp:.3g} s old, and the limit is {max_age:g} s"
