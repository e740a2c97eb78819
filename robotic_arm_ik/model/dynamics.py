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
from robotic_arm_ik.lie.groups import skew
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
    """Return the joint-space mass matrix, with every link that the chain moves, such as fingers.

    Args:
        arm: The arm. Its URDF must have `<inertial>` elements.
        q: Joint values of shape (dof,), in rad or m.
        joints: Positions of joints off the chain, by name. Those left out are at rest.

    Returns:
        A symmetric (dof, dof) matrix, in kg·m² between revolute joints.

    Raises:
        InputError: If an argument is not as described, or the moving links have no inertia.
    """
    return _mass_matrix(arm, _poses_and_jacobians(arm, q, joints))


def effective_mass(
    arm: Arm,
    q: ArrayLike,
    point: ArrayLike,
    normal: ArrayLike,
    link: str | None = None,
    joints: Positions = None,
) -> float:
    """Return the mass that is felt when a point of the arm is pushed in one direction.

    Args:
        arm: The arm. Its URDF must have `<inertial>` elements.
        q: Joint values of shape (dof,), in rad or m.
        point: The point of contact, of shape (3,), in the base's frame, in m.
        normal: The direction of the push, of shape (3,), in the base's frame.
        link: The link that carries the point. By default the tip.
        joints: Positions of joints off the chain, by name. Those left out are at rest.

    Returns:
        The mass in kg. It is infinite where such a push can move no joint.

    Raises:
        InputError: If an argument is not as described, or the moving links have no inertia.
    """
    links = _poses_and_jacobians(arm, q, joints)
    return _effective_mass(arm, links, _levers(arm, links, point, normal, link))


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
    """Estimate what happens when the arm strikes a body that is at rest.

    Args:
        arm: The arm. Its URDF must have `<inertial>` elements.
        q: Joint values of shape (dof,), in rad or m.
        q_dot: Joint velocities of shape (dof,), in rad/s or m/s.
        point: The point of contact, of shape (3,), in the base's frame, in m.
        normal: The direction into the other body, of shape (3,), in the base's frame.
        link: The link that carries the point. By default the tip.
        restitution: From 0, for no rebound, to 1, for no loss of energy.
        other_mass: The other body's mass in kg. By default it cannot be moved.
        joints: Positions of joints off the chain, by name. Those left out are at rest.

    Returns:
        The effective mass, the closing speed, the impulse and the energies.

    Raises:
        InputError: If an argument is not as described, or the moving links have no inertia.
    """
    restitution = as_number(restitution, "restitution", 0.0, 1.0)
    if not (isinstance(other_mass, float) and other_mass == math.inf):
        other_mass = as_positive(other_mass, "other_mass")
    links = _poses_and_jacobians(arm, q, joints)
    levers = _levers(arm, links, point, normal, link)
    mass, speed = (
        _effective_mass(arm, links, levers),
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
    """Return each link's spatial twist (ω, v) in the base frame: its point p moves at v + ω × p."""
    rates = as_array(q_dot, "q_dot", (arm.dof,))
    return {
        link: jacobian @ rates
        for link, (_, jacobian) in _poses_and_jacobians(arm, q, joints).items()
    }


def as_direction(value: ArrayLike, name: str) -> Array:
    vector = as_array(value, name, (3,))
    length = math.hypot(*vector)
    if length == 0:
        raise InputError(f"{name} must be a direction, not zero")
    return vector / length


def _poses_and_jacobians(
    arm: Arm, q: ArrayLike, joints: Positions
) -> dict[str, tuple[Array, Array]]:
    """Return each link's pose and (6, dof) spatial Jacobian, in the base frame."""
    robot = arm.robot
    positions = {
        as_choice(name, "joint", robot.joints): as_number(value, name)
        for name, value in (joints or {}).items()
    }
    kinematics = arm.tree.kinematics(robot.links, positions)
    poses, columns = kinematics.jacobians(as_array(q, "q", (arm.dof,))[None])
    columns[0, :, :, 3:] += np.cross(poses[0, :, None, :3, 3], columns[0, :, :, :3])
    return dict(zip(robot.links, zip(poses[0], columns[0].transpose(0, 2, 1))))


def _at_point(spatial_jacobian: Array, point: Array) -> Array:
    return spatial_jacobian[3:] - skew(point) @ spatial_jacobian[:3]


def _mass_matrix(arm: Arm, links: Mapping[str, tuple[Array, Array]]) -> Array:
    matrix = np.zeros((arm.dof, arm.dof))
    for name, (pose, jacobian) in links.items():
        if inertial := arm.robot.links[name].inertial:
            linear = _at_point(jacobian, pose[:3, :3] @ inertial.centre + pose[:3, 3])
            angular = pose[:3, :3].T @ jacobian[:3]
            matrix += inertial.mass * linear.T @ linear + angular.T @ inertial.inertia @ angular
    if not matrix.any():
        raise InputError(f"the moving links of {arm.robot.name} have no <inertial> in the URDF")
    return (matrix + matrix.T) / 2


def _levers(
    arm: Arm,
    links: Mapping[str, tuple[Array, Array]],
    point: ArrayLike,
    normal: ArrayLike,
    link: str | None,
) -> Array:
    """Return Jᵀn, the torque on each joint from a unit force along the normal."""
    jacobian = links[as_choice(arm.tip if link is None else link, "link", links)][1]
    return as_direction(normal, "normal") @ _at_point(jacobian, as_array(point, "point", (3,)))


def _effective_mass(arm: Arm, links: Mapping[str, tuple[Array, Array]], levers: Array) -> float:
    inertias, modes = np.linalg.eigh(_mass_matrix(arm, links))
    shares = modes.T @ levers
    pushed = abs(shares) > _NO_LEVER
    if not pushed.any():
        return math.inf
    massless = pushed & (inertias <= 1e-14 * inertias[-1])
    if massless.any():
        joint = arm.joint_names[abs(modes[:, massless.argmax()]).argmax()]
        raise InputError(f"joint {joint!r} moves no inertia; give its link a valid <inertial>")
    return float(1 / np.sum(shares[pushed] ** 2 / inertias[pushed]))
