"""The parts of moveit_bridge. Only the modules in this folder need moveit_msgs."""

SRDF = "robot_description_semantic"  # the topic, and the parameter
GENERATED_SRDF = "<!-- robotic_arm_ik was given no SRDF, and wrote this one. -->\n"
