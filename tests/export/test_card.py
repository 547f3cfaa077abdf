"""The dataset card says only what the store knows."""

import pytest
import yaml

from paraloom.demo.sites import stories
from paraloom_align.sampling.curator import Curator
from paraloom_core.tables.writing import write_table
from paraloom_core.workspace import Workspace
from support.projects import (
    add_articles,
    add_gold,
    add_pairs,
    add_ratings,
    configure,
    exported,
    numbered_pairs,
    read_jsonl,
    write_jsonl,
)
from support.raters import callers


def card_of(project, **options):
    project.export_corpus(project.folder / "release", **options)
    return (project.folder / "release/README.md").read_text("utf-8")


def rows_of(project):
    return read_jsonl(project.folder / "release/corpus.jsonl")


def add_news(project):
    """The demo's stories, each in two outlets."""
    articles = [
        {
            "url": f"https://paper{side}.example/{number}",
            "text": "\n".join(row[side] for row in story["rows"]),
            "story": f"story {number}",
        }
        for number, story in enumerate(stories()["story"])
        for side in (0, 1)
    ]
    add_articles(project, *articles)


@pytest.fixture
def paired(new_project):
    project = new_project(raters=1)
    add_news(project)
    project.pair()
    return project


@pytest.mark.parametrize("title", ["Our corpus 🎉", "𞤀𞤣𞤤𞤢𞤥", "no", 'a: "b" # c', "One\n---\ntwo"])
def test_libyaml_reads_the_cards_header_whatever_the_title(project, tmp_path, title):
    add_ratings(project, [[1] * 4])
    configure(project, "export", title=title)
    project.export_corpus(tmp_path / "r")
    header = (tmp_path / "r/README.md").read_text("utf-8").split("\n---\n")[0]
    assert yaml.load(header, yaml.CSafeLoader)["pretty_name"] == title.replace("\n", " ")


def test_a_mended_sentence_is_marked_and_not_called_published(paired):
    chosen = exported(paired, "candidates")[0]
    workspace = Workspace(paired.folder)
    ids = [chosen["sentence1_id"], chosen["sentence2_id"]]
    Curator(workspace).keep(ids, [chosen["sentence1"], "It was mended by hand."])
    workspace.store.close()
    paired.select(2)
    callers(paired, "Ada")[0].rate_all()
    card = card_of(paired)
    assert [(row["mended1"], row["mended2"]) for row in rows_of(paired)] == [(False, True), *[(False, False)] * 2]
    assert "The owner edited 1 of the sentences" in card and "As published" not in card


def test_imported_pairs_and_ratings_get_no_rules_publishers_or_guidelines(paired):
    add_gold(paired, "practice", [1, 4])
    add_ratings(paired, [[1], [4]])
    card = card_of(paired)
    for untrue in ("rules", "Candidate pairs", "publishers", "How to rate", "ractice", "No known story", "'s app"):
        assert untrue not in card
    for fact in ("whose they are: 4 of 4", "may also be in another split: 2", "the project has no record: 2"):
        assert fact in card


def test_ratings_are_counted_by_origin_and_only_if_released(new_project, tmp_path):
    project = new_project(raters=3)
    add_pairs(project, 3)
    simulated = [{"id": str(n), "annotator": "robot", "score": 2} for n in range(3)]
    project.import_ratings(write_jsonl(tmp_path / "s.jsonl", simulated), simulated=True)
    add_ratings(project, [[1], [4]])
    callers(project, "Ada")[0].rate_all()
    project.import_ratings(write_jsonl(tmp_path / "a.jsonl", [{"id": "0", "Ada": 5}]), replace=True)
    card = card_of(project)
    assert [row["simulated"] for row in rows_of(project)] == [1, 1]
    for fact in ("2 of the ratings", "| Simulated | 2 | 1 |", "files | 3 | 2 |", "app | 1 | 1 |", "> # How to rate"):
        assert fact in card
    card = card_of(project, include_unfinished=True)
    assert "still lack ratings, so that their label may change: 1" in card

    other = new_project(name="other", raters=2)
    other.import_ratings(project.folder / "release/ratings.jsonl")
    card = card_of(other)
    assert "3 of the ratings are simulated" in card


def test_each_pair_is_described_by_the_rules_that_found_it(paired):
    paired.select(3)
    paired.pair(rules="msrpc")
    paired.select(2)
    paired.pair(rules="twitter")
    callers(paired, "Ada")[0].rate_all()
    card = card_of(paired)
    assert "3 pairs were found under the tupc rules" in card
    assert "2 pairs were found under the msrpc rules" in card and "twitter" not in card


@pytest.mark.parametrize("with_scores", [False, True])
def test_candidates_that_go_out_and_come_back_keep_their_articles_and_stories(paired, tmp_path, with_scores):
    if with_scores:
        rated = [row | {"Ada": 3} for row in exported(paired, "candidates")]
        write_table(tmp_path / "c.xlsx", list(rated[0]), rated)
        paired.import_ratings(tmp_path / "c.xlsx")
    else:
        paired.export("candidates", tmp_path / "c.csv")
        paired.import_pairs(tmp_path / "c.csv")
        callers(paired, "Ada")[0].rate_all()
    assert all(row["selected"] for row in exported(paired, "candidates"))
    card, rows = card_of(paired), rows_of(paired)
    train, test = ({row[f"url{n}"] for row in rows for n in "12" if row["split"] == s} for s in ("train", "test"))
    assert train and test and not train & test and None not in train | test
    assert {row["ratings"] for row in rows} == {1} and "No known story is in two splits" in card


def test_pairs_that_were_imported_before_their_articles_find_them_at_the_export(new_project):
    project = new_project(raters=1)
    first, second, _ = stories()["story"][0]["rows"][0]
    add_ratings(project, [[5], [1]], [{"sentence1": second, "sentence2": first}, *numbered_pairs(1)])
    add_news(project)
    project.pair()
    card_of(project)
    outlets = [(row["outlet1"], row["outlet2"]) for row in rows_of(project)]
    assert outlets == [("paper1.example", "paper0.example"), (None, None)]


def test_the_tables_of_articles_and_candidates_carry_their_stories(paired):
    articles = {row["id"]: row for row in exported(paired, "articles")}
    assert [row["story"] for row in articles.values()][:3] == ["story 0", "story 0", "story 1"]
    story_of = {row["id"]: articles[row["article"]]["story_number"] for row in exported(paired, "sentences")}
    for row in exported(paired, "candidates"):
        assert (row["story1"], row["story2"]) == (story_of[row["sentence1_id"]], story_of[row["sentence2_id"]])
