"""HTTP connections that can be cut at a deadline, and that reach no private address unasked."""

import ipaddress
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import requests
import truststore
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, PoolManager
from urllib3.connection import HTTPConnection, HTTPSConnection

_current = threading.local()


class PrivateAddress(Exception):
    """A host that the user did not list turned out to be on a private network."""


@dataclass
class Download:
    """One request's sockets, by which another thread can cut it off."""

    may_be_private: bool
    overdue: bool = False
    sockets: list[socket.socket] = field(default_factory=list)

    def watch(self, connection: socket.socket) -> None:
        # A duplicate, because TLS takes the original over and the response may outlive it.
        self.sockets.append(socket.fromfd(connection.fileno(), connection.family, connection.type))
        if self.overdue:
            self.cut()

    def cut(self) -> None:
        self.overdue = True
        for connection in list(self.sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


@contextmanager
def guarded(seconds: float, may_be_private: bool) -> Iterator[Download]:
    """Bound this thread's request. A time-out alone would let a server drip bytes for ever."""
    download = _current.download = Download(may_be_private)
    timer = threading.Timer(seconds, download.cut)
    timer.daemon = True
    timer.start()
    try:
        yield download
    finally:
        timer.cancel()
        for connection in download.sockets:
            connection.close()


class _Guarded(HTTPConnection):
    """A connection that its thread's `Download` watches."""

    def _new_conn(self) -> socket.socket:
        download = _current.download
        connection = super()._new_conn() if self.proxy or download.may_be_private else self._connect_publicly()
        download.watch(connection)
        return connection

    def _connect_publicly(self) -> socket.socket:
        """Connect to the very addresses that were checked: a second look-up could answer differently."""
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)]
        if not all(ipaddress.ip_address(address).is_global for address in addresses):
            raise PrivateAddress
        for address in addresses[:-1]:
            with suppress(OSError):
                return socket.create_connection((address, self.port), self.timeout)
        return socket.create_connection((addresses[-1], self.port), self.timeout)

    def request(self, *arguments: Any, **options: Any) -> None:
        if self.sock:
            _current.download.watch(self.sock)
        super().request(*arguments, **options)


class _GuardedSecure(_Guarded, HTTPSConnection):
    def connect(self) -> None:
        # The system's certificates, such as a university's own. Requests adds its bundle to them.
        self.ssl_context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        super().connect()


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Guarded


class _SecurePool(HTTPSConnectionPool):
    ConnectionCls = _GuardedSecure


def _guard(manager: PoolManager) -> PoolManager:
    manager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
    return manager


class _Adapter(HTTPAdapter):
    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, **options)
        _guard(self.poolmanager)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        manager = super().proxy_manager_for(proxy, **options)
        return manager if proxy.lower().startswith("socks") else _guard(manager)


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Leave redirects to the fetcher. Requests would read their whole body, and trip over odd bytes."""


def new_session(user_agent: str, site: str) -> requests.Session:
    """A session for one site. Use it only inside `guarded`."""
    session = _Session()
    session.headers.update({"User-Agent": user_agent, "Accept-Encoding": "gzip, deflate"})
    session.auth = lambda request: request  # or else requests would offer the passwords of ~/.netrc
    session.trust_env = not site.startswith(("127.", "localhost", "::1"))  # no proxy can reach this computer
    adapter = _Adapter(pool_connections=1, pool_maxsize=1)  # a Mac allows 256 open files, for all sites together
    for scheme in ("http://", "https://"):
        session.mount(scheme, adapter)
    return session
