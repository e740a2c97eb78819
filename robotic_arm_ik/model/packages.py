"""Finds ROS packages, and the files that descriptions name, without importing ROS."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from robotic_arm_ik.base.errors import FileError


def find_package(name: str, near: Path | None) -> Path:
    """A package's share folder, or its source folder at or beside a folder above `near`."""
    return _first_existing(f"package {name!r}", list(_package_folders(name, near)))


def find_file(address: str, near: Path | None) -> Path:
    """The file at a package://, file:// or plain path, relative ones starting at `near`."""
    if address.startswith("package://"):
        package, _, inside = address.removeprefix("package://").partition("/")
        folders = list(_package_folders(package, near))
        if near is not None:  # a description that was copied out of its package with its meshes
            folders += [near, near.parent]
        return _first_existing(address, [folder / inside for folder in folders])
    path = address.removeprefix("file://")
    return _first_existing(address, [(near or Path()) / name for name in (path, unquote(path))])


def _package_folders(name: str, near: Path | None) -> Iterator[Path]:
    for prefix in _search_path("AMENT_PREFIX_PATH"):
        yield prefix / "share" / name
    for folder in _search_path("ROS_PACKAGE_PATH"):
        yield folder if folder.name == name else folder / name
    for folder in (near, *near.parents) if near else ():
        yield folder if _is_package(folder, name) else folder / name


def _is_package(folder: Path, name: str) -> bool:
    manifest = folder / "package.xml"
    if not os.path.isfile(manifest):
        return folder.name == name
    pattern = rf"<name>\s*{re.escape(name)}\s*</name>"
    return re.search(pattern, manifest.read_text(errors="replace")) is not None


def _search_path(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _first_existing(what: str, candidates: list[Path]) -> Path:
    for candidate in candidates:
        if os.path.exists(candidate):
            return candidate
    looked = ", ".join(dict.fromkeys(map(str, candidates))) or "no folder"
    raise FileError(
        f"{what} was not found; source its workspace, or add the folder above the package to "
        f"ROS_PACKAGE_PATH. Looked in: {looked}"
    )
