"""What the commands share, and the parts of them that need NumPy and the core."""
