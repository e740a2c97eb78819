"""Runs programs on the rig's simulated arm, on its clock."""

from contextlib import contextmanager

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.programs import Program, plan_program
from robotic_arm_ik.programs.running.program_request import ProgramRequest
from robotic_arm_ik.programs.running.runner import ProgramRunner
from robotic_arm_ik.simulation.fingers import Fingers
from support.rig import STEP, Rig


class ProgramRig(Rig):
    """A `Cell`. `real` holds the objects that the fingers can feel."""

    def __init__(self, scene, **options):
        super().__init__(scene.arm, scene=scene, **options)
        self.scene, self.real, self.has_gripper = scene, {}, True
        self.measures_fingers = True
        self.runner, self.heard, self.grips, self._events = ProgramRunner(self), [], [], []
        if self.sim.gripper is not None:
            self.sim.fingers = Fingers(self.arm, self.sim.gripper.joint, lambda: self.real)

    def request(self, steps, **options):
        self.heard = heard = []
        return ProgramRequest(Program(steps), self.executor.stop_epoch, heard.append, **options)

    def run_program(self, steps, **options):
        """As the node takes one, and gives its final outcome."""
        request, heard = self.request(steps, **options), self.heard
        if request.program.only_edits:
            self.runner.edit(request)
        elif run := self.runner.prepare(request):
            self.runner.carry_out(run)
        assert [each for each in heard if each.state != "accepted"] == [request.outcome]
        return request.outcome

    def when(self, step, action, stage="", delay=0.0):
        """Calls `action` once, as another thread would, `delay` after that step has begun."""
        self._events.append([(str(step), stage), delay, action])

    def sleep(self, seconds):
        for _ in range(max(round(seconds / STEP), 1)):
            self.run(STEP)
            if self.measures_fingers:
                self.scene.set_joints(self.sim.off_chain)
            begun = {(each.details["step"], each.details.get("stage")) for each in self.heard}
            for event in [event for event in self._events if event[0] in begun]:
                event[1] -= STEP
                if event[1] < 0:
                    self._events.remove(event)
                    event[2]()

    def plan(self, program, start, grasps, cancel):
        return plan_program(self.executor.planner, program, start, grasps=grasps, cancel=cancel)

    @contextmanager
    def editing(self):
        with self.scene.transaction():
            yield self.scene

    def require_gripper(self):
        if not self.has_gripper:
            raise RefusalError(Status.NO_CONTROLLER, "no gripper")

    def grip(self, position, effort):
        self.grips.append(position)
        self.sim.gripper.aim(position)
        while self.sim.gripper.moving:
            self.sleep(STEP)
        code = Status.STALLED if self.sim.fingers.held else Status.SOLVED
        details = {"position": str(self.finger_position())} if self.measures_fingers else {}
        return Outcome(State.SUCCEEDED, code, "", details=details)

    def finger_position(self):
        return self.sim.fingers.position if self.measures_fingers else None
