from robotic_arm_ik.model.parsers.urdf_joints import MAX_MIMIC_DEPTH  # noqa: F401 (released path)
