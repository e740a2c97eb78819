"""The facts that `inspect` reports."""

import math
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import FileError, InputError
from robotic_arm_ik.base.fetched_packages import SETUP_ADVICE
from robotic_arm_ik.collision import Scene
from robotic_arm_ik.collision.spheres.fitting.sphere_tree import worst_excess
from robotic_arm_ik.collision.spheres.robot_spheres import sphere_trees
from robotic_arm_ik.formats.units import Units
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.packages import find_file
from robotic_arm_ik.model.parsers.srdf import load_srdf

_SAMPLES, _ROUNDS, _SHRINK = 300, 25, 0.75


def describe_arm(arm: Arm, degrees: bool, srdf: str | None = None) -> dict[str, Any]:
    units, solver = Units(arm, degrees), IKSolver(arm)
    srdf_notes = load_srdf(srdf, arm.robot).notes if srdf else ()
    return {
        "name": arm.robot.name,
        "base": arm.base,
        "tip": arm.tip,
        "dof": arm.dof,
        "joints": [_joint(arm, units, index) for index in range(arm.dof)],
        "mimics": {joint.name: joint.driver for joint in arm.joints if joint.driver != joint.name},
        "off_chain": [name for name in arm.robot.drivers if name not in arm.joint_names],
        "family": solver.family,
        "solver": solver.method,
        "exhaustive": solver.exhaustive,
        "reach": {
            "distance": _maximize(arm, lambda xyz: np.linalg.norm(xyz, axis=1)),
            "radius": _maximize(arm, lambda xyz: np.linalg.norm(xyz[:, :2], axis=1)),
            "lowest": -_maximize(arm, lambda xyz: -xyz[:, 2]),
            "highest": _maximize(arm, lambda xyz: xyz[:, 2]),
        },
        "home": (arm.home / units.joint_factors).tolist(),
        "spheres": _spheres(arm),
        "notes": [*arm.notes, *srdf_notes, *_unused_soft_limits(arm), *_missing_meshes(arm)],
    }


def _joint(arm: Arm, units: Units, index: int) -> dict[str, Any]:
    joint = arm.robot.joints[arm.joint_names[index]]
    limits = {name: bound[index] for name, bound in vars(arm.limits).items()}
    return {
        "name": joint.name,
        "type": joint.kind,
        "child": joint.child,
        "unit": units.joint_units[index],
        **{
            name: float(limit / units.joint_factors[index]) if math.isfinite(limit) else None
            for name, limit in limits.items()
        },
        "defaults": [name for name, limit in limits.items() if limit != getattr(joint, name)],
    }


def _spheres(arm: Arm) -> dict[str, Any] | None:
    """The spheres that a search for detours uses. They are fitted now, unless they are on disk."""
    try:
        snapshot = Scene(arm, missing_meshes="skip").snapshot()
    except InputError:  # a robot over a scene's limits
        return None
    if not (trees := dict(zip(snapshot.names, sphere_trees(snapshot)))):
        return None
    link = max(trees, key=lambda link: worst_excess(trees[link]))
    count = sum(map(len, trees.values()))
    return {"count": count, "links": len(trees), "excess": worst_excess(trees[link]), "at": link}


def _maximize(arm: Arm, measure: Callable[[Array], Array]) -> float:
    """A measure of the tool's position, maximised by sampling ever nearer the best so far."""
    random, lower, upper = np.random.default_rng(0), arm.limits.lower, arm.limits.upper
    spread = np.where(np.isfinite(upper - lower), upper - lower, 2 * np.pi) / 2
    best = arm.home
    for narrowing in _SHRINK ** np.arange(_ROUNDS):
        steps = narrowing * spread * random.standard_normal((_SAMPLES, arm.dof))
        candidates = np.vstack((best, best + steps)).clip(lower, upper)
        values = measure(arm.fk(candidates)[:, :3, 3])
        best = candidates[values.argmax()]
    return float(values.max())


def _unused_soft_limits(arm: Arm) -> list[str]:
    joints = (arm.robot.joints[name] for name in arm.joint_names)
    names = [j.name for j in joints if j.soft_lower > j.lower or j.soft_upper < j.upper]
    if not names:
        return []
    return [
        f"<safety_controller> gives narrower soft limits for {', '.join(names)}; MoveIt keeps to "
        "them, and with --soft-limits so do we"
    ]


def _missing_meshes(arm: Arm) -> list[str]:
    shapes = (shape for link in arm.robot.links.values() for shape in link.collisions)
    addresses = list(dict.fromkeys(shape.filename for shape in shapes if shape.filename))
    missing = []
    for address in addresses:
        try:
            find_file(address, arm.robot.folder)
        except FileError:
            missing.append(address)
    if not missing:
        if addresses and find_spec("trimesh") is None:
            return [f"no collision mesh can be read, as trimesh is not installed: {SETUP_ADVICE}"]
        return []
    return [
        f"{len(missing)} of {len(addresses)} collision meshes were not found, such as "
        f"{missing[0]}; only collision checks need them"
    ]
