"""A Motion driving the simulated arm, with no ROS and on a clock of our own."""

import numpy as np

from robotic_arm_ik import Planner
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.motion import Motion
from robotic_arm_ik.execution.output import Output
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.rules import Rules
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.simulation.arm import Flaws, SimulatedArm
from robotic_arm_ik.trajectory.points import controller_points

STEP = 0.01


class Rig(Output):
    def __init__(self, arm, streams=False, scene=None, q=None, profile="minimum_snap", **rules):
        self.arm, self.streams = arm, streams
        self.now, self.driver_clock_offset = 100.0, 0.0
        self.sim = SimulatedArm(arm, arm.home if q is None else np.array(q))
        self.measures, self.reports = True, not streams
        self.commands, self.trace = [], []
        planner = Planner(arm, scene, profile=profile)
        self.motion = Motion(planner, JointStates(arm.robot), self, self.clock, Rules(**rules))
        self.run(0.3)

    def clock(self):
        return self.now

    def follow(self, trajectory):
        points = controller_points(trajectory, self.arm.limits)
        self.commands.append(points)
        given = (() if rows is None else rows for rows in points)
        self.sim.follow(JointPath(self.arm.joint_names, *given))

    def jump(self, q, q_dot):
        self.commands.append(q)
        self.sim.jump(self.arm.joint_names, q)

    def flaw(self, **flaws):
        self.sim.flaws = Flaws(**flaws)

    def run(self, duration):
        for _ in range(round(duration / STEP)):
            self._step_the_arm()
            stamp = self.now + self.driver_clock_offset
            if self.measures:
                self.motion.joints.update(self.sim.joint_names, *self.sim.state(), stamp, self.now)
            if self.reports:
                self.motion.controller_reported(self.sim.controller.reference(), stamp)
            self.motion.tick()
            self.motion.watch_scene()

    def starve(self, duration):
        """Time passes and the arm moves, but the Motion gets no turn."""
        for _ in range(round(duration / STEP)):
            self._step_the_arm()

    def _step_the_arm(self):
        self.now += STEP
        self.sim.step(STEP)
        self.trace.append(self.sim.q)

    def settle(self, longest=60.0):
        end = self.now + longest
        while self.motion.moving:
            assert self.now < end
            self.run(STEP)

    def go(self, goal, while_planning=lambda: None):
        """Submits a move, and gives the list that its outcomes arrive in."""

        def plan(planner, start):
            while_planning()
            return planner.to_joints(goal, start=start)

        outcomes = []
        self.motion.submit(Request(plan, outcomes.append))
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
