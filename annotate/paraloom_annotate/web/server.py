"""Serving the app with waitress. This extends classes that waitress does not document, so its version is bounded."""

import copy
import errno
import logging
import socket
import sys
from collections.abc import Callable, Collection
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher

from paraloom_annotate.web.rater_app import is_owners_upload
from paraloom_core import limits
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.remedies import Add, OptionName

_THREADS = 8
_SWITCH_SECONDS = 0.0005  # a rating waits this long after each query while another thread computes; 5 ms by default
_SPARE_CONNECTIONS = 5  # waitress counts its listeners too; its own limit is reached only if no connection is idle
_SPARE_FILES = 100  # for the store, the pages' files and Python itself


class _Request(HTTPRequestParser):  # type: ignore[misc]
    """Settles by a request's headers whether it may have a large body, which waitress stores before the app sees it."""

    adj: Any
    is_upload = False

    def __init__(self, connection: "_Connection", adj: Any) -> None:
        super().__init__(adj)
        self._connection = connection

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.chunked or self.content_length >= limits.REQUEST_BYTES:
            environ = {f"HTTP_{name}": value for name, value in self.headers.items()}
            environ |= {"REQUEST_METHOD": self.command, "PATH_INFO": self.path, "REMOTE_ADDR": self._connection.addr[0]}
            environ |= {"SERVER_NAME": "", "SERVER_PORT": "", "wsgi.url_scheme": "http"}
            self.is_upload = is_owners_upload(self._connection.server.application, environ)
        if self.is_upload:
            self.adj = copy.copy(self.adj)
            self.adj.max_request_body_size = limits.UPLOAD_BYTES


class _Connection(HTTPChannel):  # type: ignore[misc]
    last_activity: float

    @property
    def parser_class(self) -> Callable[[Any], _Request]:
        return partial(_Request, self)

    def handle_read(self) -> None:
        """Read on. A request that trickles in counts as idle from its first byte, unless it is the owner's upload."""
        was_unfinished = self.request is not None
        began = self.last_activity
        super().handle_read()
        if was_unfinished and self.request is not None and not self.request.is_upload:
            self.last_activity = began


class _Listener(wasyncore.dispatcher):  # type: ignore[misc]
    """One more address at which the server listens."""

    def __init__(self, server: "Server", listener: socket.socket) -> None:
        super().__init__(listener, server.dispatchers)
        self.accepting, self._server = True, server

    def readable(self) -> bool:
        return not self._server.in_connection_overflow

    def writable(self) -> bool:
        return False

    def handle_accept(self) -> None:
        self._server.admit(self)


class Server(TcpWSGIServer):  # type: ignore[misc]
    """A server in which, when it is full, a newcomer takes the place of the connection that has been idle longest.

    Browsers expect that, and connect again. waitress by itself would let nobody in until idle connections time out.
    """

    application: Flask  # another may take its place at any time

    def __init__(self, app: Flask, listener: socket.socket) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is normal, and no news
        sys.setswitchinterval(_SWITCH_SECONDS)
        self.dispatchers: dict[int, wasyncore.dispatcher] = {}  # all that the loop watches, by file descriptor
        self._listeners: dict[str, _Listener] = {}
        self._most_connections = _most_connections()
        self._owners_threads = ThreadedTaskDispatcher()
        self._owners_threads.set_thread_count(_THREADS)
        super().__init__(
            app,
            map=self.dispatchers,
            _sock=listener,
            bind_socket=False,
            sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
            threads=_THREADS,
            connection_limit=self._most_connections + _SPARE_CONNECTIONS,
            max_request_body_size=limits.REQUEST_BYTES,
            clear_untrusted_proxy_headers=False,
        )

    def add_task(self, connection: _Connection) -> None:
        """Queue a request. The owner's pages have threads of their own, so no slow ones keep a rater waiting."""
        is_owners = getattr(connection.requests[0], "path", "").startswith("/owner")  # a bad request has no path
        (self._owners_threads if is_owners else self.task_dispatcher).add_task(connection)

    def stop(self) -> None:
        """Make `run` return, and close every connection. Any thread may ask."""
        self.trigger.pull_trigger(self._close_all)

    def _close_all(self) -> None:
        self._owners_threads.shutdown()  # the threads first, since they wake the loop through its trigger
        self.task_dispatcher.shutdown()
        wasyncore.close_all(self.dispatchers)

    def close(self) -> None:
        self._owners_threads.shutdown()
        self._keep_listeners(())
        super().close()

    def handle_accept(self) -> None:
        self.admit(self)

    def admit(self, listener: wasyncore.dispatcher) -> None:
        """Accept a connection, and close the idlest others if there are too many."""
        earlier = list(self.active_channels.values())
        with suppress(OSError):  # the visitor has left already
            if accepted := listener.accept():
                accepted[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                _Connection(self, *accepted, self.adj, map=self.dispatchers)
        excess = len(self.active_channels) - self._most_connections
        if excess > 0:
            idle = [connection for connection in earlier if not connection.requests]
            for connection in sorted(idle, key=lambda connection: connection.last_activity)[:excess]:
                connection.handle_close()

    def listen_also_at(self, hosts: Collection[str]) -> Future[list[str]]:
        """Listen on the same port at these further hosts, and at no others.

        Any thread may ask. The result is the hosts that could be had.
        """
        opened: Future[list[str]] = Future()
        self.trigger.pull_trigger(lambda: opened.set_result(self._keep_listeners(hosts)))
        return opened

    def _keep_listeners(self, hosts: Collection[str]) -> list[str]:
        for host in self._listeners.keys() - set(hosts):
            self._listeners.pop(host).close()
            for connection in list(self.active_channels.values()):
                if connection.socket.getsockname()[0] == host:
                    connection.close_when_flushed = True
        for host in set(hosts) - self._listeners.keys():
            with suppress(ParaloomError):
                self._listeners[host] = _Listener(self, listen(host, self.socket.getsockname()[1]))
        return [host for host in hosts if host in self._listeners]


def _most_connections() -> int:
    """The limit on connections, lowered to what the system's limit on open files allows."""
    if sys.platform == "win32":
        return limits.CONNECTIONS
    import resource

    open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)  # 256 on macOS
    if open_files == resource.RLIM_INFINITY:
        return limits.CONNECTIONS
    return min(limits.CONNECTIONS, max(open_files - _SPARE_FILES, _THREADS))


def listen(host: str, port: int) -> socket.socket:
    """Open a listening socket. Port 0 takes any that is free."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise ParaloomError(
                f"Port {port} is in use. Stop the program that has it. Or, to choose another, ", Add(port="N")
            ) from None
        raise ParaloomError(
            f"It is not possible to serve on {quoted(host)}, port {port}. Give ",
            OptionName("host"),
            " as 127.0.0.1 for this computer or 0.0.0.0 for its network, and a port from 1024 to 65535.",
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
