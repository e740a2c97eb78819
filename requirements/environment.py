"""A virtual environment that is filled step by step, each step once. Standard library only."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

REQUIREMENTS = Path(__file__).resolve().parent
ROOT = REQUIREMENTS.parent
VENV = ROOT / ".venv"
SECONDS_BETWEEN_REPORTS = 10
PINNED = f"--constraint={REQUIREMENTS / 'pins.txt'}"


def listed(*names: str) -> list[str]:
    """pip's arguments for the lists `requirements/<name>.txt`."""
    return [f"--requirement={REQUIREMENTS / name}.txt" for name in names]


def project(*extras: str) -> tuple[str, ...]:
    """pip's arguments for this checkout, installed in place."""
    return "--no-build-isolation", "--editable", f".[{','.join(extras)}]" if extras else "."


def run(*command: str | Path, show_time: bool = False, **variables: str) -> None:
    """Run a command in the checkout; if it fails, exit with its code."""
    variables = {**os.environ, **variables}
    # The ROS wheels set this mark once they have prepared a process for their own environment.
    variables.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)
    start = time.monotonic()
    with subprocess.Popen(command, cwd=ROOT, env=variables) as process:
        while process.returncode is None:
            try:
                process.wait(SECONDS_BETWEEN_REPORTS if show_time else None)
            except subprocess.TimeoutExpired:
                print(f"  still at it, {time.monotonic() - start:.0f} s", flush=True)
    if process.returncode:
        raise SystemExit(process.returncode)


@contextmanager
def in_background(*command: str | Path) -> Iterator[None]:
    """Run a command beside the block, and wait for it after. Its failure is no error."""
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        except BaseException:
            process.kill()
            raise
        if process.poll() is None:
            print("==> Compiling the kernels (once)", flush=True)


class Environment:
    """Finished steps leave a stamp in the folder, so a rerun does only what is left."""

    def __init__(self, folder: Path, interpreter: str, *, system_packages: bool = False) -> None:
        self.python = folder / "bin" / "python"
        self._folder = folder
        self._stamps = folder / "stamps"
        self._made_here = folder / "made-by-make"  # one that the user made is never emptied
        options = ["--system-site-packages"] if system_packages else []
        interpreter = os.path.realpath(interpreter)  # it may be a link inside this very folder
        basis = "\n".join([str(folder), interpreter, *options])
        stamp = self._stamps / "basis"
        if not _says(stamp, basis):
            self._create(interpreter, options)
            stamp.write_text(basis)

    def install(self, what: str, *arguments: str) -> bool:
        """Run `pip install`, unless it has succeeded with these inputs. Return whether it ran."""
        inputs = [ROOT / "setup.py", ROOT / "package.xml", *sorted(REQUIREMENTS.glob("*.txt"))]
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in inputs)).hexdigest()
        stamp = self._stamps / hashlib.sha256(repr(arguments).encode()).hexdigest()
        if _says(stamp, digest):
            return False
        print(f"==> Installing {what}", flush=True)
        self._forget_half_installed()
        self._pip(*arguments)
        stamp.write_text(digest)
        return True

    def _create(self, interpreter: str, options: list[str]) -> None:
        if subprocess.call([interpreter, "-c", "import ensurepip"], stderr=subprocess.DEVNULL):
            raise SystemExit(f"{interpreter} lacks ensurepip: sudo apt install python3-venv")
        print(f"==> Making {self._folder.relative_to(ROOT)} with {interpreter}", flush=True)
        if self._made_here.exists():
            self._empty()
        self._stamps.mkdir(parents=True, exist_ok=True)
        if not self.python.exists():
            self._made_here.touch()
        run(interpreter, "-m", "venv", *options, self._folder)
        self._pip(PINNED, *listed("installer"))

    def _empty(self) -> None:
        """The stamps go first and the mark stays, so this too may be interrupted."""
        shutil.rmtree(self._stamps, ignore_errors=True)
        for entry in set(self._folder.iterdir()) - {self._made_here}:
            if entry.is_symlink() or entry.is_file():
                entry.unlink()
            else:
                shutil.rmtree(entry)

    def _forget_half_installed(self) -> None:
        """pip takes a package as installed once its metadata is there, but signs it only last."""
        for metadata in self._folder.glob("lib/python*/site-packages/*.dist-info"):
            if not (metadata / "INSTALLER").exists():
                shutil.rmtree(metadata)

    def _pip(self, *arguments: str) -> None:
        command = (self.python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
        # setuptools warns about every install in place.
        # Python itself compiles the few modules that are used. pip would compile them all.
        run(*command, "--no-compile", *arguments, show_time=True, PYTHONWARNINGS="ignore")


def _says(stamp: Path, text: str) -> bool:
    return stamp.exists() and stamp.read_text() == text
