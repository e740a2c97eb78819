"""The parts of a planning scene as MoveIt has them: objects, octomaps, the matrix and frames."""
