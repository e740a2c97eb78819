"""The panels beside the 3D scene: controls, the status and plots."""
