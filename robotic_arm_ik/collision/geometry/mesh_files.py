"""Reads STL, OBJ, DAE and glTF files with trimesh, after checking what that takes on trust."""

import io
import re
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.base.text_files import as_text, read_bytes
from robotic_arm_ik.base.xml_files import parseable
from robotic_arm_ik.collision.geometry.gltf import plain_gltf

MAX_TRIANGLES = 500_000
MAX_VERTICES = 3 * MAX_TRIANGLES
MAX_MESH_BYTES = 100_000_000
MAX_DAE_ELEMENTS = 100_000

_STL_HEADER, _STL_TRIANGLE = 84, 50  # bytes
_DAE_LOOKS = ("library_images", "library_effects", "library_materials", "bind_material")


def read_mesh(path: Path) -> tuple[Array, IntArray]:
    """Vertices and triangles. As in MoveIt, a DAE's unit counts, and no file's up axis does."""
    suffix = path.suffix.lower().lstrip(".")
    if suffix not in _FORMATS:
        raise FileError(f"{path}: a mesh must be an STL, OBJ, DAE, glTF or GLB file")
    prepare, kind, options = _FORMATS[suffix]
    content = read_bytes(path, MAX_MESH_BYTES)
    try:
        import trimesh

        content, triangles, unit = prepare(content, path)
        if triangles > MAX_TRIANGLES:
            raise ValueError(f"it has more triangles than the limit of {MAX_TRIANGLES}")
        loaded: Any = trimesh.load(
            io.BytesIO(content), kind, force="scene", process=False, **options
        )
        vertices, faces = _flattened(loaded)
    except ImportError as error:
        from robotic_arm_ik.base.fetched_packages import import_advice

        raise FileError(f"{path}: cannot be read, as {import_advice(error)}") from None
    except Exception as error:  # the parsers raise whatever a damaged file leads them into
        raise FileError(f"{path}: cannot be read as {suffix.upper()}: {error}") from None
    return vertices * unit, faces


def _flattened(scene: Any) -> tuple[Array, IntArray]:
    vertices, faces, count, triangles = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0, 0
    for node in scene.graph.nodes_geometry:
        pose, name = scene.graph[node]
        part = scene.geometry[name]
        if len(getattr(part, "faces", ())):
            vertices.append(part.vertices @ pose[:3, :3].T + pose[:3, 3])
            faces.append(part.faces + count)
            count, triangles = count + len(part.vertices), triangles + len(part.faces)
        if triangles > MAX_TRIANGLES:
            raise ValueError(f"it has more triangles than the limit of {MAX_TRIANGLES}")
    return np.concatenate(vertices), np.concatenate(faces)


# Each gives the content for the parser, about how many triangles it has, and its unit in metres.


def _prepare_stl(content: bytes, path: Path) -> tuple[bytes, int, float]:
    count = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
    size = _STL_HEADER + _STL_TRIANGLE * count
    if count > 0 and size <= len(content):
        return content[:size], count, 1.0
    text = as_text(content).lower()
    if "endsolid" not in text.rpartition("vertex")[2]:
        raise ValueError("it is cut short, or is no STL file")
    if re.search(r"vertex\s[^\n]*,", text):
        raise ValueError("it has decimal commas; export it with decimal points")
    return text.encode("ascii", "replace"), text.count("endfacet"), 1.0


def _prepare_obj(content: bytes, path: Path) -> tuple[bytes, int, float]:
    text = as_text(content).replace("\\\n", " ")
    faces, points = (len(re.findall(rf"(?m)^[ \t]*{kind}[ \t]()", text)) for kind in "fv")
    if faces > MAX_TRIANGLES:
        return b"", faces, 1.0
    if points > MAX_VERTICES:
        raise ValueError(f"it has more vertices than the limit of {MAX_VERTICES}")
    lines, vertices = [], 0
    for line in re.findall(r"(?m)^[ \t]*[vf][ \t][^#\n]*", re.sub(r"/\S*", "", text)):
        kind, *values = line.split()
        if kind == "v":
            vertices += 1
            values = [repr(float(values[axis])) for axis in range(3)]
        elif "-" in line:  # counted back from this line, where trimesh counts from the file's end
            values = [str(int(v) + vertices + 1) if v.startswith("-") else v for v in values]
        lines.append(" ".join([kind, *values]))
    return "\n".join(lines).encode() + b"\n", 0, 1.0


def _prepare_dae(content: bytes, path: Path) -> tuple[bytes, int, float]:
    text = parseable(as_text(content))
    if "<!ENTITY" in text:
        raise ValueError("it declares XML entities")
    if text.count("<") - sum(map(text.count, ("</", "<?", "<!"))) > MAX_DAE_ELEMENTS:
        raise ValueError(f"it has more XML elements than the limit of {MAX_DAE_ELEMENTS}")
    root = ElementTree.fromstring(text.strip())
    for element in root.iter():
        # A lost texture or a broken effect is no reason to lose the shape.
        element[:] = [child for child in element if _tag(child) not in _DAE_LOOKS]
    by_url = {f"#{element.get('id')}": element for element in root.iter()}

    @cache
    def triangles(element: ElementTree.Element) -> int:
        """With instances expanded, each of which costs at least as much as a triangle."""
        if _tag(element) in ("triangles", "polylist", "polygons"):
            return int(element.get("count", 0))
        if _tag(element).startswith("instance_"):
            return 1 + triangles(by_url[url]) if (url := element.get("url")) in by_url else 1
        return sum(map(triangles, element))

    unit = root.find("{*}asset/{*}unit")
    metres = 1.0 if unit is None else float(unit.get("meter", 1.0))
    written = sum(_tag(element).startswith("instance_") for element in root.iter())
    count = sum(map(triangles, root.findall("{*}scene"))) - written  # only repeats count
    return ElementTree.tostring(root), count, metres


def _prepare_gltf(content: bytes, path: Path) -> tuple[bytes, int, float]:
    sizes = [len(content)]

    def read_beside(name: str) -> bytes:
        data = read_bytes(path.parent / name, MAX_MESH_BYTES)
        sizes.append(len(data))
        if sum(sizes) > MAX_MESH_BYTES:
            raise ValueError(f"with its buffers it is over the limit of {MAX_MESH_BYTES:,} bytes")
        return data

    return *plain_gltf(content, read_beside), 1.0


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


# By suffix: how the content is prepared, and trimesh's name and options for the result.
_FORMATS = {
    "stl": (_prepare_stl, "stl", {"skip_materials": True}),
    "obj": (_prepare_obj, "obj", {"skip_materials": True}),
    "dae": (_prepare_dae, "dae", {"ignore_broken": False}),
    "gltf": (_prepare_gltf, "gltf", {"skip_materials": True}),
    "glb": (_prepare_gltf, "gltf", {"skip_materials": True}),
}
