"""Depth cameras: their clouds become an obstacle of the scene."""
