"""Grouping articles into stories, and what pairing makes of them."""

import gzip
import json
import random
import sqlite3
from contextlib import closing
from itertools import combinations

import numpy as np
import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from paraloom_align.prepare.story_clustering import cluster
from paraloom_align.search import date_windows
from paraloom_core.store.schema import articles
from paraloom_core.store.stored_texts import story_of
from support.commands import run_in
from support.projects import add_articles, configure, exported, on_both_stores

FLOOD = "Floodwater swept through Marlowe village overnight, wrecking the bakery."
REWORDED = "Overnight flooding wrecked Marlowe's only bakery."
RESCUE = "Firefighters in rubber boats carried forty pensioners from Willow Lodge to the grammar school."
RESCUED = "Forty pensioners of Willow Lodge reached the grammar school in rubber boats, firefighters said."


def report(event, outlet, day=1, **more):
    """Made-up words, most of them from the event's own stock."""
    stock, own = random.Random(event), random.Random(f"{event} {outlet} {day}")
    words = ["".join(stock.choices("abcdefghiklmnoprstu", k=6)) for _ in range(40)]
    text = " ".join(" ".join(own.sample(words, 9)).capitalize() + "." for _ in range(4))
    return {"text": text, "outlet": outlet, "date": day and f"2026-03-{day:02}", **more}


def stories(project):
    with project._workspace.store.reading() as connection:
        return connection.scalars(sa.select(story_of()).order_by(articles.c.id)).all()


@on_both_stores
def test_reports_of_one_event_on_nearby_days_are_one_story(project):
    rows = [report(event, outlet) for outlet in "ABC" for event in (1, 2)]
    add_articles(project, *rows, report(1, "D", 20), report(2, "E", None), report(3, "A"), rows[1] | {"outlet": "F"})
    ran = run_in(project, "pair")
    assert "Stories with more than one article: 2. Articles in them: 8." in ran.stdout
    assert stories(project) == [1, 2, 1, 2, 1, 2, 7, 2, 9, 2]


def test_stories_keep_their_numbers_from_day_to_day(project):
    add_articles(project, report(1, "A", 5), report(2, "A", 5), report(3, "A", 5), report(2, "B", 5))
    project.pair()
    assert stories(project) == [1, 2, 3, 2]
    add_articles(project, report(4, "A", 6), report(2, "C", 4), report(3, "B", 6), report(4, "B", 6))
    project.pair()
    assert stories(project) == [1, 2, 3, 2, 5, 2, 3, 5]


