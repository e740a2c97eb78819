from robotic_arm_ik.model.parsers.urdf_links import MAX_MAGNITUDE  # noqa: F401 (released path)
