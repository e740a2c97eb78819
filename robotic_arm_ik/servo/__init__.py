"""One safe step at a time toward a twist, a pose or joint velocities."""

from robotic_arm_ik.servo.servo import Servo, ServoStep
from robotic_arm_ik.servo.status import ServoStatus

__all__ = ["Servo", "ServoStatus", "ServoStep"]
