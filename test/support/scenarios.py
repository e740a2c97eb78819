"""What a user does with the simulated arm. They run on `up`'s processes and under launch_pytest."""

import gc
import time
from contextlib import suppress

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, TransformStamped, TwistStamped
from nav_msgs.msg import Path
from scipy.interpolate import BPoly
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik import InputError, lie
from robotic_arm_ik.ros.conversions.messages import (
    fill_xyz,
    from_pose,
    seconds,
    to_duration,
    to_pose,
    to_time,
    xyz,
)
from robotic_arm_ik.ros.runtime.node import LATCHED
from robotic_arm_ik.ros.scene.frame_listener import FrameListener

SCENARIOS = []


def scenario(function):
    SCENARIOS.append(function)
    return function


def frame(probe, link):
    return f"{probe.node.get_namespace().strip('/')}/{link}"


def beside(arm, probe, distance=0.25):
    """A configuration near home that differs from the present one."""
    side = -1 if probe.joints(arm)[0] > arm.home[0] else 1
    return arm.home + side * distance * np.linspace(1.0, 0.3, arm.dof)


def as_the_controller_runs(message):
    """SciPy's curve through a JointTrajectory's points."""
    times = [seconds(point.time_from_start) for point in message.points]
    rows = [(p.positions, p.velocities, p.accelerations) for p in message.points]
    return BPoly.from_derivatives(times, [[list(row) for row in point if row] for point in rows])


def assert_within_limits(message, arm, share=1.0):
    if len(message.points) == 1:  # a hold
        assert np.isfinite(message.points[0].positions).all()
        return
    curve, limits = as_the_controller_runs(message), arm.limits
    times = np.linspace(curve.x[0], curve.x[-1], 500)
    assert (curve(times) >= limits.lower - 1e-6).all() and (
        curve(times) <= limits.upper + 1e-6
    ).all()
    assert np.abs(curve(times, 1) / limits.velocity).max() <= share * 1.001
    assert np.abs(curve(times, 2) / limits.acceleration).max() <= share**2 * 1.001


def commands(probe):
    heard = probe.listen(JointTrajectory, "joint_trajectory")
    probe.wait(lambda: probe.publishers_of("joint_trajectory"))
    probe.spin(0.1)
    heard.clear()
    return heard


@scenario
def a_target_pose_moves_the_arm_and_tf_shows_it(probe, arm):
    frames, sent = FrameListener(probe.node), commands(probe)
    paths = probe.listen(Path, "planned_path")
    probe.spin(0.1)
    target = arm.fk(beside(arm, probe))
    stamp = probe.send_pose(target)
    assert probe.outcome(stamp).success
    assert [s.state for s in probe.statuses(stamp)] == ["accepted", "succeeded"]
    assert probe.statuses(stamp, "ik_status")[0].code == "solved"
    assert_within_limits(sent[0], arm)
    assert from_pose(paths[-1].poses[-1].pose) == pytest.approx(target, abs=1e-5)
    now = time.time()

    def in_tf():
        with frames.tree() as tree, suppress(InputError):  # until TF has come that far
            return [tree.pose(frame(probe, arm.tip), frame(probe, arm.base), now)]

    assert probe.wait(in_tf)[0] == pytest.approx(target, abs=1e-5)
    with frames.tree() as tree:
        assert tree.frames() >= {frame(probe, link) for link in arm.robot.links}


@scenario
def the_twists_are_those_of_the_reported_state(probe, arm):
    topics = {"body": "body_twist", "spatial": "spatial_twist", "aligned": "velocity"}
    heard = {kind: probe.listen(TwistStamped, f"tool/{topic}") for kind, topic in topics.items()}
    probe.wait(lambda: all(heard.values()))
    began = time.time()
    assert probe.outcome(probe.send_joints(arm, beside(arm, probe))).success
    ended = time.time()
    probe.wait(lambda: all(seconds(m[-1].header.stamp) > ended for m in heard.values()))
    states = [m for m in probe.heard["joint_states"] if seconds(m.header.stamp) > began]
    fastest = sorted(states, key=lambda state: -abs(state.velocity[0]))
    for kind, messages in heard.items():
        by_stamp = {seconds(m.header.stamp): m for m in messages}
        state = next(state for state in fastest if seconds(state.header.stamp) in by_stamp)
        message = by_stamp[seconds(state.header.stamp)]
        expected = arm.twist(state.position[: arm.dof], state.velocity[: arm.dof], kind)
        assert np.abs(expected).max() > 0.05
        assert [*xyz(message.twist.angular), *xyz(message.twist.linear)] == pytest.approx(expected)
        assert message.header.frame_id == frame(probe, arm.tip if kind == "body" else arm.base)


@scenario
def the_description_is_there_for_a_late_subscriber(probe, arm):
    heard = probe.listen(String, "robot_description", LATCHED)
    assert probe.wait(lambda: heard)[0].data == arm.robot.urdf


