"""The servo as a source of the executor's commands, on a virtual clock."""

import numpy as np
import pytest
from support.arms import load
from support.servoing import circle
from support.virtual_cell import PERIOD, VirtualCell

from robotic_arm_ik import Planner, lie
from robotic_arm_ik.collision import Box, Scene
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.servoing import ServoCommand, ServoSource, step_period
from robotic_arm_ik.servo.state import ALIGNED, JOINTS, POSE
from robotic_arm_ik.servo.stepper import Stepper
from robotic_arm_ik.simulation.arm import Flaws

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
START = np.array([0, 0.2, 0.2, 0, 1.1, 0])
LIMITS = ARM.limits.replace(velocity=2, acceleration=ARM.limits.acceleration.clip(max=10))
TURN = np.array([0.5, 0, 0, 0, 0, 0])
AWAY = START + np.array([-1.0, 0.2, -0.2, 0.8, 0.3, -1.0])

outputs = pytest.mark.parametrize("output", ["trajectory", "positions"])


class Cell(VirtualCell):
    """A cell with a servo, whose thread is woken by each command and every 20 ms."""

    def __init__(self, output, scene=None, limits=LIMITS, delay=0.002, **flaws):
        random = np.random.default_rng(0)
        super().__init__(Planner(ARM, scene), START, output, random, delay, delay, **flaws)
        self.heard, self.sending = [], None
        stepper = Stepper(ARM, scene, limits, step_period(self.executor), (np.inf, np.inf))
        self.work, self._is_cycling, look_ahead = 0.0, False, stepper.look_ahead  # s for a curve
        stepper.look_ahead = lambda steps: (self.run(self.work), look_ahead(steps))[1]
        self.source = ServoSource(self.executor, stepper, self.heard.append, PERIOD)
        self.run(0.103)
        self._send()

    def stream(self, kind, values, seconds):
        """Sends at 50 Hz until told otherwise. `values` may depend on the time."""
        began = self.time
        self.sending = (
            kind,
            values if callable(values) else lambda _: np.array(values, float),
            began,
        )
        self.run(seconds)

    def pause(self, seconds):
        self.sending = None
        self.run(seconds)

    def go(self, goal):
        request = Request(lambda planner, start: planner.to_joints(goal, start))
        self.request(request)
        return request

    def _send(self):
        self.at(self.time + 0.02, self._send)
        if self.sending:
            (kind, values, began), now = self.sending, self.clock()
            self.source.put(ServoCommand(kind, values(self.time - began), now, now + 0.1))
        if not self._is_cycling:
            self._is_cycling = True
            self.source.cycle()
            self._is_cycling = False

    @property
    def speed(self):
        return abs(self.trace[-1] - self.trace[-3]).max() / (2 * PERIOD)

    def worst_share_of_acceleration(self):
        """Of the arm's own limits, which a planned move and a stop may use."""
        q = np.array([q for _, q in self.setpoints] if self.setpoints else self.trace)
        return (abs(np.diff(q, 2, axis=0)) / PERIOD**2 / self.arm.limits.acceleration).max()


@outputs
@pytest.mark.parametrize("skew", [0.0, 0.03])
def test_a_circle_of_poses_is_followed_within_10_mm(output, skew):
    cell, start = Cell(output, skew=skew), ARM.fk(START)
    began, first = cell.time, len(cell.trace)
    cell.stream(POSE, lambda time: circle(start, time), 4.0)
    wanted = [circle(start, time - began)[:3, 3] for time in cell.times[first:]]
    assert np.linalg.norm(ARM.fk(cell.trace[first:])[:, :3, 3] - wanted, axis=1).mean() < 0.01
    assert cell.worst_share_of_acceleration() < 1.02
    assert {outcome.state for outcome in cell.heard} == {"accepted"}


