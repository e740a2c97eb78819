"""A program on the browser view's timeline."""

from functools import partial

import numpy as np
import pytest
from support.arms import load

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.formats.programs import parse_program
from robotic_arm_ik.view.playback_arm import PlaybackArm
from robotic_arm_ik.view.session import Session
from robotic_arm_ik.view.timeline import Timeline

ARM = load("desk_arm")
JOB = """version: 1
steps:
  - {add: pawn, sphere: 0.005, xyz: [0, 0, 0.04], frame: TIP}
  - grip: 0.018
  - attach: pawn
  - move_j: SWUNG
  - detach: pawn
  - wait: 2
""".replace("TIP", ARM.tip).replace("SWUNG", str((SWUNG := ARM.home + np.eye(ARM.dof)[0]).tolist()))


def loaded(clock, text=JOB):
    session = Session(PlaybackArm(ARM, Scene(ARM), clock))
    timeline = Timeline(session, clock)
    timeline.load(partial(parse_program, text, "job.yaml"))
    return session, timeline


def pawn_at(frame):
    pawn = frame.objects["pawn"]
    return ARM.robot.link_poses(frame.positions)[pawn.frame] @ pawn.pose


def test_scrubbing_either_way_shows_the_step_the_fingers_and_what_is_held(clock):
    session, timeline = loaded(clock)
    first, end = timeline.frame, timeline.planned.duration
    timeline.seek(99.0)
    assert timeline.time == end and "job.yaml:8: step 6 (wait)" in timeline.status.text
    assert [timeline.frame.positions[name] for name in ARM.joint_names] == pytest.approx(SWUNG)
    carried = ARM.fk(SWUNG) @ np.linalg.inv(ARM.fk(ARM.home)) @ pawn_at(first)
    np.testing.assert_allclose(pawn_at(timeline.frame), carried, atol=1e-9)
    timeline.skip(forward=False)
    assert timeline.time == pytest.approx(end - 2)
    timeline.skip(forward=False)
    assert "step 4 (move_j)" in timeline.status.text and timeline.frame.objects["pawn"].held
    timeline.seek(timeline.time / 2)
    (fingers,) = timeline.frame.positions.keys() - set(ARM.joint_names)
    assert timeline.frame.positions[fingers] == pytest.approx(0.009)
    assert not timeline.frame.objects["pawn"].held
    assert not session.backend.scene.objects and not session.backend.is_moving


def test_it_plays_by_the_clock_and_gives_way_to_a_new_target(clock):
    session, timeline = loaded(clock)
    timeline.play_or_pause()
    clock.now += 0.25
    timeline.update()
    assert timeline.time == 0.25 and timeline.is_playing
    session.set_target(lie.pose((3, 0, 0)))
    timeline.update()
    assert timeline.frame is None and not timeline.is_playing
    assert timeline.status.headline == "Out of reach"


def test_a_mistake_or_a_new_obstacle_is_told_with_its_line(clock):
    assert "job.yaml:4" in loaded(clock, JOB.replace("grip", "grab"))[1].status.text
    session, timeline = loaded(clock)
    session.backend.put_obstacle(None, Sphere(0.02), ARM.fk((ARM.home + SWUNG) / 2))
    assert timeline.is_outdated
    timeline.plan()
    assert timeline.status.headline == "Collision" and "job.yaml:6" in timeline.status.text
    session.backend.remove_obstacle("sphere_1")
    timeline.plan()
    assert timeline.status.headline.startswith("Program at")
