"""What a planned program consists of. Whoever runs it carries these out in order."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.planning.context import Start
from robotic_arm_ik.planning.outcome import RefusalError, trajectory_of
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.sequences.moves import Move, MoveJ
from robotic_arm_ik.programs.contact_line import ContactLine, Pair
from robotic_arm_ik.programs.grasp import Grasp
from robotic_arm_ik.programs.scene_edits import Add, Allow, Attach, Remove, SceneEdit
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SAME_START = 1e-9  # rad or m
_NEAR_START = 0.05  # rad or m: from this near, the arm first goes to where the plan starts


@dataclass(frozen=True, eq=False)
class Action:
    """One thing to do.

    Attributes:
        step: The number of its step in the program, from 1.
        label: What messages call that step, with its line.
        stage: Which part of a pick or a place it is, such as "approach". Otherwise it is empty.
        duration: How long it should take, in s.
    """

    step: int
    label: str
    stage: str
    duration: float


@dataclass(frozen=True, eq=False)
class WaitAction(Action):
    """Stand still for `duration`."""


@dataclass(frozen=True, eq=False)
class MoveAction(Action):
    """Move the arm from rest to rest. Consecutive moves are one action, from `step` on.

    Attributes:
        plan: The move as it was planned ahead.
        moves: What was asked for. A last goal in joint space is fixed to the plan's solution.
        labels: What messages call each of them.
        line: What is known of the contact, for a straight move of a pick or a place.
    """

    plan: Plan
    moves: tuple[Move, ...]
    labels: tuple[str, ...]
    line: ContactLine | None = None

    @property
    def touching(self) -> tuple[Pair, ...]:
        """The pairs of bodies that touch at one end of the move, as they are meant to."""
        return self.line.touching if self.line else ()

    def step_at(self, plan: Plan, time: float) -> int:
        """The number of the step that runs at a time, in s, of a plan from `plan_from`."""
        assert plan.step_ends is not None
        return self.step + int(np.searchsorted(plan.step_ends[:-1], time, "right"))

    def plan_from(
        self, planner: Planner, start: Start, cancel: threading.Event | None = None
    ) -> Plan:
        """Give the move from where the arm really is, proved in the scene as it is now.

        That is the plan that was made ahead if it still holds, and otherwise a new one.
        Call this, and run the move, inside `with allowing(scene, action.touching)`.
        """
        ahead = trajectory_of(self.plan)
        gap = np.inf if isinstance(start, Trajectory) else abs(start - ahead(0.0)).max()
        if gap > _NEAR_START and self.touching:  # only that one line is known to go no deeper
            return Plan(Status.START_MISMATCH, f"{self.labels[0]}: the arm has left its place")
        if gap <= _SAME_START and planner.check(ahead):
            return self.plan
        first = self.moves[0]
        if _SAME_START < gap <= _NEAR_START and not getattr(first, "constraints", ()):
            lead_in = planner.sequence([MoveJ(ahead(0.0), speed_scale=first.speed_scale)], start)
            if lead_in.trajectory is not None and planner.check(ahead):
                assert self.plan.step_ends is not None
                ends = self.plan.step_ends + lead_in.trajectory.duration
                whole = lead_in.trajectory.then(ahead).with_times([0.0, *ends])
                return replace(self.plan, trajectory=whole, step_ends=ends)
        return planner.sequence(self.moves, start, cancel=cancel, names=self.labels)


@dataclass(frozen=True, eq=False)
class GripAction(Action):
    """Send the gripper toward a position, and wait until its fingers stop.

    Attributes:
        position: The goal of the gripper's joint, in m or rad.
        effort: The force or torque, or 0 for the nodes' own setting.
        start: Where the fingers are before, as far as the plan knows.
        expected: Where the geometry says that the fingers stop, or None if it cannot say.
        tolerance: How near to a position counts as there, in m or rad.
        joint: The gripper's joint, if the description has one.
    """

    position: float
    effort: float
    start: float
    expected: float | None
    tolerance: float
    joint: str = ""

    def check(self, reached: float) -> None:
        """Raise a RefusalError if a pick or a place cannot go on with the fingers at `reached`."""
        short = abs(reached - self.position)
        if self.stage == "grip" and short <= self.tolerance:
            # An object that is thinner than the tolerance cannot be told from nothing.
            if self.expected is None or abs(self.expected - self.position) > 2 * self.tolerance:
                raise RefusalError(Status.EMPTY_GRASP, "the fingers closed on nothing")
        elif self.stage in ("open", "release") and short > 2 * self.tolerance:
            message = (
                f"the fingers stopped at {reached:.4g}, and should open to {self.position:.4g}"
            )
            raise RefusalError(Status.STALLED, message)


@dataclass(frozen=True, eq=False)
class EditAction(Action):
    """Change the scene. An `Attach` here has its link and its `touch`, and a pick's `grasp`."""

    edit: SceneEdit
    grasp: Grasp | None = None

    def grasps_after(self, grasps: Mapping[str, Grasp]) -> Mapping[str, Grasp]:
        """The grasp that each object was last picked with, once this edit is made."""
        if not isinstance(self.edit, Add | Attach):
            return grasps
        others = {name: grasp for name, grasp in grasps.items() if name != self.edit.name}
        return others | ({self.edit.name: self.grasp} if self.grasp else {})

    def apply(self, scene: Scene, q: Array) -> None:
        """Make the edit, with the arm at `q`. An InputError leaves the scene as it was."""
        edit = self.edit
        if isinstance(edit, Add):
            scene.add(
                edit.name,
                edit.shape,
                edit.pose,
                link=edit.link,
                touch=edit.touch,
                payload=edit.payload,
            )
        elif isinstance(edit, Remove):
            scene.remove(edit.name)
        elif isinstance(edit, Attach):
            link, touch = edit.link or scene.arm.tip, edit.touch or ()
            scene.attach(edit.name, link, q, touch, payload=edit.payload)
        elif isinstance(edit, Allow):
            scene.allow(edit.first, edit.second, edit.allowed)
        elif edit.name in scene.objects and not scene.objects[edit.name].held:
            raise InputError(f"{edit.name} is not held")
        else:
            scene.detach(edit.name, q)


@contextmanager
def allowing(scene: Scene, pairs: tuple[Pair, ...]) -> Iterator[None]:
    """Let pairs of bodies touch during a `with` block, however that ends."""
    before = scene.allowed
    with scene.transaction():
        for pair in pairs:
            scene.allow(*pair)
    try:
        yield
    finally:
        with scene.transaction():
            for pair in pairs:
                with suppress(InputError):  # someone has removed the object
                    scene.allow(*pair, before.get(frozenset(pair)))
