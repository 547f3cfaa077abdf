"""Serving the app with waitress."""

import errno
import logging
import socket
from collections.abc import Callable
from wsgiref.types import WSGIApplication

from waitress import create_server

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, quoted

_THREADS = 8
_CONNECTIONS = 500


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ParaloomError(
                f"Port {port} is in use. Stop the program that has it, or choose another with --port."
            ) from None
        raise ParaloomError(
            f"It is not possible to serve on {quoted(host)}, port {port}. Use --host 127.0.0.1 for this computer "
            "or 0.0.0.0 for its network, and a port from 1024 to 65535."
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(app: WSGIApplication, listener: socket.socket, on_ready: Callable[[str], None]) -> None:
    """Answer requests until Ctrl-C."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is normal, and no news
    server = create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        max_request_body_size=limits.REQUEST_BYTES,
        clear_untrusted_proxy_headers=False,
    )
    try:
        on_ready(address_of(listener))
        server.run()
    finally:
        server.close()
