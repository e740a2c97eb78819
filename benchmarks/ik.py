"""IK beside the peers: success and speed, all solutions, and batches.

Poses come from uniformly random configurations, and each solve starts from the middle of the
range. Pinocchio judges every answer, to 1e-5 m and 1e-5 rad, within the limits.
"""

import time
import tracemalloc
import warnings

import numpy as np
from support.arms import BUNDLED, REAL, PinocchioArm, joint_range, load, random_configurations
from support.solutions import contains, errors

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from benchmarks.ik_peers import Peer, analytic_peers, numerical_peers, ssik_prebuilt
from robotic_arm_ik import IKSolver

ARMS = list(REAL) or BUNDLED
POSES = 200 if QUICK else 2000
BATCH = 5000 if QUICK else 100_000
TIME_ALLOWED = 5e-3
OURS = ("auto", "jacobian")


def race(peers, cases, rounds=10):
    """The seconds that each peer took for each case, and its answers as it would have them read."""
    inputs = {name: [peer.prepare(case) for case in cases] for name, peer in peers.items()}
    calls = {
        name: lambda i, solve=peer.solve, given=inputs[name]: solve(given[i])
        for name, peer in peers.items()
    }
    seconds, answers = interleaved(calls, range(len(cases)), rounds)
    return seconds, {name: [peers[name].read(a) for a in answers[name]] for name in peers}


def is_right(judge, q, pose):
    if q is None:
        return False
    q, limits = np.asarray(q), judge.arm.limits
    inside = (limits.lower - 1e-6 <= q).all() and (q <= limits.upper + 1e-6).all()
    return inside and max(errors(judge.fk(q), pose)) <= 1e-5


def as_peer(solver, seed):
    solver.warm_up()
    return Peer(lambda pose: solver.solve(pose, seed), read=lambda r: r.q if r.success else None)


def one_solution(name):
    """A table row for each solver."""
    arm = load(name)
    seed, judge = np.mean(joint_range(arm), axis=0), PinocchioArm(arm)
    poses = list(arm.fk(random_configurations(arm, POSES)))
    peers = numerical_peers(arm, seed)
    ours = {method: as_peer(IKSolver(arm, method), seed) for method in OURS}
    seconds, answers = race(ours | peers, poses)
    fastest = min((np.median(seconds[peer]) for peer in peers), default=np.nan)
    rows = []
    for solver, times in seconds.items():
        right = np.array([is_right(judge, q, pose) for q, pose in zip(answers[solver], poses)])
        solved, target = np.mean(right & (times <= TIME_ALLOWED)), ""
        if solver in OURS:
            false = sum(q is not None for q in answers[solver]) - right.sum()
            target = f"99.9%, none false: {verdict(solved >= 0.999 and not false)}"
        if solver == "jacobian" and peers:
            ratio = fastest / np.median(times)
            target += f"; {ratio:.1f}× the fastest peer, 4×: {verdict(ratio >= 4)}"
        spread = map(duration, (np.median(times), times.mean(), np.percentile(times, 99)))
        rows.append([name, solver, f"{solved:.2%}", *spread, target])
    return rows


def all_solutions(name):
    arm = load(name)
    solver, seed = IKSolver(arm), np.mean(joint_range(arm), axis=0)
    configurations = random_configurations(arm, POSES)
    peers = {"ours": Peer(lambda pose: solver.solve_all(pose, seed))} | analytic_peers(arm)
    for peer in peers.values():
        peer.prepare = lambda q, prepare=peer.prepare: prepare(arm.fk(q))
    if prebuilt := ssik_prebuilt(name):
        prebuilt.read = lambda answer: np.array([solution.q for solution in answer])
        peers["ssik"] = prebuilt
    seconds, answers = race(peers, configurations)
    medians = {peer: np.median(times) for peer, times in seconds.items()}
    found = {peer: np.mean(list(map(contains, answers[peer], configurations))) for peer in peers}
    ideal = "nearly" not in solver.family
    wanted = 0.999 if ideal else 0.99
    targets = [f"{wanted:.1%}: {verdict(found['ours'] >= wanted)}"]
    for peer, factor in (("EAIK", 1.3), ("IK-Geo", 1), ("ssik", 3)):
        if peer in peers and ideal:
            ratio = medians[peer] / medians["ours"]
            targets.append(f"{ratio:.2f}× {peer}, {factor}×: {verdict(ratio >= factor)}")
    cells = [f"{peer} {found[peer]:.2%}, {duration(medians[peer])}" for peer in peers]
    return [name, cells[0].removeprefix("ours "), "; ".join(cells[1:]), "; ".join(targets)]


def batch(name):
    arm = load(name)
    solver, seed = IKSolver(arm), np.mean(joint_range(arm), axis=0)
    poses = arm.fk(random_configurations(arm, BATCH))
    closed_forms = analytic_peers(arm)
    peers, solver_times = numerical_peers(arm, seed) | closed_forms, {1: [], 2: []}
    peer_times = {peer: [] for peer in peers}
    solver.warm_up()
    for part in np.array_split(poses[:POSES], 3):
        for threads, times in solver_times.items():
            start = time.perf_counter()
            solver.solve_batch(poses, seed, threads=threads)
            times.append((time.perf_counter() - start) / BATCH)
        for peer, times in race(peers, list(part), rounds=1)[0].items():
            # A closed form's work does not vary, so its median is its mean without the noise.
            peer_times[peer].append(np.median(times) if peer in closed_forms else times.mean())
    alone, paired = min(solver_times[1]), min(solver_times[2])
    tracemalloc.start()
    solver.solve_batch(poses, seed)
    memory = tracemalloc.get_traced_memory()[1] / BATCH
    tracemalloc.stop()
    rival = "no peer models it"
    if peers:
        best = min(peers, key=lambda peer: min(peer_times[peer]))
        rival = (
            f"{best} {duration(min(peer_times[best]))}: {verdict(alone < min(peer_times[best]))}"
        )
    if "EAIK" in peers:
        ratio = min(peer_times["EAIK"]) / alone
        rival += f"; {ratio:.1f}× EAIK, 8×: {verdict(ratio >= 8)}"
    scaling = f"{alone / paired:.2f}×: {verdict(alone / paired >= 1.7)}"
    return [name, duration(alone), rival, scaling, f"{memory:.0f} bytes"]


def main():
    warnings.simplefilter("ignore")
    print_table(
        f"One solution, {POSES} poses",
        ["arm", "solver", "solved within 5 ms", "median", "mean", "p99", "target"],
        [row for name in ARMS for row in one_solution(name)],
    )
    print_table(
        "All solutions: how often they hold the configuration that made the pose, and the median",
        ["arm", "solve_all", "peers", "target"],
        [all_solutions(name) for name in ARMS if load(name).dof <= 6],
    )
    print_table(
        f"solve_batch, {BATCH} poses",
        ["arm", "a pose", "fastest peer", "2 threads, 1.7×", "peak memory a pose"],
        [batch(name) for name in ARMS],
    )


if __name__ == "__main__":
    main()
