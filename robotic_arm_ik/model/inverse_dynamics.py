"""The torques that an arm's motion takes, from the inertias in its URDF.

Friction and the inertia of the motors' rotors are not part of the model.
"""

from collections.abc import Iterable, Mapping
from typing import Protocol

import numpy as np
from numpy import empty, ndarray  # looking them up in `np` shows in the time of a call
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit.short_calls import with_fixed_types
from robotic_arm_ik.model.kinematic_tree import KinematicTree
from robotic_arm_ik.model.newton_euler import (
    CENTRE,
    COLUMNS,
    INERTIA,
    MASS,
    UP,
    fill_split_torques,
    fill_torques,
)
from robotic_arm_ik.model.payload import Payload, as_payload
from robotic_arm_ik.model.robot import Inertial, Robot

STANDARD_GRAVITY = 9.81  # m/s², along -z of the robot's root link

# The link that carries a body, the pose in it of the frame that the body is given in, and the body.
Load = tuple[str, Array, Payload | Inertial]


class Chain(Protocol):
    """What is needed here of an `Arm`, which imports this module."""

    robot: Robot
    tree: KinematicTree
    base: str
    tip: str
    tool: Array
    dof: int


class InverseDynamics:
    """The recursive Newton-Euler algorithm for one arm with its loads.

    Args:
        arm: The arm.
        payload: The load at its tool.
        held: Further loads, on any links.
        positions: Where the joints off the chain are. Those left out are at rest.

    Raises:
        InputError: If the payload is not valid, or no moving link has an inertia.
    """

    def __init__(
        self,
        arm: Chain,
        payload: Payload | float = 0.0,
        held: Iterable[Load] = (),
        positions: Mapping[str, float] | None = None,
    ) -> None:
        self.payload, self._dof = payload, arm.dof
        robot, positions = arm.robot, positions or {}
        if not has_inertias(arm):
            raise InputError(
                f"the moving links of {robot.name} have no <inertial> in the URDF, so its torques "
                "are not known; give each link its mass and inertia"
            )
        inertials = ((name, link.inertial) for name, link in robot.links.items())
        loads: list[Load] = [(name, np.eye(4), body) for name, body in inertials if body]
        loads += [(arm.tip, arm.tool, as_payload(payload)), *held]
        self._bodies = _body_table(arm, loads, positions)
        up = robot.link_poses(positions)[arm.base][2, :3]
        self._bodies[0, UP : UP + 3] = STANDARD_GRAVITY * up
        self._tables = np.array((self._bodies, self._bodies))
        self._fill_torques = with_fixed_types(fill_torques, self._tables, *np.zeros((4, arm.dof)))

    def has(self, payload: Payload | float) -> bool:
        """Tell whether the payload is a plain number, and the same as this model's."""
        return (
            isinstance(payload, float | int)
            and isinstance(self.payload, type(payload))
            and payload == self.payload
        )

    def torques(self, q: ArrayLike, q_dot: ArrayLike, q_ddot: ArrayLike) -> Array:
        """Check the input, and return what `Arm.torques` does."""
        # The kernel checks plain arrays itself, since `as_array` takes longer than all its work.
        if type(q) is type(q_dot) is type(q_ddot) is ndarray:
            torques = empty(self._dof)
            try:
                if self._fill_torques(self._tables, q, q_dot, q_ddot, torques):
                    return torques
            except TypeError:
                pass
        positions = as_array(q, "q", (self._dof,), (None, self._dof))
        rates = as_array(q_dot, "q_dot", positions.shape)
        changes = as_array(q_ddot, "q_ddot", positions.shape)
        rows = (given.reshape(-1, self._dof) for given in (positions, rates, changes))
        return self.split(*rows).sum(axis=0).reshape(positions.shape)

    def split(self, qs: Array, q_dots: Array, q_ddots: Array) -> Array:
        """Return, as (2, n, dof), the torques that the motion takes and those that gravity takes.

        The input is not checked: each array must be contiguous float64, of shape (n, dof).
        """
        torques = np.empty((2, *qs.shape))
        fill_split_torques(self._bodies, qs, q_dots, q_ddots, np.empty_like(self._bodies), torques)
        return torques


def has_inertias(arm: Chain) -> bool:
    """Tell whether any link that the arm moves has a mass."""
    tree, links = arm.tree, arm.robot.links.values()
    moving = (link for link in links if tree.moved_with[tree.frame_of[link.name]])
    return any(link.inertial and link.inertial.mass > 0 for link in moving)


def _body_table(arm: Chain, loads: list[Load], positions: Mapping[str, float]) -> Array:
    """The kernels' table, with all loads that one joint carries merged into one body."""
    joints, tree = arm.tree.joint_table(positions), arm.tree
    rows = np.array([tree.frame_of[link] for link, _, _ in loads])
    poses = np.array([tree.in_frame[link] @ pose for link, pose, _ in loads])
    masses = np.array([body.mass for _, _, body in loads])
    rotations = poses[:, :3, :3]
    centres = np.einsum("nij,nj->ni", rotations, [body.centre for _, _, body in loads])
    centres += poses[:, :3, 3]
    inertias = rotations @ [body.inertia for _, _, body in loads] @ rotations.transpose(0, 2, 1)

    table = np.zeros((len(joints), COLUMNS))
    table[:, :MASS] = joints
    np.add.at(table[:, MASS], rows, masses)
    shares = masses / np.where(table[:, MASS], table[:, MASS], 1.0)[rows]
    np.add.at(table[:, CENTRE:INERTIA], rows, shares[:, None] * centres)
    offsets = centres - table[rows, CENTRE:INERTIA]  # for the parallel axis theorem
    outer = masses[:, None, None] * offsets[:, :, None] * offsets[:, None]
    inertias += np.trace(outer, axis1=1, axis2=2)[:, None, None] * np.eye(3) - outer
    np.add.at(table[:, INERTIA:], rows, inertias.reshape(-1, 9))
    return table
