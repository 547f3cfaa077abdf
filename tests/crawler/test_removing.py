"""Removing articles and outlets."""

import pytest

from paraloom import ParaloomError
from support.commands import run_in
from support.projects import CLOSED, SHUT, add_articles, exported, on_both_stores, read_jsonl
from support.raters import callers
from support.sites import crawl, story


def ids(project):
    return [article["id"] for article in exported(project, "articles")]


def test_articles_are_found_by_id_address_outlet_or_words(project):
    add_articles(
        project,
        {"text": "One.", "url": "https://www.a.example/1"},
        {"text": "The bridge\nwas SHUT.", "url": "https://a.example/2"},
        {"text": "The bridge was shut, 100%.", "outlet": "İleri"},
    )

    def found(*named, **options):
        return [article.id for article in project.remove(*named, dry_run=True, **options).articles]

    assert found(3, "http://a.example/1/?utm_source=x") == [1, 3]
    assert found(outlets=["https://www.A.example/"]) == [1, 2]
    assert found("1", outlets="ileri") == [1, 3]
    assert found(containing="bridge was shut") == [2, 3]
    assert found(outlets=["a.example"], containing="bridge") == [2]
    for arguments, message in [
        ([], "Name an article"),
        (["--containing", " "], "Name an article"),
        (["--containing", "O_e"], "has the words"),
        ([1, 4], "id or address '4'"),
        (["--outlet", "a.exampel"], "closest names are: a.example"),
    ]:
        refusal = run_in(project, "remove", *arguments, "--yes", status=1)
        assert message in refusal.stderr
    refusal = run_in(project, "remove", 1, status=1)
    assert "Articles to remove: 1." in refusal.stdout  # and nobody says yes
    assert ids(project) == [1, 2, 3]


@on_both_stores
def test_a_removed_article_stays_out_until_that_is_undone(project):
    add_articles(project, SHUT, CLOSED)
    project.pair()
    assert project.status().candidates == 1
    result = run_in(project, "remove", 2, "--yes")
    assert "Articles removed: 1." in result.stdout
    imported = add_articles(project, CLOSED)
    assert imported.skipped == {"removed earlier": 1}
    project.pair(rules="twitter")
    status = project.status()
    assert (status.articles, status.sentences, status.candidates) == (1, 1, 0)
    run_in(project, "remove", 2, "--undo")
    imported = add_articles(project, CLOSED)
    assert imported.added == 1
    assert ids(project) == [1, 3]
    for undo in (False, True):
        with pytest.raises(ParaloomError, match="id or address '2'"):
            project.remove(2, undo=undo)


def test_a_crawl_brings_back_neither_an_article_nor_an_outlet(project, site, new_site):
    other = new_site()
    other.publish(1)
    first, _ = site.publish(2)
    project.crawl(site.url, other.url, delay=0)
    removal = project.remove(site.url + first, outlets=[other.name])
    assert removal.sites == [f"{other.url}/"]
    (report,) = project.crawl(delay=0).sites
    assert report.skipped == {"removed earlier": 1, "already stored": 1}
    reextraction = project.reextract()
    assert reextraction.pages == 1
    project.remove(site.url + first, undo=True)
    report = crawl(project, site)
    assert report.stored == 1


@on_both_stores
@pytest.mark.parametrize("removed", [[1], [1, 2, 3]])
def test_a_queued_pair_is_rated_and_released_as_before(new_project, tmp_path, removed):
    project = new_project(raters=1)
    long = "\n".join([f"Line {n} is here." for n in range(9)] + [SHUT] + [f"Line {n} ends it." for n in range(9)])
    texts = [long, CLOSED, long]
    add_articles(project, *({"text": text, "url": f"https://{n}.example/1"} for n, text in enumerate(texts)))
    project.pair()
    selection = project.select(1)
    assert selection.selected == 1
    (rater,) = callers(project, "ann")
    (pair,) = rater.rate_all(4)

    def seen(folder):
        project.export_corpus(tmp_path / folder)
        context = rater.client.get(f"/api/context/{pair}")
        assert context.status_code == 200
        return read_jsonl(tmp_path / folder / "corpus.jsonl"), context.json, exported(project, "ratings")

    before = seen("before")
    removal = project.remove(*removed)
    assert removal.queued_sentences >= 1
    add_articles(project, "Nothing else happened in the town today.")
    project.pair()
    assert seen("after") == before
    kept = [row["text"] for row in exported(project, "sentences") if row["article"] == 1]
    assert kept == long.split("\n")[7:12]


def test_a_copy_takes_the_place_of_its_original(project):
    wire = story(1, 8)
    add_articles(project, *({"text": "\n".join(wire), "outlet": outlet} for outlet in "ABC"))
    removal = project.remove(outlets=["A"])
    assert removal.copies_kept == 2
    add_articles(project, {"text": "\n".join(wire[1:]), "outlet": "D"})
    assert [(a["id"], a["copy_of"]) for a in exported(project, "articles")] == [(2, None), (3, 2), (4, 2)]


def test_removed_articles_make_no_line_boilerplate(project):
    line = "The police asked witnesses to come forward."
    add_articles(project, *({"text": "\n".join([*story(n), line]), "outlet": "A"} for n in range(5)))
    assert line not in exported(project, "articles")[0]["text"]
    project.remove(5)
    assert line in exported(project, "articles")[0]["text"]
