"""What a move is to reach. A new kind of goal is one subclass of `Goal` in this folder."""
