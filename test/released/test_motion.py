"""A program written against the released `planning.Motion` still drives an arm."""

import pytest

from robotic_arm_ik import Arm, Planner
from robotic_arm_ik.planning import Motion
from robotic_arm_ik.planning.motion.joint_states import JointStates
from robotic_arm_ik.planning.motion.output import Output
from robotic_arm_ik.planning.motion.requests import Request
from robotic_arm_ik.planning.motion.rules import Rules

ARM = Arm.from_urdf("industrial_arm")


class PerfectArm(Output):
    def __init__(self, streams):
        self.streams, self.now, self.q, self.move = streams, 100.0, ARM.home, None
        self.motion = Motion(Planner(ARM), JointStates(ARM.robot), self, lambda: self.now, Rules())
        self.run(0.1)

    def follow(self, trajectory):
        self.move = trajectory, self.now

    def jump(self, q, q_dot):
        self.q = q

    def run(self, duration):
        for _ in range(round(duration / 0.01)):
            self.now += 0.01
            if self.move:
                self.q = self.move[0](self.now - self.move[1])
            self.motion.joints.update(ARM.joint_names, self.q.tolist(), [], self.now, self.now)
            self.motion.tick()

    def go(self, goal, ticket=None):
        heard = []
        request = Request(lambda planner, start: planner.to_joints(goal, start), heard.append)
        self.motion.submit(request, ticket)
        return heard


@pytest.mark.parametrize("streams", [False, True])
def test_it_blends_arrives_stops_and_resumes(streams):
    arm = PerfectArm(streams)
    first = arm.go(ARM.home + 0.5)
    arm.run(0.2)
    assert arm.motion.moving and arm.motion.goal == pytest.approx(ARM.home + 0.5)
    second = arm.go(ARM.home - 0.2)
    arm.run(2.0)
    assert (first[-1].state, second[-1].state) == ("preempted", "succeeded")
    assert arm.motion.measured() == pytest.approx(ARM.home - 0.2)
    third, ticket = arm.go(ARM.home + 0.5), arm.motion.ticket()
    arm.run(0.2)
    arm.motion.stop("a reason")
    arm.run(1.0)
    assert third[-1].state == "stopped" and arm.motion.latch == "a reason"
    arm.motion.resume()
    assert arm.go(ARM.home, ticket)[0].code == "stopped"
    assert arm.go(ARM.home)[0].state == "accepted"
