"""Finds out from an arm's geometry which closed form solves it."""
