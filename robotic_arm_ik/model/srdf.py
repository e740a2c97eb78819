from robotic_arm_ik.model.parsers.srdf import MAX_GROUPS  # noqa: F401 (released path)
