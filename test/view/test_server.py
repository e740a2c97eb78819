"""The server answers only its own page, on this machine."""

import socket
from functools import partial

import numpy as np
import pytest

pytest.importorskip("viser")

from support.arms import load
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from robotic_arm_ik.cli.main import main
from robotic_arm_ik.formats.programs import parse_program
from robotic_arm_ik.view.page import Page
from robotic_arm_ik.view.panels.html_snippets import status_box
from robotic_arm_ik.view.playback_arm import PlaybackArm
from robotic_arm_ik.view.server import LocalServer
from robotic_arm_ik.view.status import Notice, Severity


@pytest.fixture(scope="module")
def server():
    started = LocalServer(0)
    yield started
    started.stop()


def open_socket(server, host, origin):
    """Always to our own server; `host` is only what the request calls it."""
    port = server.get_port()
    with socket.create_connection((server.get_host(), port)) as own:
        connect(f"ws://{host}:{port}", sock=own, origin=origin.format(port=port)).close()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_its_own_page_may_connect(server, host):
    assert server.get_host() == "127.0.0.1"
    open_socket(server, host, f"http://{host}:{{port}}")


@pytest.mark.parametrize(
    ("host", "origin"),
    [
        ("127.0.0.1", "http://other.invalid"),
        ("127.0.0.1", "null"),
        ("other.invalid", "http://other.invalid:{port}"),
    ],
)
def test_other_pages_may_not(server, host, origin):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(server, host, origin)


def test_no_public_link_is_made(server, monkeypatch):
    tunnels = []
    monkeypatch.setattr("viser._viser.ViserTunnel", lambda *asked: tunnels.append(asked))
    assert server.request_share_url() is None
    assert not tunnels


def test_a_port_in_use_gives_the_next(server):
    second = LocalServer(server.get_port())
    assert second.get_port() > server.get_port()
    second.stop()


def test_a_page_without_a_scene_shows_a_program_and_what_it_adds(server):
    page = Page(server, PlaybackArm(load("desk_arm")))
    steps = "[{add: far, sphere: 0.1, xyz: [0, 2, 0]}, {add: near, box: [1, 1, 1], xyz: [0, 1, 0]}]"
    page.load_program(partial(parse_program, f"{{version: 1, steps: {steps}}}"))
    page.step()
    along = partial(page.scene_view.obstacles.along, direction=np.array([0.0, 1.0, 0.0]))
    assert [along((x, 0, 0)) for x in (0, 0.3, 0.6)] == [["near", "far"], ["near"], []]
    page.session.reset_target()
    page.step()
    assert along((0, 0, 0)) == []


def test_names_from_a_file_are_not_markup():
    assert "<i>" not in status_box(Notice(Severity.ERROR, "<i>", "<i>link hits <i>table"))


def test_a_message_that_starts_with_a_name_keeps_it_as_it_is():
    assert ">link_3 hits" in status_box(Notice(Severity.ERROR, "Collision", "link_3 hits table"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["no_such_arm"], "no_such_arm"),
        (["cobot", "--tip", "nowhere"], "nowhere"),
        (["--port", "70000"], "--port"),
        (["--scene", "missing.yaml"], "missing.yaml"),
        (["--namespace", "left"], "--ros"),
        (["--program", "missing.yaml"], "missing.yaml"),
        (["--ros", "--scene", "cell.yaml"], "the nodes"),
    ],
)
def test_bad_options_get_one_line(words, cause, capsys):
    assert main(["view", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
