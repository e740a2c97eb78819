from robotic_arm_ik.planning.cartesian.ik_tracking import MAX_SAMPLES  # noqa: F401 (released path)
