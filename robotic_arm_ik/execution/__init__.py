"""The one owner of the arm's motion: it sends the commands, watches the arm and stops it."""
