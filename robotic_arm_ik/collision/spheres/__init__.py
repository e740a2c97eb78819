"""The robot as trees of spheres, checked in many configurations at once. They only propose."""
