"""Seeded schedules of targets, stops and mishaps, run on a VirtualCell against the invariants."""

import itertools
import math
from collections import Counter
from functools import cache

import numpy as np

from robotic_arm_ik import Arm, Planner, lie
from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.execution.playback.playback import LONGEST_DELAY, LONGEST_STREAM_STEP
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.simulation.arm import Flaws
from robotic_arm_ik.trajectory.points import interpolate
from support.arms import load
from support.virtual_cell import PERIOD, VirtualCell

SMOOTH_STEP = 5e-4  # rad; the most at full controller speed, while messages come in time
SETTLING = 0.7  # s after a mishap in which it may still show
REACTION = 0.15  # s from a cause to the start of braking: a tick, the longest delay, and to spare


@cache
def planners():
    """For the industrial arm with an endless first joint, by profile and speed scale."""
    urdf = load("industrial_arm").robot.urdf
    arm = Arm(parse_robot(urdf.replace('"joint_1" type="revolute"', '"joint_1" type="continuous"')))
    scene = Scene(arm)
    return [
        Planner(arm, scene, profile=profile, speed_scale=scale)
        for profile in ("minimum_snap", "constant_acceleration")
        for scale in (1.0, 0.3)
    ]


class Schedule:
    """One run. `violations` names each invariant that it broke, and `seen` what took place."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        planner = self._pick(planners())
        self.arm, self.scene = planner.arm, planner.scene
        for name in list(self.scene.objects):
            self.scene.remove(name)
        start = self.arm.home
        start[0] = self._pick([0.0, 3.0, -3.0])
        output = self._pick(["action", "trajectory", "positions"])
        self.cell = cell = VirtualCell(
            planner,
            start,
            output,
            random,
            delay=self._pick([0.002, 0.02, LONGEST_DELAY]),
            feedback_delay=self._pick([0.001, 0.005, 0.02]),
            skew=self._pick([0.0, 0.02, -0.02, 0.15, -0.15]),
        )
        cell.wraps = random.random() < 0.5
        self.is_blind = output != "positions" and random.random() < 0.1  # it gives no reports
        cell.reports.is_down = self.is_blind
        self.violations, self.seen, self.log = [], Counter(), []
        self.requests, self.last_goal = [], start
        self.mishaps, self.slowed = [], []  # (from, until)
        self.obstacles = []  # the times of those that braking can avoid
        self.orphaned_at = []  # when a restart left the controller with a curve that nobody knows
        self.stopped_at = None
        self.largest_smooth_step = 0.0

    def _pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def run(self):
        cell, random = self.cell, self.random
        events = [*[self.target] * 6, self.repeat, self.burst, self.stop, self.obstacle]
        mishaps = [self.slider, self.lose, self.hold_up, self.outage, self.jump_clock, self.restart]
        mishaps = mishaps[self.is_blind :]  # without reports, a slider looks like a blocked arm
        events += [*[self.resume] * 2, *(self._pick(mishaps) for _ in range(random.integers(4)))]
        cell.run(0.06)
        self.target(reach=self._pick([0.2, 1.5]))
        times = cell.time + np.cumsum(random.exponential(0.15, 8))
        for time in times:
            cell.at(time, self._happen, self._pick(events))
        cell.run(times[-1] - cell.time + random.exponential(0.1))
        if random.random() < 0.7:
            self._happen(self.stop)
        self._run_out()
        self._check_statuses()
        self._check_commands()
        self._check_obstacles()
        return self

    def _happen(self, event):
        self.log.append((round(self.cell.time, 4), event.__name__))
        self.seen[event.__name__] += 1
        event()

    def _violated(self, invariant, details):
        self.violations.append(f"{invariant}: {details}")

    # What users do

    def target(self, goal=None, reach=None):
        cell, random = self.cell, self.random
        if goal is None:
            reach = reach or self._pick([0.02, 0.2, 0.2, 1.0])
            goal = self.arm.home + random.uniform(-0.4, 0.4, self.arm.dof) * min(reach, 0.5)
            goal[0] = cell.sim.q[0] + random.uniform(-2, 2) * reach
            goal[1] += self._pick([0.0] * 12 + [np.nan, 100.0])
        took, heard, self.last_goal = self._pick([0.0, 0.002, 0.002, 0.03]), [], goal

        def plan(planner, start):
            cell.run(took)
            return planner.to_joints(goal, start, min_duration=0.15)

        def report(outcome):
            heard.append(outcome)
            self.log.append((round(cell.time, 4), str(outcome)))
            self._check_outcome(outcome, goal)

        self.requests.append(heard)
        cell.request(Request(plan, report, goal=goal))

    def repeat(self):
        self.target(self.last_goal)

    def burst(self):
        """A dragged target."""
        step = self.random.uniform(-0.02, 0.02, self.arm.dof)
        for count in range(1, 5):
            self.cell.at(self.cell.time + 0.02 * count, self.target, self.last_goal + count * step)

    def stop(self):
        self.cell.executor.stop()
        self.stopped_at = self.stopped_at or self.cell.time

    def resume(self):
        self._check_rest()
        self.cell.executor.resume()
        self.stopped_at = None

    def obstacle(self):
        """Puts a ball where the tool is heading, if the arm can still stop short of it."""
        cell, controller = self.cell, self.cell.sim.controller
        progress = cell.executor.playback.progress
        if progress is None or cell.is_planning or not cell.commands.is_empty or controller.pending:
            return
        timeline, limits = progress.timeline, self.arm.limits
        speed = abs(timeline.state(progress.time, 2)[1]) + limits.acceleration * REACTION
        braking = REACTION + 0.15 + (np.minimum(speed, limits.velocity) / limits.acceleration).max()
        on_the_way = timeline.positions(progress.time - 0.05, progress.time + braking, 20)
        name = f"ball {len(self.obstacles)}"
        self.scene.add(name, Sphere(0.03), lie.pose(self.arm.fk(timeline.goal)[:3, 3]))
        if any(self.scene.in_collision(q) for q in on_the_way):
            self.scene.remove(name)
        else:
            self.obstacles.append(cell.time)
            self.seen["obstacle in the way"] += 1

    # What goes wrong

    def slider(self):
        cell, until = self.cell, self.cell.time + self.random.uniform(0.1, 1.0)
        cell.sim.flaws = Flaws(speed_factor=self._pick([0.0, 0.2, 0.5, 0.8]))
        cell.at(until, setattr, cell.sim, "flaws", Flaws())
        self.slowed.append((cell.time, until))

    def _mishap(self, duration):
        self.mishaps.append((self.cell.time, self.cell.time + duration))
        return self.cell.time + duration

    def lose(self):
        cell = self.cell
        channel = self._pick([cell.commands, cell.commands, cell.joint_states, cell.reports])
        channel.lost_until = self._mishap(self.random.uniform(0.01, 0.2))

    def hold_up(self):
        cell = self.cell
        channel = self._pick([cell.commands, cell.commands, cell.joint_states, cell.reports])
        channel.held_until = self._mishap(self.random.uniform(0.05, 0.2))

    def outage(self):
        """Feedback stays away for longer than any timeout."""
        cell, until = self.cell, self._mishap(self.random.uniform(0.55, 0.9))
        both = [cell.joint_states, cell.reports]
        for channel in self._pick([both, both, both[:1], both[1:]]):
            channel.lost_until = until
        if self.random.random() < 0.5:
            cell.at(until - 0.02, self._happen, self.stop)

    def jump_clock(self):
        """A simulated clock goes back, and reaches the driver and us at different moments."""
        cell, jump = self.cell, self._pick([0.3, 50.0])
        for offset in ("our_offset", "driver_offset"):

            def go_back(offset=offset):
                setattr(cell, offset, getattr(cell, offset) - jump)

            cell.at(cell.time + self.random.uniform(0, 0.03), go_back)
        self._mishap(0.03)

    def restart(self):
        cell = self.cell
        if cell.is_planning or (cell.wraps and (self.is_blind or cell.output == "positions")):
            return  # without reports, only the old process knows the turn of a wrapped joint
        self._check_rest()
        self._check_statuses(killed=True)
        self._mishap(0.0)
        self.orphaned_at.append(cell.time)
        cell.restart()
        self.requests, self.stopped_at, self.obstacles = [], None, []

    def _recently(self, spans, time, before=SETTLING):
        return any(start <= time <= until + before for start, until in spans)

    # The invariants

    def _run_out(self):
        cell = self.cell
        calm = max([until for _, until in self.mishaps + self.slowed], default=0.0)
        cell.run(max(calm - cell.time, 0.1))
        deadline = cell.time + 20.0
        while cell.executor.is_active or not cell.sim.controller.finished:
            cell.run(0.05)
            self._check_rest()
            if cell.time > deadline:
                self._violated("at rest", "the executor never came to rest")
            if self.violations:
                return
        cell.run(0.07)
        if self.stopped_at is not None and cell.travel_since(cell.time - 0.06) > 0:
            self._violated("at rest", "the arm moved after the stop had ended")

    def _check_rest(self):
        """No curve of ours runs unwatched, and an unhindered stop takes only its braking time."""
        cell, limits = self.cell, self.arm.limits
        is_running = cell.sim.controller.overtime < -REACTION and abs(cell.sim.q_dot).max() > 0.1
        if is_running and not (cell.executor.is_active or self.orphaned_at):
            self._violated("at rest", f"the arm moves unwatched at {cell.time:.3f} s")
        if self.stopped_at is None:
            return
        hindered = [until + 0.3 for _, until in self.mishaps + self.slowed]
        braking = 3 * (limits.velocity / limits.acceleration).max()  # smoothly, on a bent path
        due = max([self.stopped_at, *hindered]) + REACTION + braking
        if cell.time > due and (travel := cell.travel_since(due)) > 1e-4:
            self._violated("at rest", f"the arm moved {travel:.3g} rad when it should have stood")

    def _check_outcome(self, outcome, goal):
        cell = self.cell
        self.seen[f"{outcome.state} ({outcome.code})"] += 1
        is_excused = self._recently(self.mishaps, cell.time, before=math.inf)
        if outcome.state == "failed" and not is_excused:
            self._violated("no false alarm", outcome)
        has_reports = cell.output != "positions" and not self.is_blind  # they show the very end
        is_exact = has_reports and not (is_excused or self.slowed)
        near = 1e-5 if is_exact else cell.executor.tolerances.arrival_tolerance
        if outcome.state == "succeeded" and abs(cell.sim.q - goal).max() > near:
            self._violated("true status", f"{abs(cell.sim.q - goal).max():.3g} rad from the goal")

    def _check_statuses(self, killed=False):
        for heard in self.requests:
            states = [str(outcome.state) for outcome in heard]
            finals = [state for state in states if state != "accepted"]
            is_cut_off = killed and states == ["accepted"]
            if not is_cut_off and (len(finals) != 1 or states[:-1] not in ([], ["accepted"])):
                self._violated("one final status", states)

    def _check_commands(self):
        cell, limits = self.cell, self.arm.limits
        for time, step, points in cell.pickups:
            is_smooth = not (self.is_blind or self._recently(self.mishaps + self.slowed, time))
            if self.orphaned_at and self.orphaned_at[0] <= time:
                self.orphaned_at = [t for t in self.orphaned_at if time < t + SETTLING]
                is_smooth, step = False, abs(math.remainder(step, math.tau))
            if is_smooth:
                self.largest_smooth_step = max(self.largest_smooth_step, step)
            self.seen["trajectories, undisturbed" if is_smooth else "trajectories, disturbed"] += 1
            if step > (SMOOTH_STEP if is_smooth else self._disturbed_step(time)):
                self._violated("no jump", f"a step of {step * 1e3:.2f} mrad at {time:.3f} s")
            curve = interpolate(points)
            rates = curve.states(np.linspace(0, curve.duration, 40), 3)[1:]
            share = abs(rates / [[limits.velocity], [limits.acceleration]]).max()
            if share > 1.001:
                self._violated("no broken limit", f"{share:.3f} of a limit at {time:.3f} s")
        for (_, before), (time, q) in itertools.pairwise(cell.setpoints):
            if (abs(q - before) > limits.velocity * (LONGEST_STREAM_STEP + self._lost(time))).any():
                self._violated("no jump", f"a setpoint leaps at {time:.3f} s")
        trace = np.array(cell.trace)
        if (trace < limits.lower - 1e-9).any() or (trace > limits.upper + 1e-9).any():
            self._violated("no broken limit", "a joint left its range")

    def _disturbed_step(self, time):
        """No further than the arm can go while a message is on its way, which nobody can know."""
        delay = self.cell.commands.longest_delay + self.cell.reports.longest_delay + 2 * PERIOD
        return self.arm.limits.velocity.max() * (delay + min(self._lost(time), 0.2))

    def _lost(self, time):
        """For how long messages have lately been lost or held up."""
        return sum(span[1] - span[0] for span in self.mishaps if self._recently([span], time))

    def _check_obstacles(self):
        """Lost messages can keep any braking from the controller."""
        cell, disturbed = self.cell, [until + SETTLING for _, until in self.mishaps]
        if not self.obstacles or max(disturbed, default=0.0) > self.obstacles[0]:
            return
        first = np.searchsorted(cell.times, self.obstacles[-1])
        if any(self.scene.in_collision(q) for q in cell.trace[first::2]):
            self._violated("no contact", "the arm touched a ball")
