from robotic_arm_ik.execution.tolerances import ExecutionTolerances as Rules  # noqa: F401
