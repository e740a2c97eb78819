"""The planning scene as MoveIt has it: its messages read and written, and its frames."""
