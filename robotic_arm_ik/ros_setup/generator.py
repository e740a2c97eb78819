"""Runs ROS's own generator on a message package and installs the result in this environment."""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from robotic_arm_ik.ros_setup.packages import MessagePackage
from robotic_arm_ik.ros_setup.workspace import SetupError

PREFIX = Path(sys.prefix)
_LOG_LINES_SHOWN = 25


def require_tools() -> None:
    """Name everything that the build would miss, before it starts."""
    path = _environment()["PATH"]
    compiler = (os.environ.get("CXX") or "c++").split()[0]
    headers = Path(sysconfig.get_path("include"))
    found = {
        "a C++ compiler (apt install g++)": shutil.which(compiler, path=path),
        "make (apt install make)": shutil.which("make", path=path),
        "CMake (pip install cmake)": shutil.which("cmake", path=path),
        "Python's headers (apt install python3-dev)": (headers / "Python.h").is_file(),
        "ROS's generator (the [ros] extra)": importlib.util.find_spec("rosidl_generator_py"),
    }
    if missing := [tool for tool, present in found.items() if not present]:
        raise SetupError(f"generating message packages needs {', '.join(missing)}")


def generate(package: MessagePackage, folder: Path) -> None:
    """Build `package` in the empty `folder`, which is inside the environment, and install it."""
    source, build, staged = folder / "source", folder / "build", folder / "staged"
    package.write_sources(source)
    shutil.copy(Path(__file__).with_name("CMakeLists.txt"), source)
    settings = {
        "PACKAGE": package.name,
        "INTERFACES": ";".join(package.interfaces),
        "DEPENDENCIES": ";".join(package.dependencies),
        "BUILD_TESTING": "OFF",
        "CMAKE_INSTALL_PREFIX": staged,
        "Python3_EXECUTABLE": sys.executable,
        "PYTHON_INSTALL_DIR": "python",
    }
    options = [f"-D{name}={value}" for name, value in settings.items()]
    log = folder / "log.txt"
    _cmake(["-S", str(source), "-B", str(build), "-G", "Unix Makefiles", *options], log)
    _cmake(["--build", str(build), "--parallel", str(len(os.sched_getaffinity(0)))], log)
    _cmake(["--install", str(build)], log)
    _install(package, staged)


def _install(package: MessagePackage, staged: Path) -> None:
    """Move the Python package in last and at once, so that what can be imported is whole."""
    built = staged / "python" / package.name
    installed = Path(sysconfig.get_path("platlib")) / package.name
    package.record(built).write_text(package.layout)
    if installed.exists():
        installed.rename(staged / "outdated")
    for part in ("include", "lib", "share"):
        # Renaming leaves the old library intact for a node that is running on it.
        shutil.copytree(staged / part, PREFIX / part, copy_function=os.replace, dirs_exist_ok=True)
    built.rename(installed)


def _cmake(arguments: list[str], log: Path) -> None:
    with log.open("a") as output:
        finished = subprocess.run(
            ["cmake", *arguments], env=_environment(), stdout=output, stderr=output, check=False
        )
    if finished.returncode:
        ending = log.read_text(errors="replace").splitlines()[-_LOG_LINES_SHOWN:]
        raise SetupError("\n".join([*ending, f"the build failed; its whole output is in {log}"]))


def _environment() -> dict[str, str]:
    return {
        **os.environ,
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
        "AMENT_PREFIX_PATH": str(PREFIX),
        "CMAKE_PREFIX_PATH": str(PREFIX),
        "MAKEFLAGS": "",  # the options of a calling make are not meant for this build
    }
