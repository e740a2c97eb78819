"""Whatever happens, in whatever order, every command keeps the promise."""

import numpy as np
import pytest
from support.arms import joint_range
from support.generated_arms import FAMILIES, generated_arm
from support.rig import Rig, states

from robotic_arm_ik.trajectory.points import interpolate


class CheckingRig(Rig):
    def follow(self, points, stamp):
        before = self.sim.q
        super().follow(points, stamp)
        curve, limits = interpolate(self.commands[-1]), self.arm.limits
        times = np.linspace(0, curve.duration, 200)
        step = self.sim.controller.reference() - before
        assert np.abs(step).max() <= self.executor.tolerances.start_tolerance
        assert (limits.lower - 1e-6 <= curve(times)).all()
        assert (curve(times) <= limits.upper + 1e-6).all()
        assert np.abs(curve(times, 1) / limits.velocity).max() <= 1.001
        assert np.abs(curve(times, 2) / limits.acceleration).max() <= 1.001


@pytest.mark.compiled
@pytest.mark.parametrize("seed", range(16))
def test_random_events_on_a_generated_arm(seed):
    random = np.random.default_rng(seed)
    arm = generated_arm(list(FAMILIES)[seed % len(FAMILIES)], seed)
    rig = CheckingRig(arm, profile=("minimum_snap", "constant_acceleration")[seed % 2])
    lower, upper = joint_range(arm)
    requests = []

    def target():
        goal = np.clip(rig.sim.q + random.normal(0, 0.5, arm.dof), lower, upper)
        goal[0] = random.choice([goal[0]] * 6 + [np.nan, np.inf, 1e300])
        requests.append(rig.go(goal))

    events = [
        *[target] * 5,
        rig.executor.stop,
        *[rig.executor.resume] * 2,
        lambda: rig.flaw(speed_factor=random.choice([0.0, 0.3, 1.0, 1.0])),
        lambda: setattr(rig, "measures", random.random() < 0.7),
        lambda: rig.executor.controller_aborted("for no reason"),
    ]
    for _ in range(80):
        events[random.integers(len(events))]()
        rig.run(random.exponential(0.15))
    rig.measures = True
    rig.flaw()
    rig.settle()
    for heard in map(states, requests):
        assert heard == ["refused"] or (len(heard) == 2 and heard[0] == "accepted" != heard[1])
    assert any(len(heard) == 2 for heard in requests)
