"""What keeps the owner's pages from holding up the raters. benchmarks/rating.py times it."""

import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import median

import flask
import pytest
import requests

from paraloom.web import shared_runs
from paraloom_annotate.web.server import Server, address_of, listen
from paraloom_core.store.arrays import median_seconds, pairs_by_scores
from paraloom_core.store.schema import pairs
from support.projects import add_pairs, add_ratings, on_both_stores
from support.raters import callers


@on_both_stores
def test_figures_from_arrays_are_those_from_rows(project):
    rng, store = Random(0), project._opened.store
    with store.reading() as connection:
        assert (pairs_by_scores(connection), median_seconds(connection)) == ({}, {})
    given = [[rng.randint(1, 5) for _ in range(rng.randint(1, 4))] for _ in range(200)]
    add_ratings(project, given)
    add_pairs(project, 204)
    expected, times = defaultdict(list), [0.004, 12.25, 3.3, 600]
    for id_, scores in enumerate(given[:150], 1):
        expected[tuple(sorted(scores))].append(id_)
    (ada,) = callers(project, "Ada")
    for pair, seconds in enumerate(times, 200):
        ada.client.put(f"/api/ratings/{pair}", json={"score": 0, "seconds": seconds})
    with store.reading() as connection:
        found = pairs_by_scores(connection, pairs.c.id <= 150)
        assert {scores: sorted(ids) for scores, ids in found.items()} == expected
        assert median_seconds(connection) == {5: pytest.approx(median(times))}


def test_tabs_that_ask_together_share_one_run_but_not_one_that_began_earlier(monkeypatch):
    app, runs, began, may_end = flask.Flask(__name__), [], threading.Event(), threading.Event()
    asked, ticks = threading.Semaphore(0), shared_runs._ticks
    monkeypatch.setattr(shared_runs, "_ticks", iter(lambda: (next(ticks), asked.release())[0], None))

    def work():
        runs.append(len(runs))
        began.set()
        assert may_end.wait(30)
        return runs[-1]

    def ask():
        with app.app_context():
            return shared_runs.shared(work)

    with ThreadPoolExecutor(6) as tabs:
        first = tabs.submit(ask)
        assert began.wait(30)
        later = [tabs.submit(ask) for _ in range(5)]
        assert all(asked.acquire(timeout=30) for _ in range(7))
        may_end.set()
    assert (first.result(), [each.result() for each in later], ask()) == (0, [1] * 5, 2)


def test_a_rater_is_answered_while_every_thread_of_the_owner_is_busy():
    busy, may_end = threading.Semaphore(0), threading.Event()

    def app(environ, start_response):
        if environ["PATH_INFO"] == "/owner":
            busy.release()
            may_end.wait(60)
        start_response("200 OK", [])
        return [b"Done"]

    with listen("127.0.0.1", 0) as listener, ThreadPoolExecutor(13) as threads:
        server, address = Server(app, listener), address_of(listener)
        threads.submit(server.run)
        tabs = [threads.submit(requests.get, f"{address}/owner", timeout=60) for _ in range(12)]
        try:
            assert all(busy.acquire(timeout=30) for _ in range(8))
            assert requests.get(f"{address}/api/next", timeout=30).text == "Done"
        finally:
            may_end.set()
            answers = [tab.result().text for tab in tabs]
            server.stop()
    assert answers == ["Done"] * 12
