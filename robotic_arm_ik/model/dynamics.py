"""An arm's inertia, from its URDF: the mass matrix, and what it brings to a contact.

A URDF leaves out the motors' rotors, so these figures are too low for a real arm. They are
estimates, not safety ratings.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_number, as_positive
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.lie.groups import inverse, skew
from robotic_arm_ik.model.arm import Arm

Positions = Mapping[str, float] | None  # of joints off the chain; those left out are at rest

_NO_LEVER = 1e-12  # m: a push with less leverage than this on every joint moves none


@dataclass(frozen=True)
class Impact:
    effective_mass: float  # kg
    speed: float  # m/s: how fast the point moves along the normal
    impulse: float  # N·s
    energy: float  # J: the kinetic energy of the closing motion, which the contact takes up
    energy_lost: float  # J: the part of that which is not given back


def mass_matrix(arm: Arm, q: ArrayLike, joints: Positions = None) -> Array:
    """(dof, dof), with every link that the chain moves, such as fingers."""
    return _mass_matrix(arm, _link_motions(arm, q, joints))


def effective_mass(
    arm: Arm,
    q: ArrayLike,
    point: ArrayLike,
    normal: ArrayLike,
    link: str | None = None,
    joints: Positions = None,
) -> float:
    """The mass felt along a direction at a point, both in the base frame, of a link or the tip.

    It is infinite where a push along that direction can move no joint.
    """
    motions = _link_motions(arm, q, joints)
    return _felt_mass(arm, motions, _levers(arm, motions, point, normal, link))


def impact(
    arm: Arm,
    q: ArrayLike,
    q_dot: ArrayLike,
    point: ArrayLike,
    normal: ArrayLike,
    link: str | None = None,
    *,
    restitution: float = 0.0,
    other_mass: float = math.inf,
    joints: Positions = None,
) -> Impact:
    """The arm striking a body at rest, immovable by default. The normal leads into that body."""
    restitution = as_number(restitution, "restitution", 0.0, 1.0)
    if not (isinstance(other_mass, float) and other_mass == math.inf):
        other_mass = as_positive(other_mass, "other_mass")
    motions = _link_motions(arm, q, joints)
    levers = _levers(arm, motions, point, normal, link)
    mass, speed = (
        _felt_mass(arm, motions, levers),
        float(levers @ as_array(q_dot, "q_dot", (arm.dof,))),
    )
    if speed <= 0 or mass == math.inf:
        return Impact(mass, speed, 0.0, 0.0, 0.0)
    reduced = 1 / (1 / mass + 1 / other_mass)
    energy = reduced * speed**2 / 2
    impulse = (1 + restitution) * reduced * speed
    return Impact(mass, speed, impulse, energy, (1 - restitution**2) * energy)


def link_twists(
    arm: Arm, q: ArrayLike, q_dot: ArrayLike, joints: Positions = None
) -> dict[str, Array]:
    """Each link's spatial twist (ω, v) in the base frame: its point p moves at v + ω × p."""
    rates = as_array(q_dot, "q_dot", (arm.dof,))
    return {link: jacobian @ rates for link, (_, jacobian) in _link_motions(arm, q, joints).items()}


def as_direction(value: ArrayLike, name: str) -> Array:
    vector = as_array(value, name, (3,))
    length = math.hypot(*vector)
    if length == 0:
        raise InputError(f"{name} must be a direction, not zero")
    return vector / length


def _link_motions(arm: Arm, q: ArrayLike, joints: Positions) -> dict[str, tuple[Array, Array]]:
    """Each link's pose and spatial Jacobian, in the base frame."""
    robot = arm.robot
    positions = {
        as_choice(name, "joint", robot.joints): as_number(value, name)
        for name, value in (joints or {}).items()
    }
    positions.update(zip(arm.joint_names, as_array(q, "q", (arm.dof,))))
    in_root = robot.link_poses(positions)
    base_from_root = inverse(in_root[arm.base])
    motions = {robot.root: (base_from_root, np.zeros((6, arm.dof)))}
    for joint in robot.joints.values():
        pose, jacobian = base_from_root @ in_root[joint.child], motions[joint.parent][1]
        if joint.moves and joint.driver in arm.joint_names:
            axis = joint.multiplier * pose[:3, :3] @ joint.axis
            screw = (
                (0 * axis, axis) if joint.kind == "prismatic" else (axis, skew(pose[:3, 3]) @ axis)
            )
            jacobian = jacobian.copy()
            jacobian[:, arm.joint_names.index(joint.driver)] += np.concatenate(screw)
        motions[joint.child] = pose, jacobian
    return motions


def _at_point(spatial_jacobian: Array, point: Array) -> Array:
    return spatial_jacobian[3:] - skew(point) @ spatial_jacobian[:3]


def _mass_matrix(arm: Arm, motions: Mapping[str, tuple[Array, Array]]) -> Array:
    matrix = np.zeros((arm.dof, arm.dof))
    for name, (pose, jacobian) in motions.items():
        if inertial := arm.robot.links[name].inertial:
            linear = _at_point(jacobian, pose[:3, :3] @ inertial.centre + pose[:3, 3])
            angular = pose[:3, :3].T @ jacobian[:3]
            matrix += inertial.mass * linear.T @ linear + angular.T @ inertial.inertia @ angular
    if not matrix.any():
        raise InputError(f"the moving links of {arm.robot.name} have no <inertial> in the URDF")
    return (matrix + matrix.T) / 2


def _levers(
    arm: Arm,
    motions: Mapping[str, tuple[Array, Array]],
    point: ArrayLike,
    normal: ArrayLike,
    link: str | None,
) -> Array:
    """Jᵀn: each joint's share of a unit push."""
    jacobian = motions[as_choice(arm.tip if link is None else link, "link", motions)][1]
    return as_direction(normal, "normal") @ _at_point(jacobian, as_array(point, "point", (3,)))


def _felt_mass(arm: Arm, motions: Mapping[str, tuple[Array, Array]], levers: Array) -> float:
    inertias, modes = np.linalg.eigh(_mass_matrix(arm, motions))
    shares = modes.T @ levers
    pushed = abs(shares) > _NO_LEVER
    if not pushed.any():
        return math.inf
    massless = pushed & (inertias <= 1e-14 * inertias[-1])
    if massless.any():
        joint = arm.joint_names[abs(modes[:, massless.argmax()]).argmax()]
        raise InputError(f"joint {joint!r} moves no inertia; give its link a valid <inertial>")
    return float(1 / np.sum(shares[pushed] ** 2 / inertias[pushed]))
