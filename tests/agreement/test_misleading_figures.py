"""Agreement on ratings that stopped early, wherever they are taken, and a kappa of lopsided votes."""

import random

import pytest

import paraloom
from paraloom_agreement.report import agreement_report, agreement_summary
from paraloom_core.errors import ParaloomError
from paraloom_core.policy import RatingPolicy
from paraloom_core.tables.writing import write_table
from support.projects import configure, write_jsonl

POLICY = RatingPolicy(raters=4, stop_early=True, seed=5)


def ratings(in_sample=POLICY.in_sample, pairs=200):
    """Simulated ratings. A pair outside the sample stops once its label is settled."""
    rng, rows = random.Random(0), []
    for number in range(pairs):
        level, scores = rng.uniform(0, 5), []
        pair = {"id": f"p{number}", "sentence1": f"First {number}.", "sentence2": f"Second {number}."}
        for rater in "abcd":
            score = min(max(round(rng.gauss(level, 1)), 0), 5)
            if in_sample(number) or POLICY.fewest_to_settle(scores):
                scores.append(score)
                rows.append(pair | {"annotator": rater, "score": score, "in_sample": in_sample(number)})
    return rows


def unmarked(rows):
    return [{name: value for name, value in row.items() if name != "in_sample"} for row in rows]


def corpus_of(rows):
    pairs = {}
    for row in rows:
        pair = pairs.setdefault(row["id"], {"id": row["id"], "votes_yes": 0, "votes_no": 0})
        pair["votes_yes" if row["score"] >= 3 else "votes_no"] += 1
        pair["in_sample"] = row["in_sample"]
    return list(pairs.values())


@pytest.fixture(scope="module")
def fair(tmp_path_factory):
    """The agreement of the sample alone."""
    sample = unmarked(row for row in ratings() if row["in_sample"])
    return paraloom.agreement(write_jsonl(tmp_path_factory.mktemp("sample") / "sample.jsonl", sample))


@pytest.mark.parametrize("name", ["ratings.jsonl", "ratings.csv", "ratings.xlsx"])
def test_a_file_is_measured_on_the_sample_that_it_marks(tmp_path, fair, name):
    rows = ratings()
    write_table(tmp_path / name, list(rows[0]), rows)
    measured = paraloom.agreement(tmp_path / name)
    assert (measured.pairs, measured.binary, measured.graded) == (20, fair.binary, fair.graded)
    assert sum(rater.ratings for rater in measured.by_rater) == len(rows)


def test_an_older_release_has_its_sample_in_its_corpus(tmp_path, fair):
    file = write_jsonl(tmp_path / "ratings.jsonl", unmarked(ratings()))
    corpus = write_jsonl(tmp_path / "corpus.jsonl", corpus_of(ratings()))
    assert paraloom.agreement(file).binary == fair.binary
    assert paraloom.agreement(corpus).binary["fleiss"].value == fair.binary["fleiss"].value
    assert paraloom.benchmark(file, systems=["always-yes"], folds=2).people.pairs == 20
    write_jsonl(file, unmarked(ratings(lambda _: True)))
    assert paraloom.agreement(file).pairs == 200  # they have caught up


def test_ratings_that_stopped_early_give_no_figure_without_their_sample(tmp_path):
    file = write_jsonl(tmp_path / "ratings.jsonl", unmarked(ratings()))
    with pytest.raises(ParaloomError, match=r"seem to have stopped early.*in_sample="):
        paraloom.agreement(file)
    scored = paraloom.benchmark(file, systems=["always-yes"], folds=2)
    assert scored.people is None and scored.pairs + scored.debatable == 200
    assert paraloom.agreement(file, columns={"in_sample": ""}).pairs == 200


def test_ratings_that_are_missing_by_chance_all_count(tmp_path):
    rng = random.Random(0)
    rows = [row for row in unmarked(ratings(lambda _: True)) if row["annotator"] in "ab" or rng.random() < 0.6]
    assert paraloom.agreement(write_jsonl(tmp_path / "ratings.jsonl", rows)).pairs == 200


@pytest.mark.parametrize("settings", [{"raters": 4}, {"raters": 3}, {"raters": 4, "stop_early": True}])
def test_a_project_that_imports_the_ratings_keeps_to_their_sample(project, tmp_path, fair, settings):
    configure(project, "rating", **settings)
    project.import_ratings(write_jsonl(tmp_path / "ratings.jsonl", ratings()))
    project.export("ratings", tmp_path / "again.csv")
    assert project.agreement().binary == paraloom.agreement(tmp_path / "again.csv").binary == fair.binary


def test_a_kappa_of_lopsided_votes_is_explained_and_gets_no_word(tmp_path, fair):
    votes = [(2, 0)] * 82 + [(1, 1)] * 16 + [(0, 2)] * 2
    file = write_jsonl(tmp_path / "votes.jsonl", [{"votes_yes": yes, "votes_no": no} for yes, no in votes])
    lopsided = paraloom.agreement(file)
    explanation = "90% of the votes are yes, so two raters would agree 82% of the time by chance alone. They agree 84%"
    for report in (agreement_report(lopsided, whole=True), agreement_summary(lopsided)):
        assert explanation in str(report) and "slight" not in str(report)
    assert "raw agreement on the votes, 84%" in agreement_report(lopsided)[1]
    assert "by chance alone" not in str(agreement_report(fair))
