"""The life of a running move. `Motion` is the only thing that commands the arm."""
