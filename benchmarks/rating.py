"""Ratings a second beside a bare Flask route that makes one durable commit; crashes; rating beside other work.

python benchmarks/rating.py [rate] [crashes] [beside] [dashboards] [cost] [CHECKOUT]

`cost` compares the server's CPU time for a rating with that of another checkout, such as the last release.
"""

import http.client
import json
import logging
import os
import re
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import mean, median, quantiles

import flask
import psutil
import waitress
from common import DATA, measure, paraloom

RATERS = 20
SECONDS = 15
ROUNDS = 60
RATINGS_A_ROUND = 50
DASHBOARDS = 8


def serve_baseline(file: str) -> None:
    app, lock = flask.Flask(__name__), threading.Lock()
    store = sqlite3.connect(file, check_same_thread=False)
    store.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE ratings (pair, score)")

    @app.route("/api/<path:pair>", methods=["GET", "PUT"])
    def rate(pair: str) -> dict:
        with lock, store:
            store.execute("INSERT INTO ratings VALUES (?, 3)", [pair])
        return {"pair": {"id": "1"}}

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(app, host="127.0.0.1", port=0, threads=8)
    print(f"http://127.0.0.1:{server.effective_port}", flush=True)
    server.run()


@contextmanager
def running(*command: object) -> Iterator[int]:
    """Gives the port. The server ends by kill -9."""
    with subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.search(r"127.0.0.1:(\d+)", process.stdout.readline())[1])
        finally:
            process.kill()


def served(project: Path):
    return running("-m", "paraloom", "-C", project, "serve", "--port", 0)


@dataclass
class Load:
    """Raters who answer at once, and send again what was not acknowledged, as the page does."""

    tokens: list[str]
    acknowledged: list[tuple[str, int]] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)
    statuses: Counter[int] = field(default_factory=Counter)
    unsent: dict[int, str] = field(default_factory=dict)

    @contextmanager
    def on(self, port: int, pause: float = 0) -> Iterator[None]:
        stop = threading.Event()
        with ThreadPoolExecutor(RATERS) as threads:
            raters = [threads.submit(self._rate, port, rater, pause, stop) for rater in range(RATERS)]
            try:
                yield
            finally:
                stop.set()
        for rater in raters:
            with suppress(OSError, http.client.HTTPException):
                rater.result()
                continue
            self.statuses[0] += 1

    def _rate(self, port: int, rater: int, pause: float, stop: threading.Event) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        headers = {"Authorization": f"Bearer {self.tokens[rater]}", "Content-Type": "application/json"}
        while not stop.wait(pause):
            began, pair = time.perf_counter(), self.unsent.get(rater)
            request = ("PUT", f"/api/ratings/{pair}", b'{"score": 3}') if pair else ("GET", "/api/next", None)
            connection.request(*request, headers)
            response = connection.getresponse()
            following = json.loads(response.read()).get("pair")
            self.statuses[response.status] += 1
            self.waits.append(time.perf_counter() - began)
            if pair and response.status == 200:
                self.acknowledged.append((pair, rater))
            self.unsent[rater] = following and following["id"]


def write_pairs(file: Path, numbers: range, raters_of=lambda number: ()) -> Path:
    with file.open("w") as stream:
        for number in numbers:
            row = {"id": number, "sentence1": f"The first sentence of pair {number}.", "sentence2": "The second."}
            print(json.dumps(row | {f"r{rater}": 3 for rater in raters_of(number)}), file=stream)
    return file


def campaign(folder: Path, pairs: int, raters_of=None) -> Load:
    paraloom("init", folder, "--language", "en")
    file = write_pairs(folder / "pairs.jsonl", range(pairs), raters_of or (lambda number: ()))
    paraloom("-C", folder, "import", "ratings" if raters_of else "pairs", file)
    links = paraloom("-C", folder, "invite", *(f"r{rater}" for rater in range(RATERS))).result
    return Load([link["token"] for link in links])


def per_second(server, load: Load) -> float:
    with server as port, load.on(port):
        time.sleep(SECONDS)
    if set(load.statuses) != {200}:
        sys.exit(f"Not every request succeeded: {load.statuses}")
    return len(load.acknowledged) / SECONDS


def rate(work: Path) -> None:
    """Half of the large queue is rated by the same simulated raters: in full, or once each pair."""
    loads = {
        "20,000 pairs": (20_000, None),
        "200,000, half finished": (200_000, lambda n: [(n + k) % RATERS for k in range(4)] if n < 100_000 else ()),
        "200,000, half begun": (200_000, lambda n: [n % RATERS] if n % 2 else ()),
    }
    ready = {name: campaign(work / name, *plan) for name, plan in loads.items()}
    bare = per_second(running(__file__, "--baseline", work / "bare.sqlite"), Load([""] * RATERS))
    print(f"bare Flask: {bare:.0f} commits a second")
    rates = {name: per_second(served(work / name), load) for name, load in ready.items()}
    for name, ours in rates.items():
        print(
            f"{name}: {ours:.0f} a second, {ours / bare:.2f} of bare, {ours / rates['20,000 pairs']:.2f} of the first"
        )


