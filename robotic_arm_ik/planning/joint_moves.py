"""The released name of a limit that is now in `validation`."""

from robotic_arm_ik.planning.validation import MAX_MOVE_SECONDS as MAX_MOVE_SECONDS
