"""The plain colours of a DAE file's parts, which the collision checker's reader leaves out."""

import io
from pathlib import Path
from typing import Any

import trimesh

Color = tuple[int, int, int]

_GAMMA = 2.2


def part_colors(path: Path) -> list[tuple[int, Color | None]]:
    """For a file that `read_mesh` took: each part's count of triangles and colour, in its order."""
    if path.suffix.lower() != ".dae":
        return []
    try:
        scene: Any = trimesh.load(io.BytesIO(path.read_bytes()), "dae", force="scene")
        parts = [scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry]
        return [(len(part.faces), _color(part)) for part in parts]
    except Exception:  # broken materials cost only the colours
        return []


def _color(part: Any) -> Color | None:
    rgba = getattr(getattr(part.visual, "material", None), "baseColorFactor", None)
    if rgba is None:
        return None
    red, green, blue = (round(255 * (int(linear) / 255) ** (1 / _GAMMA)) for linear in rgba[:3])
    return red, green, blue
