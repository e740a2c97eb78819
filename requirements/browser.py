"""Gets a Chromium for the tests of the browser view, without root.

It leaves `.venv/browser/chromium`, or else `.venv/browser/missing.txt` with the reasons.
Run it with the environment's Python, which has Playwright.
"""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from environment import VENV

FOLDER = VENV / "browser"
PROGRAM = FOLDER / "chromium"
TIMEOUT = 600  # s for one download


def call(*command: str | Path, **variables: str) -> None:
    environment = {**os.environ, **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=TIMEOUT)
    if done.returncode:
        lines = (done.stderr or done.stdout).splitlines()
        errors = [line for line in lines if line.startswith(("E:", "Error"))] or lines or [""]
        raise OSError(f"{Path(command[0]).name} failed: {errors[0]}")


def write_launcher(program: str | Path, **variables: str) -> None:
    settings = [f"{name}={value}" for name, value in variables.items()]
    PROGRAM.write_text(f'#!/bin/sh\nexec env {shlex.join([*settings, str(program)])} "$@"\n')
    PROGRAM.chmod(0o755)


def from_path() -> None:
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        raise OSError("there is none")
    write_launcher(program)


def from_debian() -> None:
    """Unpacks the package and the libraries that the system lacks. Ubuntu's is only a snap."""
    if platform.freedesktop_os_release()["ID"] != "debian":
        raise OSError("this is not Debian")
    print("==> Unpacking Debian's Chromium into .venv/browser", flush=True)
    downloads, root = FOLDER / "apt", FOLDER / "debian"
    for name in ("lists", "archives"):
        (downloads / name / "partial").mkdir(parents=True, exist_ok=True)
    options = (f"Dir::State::lists={downloads}/lists", f"Dir::Cache={downloads}")
    apt = ["apt-get", "-qq", *(f"-o{option}" for option in (*options, "Debug::NoLocking=1"))]
    call(*apt, "update")
    call(*apt, "install", "--download-only", "--no-install-recommends", "chromium-headless-shell")
    for package in downloads.glob("archives/*.deb"):
        call("dpkg-deb", "--extract", package, root)
    shutil.rmtree(downloads)
    fonts = root / "fonts.conf"
    fonts.write_text(
        '<fontconfig><dir prefix="relative">usr/share/fonts</dir><dir>/usr/share/fonts</dir>'
        '<cachedir prefix="xdg">fontconfig</cachedir></fontconfig>'
    )
    architecture = sysconfig.get_config_var("MULTIARCH")
    libraries = [
        f"usr/lib/{architecture}",
        f"usr/lib/{architecture}/pulseaudio",
        f"lib/{architecture}",
    ]
    write_launcher(
        root / "usr/lib/chromium/chromium-headless-shell",
        LD_LIBRARY_PATH=os.pathsep.join(str(root / folder) for folder in libraries),
        FONTCONFIG_FILE=str(fonts),
    )


def from_playwright() -> None:
    print("==> Downloading Playwright's Chromium into .venv/browser", flush=True)
    folder = FOLDER / "playwright"
    command = (sys.executable, "-m", "playwright", "install", "--only-shell", "chromium")
    call(*command, PLAYWRIGHT_BROWSERS_PATH=str(folder))
    write_launcher(max(folder.glob("*/*/*headless?shell")))


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    reasons = []
    sources = {
        "from an earlier run": lambda: None,
        "on PATH": from_path,
        "Debian's package": from_debian,
        "Playwright's download": from_playwright,
    }
    for name, get in sources.items():
        try:
            get()
            call(PROGRAM, "--version")
            return
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            reasons.append(f"{name}: {error}")
    PROGRAM.unlink(missing_ok=True)
    why = "; ".join(reasons[1:])
    (FOLDER / "missing.txt").write_text(why)
    print(f"==> Going on without the browser's tests, as no Chromium runs here ({why})")


if __name__ == "__main__":
    main()
