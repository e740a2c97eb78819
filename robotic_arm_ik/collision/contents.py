from robotic_arm_ik.collision.state import MAX_SHAPES  # noqa: F401 (released path)
