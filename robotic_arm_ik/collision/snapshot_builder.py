"""Assembles a robot and a scene's objects into the kernels' tables, and decides what to check."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import ALL_OBSTACLES, SOLID, SceneTables
from robotic_arm_ik.collision.geometry.solids import (
    MeshPool,
    Solids,
    concatenated,
    obstacle_tree,
    transformed,
)
from robotic_arm_ik.collision.link_padding import with_link_padding
from robotic_arm_ik.collision.state import SceneObject, SceneState
from robotic_arm_ik.model.kinematic_tree import KinematicTree


class _Built(NamedTuple):
    state: SceneState
    anchors: Mapping[str, Array]  # the poses of the links that obstacles are given in
    snapshot: Snapshot


@dataclass(eq=False)
class SnapshotBuilder:
    """Builds the snapshots of one chain. What has not changed is taken from an earlier one."""

    tree: KinematicTree
    links: Mapping[str, Solids]
    skips: Callable[[str, str], bool]  # whether two links go unchecked by default
    padding: float
    broad_phase: int
    # Two, since queries go on with the published state while a transaction assembles the next.
    _recent: tuple[_Built, ...] = ()

    def snapshot(self, state: SceneState) -> Snapshot:
        recent = self._recent  # read once: another thread may replace it
        for known in recent:
            if known.state is state:
                return known.snapshot
        joints = self.tree.joint_table(state.positions)
        if same := next((r for r in recent if self._same_bodies(state, r)), None):
            anchors, snapshot = same.anchors, same.snapshot.with_joints(joints)
        else:
            links = {item.frame for item in state.objects.values() if not item.held}
            anchors = self._link_poses(links, state)
            pool = recent[0].snapshot.pool if recent else MeshPool()
            snapshot = self._build(state, joints, anchors, pool)
        others = [known for known in self._recent if known.state.edits != state.edits]
        others.sort(key=lambda known: known.state.edits)
        self._recent = _Built(state, anchors, snapshot), *others[-1:]
        return snapshot

    def _link_poses(self, links: Collection[str], state: SceneState) -> dict[str, Array]:
        tree = self.tree
        are_fixed = not any(tree.frame_of[link] for link in links)
        poses = tree.in_frame if are_fixed else tree.link_poses(state.positions)
        return {link: poses[link] for link in links}

    def _same_bodies(self, state: SceneState, built: _Built) -> bool:
        if state.objects is not built.state.objects or state.allowed is not built.state.allowed:
            return False
        if state.link_padding is not built.state.link_padding:
            return False
        pairs = zip(self._link_poses(built.anchors, state).values(), built.anchors.values())
        return all(now is then or np.allclose(now, then, 0.0, 1e-12) for now, then in pairs)

    def _build(
        self, state: SceneState, joints: Array, anchors: Mapping[str, Array], pool: MeshPool
    ) -> Snapshot:
        """Lay out the bodies and their solids in the order: links, held objects, obstacles."""
        held = [item for item in state.objects.values() if item.held]
        obstacles = [item for item in state.objects.values() if not item.held]
        carriers = [*self.links, *(item.frame for item in held)]
        names = [*self.links, *(item.name for item in held + obstacles)]
        solids = [*self.links.values(), *(item.solids for item in held + obstacles)]
        body_of = np.repeat(np.arange(len(names)), [len(body.rows) for body in solids]).astype(int)
        carried = sum(len(body.rows) for body in solids[: len(carriers)])

        in_frames = [self.tree.in_frame[link] for link in carriers]
        in_frames += [anchors[item.frame] for item in obstacles]
        poses = np.array(in_frames).reshape(-1, 4, 4)
        in_links = np.array([item.pose for item in held + obstacles]).reshape(-1, 4, 4)
        poses[len(self.links) :] = poses[len(self.links) :] @ in_links
        frames = np.array([self.tree.frame_of[link] for link in carriers], int)
        rows = concatenated((body.rows for body in solids), SOLID)
        rows["pose"] = transformed(poses[body_of], rows["pose"])
        rows["frame"][:carried] = frames[body_of[:carried]]
        rows["is_link"] = body_of < len(self.links)
        rows["margin"][carried:] += self.padding
        meshes = [mesh for body in solids for mesh in body.meshes]
        pool = pool.for_meshes(meshes)
        pool.link(rows, meshes)

        skipped = self._skipped(state, names, held + obstacles, frames)
        exempt = np.ascontiguousarray(skipped[np.ix_(body_of[:carried], body_of)])
        if state.link_padding:
            rows, body_of, exempt = with_link_padding(
                rows, body_of, exempt, names, state.link_padding
            )
        meets_obstacles = np.flatnonzero(~exempt[:, carried:].all(axis=1))[::-1]  # the tip first
        pairs = np.concatenate(
            [
                np.column_stack([meets_obstacles, np.full(len(meets_obstacles), ALL_OBSTACLES)]),
                np.argwhere(np.triu(~exempt[:, :carried])),
            ]
        )
        bvh = obstacle_tree(rows, carried, self.broad_phase)
        tables = SceneTables(joints, rows, pool.data, bvh, exempt, self.broad_phase)
        on_robot = solids[: len(carriers)], poses[: len(carriers)]
        return Snapshot(tables, np.ascontiguousarray(pairs), names, body_of, pool, *on_robot)

    def _skipped(
        self, state: SceneState, names: list[str], objects: list[SceneObject], frames: Array
    ) -> BoolArray:
        """Return whether each pair goes unchecked, indexed by [carried body, any body]."""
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
        for body, *others in state.allowed:
            if not others and body in index:
                skipped[index[body] : index[body] + 1] = skipped[:, index[body]] = True
        for (body, *others), allowed in state.allowed.items():
            if others:
                mark(body, others[0], allowed)
        return skipped

    @cached_property
    def _skipped_links(self) -> BoolArray:
        """[link, link]: skipped by default, as is any pair that the chain cannot move apart."""
        links = list(self.links)
        group = np.array([self.tree.moved_with[self.tree.frame_of[link]] for link in links])
        skipped: BoolArray = group[:, None] == group
        for i, j in np.argwhere(np.triu(~skipped)).tolist():
            skipped[i, j] = self.skips(links[i], links[j])
        return skipped
