"""The stages that a pick and a place share.

Each straight move starts or ends in contact, and is planned away from that contact. The exact sweep
then proves that the bodies part and go no deeper, and a move toward the contact is that in reverse.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.exact.contact import Contact
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.planning.constraints.tool import ToolConstraint
from robotic_arm_ik.planning.outcome import RefusalError, trajectory_of
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.sequences.moves import MoveJ, MoveL
from robotic_arm_ik.planning.state_validator import StateValidator
from robotic_arm_ik.programs.contact_line import CONTACT_TOLERANCE, ContactLine, Pair
from robotic_arm_ik.programs.hand import true_depth
from robotic_arm_ik.programs.program_plan import Failure
from robotic_arm_ik.programs.rehearsal import Rehearsal
from robotic_arm_ik.programs.steps import HandlingStep
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.trajectory import Trajectory

TILT_TOLERANCE = 0.02  # rad, for an arm that cannot take every orientation

_SOLUTIONS = 8  # of one pose, that are tried
_FAILED_SEARCHES = 6  # each takes about a second; after so many, only direct moves are tried
_LISTED = 12  # lines of failures in a message


class StageError(Exception):
    """One stage of one candidate does not work."""

    def __init__(
        self, stage: str, status: Status, message: str, contact: Contact | None = None
    ) -> None:
        self.failure = Failure(stage, status, message, contact)


class NoCandidateError(RefusalError):
    """No grasp or pose works. The status is that of the one that got furthest."""

    def __init__(self, what: str, failures: Sequence[Failure], stages: Sequence[str]) -> None:
        self.failures = tuple(failures)
        alike: dict[str, list[str]] = {}
        for number, failure in enumerate(failures, 1):
            alike.setdefault(f"{failure.stage}: {failure.message}", []).append(str(number))
        lines = [
            f"{what}{'s' * (len(numbers) > 1)} {', '.join(numbers)} at the stage {cause}"
            for cause, numbers in alike.items()
        ]
        more = [f"and {len(lines) - _LISTED} other causes"] if len(lines) > _LISTED else []
        best = furthest(failures, stages)
        message = f"no {what} works: {'; '.join(lines[:_LISTED] + more)}"
        super().__init__(best.status, message, [best.contact] if best.contact else [])


def furthest(failures: Sequence[Failure], stages: Sequence[str]) -> Failure:
    """The first of the failures at the latest stage, since that is the nearest to working."""
    return max(failures, key=lambda failure: stages.index(failure.stage))


def attempts(
    now: Rehearsal,
    poses: Sequence[Array],
    stage: str,
    attempt: Callable[[Array, Array], Rehearsal],
    failures: list[Failure],
) -> Iterator[Rehearsal]:
    """Call `attempt` with poses and their IK solutions that are free in `now`, nearest first.

    This yields at most one success for each pose, and adds what fails to `failures`.
    """
    planner, seed = now.job.planner, now.q
    snapshot = None if planner.scene is None else now.scene.snapshot()
    bounds = Bounds.of(planner.limits, planner.arm.dof)
    validator = StateValidator(planner.arm.joint_names, snapshot, bounds, cancel=now.job.cancel)
    pending = []
    for pose in poses:
        solutions = islice(now.job.pose_goal(pose).configurations(validator, seed), _SOLUTIONS)
        try:
            pending.append((next(solutions), pose, solutions))
        except RefusalError as error:
            refused = error.as_plan()
            failures.append(Failure(stage, refused.status, refused.message, refused.contact))
    tried = set()  # an arm that cannot turn its tool has one solution for several poses
    while pending:
        now.job.check_cancelled()
        pending.sort(key=lambda each: math.dist(each[0], seed))
        q, pose, solutions = pending.pop(0)
        if (key := tuple(q.round(3))) not in tried:
            tried.add(key)
            try:
                yield attempt(pose, q)
                continue
            except StageError as error:
                failures.append(error.failure)
        with suppress(StopIteration, RefusalError):
            pending.append((next(solutions), pose, solutions))
    now.job.check_cancelled()


class Line(NamedTuple):
    """A straight move away from a contact."""

    plan: Plan
    touching: tuple[Pair, ...]

    @property
    def far_end(self) -> Array:
        return trajectory_of(self.plan)(math.inf)


def plan_line(now: Rehearsal, step: HandlingStep, stage: str, q: Array, offset: Array) -> Line:
    """Plan the tool's move by an offset (3,) in the base, from `q` to where nothing touches."""
    scene, end = now.scene, now.scene.arm.fk(q)
    end[:3, 3] += offset
    plan = now.plan([_line_to(end, step)], [stage], q)
    if not plan:
        raise _stage_error(stage, plan)
    near = scene.contacts(q, CONTACT_TOLERANCE)
    touching = tuple((c.first, c.second) for c in near if step.name in (c.first, c.second))
    line = Line(replace(plan, message=""), touching)
    if now.job.planner.scene and offset.any() and (contacts := scene.contacts(line.far_end)):
        first, length = contacts[0], np.linalg.norm(offset)
        message = f"{first.first} still touches {first.second} after {length:.3g} m; make it longer"
        raise StageError(stage, Status.COLLISION, message, first)
    return line


