"""Finds what ships with the code: the folders urdf/, launch/ and config/, and the profiles."""

import pkgutil
from pathlib import Path

DEFAULT_ARM = "industrial_arm"
DEFAULT_PROFILE = "minimum_snap"


def data_folder(name: str) -> Path:
    """Return the folder `name`, whether this is a checkout, a pip install or a colcon install."""
    package = Path(__file__).absolute().parents[1]
    # Editable and symlinked installs lead back to the checkout too.
    checkout = package.resolve().parent
    if (checkout / "package.xml").is_file():
        candidates = [checkout / name]
    else:
        # How far the prefix lies above the code differs by installer and platform.
        candidates = [prefix / "share" / package.name / name for prefix in package.parents]
    for folder in candidates:
        if folder.is_dir():
            return folder
    raise FileNotFoundError(f"the data folder {name!r} of {package} is missing: install it again")


def profile_names() -> tuple[str, ...]:
    """List the motion profiles, the default first. None is imported, so `--help` stays quick."""
    folder = Path(__file__).parents[1] / "trajectory" / "profiles"
    names = [module.name for module in pkgutil.iter_modules([str(folder)])]
    return tuple(sorted(names, key=lambda name: name != DEFAULT_PROFILE))
