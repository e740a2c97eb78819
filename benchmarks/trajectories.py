"""Minimum snap and replanning, beside SciPy, toppra and ruckig."""

import time
import tracemalloc

import numpy as np
import ruckig
import toppra
from scipy.interpolate import make_interp_spline

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik import Arm, Limits, Planner, minimum_snap
from robotic_arm_ik.trajectory import first_violation

DOF = 7
VELOCITY, ACCELERATION, JERK = 2.0, 5.0, 50.0
LIMITS = Limits(velocity=VELOCITY, acceleration=ACCELERATION)
TICK = 0.01
rng = np.random.default_rng(0)


def walk(count, dof=DOF):
    return rng.normal(0, 0.5, (count, dof)).cumsum(axis=0)


def timed_walk(count):
    return walk(count), np.append(0, rng.uniform(0.5, 1.5, count - 1).cumsum())


def medians(seconds):
    return [np.median(values) for values in seconds.values()]


def timed(contenders, cases):
    """Without keeping the curves: fresh memory for each would cost more than computing it."""
    calls = {name: lambda case, call=call: call(case) and None for name, call in contenders.items()}
    return interleaved(calls, cases)[0]


def at_given_times():
    rest = [(order, np.zeros(DOF)) for order in (1, 2, 3)]
    cases = [timed_walk(1000) for _ in range(20 if QUICK else 100)]
    contenders = {
        "ours": lambda case: minimum_snap(case[0], times=case[1]),
        "scipy": lambda case: make_interp_spline(case[1], case[0], k=7, bc_type=(rest, rest)),
    }
    ours, theirs = medians(timed(contenders, cases))
    t = np.linspace(0, 900, 5000)
    gap = max(np.ptp([call(case)(t) for call in contenders.values()], 0).max() for case in cases)
    what = "given times, 1000 waypoints"
    met = verdict(ours <= 2 * theirs)
    yield what, "within 2× of SciPy", duration(ours), duration(theirs), met
    yield (
        f"{what}: largest difference",
        "1e-8",
        f"{gap:.1e}",
        "SciPy's spline",
        verdict(gap <= 1e-8),
    )


def growth():
    """Both sizes are too large for the processor's caches, which would flatter the smaller."""
    cases = {count: timed_walk(count) for count in (10_000, 100_000)}
    contenders = {n: lambda _, c=c: minimum_snap(c[0], times=c[1]) for n, c in cases.items()}
    small, large = medians(timed(contenders, range(10)))
    peaks = []
    for call in contenders.values():
        tracemalloc.start()
        call(None)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    what, target = "given times, 100,000 waypoints", "linear: under 20× that of 10,000"
    yield f"{what}: time", target, duration(large), duration(small), verdict(large < 20 * small)
    sizes = [f"{peak:.0f} MB" for peak in peaks]
    yield f"{what}: memory", target, sizes[1], sizes[0], verdict(peaks[1] < 20 * peaks[0])


def retiming():
    planner, sizes = cobot_planner(jerk=None), (100, 1000) if QUICK else (1000, 10_000)
    seconds, peaks = [], []
    planner.retime(np.sin(walk(10)))
    for count in sizes:
        waypoints, start = 0.8 * np.sin(walk(count) / 4), time.process_time()
        planner.retime(waypoints)
        seconds.append(time.process_time() - start)
        tracemalloc.start()
        planner.retime(waypoints)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    what, target = f"`retime`, {sizes[1]:,} waypoints", f"linear: under 15× that of {sizes[0]:,}"
    small, large = seconds
    yield f"{what}: CPU time", target, duration(large), duration(small), verdict(large < 15 * small)
    small, large = peaks
    memory = f"{large:.0f} MB", f"{small:.0f} MB"
    yield f"{what}: memory", target, *memory, verdict(large < 15 * small)


def stop_and_go(waypoints):
    distances = abs(np.diff(waypoints, axis=0)).max(axis=1)
    return np.maximum(
        2.1875 * distances / VELOCITY, np.sqrt(7.513188 * distances / ACCELERATION)
    ).sum()


def by_toppra(waypoints, grid=None):
    """With its quickest solver. It breaks the limits more on a coarser grid than its own."""
    path = toppra.SplineInterpolator(np.arange(len(waypoints), dtype=float), waypoints)
    constraints = [
        toppra.constraint.JointVelocityConstraint(np.full(DOF, VELOCITY)),
        toppra.constraint.JointAccelerationConstraint(np.full(DOF, ACCELERATION)),
    ]
    problem = toppra.algorithm.TOPPRA(constraints, path, gridpoints=grid, solver_wrapper="seidel")
    return problem.compute_trajectory()


def usage(curve):
    t = np.linspace(0, curve.duration, 50_000)
    return max(abs(curve(t, 1)).max() / VELOCITY, abs(curve(t, 2)).max() / ACCELERATION)