def test_a_run_that_stops_while_finding_stories_is_finished_by_the_next(project, new_project, monkeypatch):
    monkeypatch.setattr(date_windows, "WINDOW_SENTENCES", 10)
    whole = new_project(name="whole")
    for each in (project, whole):
        add_articles(each, *(report(day // 2 + 10 * n, "AB"[day % 2], day) for day in range(2, 8) for n in range(3)))

    def stop(step, done, total):
        if step == "Finding stories" and done == 9:
            raise KeyboardInterrupt

    with type(project)(project.folder, progress=stop) as interrupted, pytest.raises(KeyboardInterrupt):
        interrupted.pair()
    resumed = project.pair()
    unbroken = whole.pair()
    assert resumed.stories == unbroken.stories == 9
    assert stories(project) == stories(whole)


def test_an_outlets_sign_off_makes_no_story(project):
    rows = [report(event, "AB"[event % 2]) for event in range(40)]
    sign_off = report("sign-off", "A")["text"]
    add_articles(
        project, *(row | {"text": f"{sign_off} {row['text']}"} if n % 4 == 0 else row for n, row in enumerate(rows))
    )
    paired = project.pair()
    assert paired.stories == 0


@on_both_stores
def test_a_given_story_comes_before_the_text(project):
    rows = [report(1, "A"), report(2, "B"), report(1, "C"), report(3, "A"), report(3, "B")]
    add_articles(project, *(row | {"story": f"only {n}"} for n, row in enumerate(rows)))
    project.pair()
    assert stories(project) == [1, 2, 1, 4, 4]
    assert {row["route"] for row in exported(project, "candidates")} >= {"story"}
    add_articles(project, *(row | {"story": name} for row, name in zip(rows, "xxyzw", strict=True)), report(2, "D"))
    project.pair()
    assert stories(project) == [1, 1, 3, 4, 5, 1]
    article = {row["id"]: row["article"] for row in exported(project, "sentences")}
    found = [row for row in exported(project, "candidates") if row["route"] == "story"]
    assert {(article[row["sentence1_id"]], article[row["sentence2_id"]]) for row in found} == {(2, 6)}


def test_the_stories_of_an_earlier_format_are_found_anew(project):
    add_articles(project, report(1, "A"), report(2, "B"), report(1, "C"))
    project.pair()
    with closing(sqlite3.connect(project.folder / "paraloom.sqlite")) as store, store:
        store.execute("UPDATE articles SET story = CASE WHEN id < 3 THEN 1 END")
        store.execute("DELETE FROM state WHERE name IN ('stories', 'sources')")
    project.pair()
    assert stories(project) == [1, 2, 1]


def flood_news(project, *more):
    others = (report(event, "Z")["text"] for event in range(6))
    add_articles(project, f"{FLOOD} {RESCUE}", f"{REWORDED} {RESCUED}", *more, *others)


def routes(project):
    return {(row["sentence1"], row["sentence2"]): row["route"] for row in exported(project, "candidates")}


def test_a_story_is_searched_beyond_the_word_rules_unless_that_is_not_wanted(project):
    flood_news(project)
    ran = run_in(project, "pair")
    assert "alike within a story" in ran.stdout
    assert routes(project) == {(FLOOD, REWORDED): "story", (RESCUE, RESCUED): "rules"}
    for options, search_stories in [({"keep_all": True}, True), ({"rules": "msrpc"}, True), ({}, False)]:
        configure(project, "pairing", search_stories=search_stories)
        paired = project.pair(**options)
        assert paired.within_stories == 0
        assert routes(project) == {(RESCUE, RESCUED): "rules"}


def test_a_rewording_wins_a_sentence_from_a_reprint(project):
    reprint = f"Early today {FLOOD.lower().removesuffix('.')} as well."
    flood_news(project, f"{reprint} Willow Lodge and the grammar school stayed dry.")
    project.pair()
    assert (FLOOD, reprint) not in routes(project)
    assert any(REWORDED in pair for pair in routes(project))


def test_articles_without_a_word_are_stories_of_their_own(project):
    add_articles(project, "…", "?!")
    paired = project.pair()
    assert paired.stories == 0
    assert stories(project) == [1, 2]


def test_a_removed_article_stays_in_its_story(project):
    add_articles(project, *(report(1, outlet) for outlet in "ABC"), report(2, "D"))
    project.pair()
    run_in(project, "remove", "--outlet", "A", "--yes")
    add_articles(project, report(1, "E"))
    paired = project.pair()
    assert paired.articles_in_stories == 3
    assert stories(project) == [1, 1, 1, 4, 1]


def clustered(new, links, stored):
    table = np.array(links).reshape(-1, 3)
    return cluster(new, stored, table[:, :2].astype(int), table[:, 2])


def test_stories_do_not_chain_and_stored_ones_are_never_joined():
    chain = clustered(range(1000), [(n, n + 1, 0.9) for n in range(999)], {})
    assert max(map(len, chain.values())) <= 4
    everyone_alike = clustered(range(150), [(a, b, 0.9) for a, b in combinations(range(150), 2)], {})
    assert max(map(len, everyone_alike.values())) == 100
    assert clustered([3], [(1, 3, 0.8), (2, 3, 0.9)], {1: 1, 2: 1}) == {2: [3]}


@given(st.integers(0, 10**6))
def test_clustering_is_average_linkage(seed):
    rng, couples = random.Random(seed), list(combinations(range(12), 2))
    cosines = [rng.random() * 0.6 if rng.random() < 0.5 else 0 for _ in couples]
    labels = fcluster(linkage([1 - cosine for cosine in cosines], "average"), 0.8, "distance")
    expected = {frozenset(n for n in range(12) if labels[n] == label) for label in labels}
    links = [(*couple, cosine) for couple, cosine in zip(couples, cosines, strict=True) if cosine]
    assert set(map(frozenset, clustered(range(12), links, {}).values())) == expected


@pytest.mark.slow
def test_the_floor_of_agreement_with_known_stories(shared, project):
    with gzip.open(shared / "news/en-basil.jsonl.gz") as file:
        rows = [json.loads(line) for line in file][:150]
    known = [row.pop("story") for row in rows]
    add_articles(project, *rows)
    project.pair()
    found, wanted = (
        {(a, b) for a, b in combinations(range(len(rows)), 2) if labels[a] == labels[b]}
        for labels in (stories(project), known)
    )
    assert 2 * len(found & wanted) / (len(found) + len(wanted)) > 0.9
