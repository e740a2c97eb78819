"""Builds the meshes that messages bring, the large ones in a process of their own.

Parsing a file or building a large tree holds the GIL for too long at a time.
"""

import hashlib
import os
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.model.parsers.packages import find_file
from robotic_arm_ik.ros.runtime.helper_process import HelperProcess

_MOST_TRIANGLES_BUILT_HERE = 5000

# A publisher may send the same mesh over and over. It is built once, while any scene holds it.
_built: WeakValueDictionary[Hashable, Mesh] = WeakValueDictionary()
_helper = HelperProcess("builds meshes", niceness=5)


def built_mesh(mesh: Mesh) -> Mesh:
    """An equal mesh whose tables are ready."""
    key = hashlib.sha1(mesh.vertices.data).digest(), hashlib.sha1(mesh.triangles.data).digest()
    if (known := _built.get(key)) is None:
        is_small = len(mesh.triangles) <= _MOST_TRIANGLES_BUILT_HERE
        build = _build if is_small else partial(_helper.call, _build)
        known = _built[key] = build(Mesh, mesh.vertices, mesh.triangles)
    return known


def built_mesh_file(address: str, scale: tuple[float, ...]) -> Mesh:
    """As `Mesh.from_file`, with the tables ready."""
    path = find_file(address, Path.cwd())
    key = path, os.path.getmtime(path), scale
    if (known := _built.get(key)) is None:
        known = _built[key] = _helper.call(_build, Mesh.from_file, address, scale)
    return known


def warm_up() -> None:
    """Imports what building a mesh needs, which must not happen in the middle of a move."""
    _build(Mesh, np.eye(3), [(0, 1, 2)])


def _build(make: Callable[..., Mesh], *arguments: Any) -> Mesh:
    mesh = make(*arguments)
    _ = mesh.tables
    return mesh
