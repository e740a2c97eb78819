"""The ways in which commands reach an arm: one module for each value of the parameter `output`.

A new way is a new module in `trajectories` or `setpoints`, with a class named `Output`.
"""