@outputs
@pytest.mark.parametrize("jerk", [None, 100])
def test_silence_brakes_the_arm(output, jerk):
    cell = Cell(output, limits=LIMITS.replace(jerk=jerk))
    cell.stream(JOINTS, TURN, 1.0)
    assert cell.speed == pytest.approx(0.5, rel=1e-3)
    cell.pause(0.14 + 0.5 / LIMITS.acceleration[0] + (0.15 if jerk else 0.02))
    assert cell.speed == 0
    cell.run(0.5)
    assert not cell.executor.is_active and not cell.source.is_busy and cell.heard[-1].success
    assert cell.worst_share_of_acceleration() < 1.02


@pytest.mark.parametrize("delay", [0.002, 0.03])
def test_what_the_controller_got_last_ends_at_rest(delay):
    cell = Cell("trajectory", delay=delay)
    cell.stream(JOINTS, TURN, 1.0)
    assert cell.speed == pytest.approx(0.5, rel=0.02)
    cell.commands.is_down = True
    cell.run(0.4)
    assert cell.speed == 0
    assert not any(pickup.points.velocities[-1].any() for pickup in cell.pickups)
    assert max(pickup.step for pickup in cell.pickups) < (1e-5 if delay < 0.005 else 3e-3)


@pytest.mark.parametrize("phase", [0.0, 0.003, 0.006, 0.009])
def test_a_command_shows_in_a_streams_next_setpoint(phase):
    cell = Cell("positions", delay=0.0)
    cell.stream(JOINTS, TURN, 0.5 + phase)
    cell.sending, now, first = None, cell.clock(), len(cell.setpoints)
    cell.source.put(ServoCommand(JOINTS, -TURN, now, now + 0.1))
    cell.source.cycle()
    cell.run(PERIOD)
    (_, before), (_, after) = cell.setpoints[first - 1 :]
    assert (after - before)[0] / PERIOD < 0.495


@outputs
def test_on_a_slow_computer_the_arm_still_moves_evenly(output):
    cell = Cell(output)
    cell.work = 0.018
    cell.stream(JOINTS, TURN, 1.5)
    speeds = np.diff(cell.trace[-50:], axis=0)[:, 0] / PERIOD
    assert speeds.mean() == pytest.approx(0.5, rel=0.03)
    assert cell.worst_share_of_acceleration() < 1.02


@outputs
def test_stop_latches_and_a_stream_must_pause_before_it_counts_again(output):
    cell = Cell(output)
    cell.stream(JOINTS, TURN, 0.5)
    cell.executor.stop()
    cell.run(0.6)
    assert cell.speed == 0 and cell.heard[-1].code == "latched"
    cell.executor.resume()
    cell.run(0.3)
    assert cell.speed == 0 and "pause" in cell.heard[-1].message
    cell.stream(JOINTS, 0 * TURN, 0.03)
    cell.stream(JOINTS, TURN, 0.4)
    assert cell.speed == pytest.approx(0.5, rel=1e-3)
    assert cell.worst_share_of_acceleration() < 1.02


@outputs
def test_a_move_and_a_stream_take_over_from_each_other(output):
    cell = Cell(output)
    cell.stream(JOINTS, TURN, 0.5)
    first = cell.go(AWAY)
    cell.run(4.0)
    assert first.outcome.success and cell.sim.q == pytest.approx(AWAY)
    cell.stream(JOINTS, 0 * TURN, 0.1)
    second = cell.go(START)
    cell.run(0.4)
    assert second.outcome.state == "accepted"  # a joystick at rest takes nothing over
    cell.stream(JOINTS, -TURN, 1.5)
    assert second.outcome.state == "preempted"
    assert (cell.trace[-1] - cell.trace[-2]) / PERIOD == pytest.approx(-TURN, abs=1e-3)
    assert cell.worst_share_of_acceleration() < 1.02


@outputs
def test_a_stream_that_holds_the_arm_still_yields_to_a_move_too(output):
    cell = Cell(output)
    cell.stream(POSE, ARM.fk(START), 0.5)
    assert not cell.pickups and not cell.setpoints
    move = cell.go(AWAY)
    cell.run(4.0)
    assert move.outcome.success and cell.sim.q == pytest.approx(AWAY)


