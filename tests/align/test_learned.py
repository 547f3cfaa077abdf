"""Selecting by what the ratings so far have taught."""

import json
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraloom_align.sampling.learned import compose_batch
from support.commands import run_in
from support.projects import add_articles, add_ratings, exported, read_jsonl
from support.sites import story


def pool(size):
    """Overlap tells much, but not all."""
    rng = np.random.default_rng(0)
    overlaps = rng.uniform(0, 0.8, size)
    return (overlaps + rng.normal(0, 0.3, size)).clip(0.01, 0.99), overlaps


def draw(probabilities, overlaps, count, balance=0.5, admit=lambda index: True):
    return compose_batch([0.3, 0.5, 0.7], probabilities, overlaps, count, balance, admit, random.Random(0))


@pytest.mark.parametrize("balance", [0.2, 0.5, 0.8])
def test_a_batch_nears_the_balance_with_hard_cases_and_a_random_share(balance):
    probabilities, overlaps = pool(3000)
    drawn = draw(probabilities, overlaps, 200, balance, admit=lambda index: probabilities[index] < 0.95)
    assert probabilities[list(drawn)].mean() == pytest.approx(balance, abs=0.1)
    assert Counter(drawn.values())["learned-random"] == 30
    yes, no = ([index for index, how in drawn.items() if how == f"learned-hard-{kind}"] for kind in ("yes", "no"))
    assert overlaps[yes].max() < overlaps[no].min() and probabilities[yes].mean() > 0.5 > probabilities[no].mean()


@given(st.integers(0, 40), st.integers(1, 50), st.floats(0, 1))
def test_it_draws_all_that_it_may_and_asks_about_each_once(size, count, balance):
    asked = []
    drawn = draw(*pool(size), count, balance, admit=lambda index: asked.append(index) or index % 3 > 0)
    assert len(drawn) == min(count, sum(index % 3 > 0 for index in range(size))) and all(index % 3 for index in drawn)
    assert len(asked) == len(set(asked))


def test_the_release_records_how_each_pair_was_drawn(project, tmp_path):
    add_articles(project, *("\n".join(story(seed)) for seed in range(30)))
    (project.folder / "stopwords.txt").write_text("the\n")
    project.pair()
    command = ("select", "--count", 20, "--strategy", "learned", "--balance", 0.6, "--keep-junk", "--json")

    def rate_the_queue():
        rows = [row for row in exported(project, "candidates") if row["selected"]]
        scores = [[5 * (("library" in row["sentence1"]) or row["sentence1_id"] % 3 == 0)] * 4 for row in rows]
        add_ratings(project, scores, [{side: row[side] for side in ("sentence1", "sentence2")} for row in rows])

    project.select(40, strategy="random", keep_junk=True)
    rate_the_queue()
    result = json.loads(run_in(project, *command).stdout)
    assert (result["selected"], result["queue"]) == (20, 60) and "the aim was 60%" in result["notes"][0]
    rate_the_queue()
    project.export_corpus(tmp_path / "r")
    drawn = Counter(row["drawn_by"] for row in read_jsonl(tmp_path / "r/corpus.jsonl"))
    assert (drawn["random"], drawn["learned-random"], drawn.total()) == (40, 3, 60)
    assert "| learned-random | 3 | At random" in (tmp_path / "r/README.md").read_text("utf-8")
