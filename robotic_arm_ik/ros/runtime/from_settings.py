"""The solver, the limits and the payload that a node's settings ask for."""

import numpy as np

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.payload import Payload
from robotic_arm_ik.planning.planner import default_goal
from robotic_arm_ik.ros.runtime.parameters import Settings


def solver_from_settings(arm: Arm, settings: Settings) -> IKSolver:
    """The IK solver that the parameters ask for, with its kernels compiled."""
    solver = IKSolver(
        arm,
        method=settings.method,
        goal=settings.goal or default_goal(arm),
        position_tolerance=settings.position_tolerance,
        rotation_tolerance=settings.rotation_tolerance,
    )
    solver.warm_up()
    return solver


def limits_from_settings(arm: Arm, settings: Settings) -> Limits:
    """The arm's limits. A parameter replaces a default, but can only lower a stated limit."""
    limits = arm.limits
    for rate in ("velocity", "acceleration", "jerk"):
        given = getattr(settings, f"max_{rate}")
        if len(given) not in (0, 1, arm.dof):
            raise InputError(f"max_{rate} needs 1 or {arm.dof} values, not {len(given)}")
        if given:
            stated = [getattr(arm.robot.joints[name], rate) for name in arm.joint_names]
            limits = limits.replace(**{rate: np.minimum(given, stated)})
    return limits


def payload_from_settings(settings: Settings) -> Payload:
    """The load at the tool. Without a centre and an inertia, it is a point at the tool's origin."""
    centre, inertia = settings.payload_centre, settings.payload_inertia
    return Payload(settings.payload, centre or (0, 0, 0), inertia or (0, 0, 0))
