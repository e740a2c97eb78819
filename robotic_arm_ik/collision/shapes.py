from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH  # noqa: F401 (released path)
