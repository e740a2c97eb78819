"""How commands reach an arm and its gripper."""
