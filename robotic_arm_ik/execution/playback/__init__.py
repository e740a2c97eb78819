"""Where the controller is on the curves that it was sent, and where they can be replaced."""
