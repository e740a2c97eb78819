"""Plans a whole program ahead, on a copy of the scene, so that no mistake waits for its turn."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.planning.arguments import as_start, check_parts
from robotic_arm_ik.planning.goals.any_pose_goal import AnyPoseGoal
from robotic_arm_ik.planning.goals.joint_goal import named_state
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.sequences.moves import Move, MoveJ
from robotic_arm_ik.programs.actions import Action, WaitAction
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.hand import Hand
from robotic_arm_ik.programs.handling.pick import plan_pick
from robotic_arm_ik.programs.handling.place import plan_place
from robotic_arm_ik.programs.handling.stages import NoCandidateError
from robotic_arm_ik.programs.program import Program, StepError, as_program
from robotic_arm_ik.programs.program_plan import ProgramPlan
from robotic_arm_ik.programs.rehearsal import Job, Rehearsal
from robotic_arm_ik.programs.scene_edits import SceneEdit
from robotic_arm_ik.programs.steps import Grip, Pick, Place, Step, Wait
from robotic_arm_ik.trajectory.trajectory import Trajectory

_OTHER_GRASPS = 16  # that are tried when a step fails while the object is held
_NOTES = 20  # in a message
_NO_GRIPPER = "the description has no gripper joint, so the fingers are not checked or timed"


def plan_program(
    planner: Planner,
    program: Program | Sequence[Step],
    start: ArrayLike | Trajectory,
    *,
    gripper_joint: str = "",
    grasps: Mapping[str, Grasp] | None = None,
    scene: Scene | None = None,
    pose_goal: Callable[[Array], PoseGoal] | None = None,
    cancel: threading.Event | None = None,
) -> ProgramPlan:
    """Plan every step of a program. Nothing moves, and the planner's scene stays as it is.

    Consecutive moves become one `Planner.sequence`. If a step fails while a picked object is
    held, the pick's other grasps are tried.

    Args:
        planner: It gives the arm, its limits and the scene.
        program: The program, or a list of steps.
        start: Joint values (dof,) at rest, or what is left of a running move.
        gripper_joint: The joint that drives the fingers. By default it is the one joint beyond
            the arm's last, if there is one.
        grasps: The `grasps` of the program before, so that a place can undo its pick.
        scene: The objects, for a planner that has no scene and so checks no move.
        pose_goal: Makes the goal for a pose, if it is to be other than any free IK solution.
        cancel: An event that ends the planning when another thread sets it.

    Returns:
        The plan with its actions and its cycle time, or the step that cannot be done and why.

    Raises:
        InputError: A step does not fit the arm or the scene. The message names it.

    Example:
        >>> from robotic_arm_ik import Arm
        >>> arm = Arm.from_urdf("desk_arm")
        >>> plan = plan_program(Planner(arm), [Grip(0.018), Wait(0.5)], arm.home)
        >>> plan.success, plan.duration
        (True, 1.5)
    """
    program, begin = as_program(program), as_start(start, planner.arm)
    check_parts(planner.arm, scene=scene)
    scene = (planner.scene or scene or Scene(planner.arm, missing_meshes="skip")).copy()
    pose_goal = pose_goal or partial(PoseGoal, planner.solver)
    job = Job(planner, Hand(scene, gripper_joint), pose_goal, cancel)
    return _ProgramPlanner(program, Rehearsal(job, scene, begin, grasps or {})).plan()


class _StepRefusedError(Exception):
    def __init__(self, plan: ProgramPlan) -> None:
        self.plan = plan


class _Choice(NamedTuple):
    """The last pick: its object, its other grasps, and the actions and notes that came before."""

    name: str
    others: Iterator[Rehearsal]
    actions: int
    notes: int


class _ProgramPlanner:
    def __init__(self, program: Program, first: Rehearsal) -> None:
        self._program, self._job, self._last = program, first.job, first
        self._start = first.start(0.0) if isinstance(first.start, Trajectory) else first.start
        self._actions: list[Action] = []
        self._notes: list[str] = []
        self._choice: _Choice | None = None

    def plan(self) -> ProgramPlan:
        refusal, refused_step = None, 0  # the first refusal of the latest step that had one
        while self._last.step < len(self._program.steps):
            if self._last.step >= refused_step:
                self._job.failed_searches = 0
            try:
                self._keep(self._next(self._last))
            except _StepRefusedError as error:
                if error.plan.status is Status.CANCELLED:
                    return error.plan
                if refusal is None or (error.plan.failed_step or 0) > refused_step:
                    refusal, refused_step = error.plan, error.plan.failed_step or 0
                if not self._take_other_grasp():
                    return refusal
        notes, last = list(dict.fromkeys(filter(None, self._notes))), self._last
        more = [f"and {len(notes) - _NOTES} more notes"] if len(notes) > _NOTES else []
        message, actions = "; ".join(notes[:_NOTES] + more), tuple(self._actions)
        return ProgramPlan(Status.SOLVED, message, self._start, actions, last.scene, last.grasps)

    def _keep(self, done: Rehearsal) -> None:
        self._last = done
        self._actions += done.actions
        self._notes += done.notes

    def _take_other_grasp(self) -> bool:
        """Go back to the last pick, if its object is still held and it has another grasp."""
        choice, objects = self._choice, self._last.scene.objects
        if choice is None or choice.name not in objects or not objects[choice.name].held:
            return False
        try:
            other = next(choice.others)
        except (StopIteration, RefusalError):
            return False
        del self._actions[choice.actions :], self._notes[choice.notes :]
        self._keep(other)
        return True

    def _next(self, last: Rehearsal) -> Rehearsal:
        """Plan the step after `last`, and with a move all moves that follow it."""
        now = last.fork()
        now.step += 1
        now.label, step = self._program.label(now.step), self._program.steps[now.step - 1]
        if isinstance(step, Move):
            return self._moves(now)
        try:
            self._job.check_cancelled()
            return self._other_step(now, step)
        except InputError as error:
            raise StepError(f"{now.label}: {error}", now.step) from None
        except RefusalError as error:
            refused = error.as_plan()
            plan = ProgramPlan(refused.status, f"{now.label}: {error}", self._start)
            failures = error.failures if isinstance(error, NoCandidateError) else ()
            plan = replace(plan, failed_step=now.step, failures=failures, contact=refused.contact)
            raise _StepRefusedError(plan) from None

    def _other_step(
        self, now: Rehearsal, step: Grip | Wait | SceneEdit | Pick | Place
    ) -> Rehearsal:
        if isinstance(step, Pick):
            picks = plan_pick(now, step)
            first, others = next(picks), islice(picks, _OTHER_GRASPS)
            self._choice = _Choice(step.name, others, len(self._actions), len(self._notes))
            return first
        if isinstance(step, Place):
            return plan_place(now, step)
        if isinstance(step, Wait):
            now.start = now.q
            now.actions.append(WaitAction(now.step, now.label, "", step.seconds))
        elif isinstance(step, Grip):
            self._grip(now, step)
        else:
            now.edit(step)
        return now

    def _grip(self, now: Rehearsal, step: Grip) -> None:
        """An object may stop the fingers as they close, since that is how it is gripped."""
        hand = self._job.hand
        if hand.joint is None:
            now.notes.append(_NO_GRIPPER)
            now.grip(step.position, step.effort)
            return
        (opened, closed), before = hand.ends(now.scene), hand.position(now.scene)
        contact = now.grip(step.position, step.effort)
        if contact and (step.position - before) * np.sign(opened - closed) > 0:
            now.notes.append(f"{now.label}: {contact.second} stops {contact.first} as it opens")

    def _moves(self, now: Rehearsal) -> Rehearsal:
        following = islice(self._program.steps, now.step - 1, None)
        count = sum(1 for _ in takewhile(lambda step: isinstance(step, Move), following))
        numbers = range(now.step, now.step + count)
        labels = [self._program.label(number) for number in numbers]
        moves = [self._with_goal(now, number) for number in numbers]
        try:
            plan = now.plan(moves, labels, now.start)
        except InputError as error:
            named = (n for n, label in zip(numbers, labels) if str(error).startswith(label))
            if (number := next(named, None)) is None:
                raise StepError(f"{now.label}: {error}", now.step) from None
            raise StepError(str(error), number) from None
        if not plan:
            failed = numbers[plan.failed_step or 0]
            refusal = ProgramPlan(plan.status, plan.message, self._start, failed_step=failed)
            raise _StepRefusedError(replace(refusal, contact=plan.contact))
        now.move(plan, moves, labels)
        now.step = numbers[-1]
        now.notes.append(plan.message)
        return now

    def _with_goal(self, now: Rehearsal, number: int) -> Move:
        """The move of a step, with the caller's own goal for a pose."""
        move = self._program.steps[number - 1]
        assert isinstance(move, Move)
        if not isinstance(move, MoveJ):
            return move
        if isinstance(move.goal, np.ndarray) and move.goal.ndim > 1:
            goals = [self._job.pose_goal(pose) for pose in move.goal.reshape(-1, 4, 4)]
            return replace(move, goal=goals[0] if move.goal.ndim == 2 else AnyPoseGoal(goals))
        if isinstance(move.goal, str) and self._job.planner.scene is None:  # which has the SRDF
            try:
                goal = named_state(move.goal, now.scene.srdf, now.scene.arm, now.q)
            except InputError as error:
                raise StepError(f"{self._program.label(number)}: {error}", number) from None
            return replace(move, goal=goal)
        return move
