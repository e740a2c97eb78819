from robotic_arm_ik.planning.validation import MAX_MOVE_SECONDS  # noqa: F401 (released path)
