from robotic_arm_ik.collision.geometry.layout import MAX_CARRIED_SOLIDS  # noqa: F401 (released path)
