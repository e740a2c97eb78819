"""`setup`, with the real pip on a folder of small wheels, and what is said without a package."""

import os
import re
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy

from robotic_arm_ik.base.fetched_packages import preferring, root_folder
from robotic_arm_ik.ros_setup import python_packages
from robotic_arm_ik.ros_setup.python_packages import GROUPS, Group, fetch
from robotic_arm_ik.ros_setup.workspace import SetupError

ROOT = Path(__file__).parents[2]
EXAMPLE = Group("mesh", "an example", {"example": "example"})


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Puts a wheel into the only place where pip looks."""
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "my data"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", wheels.as_uri())

    def publish(name, version, *needs):
        fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        fields += [f"Requires-Dist: {need}" for need in needs]
        about = f"{name}-{version}.dist-info"
        with zipfile.ZipFile(wheels / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}/__init__.py", f"__version__ = {version!r}")
            wheel.writestr(f"{about}/METADATA", "\n".join(fields))
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{about}/RECORD", "")

    return publish


def python(code, *arguments):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def contents(folder):
    return sorted(path.name for path in Path(root_folder(), folder).iterdir())


def test_the_version_for_our_numpy_is_fetched_and_only_this_package_finds_it(publish, monkeypatch):
    monkeypatch.setenv("PIP_USER", "1")  # settings that people have
    monkeypatch.setenv("PIP_REQUIRE_VIRTUALENV", "1")
    publish("numpy", np.__version__)
    publish("numpy", "99")
    publish("scipy", scipy.__version__)
    publish("example", "1", "numpy", "scipy")
    publish("example", "2", "numpy>=99")
    fetch(EXAMPLE)
    assert contents("mesh") == ["example", "example-1.dist-info"]
    assert python("import robotic_arm_ik, example; print(example.__version__)").stdout == "1\n"
    assert "No module named 'example'" in python("import example").stderr


def test_a_failure_keeps_what_is_there_and_the_next_run_tidies_up(publish):
    publish("example", "1")
    fetch(EXAMPLE)
    newer = EXAMPLE._replace(requirements={"example": "example>1"})
    with pytest.raises(SetupError, match=r"(?s)could not fetch example>1 for numpy==.*No matching"):
        fetch(newer)
    assert contents("mesh") == ["example", "example-1.dist-info"]
    publish("example", "2")
    fetch(newer)
    assert contents("mesh") == ["example", "example-2.dist-info"]
    assert contents("") == ["drafts.lock", "mesh"]


@pytest.fixture
def spoil(tmp_path, monkeypatch):
    """Hides an installed package from child processes behind a module with this code."""
    (tmp_path / "spoilt").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "spoilt"), prepend=os.pathsep)
    return lambda name, code: (tmp_path / "spoilt" / f"{name}.py").write_text(code)


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("__version__ = '3.0'", ""),
        ("__version__ = '1.4'", "charset_normalizer 1.4 is installed, but charset-normalizer>=2"),
        ("import gone", "the Python package gone is not installed"),
        ("raise ValueError('wrong\\nsize')", "an import failed (ValueError: wrong size)"),
        (f"import os; os.kill(os.getpid(), {signal.SIGTERM:d})", "importing it crashes Python"),
    ],
)
def test_a_package_that_does_not_work_counts_as_missing(spoil, code, problem):
    spoil("charset_normalizer", code)
    found = python_packages.problem_of(GROUPS[0])
    assert found.startswith(problem) and bool(found) == bool(problem)


def test_the_command_cures_a_broken_package_though_the_others_fail(publish, spoil):
    for name in ("charset_normalizer", "numba", "trimesh", "viser"):
        spoil(name, "raise ImportError('for another NumPy')")
    publish("numba", "0.60")
    publish("numba", "0.99")
    ended = python("from robotic_arm_ik.cli.main import main; raise SystemExit(main(['setup']))")
    assert ended.returncode == 1
    assert ended.stderr.endswith("Not ready: reading files, mesh files, the browser view.\n")
    assert contents("numba") == ["numba", "numba-0.60.dist-info"]


def test_a_preferred_folder_is_first_only_in_its_block(publish):
    folder, before = Path(root_folder(), "view"), list(sys.path)
    folder.mkdir(parents=True)
    with preferring("view"):
        assert sys.path == [str(folder), *before]
    assert sys.path == before


def test_numba_does_not_see_coverage_and_the_user_still_does(spoil):
    spoil("coverage", "version = 'mine'")
    spoil("numba", "try: import coverage\nexcept ImportError: pass\nelse: coverage.types.Tracer")
    load = "from robotic_arm_ik.base.numba_loading import import_numba; import_numba()"
    for first in ("pass", "import coverage"):
        ended = python(f"{first}; {load}; import coverage; print(coverage.version)")
        assert ended.stdout == "mine\n", ended.stderr


@pytest.mark.parametrize(
    ("package", "line"), [("charset_normalizer", "inspect cobot"), ("viser", "view cobot")]
)
def test_a_command_names_what_it_lacks_and_the_cure(package, line):
    code = f"import sys; sys.modules[{package!r}] = None; import robotic_arm_ik.cli.main as cli"
    ended = python(f"{code}; sys.exit(cli.main(sys.argv[1:]))", *line.split())
    assert ended.returncode == 2
    assert f"{package} is not installed: run `robotic-arm-ik setup`" in ended.stderr


def test_setup_fetches_the_versions_that_pip_would():
    declared = (ROOT / "setup.py").read_text()
    for group in GROUPS:
        for words in group.requirements.values():
            assert re.search(f'"{re.escape(words)}[";]', declared), words


def test_rosdep_and_setup_bring_all_that_is_imported():
    files = [*ROOT.glob("robotic_arm_ik/**/*.py"), *ROOT.glob("launch/*.py")]
    statement = re.compile(r"^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)[\w.]* import )", re.M)
    imported = {"".join(m) for file in files for m in statement.findall(file.read_text("utf-8"))}
    keys = ElementTree.parse(ROOT / "package.xml").iter("exec_depend")
    brought = {key.text.removeprefix("python3-") for key in keys}
    brought |= {module for group in GROUPS for module in group.requirements}
    brought |= {"llvmlite", "websockets"}  # with Numba and viser
    assert imported - brought - sys.stdlib_module_names == {"robotic_arm_ik"}
