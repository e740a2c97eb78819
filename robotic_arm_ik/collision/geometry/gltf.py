"""Reduces a glTF or GLB file to its geometry, and refuses what trimesh would leave out unsaid."""

import json
import struct
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import unquote

from robotic_arm_ik.base.text_files import as_text

_TRIANGLES, _STRIP = 4, 5  # a primitive's mode; lower ones are points and lines
_GEOMETRY = ("asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers")
_ONLY_LOOKS = ("material", "texture", "light")  # in the names of extensions


def plain_gltf(content: bytes, read_beside: Callable[[str], bytes]) -> tuple[bytes, int]:
    """Return a glTF file with its buffers inside and no materials, and its count of triangles.

    `read_beside` reads a buffer's file by its relative path.
    """
    text, binary = _split_glb(content) if content.startswith(b"glTF") else (content, b"")
    document = json.loads(as_text(text), parse_float=_whole_as_int)
    needed = [*document.get("extensionsRequired", ())]
    needed += [name for name in document.get("extensionsUsed", ()) if "instancing" in name]
    if unknown := [name for name in needed if not any(word in name for word in _ONLY_LOOKS)]:
        raise ValueError(f"it needs the extension {unknown[0]}; export it without that")
    document = {key: document[key] for key in _GEOMETRY if key in document}
    for buffer in document.get("buffers", ()):
        if not (uri := buffer.get("uri", "")).startswith("data:"):
            data = read_beside(unquote(uri)) if uri else binary
            buffer["uri"] = "data:application/octet-stream;base64," + b64encode(data).decode()
    meshes = [_keep_triangles(mesh, document["accessors"]) for mesh in document.get("meshes", ())]

    @cache
    def triangles(index: int) -> int:
        node = document["nodes"][index]
        node.pop("camera", None)
        own = meshes[node["mesh"]] if "mesh" in node else 0
        return own + sum(map(triangles, node.get("children", ())))

    if not document.get("scenes"):
        raise ValueError("it has no scene")
    count = sum(map(triangles, document["scenes"][document.get("scene", 0)].get("nodes", ())))
    return json.dumps(document).encode(), count


def _whole_as_int(text: str) -> float:
    """glTF allows an index or a count to be written as 12.0."""
    return int(number) if (number := float(text)).is_integer() else number


def _split_glb(content: bytes) -> tuple[bytes, bytes]:
    """The JSON chunk and the binary one."""
    version, length, json_length = struct.unpack_from("<3I", content, 4)
    if version != 2 or length > len(content):
        raise ValueError("it is cut short, or is not of version 2")
    return content[20 : 20 + json_length], content[28 + json_length : length]


def _keep_triangles(mesh: dict[str, Any], accessors: list[Any]) -> int:
    """Strip a mesh of all but its surfaces, and count their triangles."""
    kept, count = [], 0
    for primitive in mesh["primitives"]:
        if (mode := primitive.get("mode", _TRIANGLES)) < _TRIANGLES:
            continue
        points = primitive["attributes"]["POSITION"]
        corners = primitive.get("indices", points)
        if mode > _STRIP or any("sparse" in accessors[index] for index in (points, corners)):
            raise ValueError("it has triangle fans or sparse accessors; export plain triangles")
        indices = {"indices": corners} if "indices" in primitive else {}
        kept.append({"attributes": {"POSITION": points}, "mode": mode, **indices})
        size = accessors[corners]["count"]
        count += size // 3 if mode == _TRIANGLES else size - 2
    mesh["primitives"] = kept
    return count
