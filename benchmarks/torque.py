"""Inverse dynamics beside Pinocchio, and the profile time_optimal beside toppra."""

import timeit

import numpy as np
import pinocchio
import toppra

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik import Arm, Limits, Planner
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.points import controller_points, interpolate
from robotic_arm_ik.trajectory.profiles.time_optimal import path_through

PAYLOAD = 12.0  # kg
FINE, FEWEST = 100, 1000  # toppra's grid: cells between two waypoints, and at least in all
rng = np.random.default_rng(0)


def pinocchio_model(arm, payload=0.0):
    model = pinocchio.buildModelFromXML(arm.robot.urdf)
    tip = model.frames[model.getFrameId(arm.tip)]
    load = pinocchio.Inertia(payload, np.zeros(3), np.zeros((3, 3)))
    model.appendBodyToJoint(tip.parentJoint, load, tip.placement)
    return model, model.createData()


def inverse_dynamics():
    for name in ("industrial_arm", "cobot"):
        arm = Arm.from_urdf(name)
        (model, data), rnea = pinocchio_model(arm), pinocchio.rnea
        states = [tuple(state) for state in rng.normal(0, 1, (200, 3, arm.dof))]
        gap = max(abs(arm.torques(*s) - rnea(model, data, *s)).max() for s in states)
        calls = ("arm.torques(q, v, a)", "rnea(model, data, q, v, a)")
        names = {"arm": arm, "rnea": rnea, "model": model, "data": data, "states": states}
        timers = [timeit.Timer(f"for q, v, a in states: {call}", globals=names) for call in calls]
        rounds = [[timer.timeit(1) for timer in timers] for _ in range(500)]
        ours, theirs = np.median(rounds, axis=0) / len(states)
        figures = duration(ours), duration(theirs), f"{gap:.0e}"
        yield name, *figures, verdict(ours <= theirs and gap <= 1e-9)


class Toppra:
    """On the same path as ours, with its quickest solver."""

    def __init__(self, planner):
        self.bounds, limits = Bounds.of(planner.limits, planner.arm.dof), planner.limits
        self.constraints = [
            toppra.constraint.JointVelocityConstraint(limits.velocity),
            toppra.constraint.JointAccelerationConstraint(limits.acceleration),
        ]
        model, data = pinocchio_model(planner.arm, planner.payload.mass)
        self.torques = lambda q, v, a: pinocchio.rnea(model, data, q, v, a).copy()
        if planner.check_torque:
            efforts = np.outer(planner.arm.effort_limits, [-1, 1])
            no_friction = np.zeros(planner.arm.dof)
            self.constraints.append(
                toppra.constraint.JointTorqueConstraint(self.torques, efforts, no_friction)
            )

    def case(self, waypoints):
        knots = path_through(waypoints, self.bounds).breakpoints
        cells = max(FINE * (len(knots) - 1), FEWEST)
        return waypoints, knots, np.linspace(0, knots[-1], cells + 1)

    def move(self, waypoints, knots, grid):
        path = toppra.SplineInterpolator(knots, waypoints, bc_type="natural")
        problem = toppra.algorithm.TOPPRA(self.constraints, path, grid, solver_wrapper="seidel")
        return problem.compute_trajectory()


def usage(curve, planner, torques):
    """The largest share of any limit, at samples 0.5 ms apart."""
    t = np.arange(0, curve.duration, 5e-4)
    q, v, a = (curve(t, order) for order in range(3))
    shares = [abs(v) / planner.limits.velocity, abs(a) / planner.limits.acceleration]
    if planner.check_torque:
        shares.append(np.abs([*map(torques, q, v, a)]) / planner.arm.effort_limits)
    return np.max(shares)


def compared(planner, count, cases):
    """Waypoints are far enough from the position limits that our spline is not flattened."""
    peer, limits = Toppra(planner), planner.limits
    middle, half = (limits.upper + limits.lower) / 2, (limits.upper - limits.lower) / 2
    walks = (np.sin(rng.normal(0, 0.5, (count, len(half))).cumsum(axis=0)) for _ in range(cases))
    contenders = {
        "ours": lambda case: planner.through(case[0][1:], case[0][0]).trajectory,
        "toppra": lambda case: peer.move(*case),
    }
    seconds, moves = interleaved(contenders, [peer.case(middle + 0.6 * half * w) for w in walks], 3)
    ours, theirs = (np.median(values) for values in seconds.values())
    longer = max(a.duration / b.duration for a, b in zip(*moves.values())) - 1
    controlled = [interpolate(controller_points(move, limits)) for move in moves["ours"]]
    worst = [
        max(usage(curve, planner, peer.torques) for curve in curves)
        for curves in (moves["ours"], controlled, moves["toppra"])
    ]
    yield f"{duration(ours)}, {duration(theirs)}: {theirs / ours:.0f}×"
    yield f"{longer:+.2%}"
    yield "{:.4f} ({:.4f}), {:.4f}".format(*worst)
    yield verdict(10 * ours <= theirs and longer <= 0.01 and max(worst[:2]) <= 1)


def time_optimal():
    cobot, heavy = Arm.from_urdf("cobot"), Arm.from_urdf("industrial_arm")
    planners = {
        "cobot": Planner(cobot, profile="time_optimal", limits=Limits(velocity=2, acceleration=5)),
        f"industrial_arm, torque with {PAYLOAD:g} kg": Planner(
            heavy, profile="time_optimal", check_torque=True, payload=PAYLOAD
        ),
    }
    for name, planner in planners.items():
        for count, cases in ((4, 12), (10, 12), (100, 3)):
            yield name, count, *compared(planner, count, cases // 3 if QUICK else cases)


def main():
    print_table(
        "Inverse dynamics (one call from Python; target: no slower, and within 1e-9)",
        ["arm", "ours", "Pinocchio", "largest difference", ""],
        inverse_dynamics(),
    )
    print_table(
        "time_optimal by `Planner.through` (target: 10× faster, within 1%, no limit broken)",
        [
            *("arm", "waypoints", "median time: ours, toppra", "worst duration against toppra's"),
            *("worst share of a limit: ours (in a controller), toppra", ""),
        ],
        time_optimal(),
    )


if __name__ == "__main__":
    main()
