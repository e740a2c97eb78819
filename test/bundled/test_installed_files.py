"""What is installed, and whether the code finds it there."""

import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def data_folder_of_copy(site_packages):
    """`data_folder`, as it behaves when the package is installed in `site_packages`."""
    copy = site_packages / "robotic_arm_ik" / "base" / "resources.py"
    copy.parent.mkdir(parents=True)
    shutil.copy(ROOT / "robotic_arm_ik" / "base" / "resources.py", copy)
    return runpy.run_path(str(copy))["data_folder"]


@pytest.mark.parametrize(
    "site_packages",
    ["lib/python3.12/site-packages", "local/lib/python3.10/dist-packages", "Lib/site-packages", ""],
    ids=["pip and colcon", "Debian", "Windows", "pip --target"],
)
def test_data_is_found_under_the_prefix(tmp_path, site_packages):
    folder = tmp_path / "share" / "robotic_arm_ik" / "urdf"
    folder.mkdir(parents=True)
    assert data_folder_of_copy(tmp_path / site_packages)("urdf") == folder


def test_missing_data_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="'urdf'"):
        data_folder_of_copy(tmp_path)("urdf")


def test_a_wheel_holds_every_file_of_the_package_and_its_data(tmp_path):
    pytest.importorskip("setuptools", minversion="70.1", reason="it cannot build wheels alone")
    source = tmp_path / "source"
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "install", "log")
    shutil.copytree(ROOT, source, ignore=leftovers)
    code = [file.relative_to(source) for file in source.glob("robotic_arm_ik/**/*.*")]
    data = [
        "share/robotic_arm_ik" / file.relative_to(source)
        for folder in ("config", "launch", "urdf")
        for file in source.glob(f"{folder}/**/*.*")
    ]

    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)

    (wheel,) = source.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {Path(name.split(".data/data/")[-1]) for name in archive.namelist()}
    assert {*code, *data} - held == set()
