"""Plots, and the browser view."""
