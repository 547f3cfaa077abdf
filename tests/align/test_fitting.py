"""The estimate as ratings correct it, and the forecast beside what raters found. All ratings here are simulated."""

import random

import numpy as np
import pytest

from paraloom_align.filters.candidate_pairs import Candidate, PairText, Side
from paraloom_align.filters.word_statistics import WordStatistics
from paraloom_align.sampling.fitting import Fit, reading_of
from paraloom_align.sampling.forecast import comparison
from paraloom_core.policy import RatingPolicy
from paraloom_core.records import LabelledPair
from paraloom_core.store.selection_runs import Forecast
from support.commands import run_in
from support.owning import text_of
from support.projects import add_articles, add_ratings, exported
from support.raters import owner_of
from support.sites import story

WORDS = [f"w{number}" for number in range(300)]


def lookalikes(size, seed):
    """Pairs that look like paraphrases. Two in three have a "not" on one side, and are none."""
    rng, texts, rated = random.Random(seed), [], []
    for number in range(size):
        first = rng.sample(WORDS, 10)
        second = [*rng.sample(first, 9), "not" if number % 3 else rng.choice(WORDS)]
        texts.append(PairText(*(Side(" ".join(words), words, words, False) for words in (first, second))))
        rated.append(LabelledPair("", "", int(number % 3 == 0), score=1 if number % 3 else 5))
    candidate = Candidate((1, 2), (1, 2), (1, 1), (None, None), 0.8, 0.8, 0.3, False)
    return reading_of([candidate] * size, texts, WordStatistics([(0, 0, " ".join(WORDS))])), rated


def test_the_fit_corrects_the_share_and_learns_from_words():
    new, _ = lookalikes(90, seed=1)
    fitted = Fit(*lookalikes(150, seed=0), RatingPolicy()).estimate(new)
    is_paraphrase = np.arange(90) % 3 == 0
    assert new.traits.expected.paraphrase.mean() > 0.8
    assert fitted.paraphrase.mean() == pytest.approx(1 / 3, abs=0.07)
    assert fitted.paraphrase[is_paraphrase].mean() > fitted.paraphrase[~is_paraphrase].mean() + 0.2
    assert fitted.unrelated.mean() == pytest.approx(2 / 3, abs=0.1)


@pytest.mark.parametrize(("label", "score"), [(0, 2), (1, 5), (None, 2.5)])
def test_ratings_of_one_label_are_fitted_too(label, score):
    reading, _ = lookalikes(30, seed=0)
    fit = Fit(reading, [LabelledPair("", "", label, score=score)] * 30, RatingPolicy())
    assert fit.estimate(reading).paraphrase.mean() == pytest.approx(0.5 if label is None else label, abs=0.1)


@pytest.mark.parametrize(
    ("found", "aim", "advice"),
    [(1, 0.7, "--balance 0.9"), (19, 0.7, "--balance 0.2"), (10, 0.7, None), (1, 0.1, None), (20, 1, None)],
)
def test_a_missing_class_brings_advice_unless_that_was_the_aim(found, aim, advice):
    compared, *advised = comparison(Forecast(0.6, aim, 40), [1] * found + [0] * (20 - found))
    assert f"found {found * 5}% paraphrases among 20 rated pairs" in compared and "forecast was 60%" in compared
    assert [advice in str(note) for note in advised] == ([True] if advice else [])


@pytest.fixture
def paired(project):
    add_articles(project, *("\n".join(story(seed)) for seed in range(30)))
    (project.folder / "stopwords.txt").write_text("the\n")
    project.pair()
    return project


def test_a_pilot_turns_the_guess_into_a_forecast(paired):
    owner = owner_of(paired)
    advised = paired.status().next
    paired.select(50, keep_junk=True)
    before = text_of(owner.get("/owner").text)
    links = [owner.post("/owner/rate/myself").location for _ in range(2)]
    drawn = [row for row in exported(paired, "candidates") if row["selected"]]
    add_ratings(paired, [[0]] * 40, [{side: row[side] for side in ("sentence1", "sentence2")} for row in drawn[:40]])
    after = text_of(owner.get("/owner").text)
    status = run_in(paired, "status").stdout
    batch = paired.select(10, keep_junk=True)

    assert advised.endswith("select --count 50")
    assert "is a guess" in before and "Rate a pilot yourself" in before
    assert all("/r/" in link for link in links) and list(paired.status().raters) == ["Owner", "r0"]
    for text in (after, " ".join(status.split()), " ".join(batch.notes)):
        assert "found 0% paraphrases among 40 rated pairs" in text and "Paraphrases are missing" in text
        assert "is a guess" not in text
    assert "The pilot has enough ratings" in after and "--balance" not in after
    assert "from 40 rated pairs" in batch.notes[0] and batch.expected.paraphrases < 0.15


def test_learned_takes_rated_pairs_that_never_were_candidates(paired):
    add_ratings(paired, [[0], [5]] * 20)
    by_default, learned = (paired.select(5, strategy=each, dry_run=True) for each in ("promising", "learned"))
    assert "from the text alone" in by_default.notes[0] and "from 40 rated pairs" in learned.notes[0]


def test_curate_never_opens_with_a_dropped_pair(paired):
    owner = owner_of(paired)

    def first_ids():
        return [[side["id"] for side in pair] for pair in owner.get("/owner/api/candidates?first").json["pairs"]]

    shown = first_ids()
    owner.post("/owner/api/drop", json={"ids": shown[0]})
    shown_next = first_ids()
    assert shown_next and shown[0] not in shown_next
