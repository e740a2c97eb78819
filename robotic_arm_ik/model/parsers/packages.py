"""Finds ROS packages, and the files that descriptions name, without importing ROS."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from robotic_arm_ik.base.errors import FileError

_PACKAGE_NAME = re.compile(r"<name>\s*([\w-]+)\s*</name>")


def find_package(name: str, near: Path | None) -> Path:
    """A package's share folder, or its source folder in the workspace around `near`."""
    return _first_existing(f"package {name!r}", _package_folders(name, near))


def find_file(address: str, near: Path | None) -> Path:
    """The file at a package://, file:// or plain path, relative ones starting at `near`."""
    if address.startswith("package://"):
        package, _, inside = address.removeprefix("package://").partition("/")
        copied_out = [near, near.parent] if near else []  # a description with its meshes
        folders = chain(_package_folders(package, near), copied_out)
        return _first_existing(address, (folder / inside for folder in folders))
    path = address.removeprefix("file://")
    return _first_existing(address, [(near or Path()) / name for name in (path, unquote(path))])


def _package_folders(name: str, near: Path | None) -> Iterator[Path]:
    yield from (prefix / "share" / name for prefix in _search_path("AMENT_PREFIX_PATH"))
    listed = _search_path("ROS_PACKAGE_PATH")
    above = [near, *near.parents] if near else []
    for folder in (*listed, *above):
        yield from (place for place in (folder, folder / name) if _declared_name(place) == name)
    # Other packages of the same repository and workspace, whatever their folders are called.
    own = next((folder for folder in above if _declared_name(folder)), None)
    for folder in (*listed, *(list(own.parents)[:2] if own else ())):
        with suppress(OSError):
            manifests = [*folder.glob("*/package.xml"), *folder.glob("*/*/package.xml")]
            yield from (m.parent for m in sorted(manifests) if _declared_name(m.parent) == name)
    for folder in (*listed, *above):  # a copy without its package.xml
        yield folder if folder.name == name else folder / name


def _declared_name(folder: Path) -> str:
    try:
        found = _PACKAGE_NAME.search((folder / "package.xml").read_text("utf-8", "replace"))
    except (OSError, ValueError):
        return ""
    return found[1] if found else ""


def _search_path(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _first_existing(what: str, candidates: Iterable[Path]) -> Path:
    looked: dict[str, None] = {}
    for candidate in candidates:
        if os.path.exists(candidate):
            return candidate
        looked[str(candidate)] = None
    raise FileError(
        f"{what} was not found; source its workspace, or add the folder above the package to "
        f"ROS_PACKAGE_PATH. Looked in: {', '.join(looked) or 'no folder'}"
    )
