"""Finds the Python packages that `robotic-arm-ik setup` has fetched, in one folder for each group.

Every start runs this module, so it imports little. Files under a kernel import it inside a
function, which keeps it out of the key of the kernels' cache.
"""

import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

SETUP_ADVICE = "run `robotic-arm-ik setup`"


def root_folder() -> str:
    """The folder of this user and this interpreter. What is in it matches that one's NumPy."""
    data = os.environ.get("XDG_DATA_HOME", "")
    if not os.path.isabs(data):
        data = os.path.expanduser(os.path.join("~", ".local", "share"))
    key = f"{sys.implementation.cache_tag}-{zlib.crc32(os.fsencode(sys.prefix)):08x}"
    return os.path.join(data, "robotic_arm_ik", key)


def append_to_path() -> None:
    """Make the readers of text and meshes importable, behind all that is installed."""
    for group in ("text", "mesh"):
        folder = os.path.join(root_folder(), group)
        if os.path.isdir(folder) and folder not in sys.path:
            sys.path.append(folder)


@contextmanager
def preferring(group: str) -> Iterator[None]:
    """In this block, import from the group's folder first: what is installed did not work."""
    folder = os.path.join(root_folder(), group)
    if not os.path.isdir(folder):
        yield
        return
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        sys.path.remove(folder)


def import_problem(error: Exception) -> str:
    """Say why an import failed, such as "the Python package trimesh is not installed"."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"the Python package {error.name.partition('.')[0]} is not installed"
    return f"an import failed ({type(error).__name__}: {error})"


def import_advice(error: Exception) -> str:
    """Say why an import failed, and what cures that."""
    return f"{import_problem(error)}: {SETUP_ADVICE}"