def with_chosen_times():
    cases = [walk(10, 6) for _ in range(200)]
    share = np.median([minimum_snap(w, limits=LIMITS).duration / stop_and_go(w) for w in cases])
    what = "chosen times, 10 waypoints, 6 joints: duration"
    yield what, "0.72 of stop-and-go", f"{share:.3f}", "1", verdict(share <= 0.72)

    cases = [walk(100) for _ in range(10 if QUICK else 30)]
    coarse = np.linspace(0, 99, 991)
    contenders = {
        "ours": lambda w: minimum_snap(w, limits=LIMITS),
        "toppra": by_toppra,
        "on 991 grid points": lambda w: by_toppra(w, coarse),
    }
    seconds, curves = interleaved(contenders, cases)

    def row(what, target, figures, words, met):
        peers = ", ".join(f"{name} {words(x)}" for name, x in zip(list(curves)[1:], figures[1:]))
        return f"chosen times, 100 waypoints{what}", target, words(figures[0]), peers, verdict(met)

    times = medians(seconds)
    yield row("", "3× faster than toppra", times, duration, 3 * times[0] <= min(times[1:]))
    shares = [
        np.median([curve.duration / stop_and_go(w) for curve, w in zip(found, cases)])
        for found in curves.values()
    ]
    yield row(": duration", "0.72 of stop-and-go", shares, "{:.3f}".format, shares[0] <= 0.72)
    worst = [max(map(usage, found)) for found in curves.values()]
    is_kept = worst[0] <= 1 and not any(first_violation(c, LIMITS) for c in curves["ours"])
    yield row(": worst share of a limit", "1", worst, "{:.3f}".format, is_kept)


class Ruckig:
    def __init__(self):
        self.generator, self.move = ruckig.Ruckig(DOF), ruckig.Trajectory(DOF)
        self.input = ruckig.InputParameter(DOF)
        self.input.max_velocity = [VELOCITY] * DOF
        self.input.max_acceleration = [ACCELERATION] * DOF
        self.input.max_jerk = [JERK] * DOF

    def replan(self, q, v, a, goal):
        given = self.input
        given.current_position, given.current_velocity, given.current_acceleration = q, v, a
        given.target_position = goal
        self.generator.calculate(given, self.move)
        return self.move


def cobot_planner(jerk=JERK):
    return Planner(Arm.from_urdf("cobot"), limits=LIMITS.replace(jerk=jerk))


def replanning():
    planner, peer, cases = cobot_planner(), Ruckig(), []
    limits = planner.limits
    for _ in range(300 if QUICK else 2000):
        start, first, goal = rng.uniform(limits.lower, limits.upper, (3, DOF))
        move = planner.to_joints(first, start).trajectory
        t = rng.uniform(0, move.duration)
        state = move.state(t)
        lists = *state[:3].tolist(), goal.tolist()  # which ruckig takes faster than arrays
        cases.append((move.between(t, move.duration), state, goal, lists))
    contenders = {
        "Planner.to_joints": lambda case: planner.to_joints(case[2], case[0]).trajectory,
        "minimum_snap": lambda c: minimum_snap([c[1][0], c[2]], limits=limits, start=c[1][1:]),
        "ruckig": lambda case: peer.replan(*case[3]),
    }
    seconds, moves = interleaved(contenders, cases)
    theirs = np.median(seconds.pop("ruckig"))
    for name, times in seconds.items():
        ours, valid = np.median(times), sum(not first_violation(m, limits) for m in moves[name])
        tail = np.percentile(times, 99)
        figure = f"{duration(ours)} (p99 {duration(tail)}, {valid}/{len(cases)} valid)"
        met = verdict(ours <= 4 * theirs and tail < 3e-4 and valid == len(cases))
        target = "within 4× of ruckig, p99 under 0.3 ms"
        yield f"one replan by `{name}`", target, figure, duration(theirs), met


def lag(positions, frequency):
    """By the phase of the first joint's fundamental, over the later half of the run."""
    t = TICK * np.arange(len(positions))
    settled = slice(len(t) // 2, None)
    phasor = (np.array(positions)[:, 0] * np.exp(-2j * np.pi * frequency * t))[settled].sum()
    return -np.angle(1j * phasor) / (2 * np.pi * frequency)


def following():
    planner, peer = cobot_planner(), Ruckig()
    for amplitude, frequency in ((0.5, 0.25), (0.2, 0.5), (0.02, 1.0)):
        waves = np.sin(2 * np.pi * frequency * TICK * np.arange(1600))
        targets = np.outer(waves, amplitude * np.linspace(1, 0.4, DOF))
        move, state = planner.brake(targets[0]), np.zeros((3, DOF)).tolist()
        ours, theirs = [], []
        for target in targets:
            ours.append(move(0.0))
            move = planner.to_joints(target, move).trajectory
            move = move.between(TICK, max(TICK, move.duration))
            theirs.append(state[0])
            state = peer.replan(*state, target.tolist()).at_time(TICK)
        ours, theirs = lag(ours, frequency), lag(theirs, frequency)
        what = f"lag behind a {amplitude} rad, {frequency} Hz sine streamed at 100 Hz"
        met = verdict(0 < ours <= 4 * theirs)
        yield what, "within 4× of ruckig", duration(ours), duration(theirs), met


def main():
    topics = (at_given_times, growth, retiming, with_chosen_times, replanning, following)
    print_table(
        f"Trajectories ({DOF} joints; {VELOCITY:g} rad/s, {ACCELERATION:g} rad/s², and "
        f"{JERK:g} rad/s³ beside ruckig; medians)",
        ["what", "target", "ours", "baseline", ""],
        [row for topic in topics for row in topic()],
    )


if __name__ == "__main__":
    main()
