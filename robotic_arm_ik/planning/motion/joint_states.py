from robotic_arm_ik.execution.joint_states import JointStates as JointStates
