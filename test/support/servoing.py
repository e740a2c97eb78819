"""Runs of the servo, and what can be told from their steps alone."""

from typing import NamedTuple

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box
from support.cells import shelf

PANDA_READY = np.array([0, -0.785, 0, -2.356, 0, 1.571, 0.785])


class Run(NamedTuple):
    servo: object
    q: np.ndarray
    q_dot: np.ndarray
    statuses: tuple

    @classmethod
    def of(cls, servo, steps):
        q, q_dot, statuses = zip(*steps)
        return cls(servo, np.array(q), np.array(q_dot), statuses)

    @property
    def poses(self):
        return self.servo.arm.fk(self.q)

    @property
    def positions(self):
        return self.poses[:, :3, 3]

    @property
    def twists(self):
        return np.array([self.servo.arm.twist(*state) for state in zip(self.q, self.q_dot)])

    @property
    def codes(self):
        return {status.code for status in self.statuses}

    def broken_limits(self):
        """How many steps break a limit, by finite differences of positions or velocities."""
        limits, period = self.servo.limits, self.servo.period
        broken = ((self.q < limits.lower) | (self.q > limits.upper)).any(axis=1)
        for order, most in enumerate((limits.velocity, limits.acceleration, limits.jerk)):
            for values, times in ((self.q_dot, order), (self.q, order + 1)):
                rates = abs(np.diff(values, times, axis=0)) / period**times
                broken[times:] |= (rates > most * (1 + 1e-6)).any(axis=1)
        return int(broken.sum())

    def reversals(self, least=0.02):
        """How often a joint's acceleration flips from one step to the next, as in chatter."""
        shares = np.diff(self.q_dot, axis=0) / self.servo.period / self.servo.limits.acceleration
        shares[abs(shares) < least] = 0
        return int((shares[1:] * shares[:-1] < 0).any(axis=1).sum())


def repeat(servo, call, command, seconds):
    return Run.of(servo, [call(command) for _ in range(round(seconds / servo.period))])


def circle(start, time, radius=0.1, lap=4.0):
    """The pose on a level circle through `start`."""
    angle, pose = 2 * np.pi * time / lap, start.copy()
    pose[:2, 3] += radius * np.array([1 - np.cos(angle), np.sin(angle)])
    return pose


def in_a_shelf(scene, q):
    """The scene with a shelf about the tool, as narrow as leaves the arm free."""
    tip = scene.arm.fk(q)[:3, 3]
    for width in 0.2 * 1.1 ** np.arange(30):
        furnished = scene.copy()
        facing = lie.pose(tip, rpy=(0, 0, np.arctan2(tip[1], tip[0])))
        for n, (size, centre) in enumerate(shelf(width)):
            furnished.add(f"board {n}", Box(size), facing @ lie.pose(centre))
        if furnished.distance(q) > 0.002:
            return furnished
    raise AssertionError("no shelf fits")


def random_twists(count, seed, speed=0.5):
    """Each is held for up to 300 steps, which is long enough to run into something."""
    random, twists = np.random.default_rng(seed), []
    while len(twists) < count:
        twist = speed * random.normal(size=6) * np.repeat(random.uniform(0, (3, 1)), 3)
        twists += [twist] * random.choice((1, 5, 40, 150, 300))
    return twists[:count]
