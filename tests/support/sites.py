"""A news site on loopback, and made-up pages for it."""

import gzip
import io
import random
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import brotli
from urllib3.response import zstd
from warcio import StatusAndHeaders, WARCWriter

# Ways to pack a body, by the name that Content-Encoding gives them.
CODINGS = {
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
    "deflate": zlib.compress,
    "X-GZIP": gzip.compress,
    "gzip, br": lambda data: brotli.compress(gzip.compress(data), quality=1),
}


def crawl(project, site, delay=0, **options):
    (report,) = project.crawl(site.url, delay=delay, **options).sites
    return report


_WHO = "the mayor,a local teacher,the harbour master,two young farmers,the school choir,an old fisherman".split(",")
_DID = "visited,photographed,complained about,raised money for,wrote a letter about,asked questions about".split(",")
_WHAT = "the new library,the broken bridge,the winter market,the railway station,the river path,the museum".split(",")
_WHEN = "on Monday,before the storm,after the meeting,during the holidays,early this morning,late last week".split(",")


def story(seed, paragraphs=4):
    """Made-up English paragraphs, different for each seed."""
    rng = random.Random(seed)

    def sentence():
        return " ".join(map(rng.choice, (_WHO, _DID, _WHAT, _WHEN))).capitalize() + "."

    return [" ".join(sentence() for _ in range(3)) for _ in range(paragraphs)]


def page(title, paragraphs=None, head="", before="", after=""):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in (story(title) if paragraphs is None else paragraphs))
    return (
        f"<!doctype html><html><head><title>{title} | The Paper</title>{head}</head><body>"
        f'<nav><a href="/">Home</a></nav>{before}<article><h1>{title}</h1>{text}</article>{after}'
        "<footer>All rights reserved.</footer></body></html>"
    )


def warc(pages):
    stream = io.BytesIO()
    for url, (status, html) in pages.items():
        headers = StatusAndHeaders(status, [("Content-Type", "text/html; charset=windows-1254")], "HTTP/1.1")
        writer = WARCWriter(stream)
        payload = io.BytesIO(html.encode("cp1254"))
        writer.write_record(writer.create_warc_record(url, "response", payload, http_headers=headers))
    return stream.getvalue()


def links(*paths, head=""):
    items = "".join(f'<li><a href="{path}">Read this story</a></li>' for path in paths)
    return f"<html><head><title>The Paper</title>{head}</head><body><ul>{items}</ul></body></html>"


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    at: float


class Site(ThreadingHTTPServer):
    """`routes` maps a path to text, bytes, a Reply, or a function that takes the handler."""

    def __init__(self, host="127.0.0.1"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.name = f"{host}:{self.server_port}"
        self.url = f"http://{self.name}"
        self.routes, self.requests = {}, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def publish(self, count, folder="/news"):
        """Articles, and a home page that links to them."""
        paths = [f"{folder}/{1000 + number}" for number in range(count)]
        self.routes |= {path: page(f"Story {path} of {self.server_port}") for path in paths} | {"/": links(*paths)}
        return paths


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # the crawler hangs up on purpose
            super().handle()

    def do_GET(self):
        self.server.requests.append(Request(self.path, dict(self.headers), time.monotonic()))
        reply = self.server.routes.get(self.path, Reply(status=404))
        if callable(reply) and (reply := reply(self)) is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
