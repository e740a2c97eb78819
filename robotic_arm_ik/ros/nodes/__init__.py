"""The nodes: one module for each executable, and the parts of `sim_arm`."""
