"""Outputs that send a controller whole trajectories. Each is a `base.ControllerOutput`."""
