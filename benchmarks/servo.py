"""The servo: how closely it follows, what a step costs beside pink, and whether it ever touches."""

import time

import numpy as np
import pink
from support.cells import ARMS, CoalJudge, empty_scene
from support.meshed_arms import PinocchioScene, files, meshed_scene
from support.servoing import PANDA_READY, Run, circle, in_a_shelf, random_twists

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik import Limits, Servo
from robotic_arm_ik.ros.bringup.supervisor import missing_ros

PANDA = "Panda meshes"
LIMITS = Limits(velocity=2, acceleration=10)
PERIOD = 0.005


def placed(arm, scene, q=PANDA_READY, limits=LIMITS):
    servo = Servo(arm, scene, limits, PERIOD)
    servo.reset(q)
    return servo


def pink_step():
    """A frame task and a posture task, solved by DAQP, with no collisions."""
    peer = PinocchioScene(PANDA)
    pin, full = peer.pin, peer.model
    fingers = [full.getJointId(name) for name in full.names if "finger" in name]
    model = pin.buildReducedModel(full, fingers, pin.neutral(full))
    configuration = pink.Configuration(model, model.createData(), PANDA_READY)
    hand, posture = pink.FrameTask("panda_hand", 1.0, 1.0), pink.PostureTask(1e-3)
    posture.set_target(PANDA_READY)

    def step(pose):
        hand.set_target(pin.SE3(pose))
        velocity = pink.solve_ik(configuration, [hand, posture], PERIOD, solver="daqp")
        configuration.integrate_inplace(velocity, PERIOD)

    return step


def following_and_speed():
    bare = meshed_scene(PANDA)
    arm, shelf = bare.arm, in_a_shelf(bare, PANDA_READY)
    start = arm.fk(PANDA_READY)
    poses = [circle(start, n * PERIOD) for n in range(1600 if QUICK else 8000)]
    twists, among_boards = iter(random_twists(len(poses) + 1, 0, speed=0.2)), placed(arm, shelf)
    seconds, steps = interleaved(
        {
            "pink": pink_step(),
            "free": placed(arm, None).to_pose,
            "shelf": placed(arm, shelf).to_pose,
            "twists": lambda _: among_boards.by_twist(next(twists)),
        },
        poses,
        rounds=40,
    )
    reached = arm.fk([step.q for step in steps["free"]])
    error = np.linalg.norm((reached - poses)[:, :3, 3], axis=1).mean()
    theirs, free = np.median(seconds["pink"]), np.median(seconds["free"])
    rows = [
        ("mean error on the circle", f"{1e3 * error:.2f} mm", "3 mm", verdict(error <= 0.003)),
        ("pink's step", duration(theirs), "", ""),
        (
            "a step without a scene",
            f"{duration(free)}: {theirs / free:.1f}× faster",
            "3× faster",
            verdict(theirs >= 3 * free),
        ),
    ]
    for name, what in (("shelf", "the circle"), ("twists", "random twists")):
        usual, slow = np.percentile(seconds[name], (50, 99))
        held = np.mean([step.status.code == "collision" for step in steps[name]])
        rows.append(
            (
                f"a step in a shelf, {what} ({held:.0%} of them slide)",
                f"{duration(usual)}: {usual / theirs:.1f}× pink's; p99 {duration(slow)}",
                "2× pink's; 1 ms",
                verdict(usual <= 2 * theirs and slow < 1e-3),
            )
        )
    print_table("The Panda at 200 Hz, median times", ("", "measured", "goal", ""), rows)


def safety():
    """Each arm in a shelf, with and without a jerk limit. Coal checks the end of every step."""
    names, rows = [PANDA, *ARMS], []
    runs, length = (2, 2500) if QUICK else (30, 5000)
    for name in names:
        began, bare = (
            time.perf_counter(),
            meshed_scene(name) if name == PANDA else empty_scene(name),
        )
        start = PANDA_READY if name == PANDA else bare.arm.home
        scene = in_a_shelf(bare, start)
        judge = CoalJudge(bare.arm, files(name)[1] if name == PANDA else None)
        counts = np.zeros(5, int)
        for seed in range(runs):
            servo = placed(bare.arm, scene, start, LIMITS.replace(jerk=150 if seed % 2 else None))
            run = Run.of(servo, [servo.by_twist(twist) for twist in random_twists(length, seed)])
            codes = [status.code for status in run.statuses]
            held = codes.count("collision"), codes.count("joint_limit")
            counts += length, *held, judge.contacts(scene, run.q), run.broken_limits()
        rows.append((name, *counts, duration(time.perf_counter() - began)))
    totals = np.sum([row[1:-1] for row in rows], axis=0)
    rows.append(("all", *totals, verdict(not totals[-2:].any())))
    header = "arm", "steps", "at a body", "at a joint limit", "contacts", "broken limits", ""
    print_table("Random twists in shelves", header, rows)


if __name__ == "__main__":
    following_and_speed()
    if missing_ros():
        print(f"\nThe nodes are skipped: {missing_ros()}")
    else:
        from benchmarks.servo_nodes import main

        main()
    safety()
