"""A virtual environment that is filled step by step, each step once. Standard library only."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

REQUIREMENTS = Path(__file__).resolve().parent
ROOT = REQUIREMENTS.parent
VENV = ROOT / ".venv"
PINNED = ("--constraint", str(REQUIREMENTS / "pins.txt"))


def listed(name: str) -> tuple[str, str]:
    """pip's arguments for the list `requirements/<name>.txt`."""
    return "--requirement", str(REQUIREMENTS / f"{name}.txt")


def project(*extras: str) -> tuple[str, ...]:
    """pip's arguments for this checkout, installed in place."""
    return "--no-build-isolation", "--editable", f".[{','.join(extras)}]" if extras else "."


def run(*command: str | Path) -> None:
    """Run a command in the checkout; if it fails, exit with its code."""
    # The ROS wheels set this mark once they have prepared a process for their own environment.
    variables = {k: v for k, v in os.environ.items() if k != "_ROS_WHEELS_BOOTSTRAP_COMPLETE"}
    if code := subprocess.call(command, cwd=ROOT, env=variables):
        raise SystemExit(code)


class Environment:
    """Finished steps leave a stamp in the folder, so a rerun does only what is left."""

    def __init__(self, folder: Path, interpreter: str, *, system_packages: bool = False) -> None:
        self.python = folder / "bin" / "python"
        self._folder = folder
        self._stamps = folder / "stamps"
        self._create(interpreter, ["--system-site-packages"] if system_packages else [])
        self.install("pip and setuptools", *PINNED, *listed("installer"), "--upgrade")

    def install(self, what: str, *arguments: str) -> None:
        """Run `pip install` unless it has succeeded with the same arguments and lists."""
        inputs = [ROOT / "setup.py", ROOT / "package.xml", *sorted(REQUIREMENTS.glob("*.txt"))]
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in inputs)).hexdigest()
        stamp = self._stamps / hashlib.sha256(repr(arguments).encode()).hexdigest()
        if stamp.exists() and stamp.read_text() == digest:
            return
        print(f"==> Installing {what}", flush=True)
        unfinished = self._stamps / "unfinished"
        unfinished.touch()
        run(self.python, "-m", "pip", "install", "--disable-pip-version-check", *arguments)
        stamp.write_text(digest)
        unfinished.unlink()

    def _create(self, interpreter: str, options: list[str]) -> None:
        """Start again when the basis has changed, or pip may have left a package half written."""
        basis = self._stamps / "basis"
        wanted = "\n".join([str(self._folder), os.path.realpath(interpreter), *options])
        if self._stamps.exists():
            same = basis.exists() and basis.read_text() == wanted
            if same and not (self._stamps / "unfinished").exists():
                return
            print(f"==> {self._folder} is unfinished or for another Python or ROS", flush=True)
            basis.unlink(missing_ok=True)
            self._empty()
        print(f"==> Making {self._folder}", flush=True)
        if subprocess.call([interpreter, "-c", "import ensurepip"], stderr=subprocess.DEVNULL):
            raise SystemExit(f"{interpreter} lacks ensurepip: sudo apt install python3-venv")
        self._stamps.mkdir(parents=True, exist_ok=True)
        run(interpreter, "-m", "venv", *options, self._folder)
        basis.write_text(wanted)

    def _empty(self) -> None:
        """The stamps' folder stays: it marks the environment as ours to clear."""
        for entry in [*self._stamps.iterdir(), *self._folder.iterdir()]:
            if entry.is_symlink() or entry.is_file():
                entry.unlink()
            elif entry != self._stamps:
                shutil.rmtree(entry)
