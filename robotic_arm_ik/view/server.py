"""A viser server that only this machine's browser, on the server's own page, can talk to."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import viser
import websockets.asyncio.server

from robotic_arm_ik.view.drawing.camera import fit_to_window

HOST = "127.0.0.1"

_OWN_NAMES = (HOST, "localhost")


class LocalServer(viser.ViserServer):
    """Takes the next free port from `port` on; 0 lets the system choose."""

    def __init__(self, port: int) -> None:
        with _refusing_other_sites(), redirect_stdout(io.StringIO()):
            super().__init__(host=HOST, port=port, verbose=False)
        self.on_client_connect(fit_to_window)

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """Any client may ask viser for a public tunnel, whether or not its button is shown."""

    def stop(self) -> None:
        with redirect_stdout(io.StringIO()):
            super().stop()


@contextmanager
def _refusing_other_sites() -> Iterator[None]:
    """Any open web page may connect to a local socket, and this one can move an arm.

    viser has no setting for it, so the check goes into the call by which it starts to listen.
    """
    serve = websockets.asyncio.server.serve

    def guarded_serve(*arguments: Any, process_request: Any, **options: Any) -> Any:
        def answer(connection: Any, request: Any) -> Any:
            if _is_own_page(request.headers.get("Host", ""), request.headers.get("Origin")):
                return process_request(connection, request)
            return connection.respond(HTTPStatus.FORBIDDEN, "only this server's page may connect\n")

        return serve(*arguments, process_request=answer, **options)

    websockets.asyncio.server.serve = guarded_serve  # type: ignore[misc, assignment]
    try:
        yield
    finally:
        websockets.asyncio.server.serve = serve  # type: ignore[misc]


def _is_own_page(host: str, origin: str | None) -> bool:
    return urlsplit(f"//{host}").hostname in _OWN_NAMES and origin in (None, f"http://{host}")
