"""Importing a table of articles again, with its columns corrected."""

import pytest

from support.projects import exported, write_jsonl

RIGHT = {"outlet": "gazete", "date": "tarih"}
REPORTS = [
    ("Post", "2024-03-01", "The old river bridge was closed on Monday after engineers found deep cracks."),
    ("Post", "2024-03-01", "Engineers found deep cracks, so the old river bridge was shut on Monday."),
    ("Mail", "2024-03-02", "Deep cracks that engineers found have closed the old river bridge since Monday."),
    ("Mail", "2024-09-02", "On Monday engineers again found deep cracks in the old river bridge."),
]


def rows(**further):
    return [{"gazete": name, "tarih": date, "text": text, **further} for name, date, text in REPORTS]


def sources(project):
    return [(article["outlet"], article["date"]) for article in exported(project, "articles")]


@pytest.fixture
def table(tmp_path):
    return write_jsonl(tmp_path / "news.jsonl", rows())


@pytest.mark.parametrize(
    ("further", "first"),
    [
        ({}, {}),
        ({"source": "rss", "published": "2020-01-01"}, {}),
        ({"url": "https://reader.example/feed", "lead": "In short."}, {}),
        ({"adres": "https://reader.example/feed", "manşet": "Cracks"}, {"outlet": "tarih"}),
    ],
)
def test_importing_again_corrects_the_articles(project, tmp_path, further, first):
    table = write_jsonl(tmp_path / "news.jsonl", rows(**further))
    right = RIGHT | ({"url": "adres", "title": "manşet"} if "adres" in further else {})
    project.import_articles(table, columns=first)

    second = project.import_articles(table, columns=right)
    third = project.import_articles(table, columns=right)

    assert (second.added, second.corrected) == (0, 4)
    assert (third.added, third.corrected, third.skipped) == (0, 0, {"already stored": 4})
    assert sources(project) == [report[:2] for report in REPORTS]


@pytest.mark.parametrize("backend", ["sqlite", "postgresql"])
def test_the_next_pairing_is_that_of_a_right_import_and_the_queue_stays(new_project, table):
    def outcome(project):
        project.pair()
        stories = [article["story_number"] for article in exported(project, "articles")]
        return stories, {frozenset((each["sentence1"], each["sentence2"])) for each in exported(project, "candidates")}

    right, corrected, queued = (new_project(name=name) for name in ("right", "corrected", "queued"))
    right.import_articles(table, columns=RIGHT)
    corrected.import_articles(table)
    queued.import_articles(table)
    before = outcome(corrected)
    queued.pair()
    queued.select(5, keep_junk=True)
    queue = [each for each in exported(queued, "candidates") if each["selected"]]

    corrected.import_articles(table, columns=RIGHT)
    queued.import_articles(table, columns=RIGHT)
    queued.pair()

    assert outcome(corrected) == outcome(right) != before
    kept = [each for each in exported(queued, "candidates") if each["selected"]]
    assert queue and [each["sentence1_id"] for each in kept] == [each["sentence1_id"] for each in queue]


def test_a_table_without_the_columns_erases_nothing_unless_told_to(project, table):
    project.import_articles(table, columns=RIGHT)

    again = project.import_articles(table)
    kept = sources(project)
    project.import_articles(table, columns={"outlet": "gazete", "date": ""})

    assert (again.added, again.corrected) == (0, 0)
    assert kept == [report[:2] for report in REPORTS]
    assert sources(project) == [(report[0], None) for report in REPORTS]


def test_another_outlets_table_of_the_same_texts_makes_copies(project, tmp_path):
    project.import_articles(write_jsonl(tmp_path / "a.jsonl", rows(outlet="Wire")))

    report = project.import_articles(write_jsonl(tmp_path / "b.jsonl", rows(outlet="Times")))

    assert (report.added, report.copies, report.corrected) == (4, 4, 0)


def test_a_removed_article_does_not_come_back_with_its_outlet(project, table):
    project.import_articles(table)
    project.remove(1)

    report = project.import_articles(table, columns=RIGHT)

    assert (report.added, report.corrected, report.skipped) == (0, 3, {"removed earlier": 1})


def test_an_empty_outlet_cell_is_an_unknown_outlet(project, tmp_path):
    cells = zip(rows(url="https://reader.example/feed"), ["Post", "", "NA", None], strict=True)
    table = write_jsonl(tmp_path / "news.jsonl", [row | {"gazete": cell} for row, cell in cells])
    project.import_articles(table)
    guessed = {outlet for outlet, _ in sources(project)}

    project.import_articles(table, columns=RIGHT)

    assert guessed == {"reader.example"}
    assert [outlet for outlet, _ in sources(project)] == ["Post", None, None, None]


def test_missed_columns_are_named_with_their_remedy(project, table):
    missed = project.import_articles(table).missed
    chosen = project.import_articles(table, columns={"outlet": "", "date": "tarih"}).missed

    assert "--column outlet=gazete" in missed[0] and "--column date=tarih" in missed[1]
    assert not chosen


def test_each_copy_of_a_wire_story_is_corrected_by_its_own_row_in_any_order(project, tmp_path):
    wire = [
        {"gazete": name, "title": f"{name} on the bridge", "text": REPORTS[0][2]} for name in ("Post", "Mail", "Star")
    ]
    project.import_articles(write_jsonl(tmp_path / "news.jsonl", [*wire[:2], *rows()[1:]]))

    grown = write_jsonl(tmp_path / "news.jsonl", [*reversed(wire), *rows()[1:]])
    project.import_articles(grown, columns={"outlet": "gazete"})

    titled = [(each["outlet"], each["title"]) for each in exported(project, "articles") if each["title"]]
    assert titled == [(each["gazete"], each["title"]) for each in wire]
