"""The cache as users meet it: new processes on a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import robotic_arm_ik
from robotic_arm_ik.base.fetched_packages import root_folder
from robotic_arm_ik.base.jit import COMPILED

needs_numba = pytest.mark.skipif(not COMPILED, reason="there is no cache without Numba")

CALLEE = """
from robotic_arm_ik.base.jit import inlined

@inlined
def factor():
    return 2.0
"""
CALLER = """
from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.base.callee import factor

@kernel
def scaled(x):
    return factor() * x
"""
CALL = "from robotic_arm_ik.base.caller import scaled; print(scaled(21.0))"
KINEMATICS = """
from robotic_arm_ik import Arm, lie
arm = Arm.from_urdf("cobot")
print(*lie.log(arm.fk([0.3] * 7)), *arm.jacobian([0.3] * 7).ravel())
"""


@pytest.fixture
def install(tmp_path):
    package = tmp_path / "robotic_arm_ik"
    source = Path(robotic_arm_ik.__file__).parent
    shutil.copytree(source / "base", package / "base", ignore=shutil.ignore_patterns("__pycache__"))
    (package / "model").mkdir()
    for name in ("__init__.py", "model/__init__.py", "model/self_collision.py"):
        shutil.copy(source / name, package / name)
    (package / "base" / "callee.py").write_text(CALLEE)
    (package / "base" / "caller.py").write_text(CALLER)
    return tmp_path


def start(folder, code=CALL, **variables):
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **variables}
    environment["XDG_DATA_HOME"] = str(Path(root_folder()).parents[1])  # Numba may be in there
    environment.pop("NUMBA_CACHE_DIR", None)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code], cwd=folder, env=environment, **pipes)


def answer(process):
    """What the kernel gave, and whether the process said that it compiled."""
    out, err = process.communicate(timeout=200)
    assert process.returncode == 0, err
    return float(out), "compiling" in err


@needs_numba
def test_a_kernel_is_compiled_again_only_when_it_has_to_be(install):
    assert answer(start(install)) == (42, True)
    assert answer(start(install)) == (42, False)
    (install / "robotic_arm_ik/base/callee.py").write_text(CALLEE.replace("2.0", "3.0"))
    assert answer(start(install)) == (63, True)
    entries = list(install.rglob("*.nb?"))
    assert len(entries) == 2  # an index and its code: the old ones are gone
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:50])
    assert answer(start(install)) == (63, True)


@needs_numba
def test_several_processes_fill_one_empty_cache(install):
    processes = [start(install) for _ in range(3)]
    assert [answer(process)[0] for process in processes] == [42] * 3
    assert answer(start(install)) == (42, False)


@needs_numba
def test_a_read_only_install_caches_in_the_home_folder_or_not_at_all(install):
    # A file in the folder's place stops even root, whom permissions would not.
    blocked = install / "robotic_arm_ik/base/__pycache__"
    blocked.touch()
    home = {"HOME": str(install / "home"), "XDG_CACHE_HOME": str(install / "home/cache")}
    assert answer(start(install, **home)) == (42, True)
    assert answer(start(install, **home)) == (42, False)
    assert answer(start(install, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)))[0] == 42


def test_without_numba_there_is_one_warning_and_the_same_answer(capsys):
    exec(KINEMATICS, {})
    expected = [float(word) for word in capsys.readouterr().out.split()]
    hidden = "import sys; sys.modules['numba'] = None" + KINEMATICS
    folder = Path(robotic_arm_ik.__file__).parents[1]
    out, err = start(folder, hidden, NUMBA_DISABLE_JIT="0").communicate(timeout=200)
    assert [float(word) for word in out.split()] == pytest.approx(expected, abs=1e-13)
    assert err.count("numba is not installed: run `robotic-arm-ik setup`") == 1


@needs_numba
@pytest.mark.parametrize(
    ("removal", "warns"),
    [
        ("del numba.core.caching.IndexDataCacheFile", True),
        ("del numba.core.caching.Cache.__init__", True),
        ("del numba.core.caching.Cache._load_overload", False),
        ("del numba.core.cpu.CPUTargetOptions.__base__.forceinline", False),
    ],
)
def test_without_a_private_interface_of_numba_the_answer_is_the_same(install, removal, warns):
    load = "from robotic_arm_ik.base.numba_loading import import_numba; import_numba()"
    code = f"{load}; import numba.core.caching, numba.core.cpu; {removal}; {CALL}"
    out, err = start(install, code).communicate(timeout=200)
    assert out == "42.0\n", err
    assert err.count("lacks an interface") == warns


def test_only_one_module_imports_the_inside_of_numba():
    package = Path(robotic_arm_ik.__file__).parent
    inside = re.compile(rb"^\s*(from|import) numba\.(?!extending\b)", re.MULTILINE)  # public
    users = [path.name for path in package.rglob("*.py") if inside.search(path.read_bytes())]
    assert users == ["numba_internals.py"]


@needs_numba
@pytest.mark.skipif(sys.platform == "win32", reason="it has no such locks")
def test_of_processes_that_start_together_only_one_compiles(install):
    answers = [answer(process) for process in [start(install) for _ in range(3)]]
    assert sorted(answers) == [(42, False), (42, False), (42, True)]
