"""The 3D scene of the browser view."""
