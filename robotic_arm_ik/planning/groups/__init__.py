"""Planning in MoveIt's terms: named groups, whole-robot states, and goals given as constraints."""
