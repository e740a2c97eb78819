"""Planning for the named groups of an SRDF, as MoveIt requests ask for it."""