@scenario
def targets_are_taken_in_any_frame(probe, arm):
    assert probe.outcome(probe.send_joints(arm, arm.home)).success
    step = lie.pose((0.0, 0.02, -0.02))
    message = PoseStamped(pose=to_pose(step))
    message.header.frame_id, message.pose.orientation.w = frame(probe, arm.tip), 1.005
    assert probe.outcome(probe.send("target_pose", message)).success
    assert arm.fk(probe.joints(arm)) == pytest.approx(arm.fk(arm.home) @ step, abs=1e-5)

    tf, seen = probe.publisher(TFMessage, "/tf"), time.time() - 0.2
    for stamp, x in ((seen - 0.1, 0.1), (seen + 0.1, 0.3)):
        edge = TransformStamped(child_frame_id=frame(probe, "camera"))
        edge.header.frame_id, edge.header.stamp = frame(probe, arm.base), to_time(stamp)
        edge.transform.translation.x = x
        probe.spin(0.1)
        tf.publish(TFMessage(transforms=[edge]))
    probe.spin(0.1)
    in_camera = lie.pose((-0.2, 0, 0)) @ arm.fk(arm.home)
    assert probe.outcome(probe.send_pose(in_camera, frame(probe, "camera"), seen)).success
    assert arm.fk(probe.joints(arm)) == pytest.approx(arm.fk(arm.home), abs=1e-4)


@scenario
def bad_requests_are_refused_with_the_cause_and_no_motion(probe, arm):
    def target(frame_id="", x=0.4, w=1.0):
        message = PoseStamped()
        message.header.frame_id, message.pose.position.x = frame_id, x
        message.pose.orientation.w = w
        return "target_pose", message

    def joints(names, value):
        return "joint_target", JointState(name=names, position=[value] * len(names))

    sent, before = commands(probe), probe.joints(arm)
    for request, code, cause in (
        (target(x=50.0), "out_of_reach", "reach"),
        (target(x=float("nan")), "invalid_input", "nan"),
        (target(w=0.0), "invalid_input", "quaternion"),
        (target("nowhere"), "invalid_input", "nowhere"),
        (joints(arm.joint_names[1:], 0.0), "invalid_input", arm.joint_names[0]),
        (joints(arm.joint_names, 99.0), "joint_limit", arm.joint_names[0]),
        (joints(arm.joint_names, float("inf")), "invalid_input", "inf"),
        (("joint_waypoints", JointTrajectory(joint_names=arm.joint_names)), "invalid_input", "no"),
        (("pose_waypoints", Path()), "invalid_input", "poses"),
    ):
        outcome = probe.outcome(probe.send(*request))
        assert (outcome.state, outcome.code) == ("refused", code) and cause in outcome.message
        assert outcome.details["source"] == request[0]
    assert probe.heard["ik_status"][-1].status[0].level == DiagnosticStatus.ERROR
    stale = probe.outcome(probe.send_pose(arm.fk(arm.home), stamp=time.time() - 30))
    assert stale.code == "stale_target"
    assert "use_sim_time" in probe.outcome(probe.send_pose(arm.fk(arm.home), stamp=5.0)).message
    assert not sent and np.array_equal(probe.joints(arm), before)
    assert probe.outcome(probe.send_pose(arm.fk(beside(arm, probe)))).success


@scenario
def the_profile_is_a_live_parameter(probe, arm):
    assert "minimum_snap" in probe.set_parameters("trajectory_node", profile="fastest")
    assert "0.001 to 1" in probe.set_parameters("trajectory_node", speed_scale=2.0)
    first = probe.send_joints(arm, beside(arm, probe, 0.4))
    probe.accepted(first)
    assert not probe.set_parameters("trajectory_node", profile="constant_acceleration")
    assert probe.outcome(first).success
    sent = commands(probe)
    assert probe.outcome(probe.send_joints(arm, beside(arm, probe))).success
    assert not probe.set_parameters("trajectory_node", profile="minimum_snap", speed_scale=1)
    assert not any(point.accelerations for point in sent[0].points)
    assert_within_limits(sent[0], arm)


@scenario
def waypoints_are_passed_and_given_times_are_kept_or_refused(probe, arm):
    waypoints = [beside(arm, probe, 0.2), arm.home]

    def send(times):
        points = [
            JointTrajectoryPoint(positions=q[::-1].tolist(), time_from_start=to_duration(t))
            for q, t in zip(waypoints, times)
        ]
        message = JointTrajectory(joint_names=arm.joint_names[::-1], points=points)
        return probe.outcome(probe.send("joint_waypoints", message))

    sent = commands(probe)
    assert "joint" in (refusal := send([0.01, 0.02])).message and refusal.state == "refused"
    assert send([0, 0]).success and send([1.2, 2.4]).success
    assert as_the_controller_runs(sent[1])([1.2, 2.4]) == pytest.approx(
        np.array(waypoints), abs=1e-5
    )


