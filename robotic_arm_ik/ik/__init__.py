"""Inverse kinematics for any arm."""

from robotic_arm_ik.ik.result import IKBatch, IKResult
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.ik.velocity import joint_velocities, manipulability

__all__ = ["IKBatch", "IKResult", "IKSolver", "joint_velocities", "manipulability"]
