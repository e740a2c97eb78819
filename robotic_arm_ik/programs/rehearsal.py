"""A program as far as it has been planned: the arm and a copy of the scene at that moment."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.exact.contact import Contact
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.gripper import Gripper
from robotic_arm_ik.planning.context import Start, final_configuration
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError, trajectory_of
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.sequences.moves import Move, MoveJ
from robotic_arm_ik.programs.actions import Action, EditAction, GripAction, MoveAction
from robotic_arm_ik.programs.contact_line import ContactLine
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.hand import Hand
from robotic_arm_ik.programs.scene_edits import Attach, SceneEdit

_REACHED = 0.03  # of the fingers' travel


@dataclass
class Job:
    """What stays the same while one program is planned. `plan_program` describes the fields."""

    planner: Planner
    hand: Hand
    pose_goal: Callable[[Array], PoseGoal]
    cancel: threading.Event | None
    failed_searches: int = 0  # since the planning last got further than before

    def check_cancelled(self) -> None:
        if self.cancel is not None and self.cancel.is_set():
            raise RefusalError(Status.CANCELLED, "the planning was cancelled")


@dataclass
class Rehearsal:
    """Takes actions without moving anything, and lists them. To try something, `fork` it.

    Attributes:
        job: What all forks share.
        scene: The rehearsal's own copy.
        start: Where the next move starts.
        grasps: By object, the grasp that it was last picked with.
        step: The number of the step that is being planned.
        label: What messages call that step.
        actions: What has been done since the last `fork`.
        notes: Remarks about those actions.
    """

    job: Job
    scene: Scene
    start: Start
    grasps: Mapping[str, Grasp]
    step: int = 0
    label: str = ""
    actions: list[Action] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def q(self) -> Array:
        return final_configuration(self.start)

    def fork(self) -> "Rehearsal":
        return replace(self, scene=self.scene.copy(), actions=[], notes=[])

    def gripped(self) -> str | None:
        """The attached object that would fall if the fingers opened, if there is one."""
        hand = self.job.hand
        held = [name for name, item in self.scene.objects.items() if item.held]
        if hand.joint is None or not held:
            return None
        picked = next((name for name in held if name in self.grasps), None)
        return picked or hand.squeezed(self.scene, self.q, held)

    def plan(self, moves: Sequence[Move], labels: Sequence[str], start: Start) -> Plan:
        """Plan moves in the scene as it is now, and do not take them yet."""
        planner = self.job.planner._in_scene(self.scene)
        return planner.sequence(moves, start, cancel=self.job.cancel, names=labels)

    def move(
        self,
        plan: Plan,
        moves: Sequence[Move],
        labels: Sequence[str],
        stage: str = "",
        line: ContactLine | None = None,
    ) -> None:
        trajectory = trajectory_of(plan)
        self.start = final_configuration(trajectory)
        if isinstance(moves[-1], MoveJ):  # all that follows was planned from this IK solution
            moves = [*moves[:-1], replace(moves[-1], goal=self.start)]
        head = self.step, self.label, stage, trajectory.duration
        self.actions.append(MoveAction(*head, plan, tuple(moves), tuple(labels), line))

    def grip(self, position: float, effort: float, stage: str = "") -> Contact | None:
        """Move the fingers, and give what stops them short."""
        hand, self.start = self.job.hand, self.q
        action = partial(GripAction, self.step, self.label, stage, position=position, effort=effort)
        if hand.joint is None:  # a gripper that is not in the description may stop anywhere
            self.actions.append(action(0.0, start=position, expected=position, tolerance=np.inf))
            return None
        gripper = Gripper(hand.joint, hand.position(self.scene))
        reached, contact = hand.travel(self.scene, self.q, position)
        self.scene.set_joints({hand.joint.name: reached})
        self.actions.append(
            action(
                abs(reached - gripper.position) / gripper.speed,
                start=gripper.position,
                expected=reached if hand.fingers else None,
                tolerance=_REACHED * gripper.travel,
                joint=hand.joint.name,
            )
        )
        return contact

    def edit(self, edit: SceneEdit, stage: str = "", grasp: Grasp | None = None) -> None:
        if isinstance(edit, Attach):
            touch = self.job.hand.links if edit.touch is None else edit.touch
            edit = Attach(edit.name, edit.link or self.scene.arm.tip, touch, payload=edit.payload)
        action = EditAction(self.step, self.label, stage, 0.0, edit, grasp)
        action.apply(self.scene, self.q)
        self.grasps = action.grasps_after(self.grasps)
        self.actions.append(action)
