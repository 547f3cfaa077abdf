"""Importing articles, pairs and ratings."""

import gzip

import pytest

from helpers import add_articles, add_pairs, add_ratings, exported, numbered_pairs, run_in, story, write_jsonl
from paraloom import ParaloomError


def test_articles_from_every_kind_of_file_once(project, tmp_path):
    folder = tmp_path / "news"
    (folder / "deep").mkdir(parents=True)
    (folder / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "From lines.", "url": "https://www.a.example/1"}'))
    (folder / "b.csv").write_text('Headline;Body;Source;Date\n"It&apos;s here";"Two\nlines.";B;25.03.2018\n;;B;\n')
    (folder / "deep" / "c.txt").write_text("A title\r\n\r\nThe  body.\r\n")
    (folder / "deep" / "d.txt").write_text("Only one sentence, which was\nwrapped.")
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (folder / ".hidden.txt").write_bytes(b"\0")
    first, second = project.import_articles(folder), project.import_articles(folder)
    assert (first.added, first.skipped) == (4, {"no text": 1, "file of another kind": 1})
    assert (second.added, second.skipped["already stored"]) == (0, 4)
    assert [(a["title"], a["text"], a["outlet"], a["date"]) for a in exported(project, "articles")] == [
        (None, "From lines.", "a.example", None),
        ("It's here", "Two\nlines.", "B", "2018-03-25"),
        ("A title", "The body.", None, None),
        (None, "Only one sentence, which was\nwrapped.", None, None),
    ]


def test_one_bad_file_stores_nothing(project, tmp_path):
    good = write_jsonl(tmp_path / "good.jsonl", [{"text": f"Story {n}."} for n in range(500)])
    bad = write_jsonl(tmp_path / "bad.jsonl", [{"text": "Fine."}, {"text": "Dated.", "date": "whenever"}])
    assert "bad.jsonl, line 2" in run_in(project, "import", "articles", good, bad, status=1).stderr
    assert project.status().articles == 0


def test_day_and_month_are_settled_by_the_file_or_the_user(project, tmp_path):
    doubtful = write_jsonl(tmp_path / "a.jsonl", [{"text": "One.", "date": "03/04/2018"}])
    assert "--date-order" in run_in(project, "import", "articles", doubtful, status=1).stderr
    run_in(project, "import", "articles", doubtful, "--date-order", "dmy")
    add_articles(project, {"text": "Two.", "date": "03/04/2018"}, {"text": "Three.", "date": "03/25/2018"})
    assert [article["date"] for article in exported(project, "articles")] == ["2018-04-03", "2018-03-04", "2018-03-25"]


def test_wire_copies_are_marked(project):
    wire = story(1, 8)
    texts = [wire, story(2, 8), wire, ["By our reporter.", *wire[:-1]]]
    done = add_articles(project, *({"text": "\n".join(text), "outlet": str(n)} for n, text in enumerate(texts)))
    assert done.copies == 2
    assert [article["copy_of"] for article in exported(project, "articles")] == [None, None, 1, 1]


def test_a_line_that_one_outlet_repeats_is_dropped(project):
    advert = "Get the best of our reporting in your inbox every morning."
    for number in range(6):
        add_articles(project, {"text": "\n".join([*story(number), advert]), "outlet": "A"})
    add_articles(project, {"text": f"Another outlet quotes it.\n{advert}", "outlet": "B"})
    project.pair()
    assert [advert in article["text"] for article in exported(project, "articles")] == [False] * 6 + [True]
    assert [row["article"] for row in exported(project, "sentences") if row["text"] == advert] == [7]


def test_a_pair_is_queued_once_whichever_sentence_is_first(project, tmp_path):
    file = write_jsonl(
        tmp_path / "p.jsonl", [{"sentence1": "a", "sentence2": "b"}, {"sentence1": "b", "sentence2": "a"}]
    )
    assert [project.import_pairs(file).pairs_added for _ in range(2)] == [1, 0]


def test_ratings_find_their_pairs_by_id_or_by_text(project, tmp_path):
    add_pairs(project, 2)
    by_id = write_jsonl(tmp_path / "a.jsonl", [{"id": 1, "annotator": "Ada", "score": 0}])
    turned = {"sentence1": "Second of pair 0.", "sentence2": "First of pair 0.", "ADA": 5}
    files = (by_id, write_jsonl(tmp_path / "b.jsonl", [turned]))
    assert [project.import_ratings(*files).ratings_added for _ in range(2)] == [2, 0]
    assert [(r["id"], r["annotator"], r["score"]) for r in exported(project, "ratings")] == [
        ("0", "Ada", 5),
        ("1", "Ada", 0),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "nowhere", "r0": 1}, "no pair has the id"),
        ({"id": "0", "r0": 1}, "--replace"),
        ({"id": "0", "r5": 7}, "not a score"),
    ],
)
def test_a_refused_ratings_file_changes_nothing(project, tmp_path, row, message):
    add_ratings(project, [[3], [4]])
    before = project.status(), exported(project, "ratings")
    with pytest.raises(ParaloomError, match=f"line 2: .*{message}"):
        project.import_ratings(write_jsonl(tmp_path / "r.jsonl", [{"id": "1", "new": 2}, row]))
    assert (project.status(), exported(project, "ratings")) == before


def test_an_id_cannot_take_other_sentences(project, tmp_path):
    add_pairs(project, 1)
    with pytest.raises(ParaloomError, match="other sentences"):
        project.import_pairs(write_jsonl(tmp_path / "p.jsonl", [numbered_pairs(2)[1] | {"id": "0"}]))


def test_replace_changes_a_score_on_request(project, tmp_path):
    add_ratings(project, [[3]])
    done = project.import_ratings(write_jsonl(tmp_path / "r.jsonl", [{"id": "0", "r0": 1}]), replace=True)
    assert (done.ratings_replaced, [row["score"] for row in exported(project, "ratings")]) == (1, [1])


@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx", "jsonl"])
def test_exported_ratings_move_to_another_project(project, new_project, tmp_path, kind):
    add_ratings(project, [[0, 5], [3, None]])
    project.export("ratings", tmp_path / f"r.{kind}")
    other = new_project(name="other")
    other.import_ratings(tmp_path / f"r.{kind}")
    assert exported(other, "ratings") == exported(project, "ratings")
