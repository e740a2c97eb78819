from robotic_arm_ik.model.parsers.urdf import MAX_JOINTS  # noqa: F401 (released path)
