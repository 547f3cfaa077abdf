"""PostgreSQL, nginx and Dask on loopback, for as long as the tests need them."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    return found or pytest.skip(f"needs {name}")


@contextmanager
def postgresql():
    """Gives a function that makes an empty database and returns its address."""
    import psycopg

    initdb, pg_ctl = (program(name, *Path("/usr/lib/postgresql").glob("*/bin")) for name in ("initdb", "pg_ctl"))
    user, port, numbers = "nobody" if os.geteuid() == 0 else None, free_port(), count()  # it refuses to run as root
    server = f"postgresql://tester@127.0.0.1:{port}"

    def new_database():
        name = f"project{next(numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run([*command, "-D", "data"], cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run(initdb, "-U", "tester", "-E", "UTF8", "--no-locale", "--auth=trust", "--no-sync")
        run(pg_ctl, "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -c fsync=off")
        try:
            yield new_database
        finally:
            run(pg_ctl, "stop", "-m", "immediate")


@contextmanager
def nginx(folder, locations):
    """Serves HTTPS, with a self-signed certificate."""
    port = free_port()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=127.0.0.1"
    openssl = [program("openssl"), *request.split(), "-keyout", "key.pem", "-out", "certificate.pem"]
    subprocess.run(openssl, cwd=folder, check=True, capture_output=True)
    server = f"listen 127.0.0.1:{port} ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem;"
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {} "
        f"http {{ access_log access.log; {temporary} server {{ {server} {locations} }} }}",
        "utf-8",
    )
    command = [program("nginx", "/usr/sbin"), "-p", folder, "-e", "stderr", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()


class Cluster(ExitStack):
    """A Dask scheduler, and its workers as processes of their own."""

    def __init__(self, folder):
        super().__init__()
        self.address, self.workers, self._folder = f"tcp://127.0.0.1:{free_port()}", [], folder
        quiet = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        self._options = ("--host", "127.0.0.1", *quiet)
        self.scheduler = self._start("scheduler", "--port", self.address.split(":")[-1])

    def fill_to(self, size):
        from distributed import Client

        self.workers = [worker for worker in self.workers if worker.poll() is None]
        self.workers += [
            self._start("worker", self.address, "--nthreads", "1", "--no-nanny", "--memory-limit", "0")
            for _ in range(size - len(self.workers))
        ]
        with Client(self.address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(size, timeout=120)

    def _start(self, kind, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *arguments, *self._options]
        process = self.enter_context(subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL))
        self.callback(process.kill)
        return process


@contextmanager
def caddy(folder, routes):
    """Serves HTTPS, with a certificate of its own making. It asks no authority, and changes no trust store."""
    port = free_port()
    options = "admin off\nskip_install_trust\nauto_https disable_redirects\ndefault_sni 127.0.0.1"
    site = f"https://127.0.0.1:{port} {{\nbind 127.0.0.1\ntls internal\n{routes}\n}}"
    (folder / "Caddyfile").write_text(f"{{\n{options}\n}}\n{site}\n", "utf-8")
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    with subprocess.Popen(
        [program("caddy"), "run"], cwd=folder, env=homes, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert any("certificate obtained" in line for line in process.stderr)
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()