def take_line(now: Rehearsal, step: HandlingStep, stage: str, line: Line, is_inward: bool) -> None:
    outward = trajectory_of(line.plan)
    if outward.duration:
        position = now.scene.pose_of(step.name, outward(0.0))[:3, 3]
        contact = ContactLine(step.name, position, line.touching, outward, is_inward)
        trajectory = outward.reversed() if is_inward else outward
        move = _line_to(now.scene.arm.fk(trajectory(math.inf)), step)
        plan = replace(line.plan, trajectory=trajectory)
        now.move(plan, [move], [f"{now.label}: {stage}"], stage, contact)


def ease_off(now: Rehearsal, step: HandlingStep, stage: str, offset: Array) -> None:
    """Move straight by an offset (3,) if the arm starts in contact, as a `stop` can leave it."""
    if now.job.planner.scene is None or isinstance(now.start, Trajectory):
        return
    collides = now.scene.in_collision(now.q)
    if collides or any(c.first == step.name for c in now.scene.contacts(now.q, CONTACT_TOLERANCE)):
        try:
            take_line(now, step, stage, plan_line(now, step, stage, now.q, offset), is_inward=False)
        except StageError:
            if collides:
                raise


def travel_to(
    now: Rehearsal, step: HandlingStep, stage: str, q: Array, constraints: Sequence[ToolConstraint]
) -> None:
    """Move in joint space to where a straight move begins."""
    may_search = step.detour and now.job.failed_searches < _FAILED_SEARCHES
    move = MoveJ(
        q,
        detour=may_search,
        constraints=constraints,
        speed_scale=step.speed_scale,
        profile=step.profile,
    )
    plan = now.plan([move], [stage], now.start)
    now.job.failed_searches += plan.status is Status.NO_PATH
    if plan and abs(trajectory_of(plan)(math.inf) - q).max() > 1e-6:
        plan = Plan(Status.NO_PATH, "there is a way only if a joint ends a whole turn off")
    if not plan:
        raise _stage_error(stage, plan)
    now.move(plan, [replace(move, detour=step.detour)], [f"{now.label}: {stage}"], stage)


def require_shallow(scene: Scene, stage: str, q: Array, name: str) -> None:
    """Refuse a configuration in which anything does more than touch the object."""
    for contact in scene.contacts(q):
        depth = true_depth(scene, contact)
        if name in (contact.first, contact.second) and depth > CONTACT_TOLERANCE:
            message = f"{contact.first} would be {1000 * depth:.0f} mm inside {contact.second}"
            raise StageError(stage, Status.COLLISION, message, contact)


def require_tilt(stage: str, reached: Array, wanted: Array, axis: Array) -> None:
    """Refuse a pose of the tool in which an axis (3,) of the tool is not where it should be."""
    tilt = math.acos(np.clip((reached[:3, :3] @ axis) @ (wanted[:3, :3] @ axis), -1.0, 1.0))
    if tilt > TILT_TOLERANCE:
        message = f"the tool would be tilted by {math.degrees(tilt):.1f}°"
        raise StageError(stage, Status.ORIENTATION_ERROR, message)


def open_fingers(now: Rehearsal, stage: str, position: float | None, effort: float) -> None:
    if position is not None and (contact := now.grip(position, effort, stage)):
        message = f"{contact.first} would hit {contact.second} as it opens; give a narrower `open`"
        raise StageError(stage, Status.COLLISION, message, contact)


def upward(scene: Scene) -> Array:
    """The z axis of the robot's root link (3,), in the arm's base frame."""
    return scene.arm.robot.link_poses(scene.joint_positions)[scene.arm.base][2, :3]


def lift_offset(scene: Scene, step: HandlingStep) -> Array:
    return np.array(step.lift) if isinstance(step.lift, tuple) else step.lift * upward(scene)


def _line_to(pose: Array, step: HandlingStep) -> MoveL:
    return MoveL(pose, speed=step.speed, speed_scale=step.speed_scale, profile=step.profile)


def _stage_error(stage: str, plan: Plan) -> StageError:
    message, contact = plan.message.removeprefix(f"{stage}: "), plan.contact
    if contact is not None:  # without its time, which may count from the wrong end
        message = f"{contact.first} would hit {contact.second}"
    return StageError(stage, plan.status, message, contact)
