"""The `view` command as a process, and its page in headless Chromium."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

PATIENCE = 90_000  # ms; without a graphics card, a first frame takes seconds
_ROOT = Path(__file__).parents[2]
_OWN_BROWSER = _ROOT / ".venv" / "browser"  # filled by requirements/browser.py
NO_BROWSER = "the browser view is not tested"


def _give_up(reason):
    if os.environ.get("ROBOTIC_ARM_IK_REQUIRE_BROWSER"):
        pytest.fail(f"the browser view must be tested here, but {reason}")
    pytest.skip(f"{NO_BROWSER}: {reason}")


def _require(package):
    if find_spec(package) is None:
        _give_up(f"{package} is not installed")


def _chromium():
    for name in (_OWN_BROWSER / "chromium", "chromium", "chromium-browser"):
        if program := shutil.which(str(name)):
            return program
    note = _OWN_BROWSER / "missing.txt"
    why = note.read_text() if note.exists() else "`make browser` gets one"
    return _give_up(f"there is no Chromium ({why})")


@contextmanager
def viewing(*words):
    """Gives the running command's address. It must end quietly on Ctrl-C."""
    _require("viser")
    command = [sys.executable, "-m", "robotic_arm_ik", "view", "--port", "0", "--no-browser"]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [*command, *words], stdout=subprocess.PIPE, stderr=log, text=True, cwd=_ROOT
        )
        try:
            url = process.stdout.readline().split()[1]
            assert process.stdout.readline().startswith("ready: ")
            yield url
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()
            log.seek(0)
            sys.stderr.write(errors := log.read())
    assert process.returncode == 0
    assert "Traceback" not in errors


@contextmanager
def opened(url):
    """The page must raise no error, and ask nothing of another address."""
    _require("playwright")
    from playwright.sync_api import sync_playwright

    program, faults = _chromium(), []

    def only_ours(route):
        if route.request.url.startswith(url):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    with sync_playwright() as driver:
        options = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        browser = driver.chromium.launch(executable_path=program, args=options)
        page = browser.new_page(viewport={"width": 900, "height": 680})
        page.set_default_timeout(PATIENCE)
        page.route("**/*", only_ours)
        page.on("pageerror", faults.append)
        page.goto(f"{url}/?fixedDpr=0.5")
        page.get_by_role("button", name="Back to the tool").wait_for()
        yield page
        browser.close()
    assert not faults


def wait_for_status(page, words):
    page.get_by_role("status").filter(has_text=words).wait_for()


def field(page, label):
    """On the tab that is open. viser does not tie a text field to its label."""
    return page.locator(f"div:has(> div > p > label:text-is('{label}')) input:visible")


def click(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def choose(page, label, option):
    page.get_by_label(label, exact=True).first.click()
    page.get_by_role("option", name=option, exact=True).click()


def type_into(page, label, text):
    """Key by key, over what the field holds. The page sends at most one change in 50 ms."""
    field(page, label).select_text()
    page.keyboard.type(text, delay=60)
