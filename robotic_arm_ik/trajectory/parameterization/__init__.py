"""Time parameterization: choosing the speed along a path whose shape is given."""
