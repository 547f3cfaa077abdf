"""Visitors to the sign-up link, and a simulated crowd of them."""

import random
import re
import time
from collections import Counter
from urllib.parse import urljoin, urlsplit

import sqlalchemy as sa

from paraloom_core.store.schema import leases, metadata

CONSENT = "# About this study\n\nWe store your *ratings*."


def set_consent(project, text=CONSENT):
    (project.folder / "consent.md").write_text(text, "utf-8")


def hidden_fields(page):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text))


class Guest:
    """A browser with its cookies."""

    def __init__(self, app, url, participant_id=None):
        self.client = app.test_client()
        self.path = urlsplit(url).path + (f"?PROLIFIC_PID={participant_id}" if participant_id else "")

    def landed(self, reply):
        """The test client does not follow a relative address."""
        while reply.status_code == 303:
            reply = self.client.get(urljoin(reply.request.url, reply.location))
        return reply

    def look(self):
        return self.landed(self.client.get(self.path))

    def send(self, page, **fields):
        return self.landed(self.client.post(self.path, data=hidden_fields(page) | fields))

    def join(self, **fields):
        return self.send(self.look(), **fields)

    def post(self, path, **fields):
        token = hidden_fields(self.client.get("/withdraw"))
        return self.landed(self.client.post(path, data=token | fields))

    def rate(self, most=10**6, score=3, seconds=4):
        """As a program does. Returns the last reply."""
        reply = self.client.get("/api/next").json
        for _ in range(most):
            if not (pair := reply["pair"]):
                break
            body = {"score": score(pair) if callable(score) else score, "seconds": seconds}
            reply = self.client.put(f"/api/ratings/{pair['id']}", json=body).json
        return reply


def let_time_pass(app, minutes):
    with app.extensions["paraloom"].store.writing() as connection:
        connection.execute(
            sa.update(leases).values(since=leases.c.since - 60 * minutes, due=leases.c.due - 60 * minutes)
        )


class _Worker(Guest):
    """Rates as the page does, with pairs in hand. One who walks away does so with those still leased."""

    def __init__(self, app, url, number, patience):
        super().__init__(app, url, f"{number:024x}")
        self.patience, self.rated, self.queue, self.got_code = patience, 0, None, False

    def step(self, rng):
        """False once they have gone."""
        if self.queue is None:
            if "Please read this first" not in self.join().text:
                return False
            self.post("/start")
        if self.rated == self.patience:
            return False
        if self.queue:
            path = f"/api/ratings/{self.queue[0]}?page=active&version={int(time.time() * 1e6)}"
            reply = self.client.put(path, json={"score": rng.randrange(6), "seconds": 5})
            self.rated += 1
        else:
            reply = self.client.get("/api/next?page=active")
        self.queue = reply.json["queue"]
        if not self.queue:
            self.got_code = "DONE42" in self.post("/finish").text
            assert self.got_code or self.client.get("/api/next?page=active").json["queue"], "no work and no code"
        return not self.got_code


def simulate_crowd(project, people, cap, walk_away, at_once, seed):
    """The project's completion code must be DONE42. The owner then lets in more people, until no rating is needed."""
    rng, app, workers, working = random.Random(seed), project.app(), [], []
    url, first_limit = project.sign_up(limit=people, cap=cap).url, people
    while len(workers) < people or working or project.status().ratings_needed:
        if len(workers) >= people and not working:
            assert people < 3 * first_limit, "the queue never ends"
            let_time_pass(app, 11)
            people += 1
            project.sign_up(limit=people)
        while len(workers) < people and len(working) < at_once:
            patience = rng.randrange(cap) if rng.random() < walk_away else None
            workers.append(_Worker(app, url, len(workers), patience))
            working.append(workers[-1])
        # A round is one pair for each of them, so about a minute passes in twelve.
        working = [worker for worker in rng.sample(working, len(working)) if worker.step(rng)]
        if rng.random() < 1 / 12:
            let_time_pass(app, 1)
    return workers


def ratings_per_pair(rows):
    return Counter(Counter(row["id"] for row in rows).values())


def all_rows(project):
    with project._opened.store.reading() as connection:
        return str([connection.execute(sa.select(table)).all() for table in metadata.sorted_tables]).lower()
