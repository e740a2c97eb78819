from robotic_arm_ik.formats.trajectory_export import MAX_SAMPLES  # noqa: F401 (released path)
