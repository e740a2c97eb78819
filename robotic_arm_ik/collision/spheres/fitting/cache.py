"""Keeps fitted sphere trees on disk, by a hash of the surface and of the code that fits them."""

import hashlib
import os
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZipFile

import numpy as np

from robotic_arm_ik.base.jit.source_digest import source_digest
from robotic_arm_ik.collision.geometry.layout import Table
from robotic_arm_ik.collision.geometry.solids import Solids
from robotic_arm_ik.collision.spheres.fitting import sphere_tree
from robotic_arm_ik.collision.spheres.fitting.surface import surface_of

MAX_FILES = 2000  # of at most 35 kB each


def cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "robotic_arm_ik", "spheres")


def sphere_tree_of(solids: Solids) -> Table:
    """Return a body's sphere tree, in the body's frame. It is fitted only if it is not on disk."""
    triangles = surface_of(solids)
    fitter = source_digest(Path(sphere_tree.__file__)).encode()
    file = cache_folder() / f"{hashlib.sha256(fitter + triangles.tobytes()).hexdigest()[:32]}.npz"
    # Proofs rest on these spheres. Only reading the whole member tests the archive's checksum.
    with suppress(Exception), ZipFile(file) as archive:
        return np.load(BytesIO(archive.read("tree.npy")))
    tree = sphere_tree.fit_sphere_tree(triangles)
    with suppress(OSError):  # a full or read-only disk only costs time
        _save(tree, file)
    return tree


def _save(tree: Table, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        np.savez(draft, tree=tree)
    os.replace(draft.name, file)
    for old in sorted(file.parent.iterdir(), key=os.path.getmtime)[:-MAX_FILES]:
        old.unlink()
