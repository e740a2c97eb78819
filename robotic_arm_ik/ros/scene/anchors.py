"""Keeps obstacles that are fixed in a TF frame in their place as that frame moves."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.layout import ORIGIN
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.model import outline
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.ros.scene.frame_tree import RobotFrames

# Obstacles follow at once when they are off by more than NOISE, and within SETTLING when they are
# off by more than TOLERANCE. So a frame that only jitters costs at most one update in that time.
NOISE = 0.005  # m
TOLERANCE = 0.0005  # m
SETTLING = 1.0  # s


@dataclass(eq=False)
class AnchoredObstacle:
    """An obstacle, with the anchor that it is fixed in and its pose there."""

    item: SceneObject  # as the scene has it
    anchor: "Anchor"
    pose: Array  # in the anchor's frame


class Anchor:
    """A TF frame with obstacles fixed in it. The scene has them in the frame of a link.

    `frame` is located in `world`, and stays where it was last seen there. `world` is located in
    the link, and must be known at all times, since it tells where a mobile base is.
    """

    def __init__(self, frame: str, world: str) -> None:
        self.frame, self.world = frame, world
        self.obstacles: dict[str, AnchoredObstacle] = {}
        self._in_world = np.eye(4)
        self._link, self._placed, self._placed_at = "", np.eye(4), -math.inf
        self._radius: float | None = None  # of the obstacles about the frame's origin, once known

    def add(self, obstacle: AnchoredObstacle) -> None:
        self.obstacles[obstacle.item.name], self._radius = obstacle, None

    def locate(self, frames: RobotFrames, now: float) -> tuple[str, Array]:
        """The link that the obstacles are given in, and the frame's pose in it."""
        with suppress(InputError):
            self._in_world = frames.last_seen(self.frame, self.world, now)
        link = frames.fixed_link(self.world) or frames.arm.robot.root
        world = frames.pose(self.world, frames.prefix + link, now, frames.above_robot(self.world))
        return link, world @ self._in_world

    def follow(self, scene: Scene, frames: RobotFrames, now: float) -> None:
        """Moves the obstacles in the scene, if the frame has moved enough to matter."""
        frames.require_fresh(frames.above_robot(self.world), now)
        link, pose = self.locate(frames, now)
        allowed = NOISE if 0 <= now - self._placed_at < SETTLING else TOLERANCE
        reach = outline.reach(scene.arm.robot, scene.arm.tip)
        if link == self._link and self._shift(pose, reach) <= allowed:
            return
        self._link, self._placed, self._placed_at = link, pose, now
        if not self.forget_edited(scene):
            return
        obstacles, is_held = list(self.obstacles.values()), moves_with_chain(scene.arm, link)
        in_frame = np.array([obstacle.pose for obstacle in obstacles])
        poses = pose @ in_frame
        poses.flags.writeable = False
        moved = [
            replace(obstacle.item, pose=in_link, frame=link, held=is_held)
            for obstacle, in_link in zip(obstacles, poses)
        ]
        scene._update(moved)
        for obstacle, item in zip(obstacles, moved):
            obstacle.item = item
        if self._radius is None:
            self._radius = _radius(moved, in_frame)

    def forget_edited(self, scene: Scene) -> int:
        """Lets go of what a MoveIt client has moved, attached or removed. Gives how many stay."""
        present = scene.objects
        self.obstacles = {n: o for n, o in self.obstacles.items() if present.get(n) is o.item}
        return len(self.obstacles)

    def _shift(self, pose: Array, reach: float) -> float:
        """A bound on how far any point of the objects that the robot can reach has moved."""
        if self._radius is None:
            return math.inf
        turn = float(np.linalg.norm(pose[:3, :3] - self._placed[:3, :3])) / math.sqrt(2)
        at_frame = math.dist(pose[:3, 3], self._placed[:3, 3])
        at_link = math.dist(pose[:3, 3] @ pose[:3, :3], self._placed[:3, 3] @ self._placed[:3, :3])
        return min(at_frame + turn * self._radius, at_link + turn * reach)


def moves_with_chain(arm: Arm, link: str) -> bool:
    """Whether the arm carries the link, so that a marker locked to it is a held object."""
    return any(j.moves and j.driver in arm.joint_names for j in arm.robot.joints_to(link))


def _radius(objects: list[SceneObject], poses: Array) -> float:
    distinct = {id(item.solids): item.solids.rows for item in objects}.values()
    sizes = (
        np.linalg.norm(rows["pose"][:, ORIGIN:], axis=1) + rows["radius"] + rows["margin"]
        for rows in distinct
    )
    return float(np.linalg.norm(poses[:, :3, 3], axis=1).max() + max(size.max() for size in sizes))
