"""Assembles a robot and a scene's objects into the kernels' tables, and decides what to check."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import ALL_OBSTACLES, SOLID, Tables
from robotic_arm_ik.collision.geometry.solids import (
    MeshPool,
    Solids,
    carried_by,
    joined,
    obstacle_tree,
)
from robotic_arm_ik.collision.skeleton import Skeleton
from robotic_arm_ik.collision.state import SceneObject, State


class _Assembled(NamedTuple):
    state: State
    anchors: Mapping[str, Array]  # the poses of the links that obstacles are given in
    snapshot: Snapshot


@dataclass(eq=False)
class Assembler:
    """Makes the snapshots of one chain, each from as much of the last as still holds."""

    skeleton: Skeleton
    links: Mapping[str, Solids]
    skips: Callable[[str, str], bool]  # whether two links go unchecked by default
    padding: float
    broad_phase: int
    # Two, since queries go on with the published state while a transaction assembles the next.
    _recent: tuple[_Assembled, ...] = ()

    def snapshot(self, state: State) -> Snapshot:
        recent = self._recent  # read once: another thread may replace it
        for known in recent:
            if known.state is state:
                return known.snapshot
        joints = self.skeleton.joints(state.positions)
        if same := next((r for r in recent if self._same_bodies(state, r.state, r.anchors)), None):
            anchors, snapshot = same.anchors, same.snapshot.with_joints(joints)
        else:
            frames = {item.frame for item in state.objects.values() if not item.held}
            anchors = {link: self.skeleton.link_pose(link, state.positions) for link in frames}
            pool = recent[0].snapshot.pool if recent else MeshPool()
            snapshot = self._assemble(state, joints, anchors, pool)
        others = [known for known in self._recent if known.state.edits != state.edits]
        others.sort(key=lambda known: known.state.edits)
        self._recent = _Assembled(state, anchors, snapshot), *others[-1:]
        return snapshot

    def _same_bodies(self, state: State, before: State, anchors: Mapping[str, Array]) -> bool:
        return (
            state.objects is before.objects
            and state.rules is before.rules
            and all(
                np.allclose(self.skeleton.link_pose(link, state.positions), pose, 0.0, 1e-12)
                for link, pose in anchors.items()
                if self.skeleton.frame_of[link] != 0
            )
        )

    def _assemble(
        self, state: State, joints: Array, anchors: Mapping[str, Array], pool: MeshPool
    ) -> Snapshot:
        """Bodies come in the order: links, held objects, obstacles. So do their solids."""
        held = [item for item in state.objects.values() if item.held]
        obstacles = [item for item in state.objects.values() if not item.held]
        carriers = [*self.links, *(item.frame for item in held)]
        names = [*self.links, *(item.name for item in held + obstacles)]
        solids = [*self.links.values(), *(item.solids for item in held + obstacles)]
        body_of = np.repeat(np.arange(len(names)), [len(body.rows) for body in solids]).astype(int)
        carried = sum(len(body.rows) for body in solids[: len(carriers)])

        in_frames = [self.skeleton.in_frame[link] for link in carriers]
        in_frames += [anchors[item.frame] for item in obstacles]
        poses = np.array(in_frames).reshape(-1, 4, 4)
        in_links = np.array([item.pose for item in held + obstacles]).reshape(-1, 4, 4)
        poses[len(self.links) :] = poses[len(self.links) :] @ in_links
        frames = np.array([self.skeleton.frame_of[link] for link in carriers], int)
        rows = joined((body.rows for body in solids), SOLID)
        rows["pose"] = carried_by(poses[body_of], rows["pose"])
        rows["frame"][:carried] = frames[body_of[:carried]]
        rows["is_link"] = body_of < len(self.links)
        rows["margin"][carried:] += self.padding
        meshes = [mesh for body in solids for mesh in body.meshes]
        pool = pool.holding(meshes)
        pool.link(rows, meshes)

        skipped = self._skipped(state, names, held + obstacles, frames)
        exempt = np.ascontiguousarray(skipped[np.ix_(body_of[:carried], body_of)])
        meets_obstacles = np.flatnonzero(~exempt[:, carried:].all(axis=1))[::-1]  # the tip first
        pairs = np.concatenate(
            [
                np.column_stack([meets_obstacles, np.full(len(meets_obstacles), ALL_OBSTACLES)]),
                np.argwhere(np.triu(~exempt[:, :carried])),
            ]
        )
        tree = obstacle_tree(rows, carried, self.broad_phase)
        tables = Tables(joints, rows, pool.data, tree, exempt, self.broad_phase)
        return Snapshot(tables, np.ascontiguousarray(pairs), names, body_of, pool)

    def _skipped(
        self, state: State, names: list[str], objects: list[SceneObject], frames: Array
    ) -> BoolArray:
        """[carried body, any body]: whether the pair goes unchecked."""
        index, carried = {name: i for i, name in enumerate(names)}, len(frames)
        skipped = np.zeros((carried, len(names)), bool)

        def mark(first: str, second: str, value: bool) -> None:
            if first in index and second in index:
                i, j = sorted((index[first], index[second]))
                skipped[i : i + 1, j] = value  # no row for two obstacles, which are never checked

        skipped[:, :carried] = frames[:, None] == frames
        skipped[: len(self.links), : len(self.links)] = self._skipped_links
        for item in objects:
            for link in item.touch:
                mark(link, item.name, True)
        for body, *others in state.rules:
            if not others and body in index:
                skipped[index[body] : index[body] + 1] = skipped[:, index[body]] = True
        for (body, *others), allowed in state.rules.items():
            if others:
                mark(body, others[0], allowed)
        return skipped

    @cached_property
    def _skipped_links(self) -> BoolArray:
        """Links that the chain cannot move against each other are none of its business."""
        links = list(self.links)
        group = np.array([self.skeleton.moved_with[self.skeleton.frame_of[link]] for link in links])
        skipped: BoolArray = group[:, None] == group
        for i, j in np.argwhere(np.triu(~skipped)).tolist():
            skipped[i, j] = self.skips(links[i], links[j])
        return skipped
