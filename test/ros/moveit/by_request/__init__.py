"""In place of move_group, request by request, on one graph with an SRDF and joint limits."""
