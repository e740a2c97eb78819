from robotic_arm_ik.model.parsers.xacro_expansion import MAX_MACRO_CALLS  # noqa: F401 (released path)
