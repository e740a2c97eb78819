"""Outputs that stream a driver one position after another. Each is a `base.StreamOutput`."""
