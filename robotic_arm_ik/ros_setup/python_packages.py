"""The Python packages that rosdep cannot bring: whether they work here, and fetching them."""

import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.version import Version

from robotic_arm_ik.base.fetched_packages import import_problem, preferring, root_folder
from robotic_arm_ik.base.numba_loading import import_numba
from robotic_arm_ik.ros_setup.progress import reporting
from robotic_arm_ik.ros_setup.workspace import SetupError, workspace


class Group(NamedTuple):
    """Packages that are fetched together. `requirements` has pip's words for each module."""

    name: str
    purpose: str
    requirements: dict[str, str]


GROUPS = (
    Group("text", "reading files", {"charset_normalizer": "charset-normalizer>=2.0.6"}),
    Group("numba", "compiled kernels", {"numba": "numba>=0.55,<0.69"}),
    Group("mesh", "mesh files", {"trimesh": "trimesh", "collada": "pycollada"}),
    Group("view", "the browser view", {"viser": "viser>=1.1.1,<2"}),
)
_KEPT = ("numpy", "scipy")  # ROS and the system's packages are built against these very versions
_FOR_OLD_NUMPY = ("trimesh<4.5",)  # newer ones claim to work with NumPy 1.21, but fail to import
_LOG_LINES_SHOWN = 8


def problem_of(group: Group) -> str:
    """Say why the group does not work, or give "" if it does.

    A new process tries it, since a failed import cannot be repeated, and may even crash.
    """
    code = f"from {__name__} import _try_group; _try_group({group.name!r})"
    trial = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    if trial.returncode == 0:
        return ""
    return trial.stderr.strip().rpartition("\n")[2] or "importing it crashes Python"


def fetch(group: Group) -> None:
    """Put the group into its folder. That is there only once it is whole."""
    root = Path(root_folder())
    with workspace(root / "drafts") as folder, reporting("fetching"):
        draft, installed = folder / group.name, root / group.name
        _pip_install(list(group.requirements.values()), draft)
        copies = [form.format(name) for name in _KEPT for form in ("{}", "{}.libs", "{}-*-info")]
        for pattern in ("bin", *copies):
            for unwanted in draft.glob(pattern):
                shutil.rmtree(unwanted)
        if installed.exists():
            installed.rename(folder / "outdated")
        draft.rename(installed)


def _pip_install(requirements: list[str], target: Path) -> None:
    """With a target, pip leaves the system alone, and so also runs where that is protected."""
    constraints = target.with_name("constraints.txt")
    kept = [f"{name}=={import_module(name).__version__}" for name in _KEPT]
    is_old = Version(import_module("numpy").__version__) < Version("1.22")
    constraints.write_text("\n".join([*kept, *(_FOR_OLD_NUMPY if is_old else ())]))
    command = [
        *(sys.executable, "-m", "pip", "install", f"--target={target}", "--no-user"),
        *("--only-binary=:all:", f"--constraint={constraints.as_uri()}", "--no-compile"),
        *("--no-input", "--no-warn-conflicts", "--disable-pip-version-check", *requirements),
    ]
    # Its temporary files go where the next run clears them away after an interruption.
    variables = {**os.environ, "TMPDIR": str(target.parent), "PIP_REQUIRE_VIRTUALENV": "0"}
    finished = subprocess.run(command, env=variables, capture_output=True, text=True)
    if finished.returncode:
        ending = finished.stderr.strip().splitlines()[-_LOG_LINES_SHOWN:]
        heading = f"pip could not fetch {' and '.join(requirements)} for {' and '.join(kept)}:"
        raise SetupError("\n    ".join([heading, *ending]))


def _try_group(name: str) -> None:
    """Import a group as the package does. If that fails, exit with the reason."""
    (group,) = (group for group in GROUPS if group.name == name)
    for module, words in group.requirements.items():
        try:
            with preferring(name) if name == "view" else nullcontext():
                imported = import_numba() if module == "numba" else import_module(module)
        except Exception as error:  # a clash between package versions can raise anything
            sys.exit(" ".join(import_problem(error).split()))
        versions = Requirement(words).specifier
        if versions and not versions.contains(imported.__version__, prereleases=True):
            sys.exit(f"{module} {imported.__version__} is installed, but {words} is needed")
