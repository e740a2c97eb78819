"""Moves the joints of any group through its own controller, one controller at a time."""
