"""Closed forms, recognised from the geometry and built from a few shared subproblems."""
