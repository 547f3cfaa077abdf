"""Pace, speed and memory of a crawl of local sites that serve the real pages.

python benchmarks/crawling.py [pace] [speed] [memory]
"""

import gzip
import json
import multiprocessing
import re
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection

import trafilatura
from common import DATA, Run, paraloom

GOLDS = [json.loads(line) for line in (DATA / "web/gold.jsonl").read_bytes().splitlines()]
PAGES = [
    re.sub(rb"""rel=["']?canonical""", b"", gzip.decompress((DATA / f"web/pages/{gold['id']}.html.gz").read_bytes()))
    for gold in GOLDS
]
PARTS = [re.split(rb"(?=</p>|</h1>|</title>)", page) for page in PAGES]


def article(number: int) -> bytes:
    """A real page with its number in each paragraph, so that it is not known as one already stored."""
    return (b" %d." % number).join(PARTS[number % len(PARTS)])


def serve(sites: int, pages: int, latency: float, pipe: Connection) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            time.sleep(latency)
            first = 10_000 + ports.index(self.server.server_port) * pages
            if self.path == "/":
                body = "".join(f'<a href="/news/{n}">{n}</a> ' for n in range(first, first + pages)).encode()
            else:
                body = (
                    article(int(self.path[6:])) if self.path.startswith("/news/") and self.path[6:].isdigit() else b""
                )
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
            with asked.get_lock():
                asked[ports.index(self.server.server_port)] += 1

        def log_message(self, *arguments: object) -> None:
            pass

    servers = [ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(sites)]
    ports, asked = [server.server_port for server in servers], multiprocessing.Array("i", sites)
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    pipe.send(ports)
    pipe.recv()
    pipe.send(max(asked))


def crawl(sites: int, pages: int, latency: float, delay: float) -> tuple[Run, int]:
    """The run, and the most requests that one site got."""
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(sites, pages, latency, theirs), daemon=True).start()
    urls = [f"http://127.0.0.1:{port}/" for port in ours.recv()]
    with tempfile.TemporaryDirectory() as folder:
        paraloom("init", folder, "--language", "en")
        run = paraloom("-C", folder, "crawl", *urls, "--delay", delay, "--max-pages", pages, "--any-language")
    ours.send("done")
    return run, ours.recv()


def pace() -> None:
    run, requests = crawl(20, 30, latency=0.1, delay=1)
    forced = requests - 1
    print(f"pace: {run.result['stored']} stored in {run.seconds:.1f} s; the delay forces {forced} s", end="; ")
    print(f"ratio {run.seconds / forced:.2f}")


def speed() -> None:
    began = time.perf_counter()
    for number in range(2 * len(PAGES)):
        trafilatura.extract(article(number), favor_precision=True, include_comments=False)
    peer = 2 * len(PAGES) / (time.perf_counter() - began)
    run, _ = crawl(20, 50, latency=0, delay=0)
    ours = run.result["stored"] / run.seconds
    print(f"speed: {ours:.1f} pages a second stored, {peer:.1f} extracted by trafilatura; ratio {ours / peer:.2f}")


def memory() -> None:
    small, large = (crawl(20, pages, latency=0, delay=0)[0] for pages in (50, 500))
    for run in (small, large):
        print(f"memory: {run.result['stored']:,} stored in {run.seconds:.0f} s, {run.megabytes:.0f} MB")
    print(f"memory: ratio {large.megabytes / small.megabytes:.2f}")


if __name__ == "__main__":
    for measure in (pace, speed, memory):
        if measure.__name__ in sys.argv or len(sys.argv) == 1:
            measure()