@scenario
def pose_waypoints_give_a_straight_line(probe, arm):
    assert probe.outcome(probe.send_joints(arm, arm.home)).success
    start, began = arm.fk(arm.home), time.time()
    end = lie.pose((0, 0, -0.08)) @ start
    path = Path(poses=[PoseStamped(pose=to_pose(end))])
    assert probe.outcome(probe.send("pose_waypoints", path)).success
    poses = arm.fk(probe.trace(arm, began)[1])
    assert np.abs(poses[:, :2, 3] - start[:2, 3]).max() < 1e-4
    assert arm.fk(probe.joints(arm)) == pytest.approx(end, abs=1e-4)


def unbroken_stream(probe, arm):
    """The last goal and the commands of a stream in which this process made no pause of its own.

    The arm is right to stop in such a pause, and a full garbage collection is long enough for one.
    """
    for _ in range(3):
        assert probe.outcome(probe.send_joints(arm, arm.home)).success
        gc.collect()
        sent, began, times = commands(probe), time.time(), []
        while (elapsed := time.time() - began) < 2.0:
            goal = arm.home + 0.15 * elapsed * np.eye(arm.dof)[0]
            last = probe.send_pose(arm.fk(goal))
            times.append(time.time())
            probe.spin(0.01)
        assert probe.outcome(last).success
        if (pause := np.diff(times).max()) < 0.1:
            return goal, sent
    raise AssertionError(f"the test's own sender paused in every try, at last for {pause:.2f} s")


@scenario
def a_stream_of_targets_is_followed_without_stopping(probe, arm):
    goal, sent = unbroken_stream(probe, arm)
    assert arm.fk(probe.joints(arm)) == pytest.approx(arm.fk(goal), abs=1e-5)
    for message in sent[:: len(sent) // 8 + 1]:
        assert_within_limits(message, arm)
    speeds = [np.abs(message.points[0].velocities).max() for message in sent[len(sent) // 2 :]]
    assert min(speeds) > 0.02


@scenario
def stop_brakes_and_latches_until_resume(probe, arm):
    assert not probe.set_parameters("trajectory_node", speed_scale=0.3)
    sent, goal = commands(probe), beside(arm, probe, 0.6)
    stamp = probe.send_joints(arm, goal)
    probe.accepted(stamp)
    probe.spin(0.5)
    probe.trigger("stop")
    assert probe.outcome(stamp).state == "stopped"
    assert_within_limits(sent[-1], arm)
    assert probe.at_rest(arm) and np.abs(probe.joints(arm) - goal).max() > 0.05
    assert probe.outcome(probe.send_pose(arm.fk(arm.home))).code == "latched"
    probe.trigger("resume")
    assert not probe.set_parameters("trajectory_node", speed_scale=1.0)
    assert probe.outcome(probe.send_joints(arm, arm.home)).success


def ball_at(pose, action=Marker.ADD, size=0.08):
    marker = Marker(ns="ball", type=Marker.SPHERE, action=action, pose=to_pose(pose))
    fill_xyz(marker.scale, [size] * 3)
    return MarkerArray(markers=[marker])


@scenario
def obstacles_refuse_a_move_or_stop_it(probe, arm):
    obstacles = probe.publisher(MarkerArray, "obstacles")
    shown = probe.listen(MarkerArray, "scene_markers", LATCHED)
    contacts = probe.listen(MarkerArray, "contact_markers", LATCHED)
    assert probe.outcome(probe.send_joints(arm, arm.home)).success
    goal = arm.home + 1.2 * np.eye(arm.dof)[0]
    assert not probe.set_parameters("trajectory_node", speed_scale=0.3)
    stamp = probe.send_joints(arm, goal)
    probe.accepted(stamp)
    obstacles.publish(ball_at(arm.fk(goal), size=0.15))
    outcome = probe.outcome(stamp)
    assert (outcome.state, outcome.code) == ("stopped", "collision") and "ball/0" in outcome.message
    assert not probe.set_parameters("trajectory_node", speed_scale=1.0)
    for stamp in (probe.send_joints(arm, goal), probe.send_pose(arm.fk(goal))):
        assert probe.outcome(stamp).code == "collision"
    assert shown[-1].markers[-1].ns == "ball/0" and len(contacts[-1].markers) > 1
    obstacles.publish(ball_at(np.eye(4), size=-1.0))
    probe.wait(lambda: "unchanged" in probe.heard["trajectory_status"][-1].status[0].message)
    obstacles.publish(ball_at(np.eye(4), Marker.DELETE))
    probe.wait(lambda: len(shown[-1].markers) == 1)
    assert probe.outcome(probe.send_joints(arm, goal)).success
    assert probe.outcome(probe.send_joints(arm, arm.home)).success
