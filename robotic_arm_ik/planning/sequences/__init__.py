"""Several moves as one: their steps, the blends between them, and the timing of the whole."""