def crashes(work: Path) -> None:
    project, rng = work / "crashes", Random(0)
    load = campaign(project, 20_000)
    for _ in range(20):
        with ExitStack() as raters, served(project) as port:
            raters.enter_context(load.on(port))
            time.sleep(rng.uniform(0.5, 1.5))
    paraloom("-C", project, "export", "history", work / "history.jsonl")
    rows = map(json.loads, (work / "history.jsonl").read_bytes().splitlines())
    stored = Counter((row["id"], int(row["annotator"][1:])) for row in rows if row["counted"])
    overfull = sum(times > 4 for times in Counter(pair for pair, _ in stored).values())
    print(
        f"20 kills: {len(load.acknowledged):,} acknowledged, {len(set(load.acknowledged) - set(stored))} lost, "
        f"{stored.total() - len(stored)} doubled, {overfull} pairs overfilled, {load.statuses[401]} logged out"
    )


def beside(work: Path) -> None:
    """Each rater takes half a second over a pair."""
    from crawling import local_sites

    project = work / "beside"
    load, more = campaign(project, 20_000), write_pairs(work / "more.jsonl", range(20_000, 220_000))
    with served(project) as port, local_sites(20, 25, latency=0) as (urls, _):
        for command in [
            ("crawl", *urls, "--delay", 0, "--any-language"),
            ("import", "articles", DATA / "news/en-2020.jsonl.gz"),
            ("pair",),
            ("import", "pairs", more),
            ("backup", work / "copy"),
        ]:
            load.waits.clear()
            with load.on(port, pause=0.5):
                paraloom("-C", project, *command)
            waits, errors = sorted(load.waits), load.statuses.total() - load.statuses[200]
            name = " ".join(command[: 1 + (command[0] == "import")])
            usual, longest = median(waits), waits[-1]
            print(f"{name}: {len(waits):,} requests, {errors} errors, median {usual:.3f} s, longest {longest:.2f} s")


def long_campaign(folder: Path) -> Load:
    """400,000 simulated ratings, as if given in the app over 60 days, and 20,000 pairs still to rate."""
    load, rng, began = campaign(folder, 120_000), Random(0), time.time() - 60 * 86_400
    with closing(sqlite3.connect(folder / "paraloom.sqlite")) as store, store:
        given = []
        for pair, name in store.execute("SELECT id, name FROM pairs WHERE id <= 100000"):
            truth, at = rng.uniform(0, 5), began + pair * 51
            for rater in rng.sample(range(1, RATERS + 1), 4):
                score = min(max(round(rng.gauss(truth, 0.8)), 0), 5)
                given.append((pair, name, rater, score, at, rng.lognormvariate(2.3, 0.5)))
        store.execute("CREATE TEMP TABLE given (pair, name, rater, score, at, seconds)")
        store.executemany("INSERT INTO given VALUES (?, ?, ?, ?, ?, ?)", given)
        store.executescript(
            """INSERT INTO ratings (pair_id, rater_id, score, counted, claim, at)
                SELECT pair, rater, score, 1, 'in turn', at FROM given;
            INSERT INTO rating_log (name, rater_id, score, source, at, seconds)
                SELECT name, rater, score, 'app', at, seconds FROM given;
            UPDATE pairs SET rated = 4, needed = 0 WHERE id <= 100000"""
        )
    return load


@contextmanager
def reloading(port: int, token: str, paths: list[str]) -> Iterator[list[float]]:
    """Tabs that each load the owner's pages again as soon as they have them. Gives the seconds of each load."""
    stop, loads = threading.Event(), []

    def reload(path: str) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        while not stop.is_set():
            began = time.perf_counter()
            connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            response.read()
            if response.status != 200:
                raise RuntimeError(f"{path} answered {response.status}")
            loads.append(time.perf_counter() - began)

    with ThreadPoolExecutor(len(paths)) as threads:
        tabs = [threads.submit(reload, path) for path in paths]
        try:
            yield loads
        finally:
            stop.set()
    for tab in tabs:
        tab.result()


