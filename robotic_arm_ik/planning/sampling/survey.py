"""What all searches of a robot have in common: its levers, and where its links can touch.

Some links are close by design, and descending their trees would be most of a search's time. Random
configurations show in which sectors of each joint's range a pair touches. The search checks the
pair only on lines that enter those, and never if it saw no contact. The proof takes every pair.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.jit import inlined, kernel
from robotic_arm_ik.base.jit.lanes import ALL_LANES, LANES
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import Table
from robotic_arm_ik.collision.spheres.checker import free_lanes
from robotic_arm_ik.collision.spheres.checker_builder import checker_for
from robotic_arm_ik.collision.spheres.kinematics import place_frames
from robotic_arm_ik.collision.spheres.layout import Checker
from robotic_arm_ik.collision.spheres.proof import fill_levers
from robotic_arm_ik.collision.spheres.robot_spheres import ByKey, robot_spheres
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.forward_kinematics import OFFSET
from robotic_arm_ik.model.joint_units import joint_units

SECTORS = 32  # in a turn; a set of them is an int with one bit for each
ALL_SECTORS = (1 << SECTORS) - 1

_SAMPLES = 256 * LANES
_FEW_JOINTS = 3  # between two links: with more, the samples are too sparse to tell sectors apart
_SELF_SHARE = 0.2  # of a margin, between links


class Survey(NamedTuple):
    """The part of a `Space` that does not depend on obstacles, ends or constraints."""

    weights: Array  # by joint: distances are in rad, and this turns metres into those
    levers: Array  # by joint: the farthest that a point moves for each rad or m
    shares: Array  # by check: its share of a margin, or 0 if its spheres nearly always touch
    sectors: IntArray  # (checks, dof): a contact needs each joint in one of these
    reach: float  # m
    excess: float  # m: at a margin of minus this, no sphere stands out from its body


@lru_cache(maxsize=4)
def survey_of(arm: Arm, scene: Snapshot) -> Survey:
    """Return the survey of the arm with what it carries in this scene."""
    # Rounded, so that the jitter of a gripper's joints does not call for a new survey.
    offsets = tuple(round(offset, 2) for offset in scene.tables.joints[:, OFFSET].tolist())
    return _survey(arm, ByKey(robot_spheres(scene), scene), offsets)


@inlined
def sectors_between(a: float, b: float) -> int:
    """The sectors that a joint passes between two weighted values."""
    first = int(np.floor(min(a, b) * (SECTORS / (2 * np.pi))))
    count = int(np.floor(max(a, b) * (SECTORS / (2 * np.pi)))) - first + 1
    if count >= SECTORS:
        return ALL_SECTORS
    run = ((1 << count) - 1) << (first % SECTORS)
    return (run | run >> SECTORS) & ALL_SECTORS


@lru_cache(maxsize=8)
def _survey(arm: Arm, keyed: ByKey[Snapshot], offsets: tuple[float, ...]) -> Survey:
    scene, weights = keyed.value, 1 / joint_units(arm)
    joints = scene.tables.joints.copy()
    joints[:, OFFSET] = offsets
    checker = checker_for(scene)._replace(joints=joints.astype(np.float32))
    limits = np.array([arm.limits.lower, arm.limits.upper])
    limits = np.where(np.isfinite(limits), limits, [[-np.pi], [np.pi]])
    samples = np.random.default_rng(0).uniform(limits[0], limits[1], (_SAMPLES, arm.dof))
    is_pair = checker.checks["is_pair"]
    levers, hits = np.empty((len(is_pair), arm.dof)), np.zeros(len(is_pair))
    sectors = np.zeros(levers.shape, np.int64)
    checker.margins[:] = 0.0
    _fill_levers(joints, checker.checks, abs(limits).max(axis=0), levers)
    _find_contacts(checker, samples, weights, np.flatnonzero(is_pair), hits, sectors)

    is_sparse = (levers == 0) | (np.count_nonzero(levers, axis=1) > _FEW_JOINTS)[:, None]
    sectors[~is_pair[:, None] | (is_sparse & (hits > 0)[:, None])] = ALL_SECTORS
    reaches = (levers / weights).max(axis=1)
    reach = float(reaches.max(initial=0.0)) or 1.0
    shares = np.where(is_pair, _SELF_SHARE * (hits < _SAMPLES / 2), np.sqrt(reaches / reach))
    # Without any geometry, the lines are still checked against the constraints.
    levers = np.maximum(levers.max(axis=0, initial=0.0), 0.1 * reach * weights)
    return Survey(weights, levers, shares, sectors, reach, robot_spheres(scene).excess)


@kernel
def _fill_levers(joints: Table, checks: Table, extremes: Array, levers: Array) -> None:
    fill_levers(joints, checks, extremes, levers)


@kernel
def _find_contacts(
    checker: Checker,
    samples: Array,
    weights: Array,
    pairs: IntArray,
    hits: Array,
    sectors: IntArray,
) -> None:
    """Count each pair's contacts, and mark their sectors and the ones next to those."""
    width = 2 * np.pi / SECTORS
    for first in range(0, len(samples), LANES):
        for lane in range(LANES):
            for joint in range(len(weights)):
                checker.q[joint, lane] = samples[first + lane, joint]
        place_frames(checker.joints, checker.q, checker.frames)
        for pair in pairs:
            checker.selected[0] = pair
            free = free_lanes(checker, 1, ALL_LANES, True)
            for lane in range(LANES):
                if not free >> lane & 1:
                    hits[pair] += 1
                    for joint, weight in enumerate(weights):
                        value = weight * samples[first + lane, joint]
                        sectors[pair, joint] |= sectors_between(value - width, value + width)
