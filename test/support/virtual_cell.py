"""An executor, a simulated arm and the network between them, on a virtual clock.

Everything happens in one thread, in the order of a queue of timed events, so a run repeats exactly.
"""

import heapq
import itertools
import math
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.submission import RequestQueue, submit
from robotic_arm_ik.simulation.arm import SimulatedArm
from robotic_arm_ik.simulation.controller import accept
from support.rig import Controller, Driver, as_path

PERIOD = 0.01  # s, of the controller and of a stream
TICK = 0.02  # s, of an executor that drives a controller
PAUSE = 0.025  # s that trajectory_node leaves between two trajectories


class Channel:
    """Delivers in order, each message after a random delay, as reliable DDS does."""

    def __init__(self, cell, longest_delay):
        self._cell, self.longest_delay, self._last_arrival = cell, longest_delay, 0.0
        self.is_down, self.lost_until, self.held_until = False, 0.0, 0.0

    def send(self, deliver, *message):
        cell = self._cell
        if self.is_down or cell.time < self.lost_until:
            return
        arrival = cell.time + self.longest_delay * cell.random.random()
        self._last_arrival = max(arrival, self._last_arrival, self.held_until)
        cell.at(self._last_arrival, deliver, *message)

    @property
    def is_empty(self):
        return self._last_arrival < self._cell.time


class Pickup(NamedTuple):
    """The controller has begun a trajectory in place of another."""

    time: float
    step: float  # rad by which that moved its command
    points: tuple


class VirtualCell:
    """`output` is "action", "trajectory" or "positions". Delays and the skew are in seconds."""

    def __init__(self, planner, q, output, random, delay=0.0, feedback_delay=0.0, skew=0.0):
        self.planner, self.arm, self.output, self.random = planner, planner.arm, output, random
        self.time, self.our_offset, self.driver_offset = 0.0, 1000.0, 1000.0 + skew
        self.wraps = False  # whether the driver reports the first joint within ±π
        self.sim = SimulatedArm(self.arm, q, period=0.0 if output == "positions" else PERIOD)
        self.commands = Channel(self, delay)
        self.joint_states, self.reports = (Channel(self, feedback_delay) for _ in range(2))
        self.times, self.trace, self.pickups, self.setpoints = [], [], [], []
        self.alerts = []
        self._events, self._order = [], itertools.count()
        self._is_planning = False
        self.restart()
        self.at(PERIOD, self._cycle)
        self.at(PERIOD * random.random(), self._tick)

    def restart(self):
        """Kills the executor, with all that it knows, and starts another."""
        if self.output == "positions":
            output = Driver(lambda q: self.commands.send(self._take_setpoint, q))
        else:
            output = Controller(lambda *message: self.commands.send(self._receive, *message))
        if self.output == "action":
            output.cancel = lambda: self.commands.send(lambda: self.sim.controller.hold(self.sim.q))
        joints, self._waiting = JointStates(self.arm.robot), RequestQueue()
        self.executor = TrajectoryExecutor(self.planner, joints, output, self.clock)
        self.executor.on_alert = self.alerts.append

    def clock(self):
        return self.time + self.our_offset

    def at(self, time, action, *arguments):
        heapq.heappush(self._events, (time, next(self._order), action, arguments))

    def run(self, duration):
        """A request's planning may call this too: the other threads go on meanwhile."""
        end = self.time + duration
        while self._events[0][0] <= end:
            time, _, action, arguments = heapq.heappop(self._events)
            self.time = max(time, self.time)
            action(*arguments)
        self.time = max(end, self.time)

    def request(self, request):
        """As trajectory_node takes one from a topic."""
        request.stop_epoch = self.executor.stop_epoch
        self._waiting.put(request)
        if self._is_planning:
            return
        self._is_planning = True
        while self._waiting.serve(lambda each: submit(self.executor, each, self.run)):
            self.run(0.0 if self.output == "positions" else PAUSE)
        self._is_planning = False

    @property
    def is_planning(self):
        return self._is_planning

    def _tick(self):
        self.at(self.time + (PERIOD if self.output == "positions" else TICK), self._tick)
        if self.executor.is_active:
            self.executor.tick()
            self.executor.watch_scene()

    def _take_setpoint(self, q):
        self.setpoints.append((self.time, q))
        self.sim.controller.hold(q)

    def _receive(self, points, stamp):
        try:
            accept(as_path(self.arm, points), self.arm.joint_names, self._driver_clock(), stamp)
        except ValueError:
            if self.output == "action":
                self.executor.controller_rejected(was_moving=not self.sim.controller.finished)
        else:
            self.sim.receive(points, stamp)

    def _driver_clock(self):
        return self.time + self.driver_offset

    def _cycle(self):
        self.at(self.time + PERIOD, self._cycle)
        sim, controller, stamp = self.sim, self.sim.controller, self._driver_clock()
        sim.step(PERIOD)
        if controller.pending is not None:
            # The command is a period ahead. At full speed that is the move's own next step.
            position = controller.reference if sim.flaws.speed_factor == 1 else controller.command
            before, points = position(), controller.pending[0]
            sim.begin_cycle(stamp)
            self.pickups.append(Pickup(self.time, abs(position() - before).max(), points))
        self.times.append(self.time)
        self.trace.append(sim.q)
        positions, velocities = sim.state()
        if self.wraps:
            positions[0] = math.remainder(positions[0], math.tau)
        self.joint_states.send(self._measured, positions, velocities, stamp)
        if self.output != "positions":
            self.reports.send(self._reported, controller.reference(), stamp, controller.command())

    def _measured(self, positions, velocities, stamp):
        names = self.sim.joint_names
        self.executor.joints.update(names, positions, velocities, stamp, self.clock())

    def _reported(self, reference, stamp, command):
        self.executor.controller_reported(reference, stamp, command)

    def travel_since(self, time):
        """How far any joint has been from where it was at that time."""
        trace = np.array(self.trace[np.searchsorted(self.times, time) :])
        return abs(trace - trace[0]).max() if len(trace) else 0.0
