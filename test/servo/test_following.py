"""Twists, poses and joint velocities in free space, at the limits and at singularities."""

import numpy as np
import pytest
from support.arms import BUNDLED, load, random_configurations
from support.cells import ARMS, empty_scene
from support.generated_arms import generated_arm
from support.meshed_arms import meshed_scene
from support.scenes import gantry
from support.servoing import PANDA_READY, Run, circle, random_twists, repeat

from robotic_arm_ik import InputError, Limits, Servo, lie

pytestmark = pytest.mark.compiled

ARM = load("industrial_arm")
BRISK = Limits(velocity=2, acceleration=10)
with_and_without_jerk = pytest.mark.parametrize("limits", [BRISK, BRISK.replace(jerk=150)])


def placed(arm=ARM, q=None, limits=BRISK, **options):
    servo = Servo(arm, limits=limits, **options)
    servo.reset(arm.default_seed if q is None else q)
    return servo


def panda(**options):
    return placed(meshed_scene("Panda meshes").arm, PANDA_READY, **options)


@pytest.mark.parametrize("kind", ["aligned", "body", "spatial"])
def test_the_tool_takes_on_the_twist(kind):
    servo, twist = placed(), np.array([0.1, -0.2, 0.15, 0.05, 0.02, -0.06])
    run = repeat(servo, lambda twist: servo.by_twist(twist, kind), twist, 0.5)
    assert ARM.twist(run.q[-1], run.q_dot[-1], kind) == pytest.approx(twist, abs=1e-5)
    assert not run.statuses[-1]


def test_one_step_without_constraints_is_the_pseudo_inverse():
    servo, twist = panda(), 1e-3 * np.array([1, -2, 3, 1, 2, -1])
    expected = np.linalg.pinv(servo.arm.jacobian(PANDA_READY)) @ twist
    assert servo.by_twist(twist).q_dot == pytest.approx(expected, abs=1e-7)


@with_and_without_jerk
def test_joint_velocities_are_reached_and_halt_brakes_on_a_line(limits):
    servo, wanted = placed(limits=limits), np.array([1.0, 0.2, -0.3, 0.0, 0.5, -1.5])
    moving = repeat(servo, servo.by_joints, wanted, 0.4)
    assert moving.q_dot[-1] == pytest.approx(wanted)
    braking = repeat(servo, lambda _: servo.halt(), None, 0.15 + 10 / limits.jerk + 0.01)
    assert not braking.q_dot[-1].any()
    assert np.linalg.matrix_rank(braking.q - moving.q[-1], 1e-6) == 1


@pytest.mark.parametrize(("held", "most"), [(1, 0.003), (4, 0.006)], ids=["200 Hz", "50 Hz"])
def test_a_circle_is_followed_closely_and_smoothly(held, most):
    servo = panda()
    start, times = servo.arm.fk(PANDA_READY), np.arange(800) * servo.period
    run = Run.of(servo, [servo.to_pose(circle(start, times[i - i % held])) for i in range(800)])
    wanted = np.array([circle(start, time)[:3, 3] for time in times])
    assert np.linalg.norm(run.positions - wanted, axis=1).mean() < most
    assert run.reversals(0.1) < 5


