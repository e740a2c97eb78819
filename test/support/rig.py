"""An executor driving the simulated arm, with no ROS and on a clock of our own."""

import numpy as np

from robotic_arm_ik import Planner
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.outputs import SetpointOutput, TrajectoryOutput
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.submission import submit
from robotic_arm_ik.execution.tolerances import ExecutionTolerances
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.simulation.arm import Flaws, SimulatedArm

STEP = 0.01


class Controller(TrajectoryOutput):
    """Hands each trajectory, as its points and its stamp, to `deliver`."""

    def __init__(self, deliver):
        self.deliver = deliver

    def build(self, curve, points, stamp):
        return points, stamp

    def send(self, message):
        self.deliver(*message)


class Driver(SetpointOutput):
    def __init__(self, deliver):
        self.deliver = deliver

    def send_setpoint(self, q, q_dot):
        self.deliver(q)


def as_path(arm, points):
    return JointPath(arm.joint_names, *(() if rows is None else rows for rows in points))


class Rig:
    def __init__(
        self, arm, streams=False, scene=None, q=None, profile="minimum_snap", **tolerances
    ):
        self.arm, self.streams = arm, streams
        self.now, self.driver_clock_offset = 100.0, 0.0
        self.sim = SimulatedArm(arm, arm.home if q is None else np.array(q))
        self.measures, self.reports = True, not streams
        self.commands, self.trace = [], []
        planner = Planner(arm, scene, profile=profile)
        output = Driver(self.jump) if streams else Controller(self.follow)
        self.executor = TrajectoryExecutor(
            planner, JointStates(arm.robot), output, self.clock, ExecutionTolerances(**tolerances)
        )
        self.run(0.3)

    def clock(self):
        return self.now

    def follow(self, points, stamp):
        self.commands.append(points)
        self.sim.follow(as_path(self.arm, points), self.now + self.driver_clock_offset, stamp)

    def jump(self, q):
        self.commands.append(q)
        self.sim.jump(self.arm.joint_names, q)

    def flaw(self, **flaws):
        self.sim.flaws = Flaws(**flaws)

    def run(self, duration):
        for _ in range(round(duration / STEP)):
            self._step_the_arm()
            stamp = self.now + self.driver_clock_offset
            if self.measures:
                self.executor.joints.update(
                    self.sim.joint_names, *self.sim.state(), stamp, self.now
                )
            if self.reports:
                self.executor.controller_reported(self.sim.controller.reference(), stamp)
            self.executor.tick()
            self.executor.watch_scene()

    def starve(self, duration):
        """Time passes and the arm moves, but the executor gets no turn."""
        for _ in range(round(duration / STEP)):
            self._step_the_arm()

    def _step_the_arm(self):
        self.now += STEP
        self.sim.step(STEP)
        self.trace.append(self.sim.q)

    def settle(self, longest=60.0):
        end = self.now + longest
        while self.executor.is_moving:
            assert self.now < end
            self.run(STEP)

    def submit(self, request):
        submit(self.executor, request, sleep=lambda seconds: self.run(STEP))

    def go(self, goal, while_planning=lambda: None):
        """Submits a move, and gives the list that its outcomes arrive in."""

        def plan(planner, start):
            while_planning()
            return planner.to_joints(goal, start=start)

        outcomes = []
        self.submit(Request(plan, outcomes.append))
        return outcomes

    def worst_share_of_limits(self):
        """By finite differences of what the arm really did."""
        velocities = np.diff(self.trace, axis=0) / STEP
        accelerations = np.diff(velocities, axis=0) / STEP
        limits = self.arm.limits
        return max(
            np.abs(velocities / limits.velocity).max(),
            np.abs(accelerations / limits.acceleration).max(),
        )


def states(outcomes):
    return [str(outcome.state) for outcome in outcomes]
