from robotic_arm_ik.model.forward_kinematics import MAX_JOINTS  # noqa: F401 (released path)
