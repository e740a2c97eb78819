"""Waypoint and trajectory files, with one `<name>_format.py` for each format.

To add a format, write such a module with the functions of `registry.FileFormat`, and list its
suffixes here. `plan` then reads it, writes it, and offers it under `--format`.
"""

SUFFIXES = {".csv": "csv", ".json": "json", ".yaml": "yaml", ".yml": "yaml"}
