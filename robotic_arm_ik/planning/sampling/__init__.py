"""The search for a way around obstacles: RRT-Connect on spheres, and its simplifier."""
