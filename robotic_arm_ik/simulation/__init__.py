"""The simulated arm, and the loose objects around it."""