def dashboards(work: Path) -> None:
    """Raters take half a second over a pair, while eight tabs reload and a long command runs."""
    from crawling import local_sites

    project = work / "dashboards"
    load, token = long_campaign(project), paraloom("-C", project, "owner").result["token"]
    paraloom("-C", project, "import", "articles", DATA / "news/en-2020.jsonl.gz")
    with served(project) as port, local_sites(20, 100, latency=0.1) as (urls, _):
        with reloading(port, token, ["/owner"]) as alone:
            time.sleep(SECONDS)
        print(f"one dashboard alone: median {median(alone):.2f} s")
        for command in [("crawl", *urls, "--delay", 0, "--any-language"), ("pair",)]:
            load.waits.clear()
            with reloading(port, token, ["/owner"] * DASHBOARDS) as loads, load.on(port, pause=0.5):
                paraloom("-C", project, *command)
            waits, errors = load.waits, load.statuses.total() - load.statuses[200]
            print(
                f"{command[0]}: {len(waits):,} requests, {errors} errors, median {median(waits):.3f} s, "
                f"99% within {quantiles(waits, n=100, method='inclusive')[-1]:.2f} s, longest {max(waits):.2f} s; "
                f"{len(loads)} dashboards, median {median(loads):.2f} s; "
                f"log of {(project / 'paraloom.sqlite-wal').stat().st_size / 2**20:.0f} MB"
            )


class Checkout:
    """A server run from one source tree, on a project that the same tree made."""

    def __init__(self, tree: Path, project: Path, stack: ExitStack) -> None:
        roots = [tree, *(package.parent for package in tree.glob("*/paraloom_*"))]
        options = {"env": os.environ | {"PYTHONPATH": os.pathsep.join(map(str, roots))}, "text": True}

        def command(*arguments: object) -> list[str]:
            return [sys.executable, "-P", "-m", "paraloom", *map(str, arguments)]

        subprocess.check_output(command("init", project, "--language", "en"), **options)
        file = write_pairs(project / "pairs.jsonl", range(20_000))
        subprocess.check_output(command("-C", project, "import", "pairs", file), **options)
        names = (f"r{rater}" for rater in range(RATERS))
        links = subprocess.check_output(command("-C", project, "invite", *names, "--json"), **options)
        self.tokens = [link["token"] for link in json.loads(links)]
        self.shown: dict[str, str] = {}
        serve = command("-C", project, "serve", "--port", 0)
        self.server = stack.enter_context(psutil.Popen(serve, stdout=subprocess.PIPE, **options))
        stack.callback(self.server.kill)
        port = next(found[1] for line in self.server.stdout if (found := re.search(r"127.0.0.1:(\d+)", line)))
        self.connection = http.client.HTTPConnection("127.0.0.1", int(port))

    def milliseconds(self, as_page: bool) -> float:
        """Of CPU time for one rating. Half of the raters call as the page does, and half as a program would."""
        tokens, shown = self.tokens[as_page::2], self.shown
        shown |= {token: self._next(token, None, as_page) for token in tokens if token not in shown}
        before = sum(self.server.cpu_times()[:2])
        for token in islice(cycle(tokens), RATINGS_A_ROUND):
            shown[token] = self._next(token, shown[token], as_page)
        return 1000 * (sum(self.server.cpu_times()[:2]) - before) / RATINGS_A_ROUND

    def _next(self, token: str, rated: str | None, as_page: bool) -> str:
        query = f"page=active&version={time.time_ns() // 1000}" if as_page else ""
        request = (
            ("PUT", f"/api/ratings/{rated}?{query}", b'{"score": 3}') if rated else ("GET", f"/api/next?{query}", None)
        )
        self.connection.request(*request, {"Authorization": f"Bearer {token}", "Content-Type": "application/json"})
        response = self.connection.getresponse()
        reply = json.loads(response.read())
        if response.status != 200:
            sys.exit(f"A request failed: {reply}")
        return reply["queue"][0] if "queue" in reply else reply["pair"]["id"]


def cost(work: Path) -> None:
    """The two servers take turns, so that other work on the machine weighs on both alike."""
    other = next((Path(word).resolve() for word in sys.argv[1:] if Path(word, "paraloom").is_dir()), None)
    if other is None:
        print("cost: not measured. Name a checkout to compare with.")
        return
    with ExitStack() as stack:
        ours = Checkout(Path(__file__).resolve().parents[1], work / "ours", stack)
        theirs = Checkout(other, work / "theirs", stack)
        for name, as_page in (("plain API", False), ("as the page calls it", True)):
            rounds = [(ours.milliseconds(as_page), theirs.milliseconds(as_page)) for _ in range(ROUNDS)]
            here, there = map(mean, zip(*rounds, strict=True))
            print(f"{name}: {here:.2f} ms of CPU a rating, {there:.2f} in {other.name}, ratio {here / there:.2f}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--baseline"]:
        serve_baseline(sys.argv[2])
    measure(rate, crashes, beside, dashboards, cost)
