"""What must hold at a goal or along a path. A new kind is one subclass of `Constraint` here."""
