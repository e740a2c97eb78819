"""SO(3) and SE(3). A twist is (ω, v); a pose is a 4×4 matrix."""

from robotic_arm_ik.lie.groups import adjoint, exp, inverse, log
from robotic_arm_ik.lie.poses import pose, quaternion, rpy
from robotic_arm_ik.lie.twists import convert_twist

__all__ = ["adjoint", "convert_twist", "exp", "inverse", "log", "pose", "quaternion", "rpy"]