@pytest.mark.parametrize("speed", [0.05, 0.2, 0.5])
@pytest.mark.parametrize("held", [1, 4])
def test_a_target_that_stops_dead_is_hardly_passed(speed, held):
    servo = panda()
    start = servo.arm.fk(PANDA_READY)
    offsets = np.minimum(speed * servo.period * (np.arange(1300) // held * held), 0.25)
    run = Run.of(servo, [servo.to_pose(lie.pose((0, y, 0)) @ start) for y in offsets])
    assert run.positions[:, 1].max() - start[1, 3] < 0.25 + 0.0015 + (held > 1) * speed * 0.01
    assert run.poses[-1] == pytest.approx(lie.pose((0, 0.25, 0)) @ start, abs=1e-5)


@with_and_without_jerk
@pytest.mark.parametrize("jump", [0.002, 0.05, 0.3])
def test_a_target_that_jumps_is_not_passed(limits, jump):
    servo = panda(limits=limits)
    start = servo.arm.fk(PANDA_READY)
    repeat(servo, servo.to_pose, start, 0.05)
    run = repeat(servo, servo.to_pose, lie.pose((0, jump, 0)) @ start, 2.0)
    assert run.positions[:, 1].max() - start[1, 3] == pytest.approx(jump, abs=1e-5)


@with_and_without_jerk
def test_under_speed_limits_alone_the_tool_keeps_its_direction(limits):
    servo, twist = placed(limits=limits.replace(velocity=0.3)), np.array([0, 0, 2, 3, -4, 1.0])
    run = repeat(servo, servo.by_twist, twist, 0.6)
    cosines = run.twists @ twist / np.linalg.norm(run.twists, axis=1) / np.linalg.norm(twist)
    assert cosines.min() > 0.9999
    fastest = abs(run.q_dot[-1]).argmax()
    assert abs(run.q_dot[-1, fastest]) == pytest.approx(0.3, rel=1e-3)
    assert (run.statuses[-1].code, run.statuses[-1].joint) == ("too_fast", ARM.joint_names[fastest])


def test_the_caps_on_the_tool_hold_for_every_kind_of_command():
    servo = placed(max_linear_speed=0.25, max_angular_speed=1.0)
    steps = [servo.by_twist(twist) for twist in random_twists(1500, 0)]
    steps += [servo.by_joints(twist) for twist in random_twists(1500, 1, speed=2)]
    steps += [servo.to_pose(ARM.fk(ARM.default_seed)) for _ in range(500)]
    speeds = np.linalg.norm(Run.of(servo, steps).twists.reshape(-1, 2, 3), axis=2).max(axis=0)
    assert speeds == pytest.approx([1.0, 0.25], rel=2e-3)


@with_and_without_jerk
@pytest.mark.parametrize("name", ARMS)
def test_random_commands_break_no_limit(name, limits):
    arm = empty_scene(name).arm
    servo, random = placed(arm, limits=limits), np.random.default_rng(0)
    steps = [servo.by_twist(twist) for twist in random_twists(3000, 2)]
    for q in random_configurations(arm, 4):
        rates, pose = random.normal(size=arm.dof) * 3, arm.fk(q)
        steps += [servo.by_joints(rates) for _ in range(600)]
        steps += [servo.to_pose(pose) for _ in range(200)]
    run = Run.of(servo, steps)
    assert run.broken_limits() == 0
    assert {"too_fast", "joint_limit"} <= run.codes


@with_and_without_jerk
def test_at_a_joint_limit_the_rest_goes_on_and_the_joint_comes_back(limits):
    servo = placed(gantry(), np.zeros(3), limits.replace(upper=[0.3, 3, 3]))
    run = repeat(servo, servo.by_twist, [0, 0, 0, 1, 0.5, 0], 3.0)
    assert run.q[-1, 0] == pytest.approx(0.3, abs=1e-3)
    assert run.q_dot[-1] == pytest.approx([0, 0.5, 0], abs=1e-3)
    assert (run.statuses[-1].code, run.statuses[-1].joint) == ("joint_limit", "x")
    assert run.reversals() <= 2
    assert repeat(servo, servo.by_joints, [-1, 0, 0], 0.3).q_dot[-1] == pytest.approx([-1, 0, 0])


def test_a_joint_that_starts_beyond_its_limit_may_only_come_back():
    servo = placed(gantry(), [3.01, 0, 0])
    assert repeat(servo, servo.by_joints, [1, 1, 0], 0.3).q[-1, 0] == pytest.approx(3.01, abs=1e-9)
    assert repeat(servo, servo.by_joints, [-1, 0, 0], 0.3).q[-1, 0] < 2.9


@with_and_without_jerk
@pytest.mark.parametrize("name", BUNDLED)
def test_it_comes_to_rest_at_full_stretch_and_leaves_it(name, limits):
    arm = load(name)
    servo, start = placed(arm, limits=limits), arm.fk(arm.default_seed)
    outward = start[:3, 3] / np.linalg.norm(start[:3, 3])
    run = repeat(servo, servo.to_pose, lie.pose(2 * outward) @ start, 10.0)
    assert run.statuses[-1].code in ("singularity", "joint_limit")
    assert abs(run.q_dot[-100:]).max() < 0.02
    assert run.broken_limits() == 0 and run.reversals(0.2) < 10
    back = repeat(servo, servo.by_twist, [0, 0, 0, *(-0.1 * outward)], 1.5)
    assert (run.positions[-1] - back.positions[-1]) @ outward > 0.09


def test_it_leaves_a_stretch_at_which_the_jacobian_shows_no_way_in():
    arm = empty_scene("five joints").arm
    servo, down = placed(arm, np.zeros(5)), [0, 0, 0, 0, 0, -0.1]
    assert not arm.jacobian(np.zeros(5))[5].round(12).any()
    assert repeat(servo, servo.by_twist, np.negative(down), 0.1).statuses[-1].code == "singularity"
    run = repeat(servo, servo.by_twist, down, 1.5)
    assert run.positions[-1] - arm.fk(np.zeros(5))[:3, 3] == pytest.approx([0, 0, -0.14], abs=0.02)


@pytest.mark.parametrize("miss", [0.0, 0.002, 0.05])
def test_it_passes_a_wrist_singularity(miss):
    before, after = np.array([[-miss, 0.2, 0.2, 0, 0.3, 0], [-miss, 0.2, 0.2, 0, -0.3, 0]])
    start, end = ARM.fk(before), lie.pose(rpy=(0, 0, 0)) @ ARM.fk(after)
    twist = lie.log(np.linalg.inv(start) @ end) / 2 + [miss / 2, 0, miss / 2, 0, 0, 0]
    servo = placed(q=before)
    poses = [start @ lie.exp(twist * time) for time in np.minimum(np.arange(900) * 0.005, 2)]
    run = Run.of(servo, [servo.to_pose(pose) for pose in poses])
    assert run.broken_limits() == 0
    assert run.poses[-1] == pytest.approx(poses[-1], abs=2e-3)


@pytest.mark.parametrize("family", ["yaw_planar", "scara", "palletizer", "yaw_planar_roll"])
def test_below_six_joints_the_position_comes_first(family):
    arm = generated_arm(family)
    servo, reachable = placed(arm), arm.fk(arm.default_seed + 0.1)
    run = repeat(servo, servo.to_pose, reachable @ lie.pose(rpy=(0.3, -0.2, 0.2)), 4.0)
    assert run.positions[-1] == pytest.approx(reachable[:3, 3], abs=1e-5)
    assert repeat(servo, servo.to_pose, reachable, 4.0).poses[-1] == pytest.approx(
        reachable, abs=1e-4
    )


@pytest.mark.parametrize("family", ["swivel", "offset_seven", "rail"])
def test_a_redundant_arm_ends_each_lap_with_the_same_joints(family):
    arm = generated_arm(family)
    servo, start = placed(arm), arm.fk(arm.default_seed)
    poses = [circle(start, time, 0.04, 2.0) for time in np.arange(400) * servo.period]
    laps = [[servo.to_pose(pose) for pose in poses][-1].q for _ in range(8)]
    assert laps[-1] == pytest.approx(laps[1], abs=1e-4)
    assert repeat(servo, servo.to_pose, start, 2).q[-1] == pytest.approx(arm.default_seed, abs=1e-3)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda servo: servo.by_twist([0, 0, np.nan, 0, 0, 0]), "must be finite"),
        (lambda servo: servo.by_twist(np.zeros(6), "world"), "aligned"),
        (lambda servo: servo.by_joints([1, 2]), "shape"),
        (lambda servo: servo.to_pose(2 * np.eye(4)), "not a rigid transform"),
        (lambda servo: Servo(ARM).halt(), "reset"),
        (lambda servo: Servo(ARM, period=0), "period"),
        (lambda servo: Servo(ARM, empty_scene("scara")), "the scene must be"),
        (lambda servo: Servo(ARM, limits=Limits(jerk=1e-3)), "braking can take"),
    ],
)
def test_bad_input_is_refused_and_takes_no_step(call, words):
    servo, twin = placed(), placed()
    servo.by_joints(np.ones(6)), twin.by_joints(np.ones(6))
    with pytest.raises(InputError, match=words):
        call(servo)
    assert np.array_equal(servo.by_joints(np.ones(6)).q, twin.by_joints(np.ones(6)).q)


def test_huge_commands_are_only_fast():
    servo = placed()
    steps = [servo.by_twist(np.full(6, 1e300)) for _ in range(50)]
    steps += [servo.to_pose(lie.pose((1e300 * (-1) ** n, n, 0))) for n in range(50)]
    run = Run.of(servo, steps + [servo.to_pose(ARM.fk(ARM.default_seed)) for _ in range(600)])
    assert run.broken_limits() == 0
    assert run.q[-1] == pytest.approx(ARM.default_seed, abs=1e-4)