@outputs
def test_a_refused_move_leaves_the_servo_running(output):
    cell = Cell(output)
    cell.stream(JOINTS, TURN, 0.5)
    assert cell.go(ARM.limits.upper + 1).outcome.state == "refused"
    cell.run(0.2)
    assert cell.speed == pytest.approx(0.5, rel=1e-3)


@outputs
def test_stale_joint_states_brake_the_arm(output):
    cell = Cell(output)
    cell.stream(JOINTS, TURN, 0.5)
    cell.joint_states.is_down = True
    cell.run(1.0)
    assert cell.speed == 0 and "stale_joint_state" in {outcome.code for outcome in cell.heard}


@outputs
def test_sag_and_lag_cause_no_drift(output):
    cell = Cell(output)
    cell.sim.flaws = Flaws(sag=0.004, lag=0.04)
    cell.stream(JOINTS, TURN, 0.2)
    cell.pause(1.0)
    before = cell.sim.q
    for sign in (1, -1) * 3:
        cell.stream(JOINTS, sign * TURN, 0.4)
        cell.pause(1.0)
    assert cell.sim.q[1:] == pytest.approx(before[1:], abs=1e-9)
    assert cell.travel_since(1.3) > 0.15


@outputs
def test_a_blocked_arm_does_not_wind_the_command_up(output):
    cell = Cell(output)
    cell.stream(JOINTS, TURN, 0.3)
    cell.sim.flaws, blocked_at = Flaws(lag=1000.0), cell.sim.q
    cell.run(3.0)
    assert "tracking_error" in {outcome.code for outcome in cell.heard} and cell.executor.latch
    cell.sim.flaws = Flaws()
    cell.run(0.5)
    assert cell.sim.q == pytest.approx(blocked_at, abs=0.01)


@pytest.mark.parametrize("slider", [0.7, 0.3])
def test_a_speed_slider_slows_the_servo(slider):
    cell = Cell("trajectory")
    cell.sim.flaws = Flaws(speed_factor=slider)
    cell.stream(JOINTS, TURN, 1.0)
    before = cell.sim.q
    cell.run(1.0)
    assert cell.sim.q - before == pytest.approx(slider * TURN, abs=0.03)
    cell.pause(1.5)
    assert cell.heard[-1].success


@outputs
def test_it_slides_along_a_table_and_says_so(output):
    scene, tool = Scene(ARM), ARM.fk(START)[:3, 3]
    scene.add("table", Box((0.3, 2, 0.02)), lie.pose(tool + np.array([0.05, 0, -0.35])))
    cell = Cell(output, scene)
    cell.stream(ALIGNED, [0, 0, 0, 0, 0.1, -0.2], 2.5)
    assert min(map(scene.distance, cell.trace)) > 0.003
    assert ARM.fk(cell.sim.q)[1, 3] - tool[1] == pytest.approx(0.245, abs=0.01)
    assert (cell.heard[-1].code, cell.heard[-1].details["second_body"]) == ("collision", "table")


@pytest.mark.parametrize("flaw", ["late stamps", "refused messages", "new limits"])
def test_a_held_stream_does_not_take_the_arm_back_after_stop(flaw):
    cell = Cell("trajectory")
    cell.stream(JOINTS, TURN, 0.3)
    cell.executor.stop()
    cell.run(0.5)
    cell.executor.resume()
    cell.sending, place = None, cell.sim.q
    if flaw == "new limits":
        earlier = cell.source
        cell.source = ServoSource(cell.executor, earlier._stepper, cell.heard.append, PERIOD)
        cell.source.inherit(earlier)
    for count in range(12):
        now = cell.clock()
        is_refused = flaw == "refused messages" and count < 6
        command = ServoCommand(JOINTS, TURN, now, now + (0.04 if flaw == "late stamps" else 0.1))
        cell.source.put(ServoCommand.halt(now) if is_refused else command)
        cell.run(0.05)
    assert np.array_equal(cell.sim.q, place)
