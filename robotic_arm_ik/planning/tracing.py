"""The released name of a limit that is now in `cartesian.ik_tracking`."""

from robotic_arm_ik.planning.cartesian.ik_tracking import MAX_SAMPLES as MAX_SAMPLES
