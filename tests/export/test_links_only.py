"""A release without sentences, and the way back to them."""

import csv
import hashlib
import io
import json
import shutil
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio import StatusAndHeaders, WARCWriter

import paraloom
from paraloom import ParaloomError
from paraloom_align.sampling.curator import Curator
from paraloom_core.workspace import Workspace
from paraloom_crawler.extract.metadata import reservations
from paraloom_crawler.extract.parsing import parse_html
from paraloom_export.links_only.fingerprints import find_sentences, fingerprint_of, stands_in
from support.commands import run, run_in
from support.projects import CLOSED, SHUT, add_articles, add_ratings, configure, exported, read_jsonl, write_jsonl
from support.raters import callers
from support.sites import Reply, links, page, story

PAGES = 6


def first(number):
    return f"On day {number} the mayor of Eastwick opened a library beside the harbour."


def second(number):
    return f"A new library by Eastwick’s harbour was opened by its mayor on day {number}."


def article(sentence, head=""):
    return page(f"Report {len(sentence)} on {sentence[-12:-1]}", [*story(sentence, 2), sentence, *story(head, 1)], head)


def publish(sites):
    for site, sentence in zip(sites, (first, second), strict=True):
        site.routes |= {f"/news/{1000 + n}": article(sentence(n)) for n in range(PAGES)}
        site.routes["/"] = links(*site.routes)


def collect(project, sites):
    project.crawl(*(site.url for site in sites), delay=0)
    project.pair()
    pairs = [{"id": f"p{n}", "sentence1": first(n), "sentence2": second(n)} for n in range(PAGES)]
    add_ratings(project, [[n % 6, 3] for n in range(PAGES)], pairs)


@pytest.fixture
def sites(new_site):
    publish(sites := [new_site(), new_site()])
    return sites


@pytest.fixture
def released(new_project, sites, tmp_path):
    """The project, whose links-only release is tmp_path/links."""
    collect(project := new_project(raters=2), sites)
    project.export_corpus(tmp_path / "links", links_only=True)
    for site in sites:
        site.requests.clear()
    return project


def rebuild(folder, **options):
    return paraloom.rebuild(folder / "links", folder / "out", **{"delay": 0, "allow_private": True, **options})


def missing_in(folder):
    with (folder / "out/missing.tsv").open(encoding="utf-8", newline="") as lines:
        return {(row["id"], row["sentence"]): row["outcome"] for row in csv.DictReader(lines, delimiter="\t")}


def all_text(folder):
    import pyarrow.parquet as pq

    for file in filter(lambda file: file.is_file(), folder.rglob("*")):
        if file.suffix == ".xlsx":
            with zipfile.ZipFile(file) as book:
                yield from (book.read(name).decode() for name in book.namelist())
        else:
            yield str(pq.read_table(file).to_pylist()) if file.suffix == ".parquet" else file.read_text("utf-8")


def write_warc(file, replies):
    with file.open("wb") as stream:
        writer = WARCWriter(stream, gzip=file.suffix == ".gz")
        for url, reply in replies:
            reply = reply if isinstance(reply, Reply) else Reply(reply)
            fields = [("Content-Type", "text/html; charset=utf-8"), *reply.headers.items()]
            headers = StatusAndHeaders(f"{reply.status} Status", fields, "HTTP/1.1")
            payload = io.BytesIO(reply.body.encode() if reply.body else b"")
            writer.write_record(writer.create_warc_record(url, "response", payload, http_headers=headers))
    return file


def test_unchanged_pages_give_back_the_full_release_byte_for_byte(released, tmp_path):
    formats = ["csv", "parquet", "sts", "pit"]
    full = released.export_corpus(tmp_path / "full", formats=formats)
    result = rebuild(tmp_path, formats=formats)
    assert full.version == "1" and result.rebuilt == PAGES
    tables = [
        file for file in (tmp_path / "full").rglob("*.*") if file.suffix in (".jsonl", ".csv", ".parquet", ".txt")
    ]
    assert len(tables) > 10
    for file in tables:
        assert (tmp_path / "out" / file.relative_to(tmp_path / "full")).read_bytes() == file.read_bytes(), file.name
    row = read_jsonl(tmp_path / "links/corpus.jsonl")[0]
    assert (row["fingerprint2"], row["length2"]) == (
        hashlib.sha256(second(0).encode()).hexdigest()[:32],
        len(second(0)),
    )
    assert paraloom.agreement(tmp_path / "links/ratings.jsonl").graded == released.agreement().graded


def test_changed_moved_and_removed_pages_are_reported_and_only_those_are_tried_again(
    released, sites, tmp_path, new_site
):
    one, other = sites
    original = dict(one.routes)
    one.routes["/news/1000"] = article(first(0).replace("mayor", "deputy"))
    one.routes |= {"/news/1001": Reply(status=301, headers={"Location": "/new/1"}), "/new/1": original["/news/1001"]}
    one.routes["/news/1002"] = Reply(status=410)
    one.routes["/news/1003"] = Reply(status=302, headers={"Location": "/"})
    one.routes["/robots.txt"] = "User-agent: *\nDisallow: /news/1004"
    # A new layout, in which no splitter would find the sentence, on another site.
    elsewhere = new_site()
    elsewhere.routes["/5"] = f"<meta charset=utf-8><div>eastwick, Tues. <b>{second(5)[:9]}</b>{second(5)[9:]}and so"
    other.routes["/news/1005"] = Reply(status=308, headers={"Location": f"{elsewhere.url}/5"})

    said = run("rebuild", tmp_path / "links", tmp_path / "out", "--delay", 0, "--allow-private").stdout
    assert "Rebuilt 2 of 6 pairs" in said and "/news/1004" not in one.paths
    assert missing_in(tmp_path) == {
        ("p0", "1"): "changed",
        ("p2", "1"): "gone",
        ("p3", "1"): "gone",
        ("p4", "1"): "refused",
    }
    rows = read_jsonl(tmp_path / "out/corpus.jsonl")
    assert [(row["sentence1"], row["sentence2"]) for row in rows] == [(first(n), second(n)) for n in (1, 5)]
    assert {row["id"] for row in read_jsonl(tmp_path / "out/ratings.jsonl")} == {"p1", "p5"}

    one.routes, one.requests, other.requests = original, [], []
    again = rebuild(tmp_path)
    assert (again.rebuilt, again.moved, again.missing, other.paths) == (PAGES, 2, {}, [])
    assert sorted(one.paths) == [*(f"/news/100{n}" for n in (0, 2, 3, 4)), "/robots.txt"]


def test_a_rebuild_keeps_its_pace_and_goes_on_where_it_was_stopped(released, sites, tmp_path):
    sites[0].routes["/news/1000"] = Reply(status=404)

    def stop_soon(step, done, total):
        if "/news/1001" in sites[0].paths:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rebuild(tmp_path, delay=0.3, progress=stop_soon)
    times = [request.at for request in sites[0].requests]
    assert times[-1] - times[0] > 0.5 and not (tmp_path / "out/corpus.jsonl").exists()
    with (tmp_path / "out/.rebuild.jsonl").open("a") as journal:
        journal.write('\n{"url": "cut off by a ki')
    result = rebuild(tmp_path)
    assert result.missing == {"gone": 1}
    assert sites[0].paths.count("/news/1000") == sites[1].paths.count("/news/1000") == 1


def test_private_addresses_are_refused_unless_allowed_and_a_redirect_gains_nothing(released, sites, tmp_path, new_site):
    refused = rebuild(tmp_path, allow_private=False)
    assert refused.missing == {"refused": 2 * PAGES} and "--allow-private" in refused.notes[0]
    assert sites[0].paths == sites[1].paths == []
    unnamed = new_site(host="localhost")
    sites[0].routes["/news/1000"] = Reply(status=302, headers={"Location": f"{unnamed.url}/news/1000"})
    result = rebuild(tmp_path)
    assert result.missing == {"refused": 1} and unnamed.paths == []


def test_archives_stand_in_for_the_web(released, sites, tmp_path):
    one, other = sites
    replies = [(site.url + path, body) for site in sites for path, body in site.routes.items() if path[-1] in "345"]
    replies += [(f"{other.url}/news/100{n}?utm_source=x", other.routes[f"/news/100{n}"]) for n in range(3)]
    replies += [
        (f"{one.url}/moved", one.routes["/news/1000"]),
        (f"{one.url}/news/1000", Reply(status=301, headers={"Location": "/moved"})),
        (f"{one.url}/news/1001", Reply(status=404)),
    ]
    (tmp_path / "archives").mkdir()
    write_warc(tmp_path / "archives/a.warc.gz", [(f"{one.url}/news/1003", article("An early draft.")), *replies])
    result = rebuild(tmp_path, warc=tmp_path / "archives", allow_private=False)
    assert (result.rebuilt, result.moved, one.paths) == (4, 1, [])
    assert missing_in(tmp_path) == {("p1", "1"): "gone", ("p2", "1"): "not in the archives"}
    (tmp_path / "cut.warc").write_bytes(write_warc(tmp_path / "b.warc", replies).read_bytes()[:-200])
    with pytest.raises(ParaloomError, match="not a whole WARC"):
        rebuild(tmp_path, warc=[tmp_path / "cut.warc"])
    result = rebuild(tmp_path)
    assert result.rebuilt == PAGES and len(one.paths) == 3


def test_a_rebuilt_corpus_still_says_that_its_ratings_are_simulated(released, tmp_path):
    released.import_ratings(write_jsonl(tmp_path / "more.jsonl", [{"id": "p0", "robot": 3}]), simulated=True)
    configure(released, "rating", raters=3)
    released.export_corpus(tmp_path / "links", links_only=True)
    result = rebuild(tmp_path)
    assert result.rebuilt == 1
    assert "simulated: no person gave" in (tmp_path / "out/README.md").read_text("utf-8")


def test_a_damaged_release_or_a_wrong_folder_is_refused_by_name(released, sites, tmp_path):
    rows, manifest = (
        read_jsonl(tmp_path / "links/corpus.jsonl"),
        json.loads((tmp_path / "links/links.json").read_text("utf-8")),
    )
    for change, message in [
        ({"length1": -1}, "line 2: 'length1' is not valid"),
        ({"split": "../up"}, "line 2: 'split' is not valid"),
        ({"score": None}, "line 2: 'score' is not valid"),
        ({"id": rows[0]["id"]}, "line 2: the id 'p0' is there twice"),
    ]:
        write_jsonl(tmp_path / "links/corpus.jsonl", [rows[0], rows[1] | change])
        said = run("rebuild", tmp_path / "links", tmp_path / "out", status=1).output
        assert message in said
    write_jsonl(tmp_path / "links/corpus.jsonl", [rows[0] | {"url1": "file:///notes.txt", "url2": None}])
    for folder, message in [(tmp_path / "links/text", "must stay out"), (released.folder, "files of its own")]:
        said = run("rebuild", tmp_path / "links", folder, status=1).output
        assert message in said
    said = run("rebuild", released.folder, tmp_path / "out", status=1).output
    assert "not a links-only release" in said
    assert not (tmp_path / "out").exists()
    result = rebuild(tmp_path)
    assert result.missing == {"unlinked": 2} and sites[0].paths == []
    for change, message in [({"format": 2}, "newer Paraloom"), ({"columns": {}}, "column id is missing")]:
        write_jsonl(tmp_path / "links/links.json", [manifest | change])
        said = run("rebuild", tmp_path / "links", tmp_path / "out", status=1).output
        assert message in said


def test_no_file_has_a_sentence_and_pairs_that_cannot_be_rebuilt_are_named(new_project, tmp_path):
    project = new_project(raters=1)
    texts = [(SHUT, CLOSED), *((first(n), second(n)) for n in range(2))]
    add_articles(
        project,
        *({"url": f"https://{n}.example/{k}", "text": t} for k, both in enumerate(texts) for n, t in enumerate(both)),
    )
    project.pair()
    ids = {row["text"]: row["id"] for row in exported(project, "sentences")}
    workspace = Workspace(project.folder)
    for both, rated in zip(texts, [SHUT, first(0).removeprefix("On day 0 "), "It was mended by hand."], strict=True):
        Curator(workspace).keep([ids[text] for text in both], [rated, both[1]])
    workspace.store.close()
    (project.folder / "guidelines.md").write_text(f"An example: {SHUT}", "utf-8")
    callers(project, "Ada")[0].rate_all()
    imported = {"id": "own", "sentence1": "Nobody knows the source of this.", "sentence2": "Nor of that."}
    add_ratings(project, [[2]], [imported | {"notes": CLOSED, "story": SHUT}])

    folder = tmp_path / "r"
    project.export_corpus(folder, formats=["tupc"])
    sentences = {row[name] for row in read_jsonl(folder / "corpus.jsonl") for name in ("sentence1", "sentence2")}
    edited = shutil.copytree(folder, tmp_path / "edited")
    release = project.export_corpus(folder, formats=["csv", "xlsx", "parquet"], links_only=True)
    everything = " ".join(all_text(folder))
    assert [text for text in sentences if text[:12] in everything or text[-14:-1] in everything] == []
    assert release.unlinked == {"mended": 1, "no address": 1}
    assert [row["unlinked1"] for row in read_jsonl(folder / "corpus.jsonl")] == [None, None, "mended", "no address"]
    assert "Pairs that cannot be rebuilt: 2 of 4" in everything

    (edited / "tupc/train.txt").write_text(SHUT, "utf-8")
    with pytest.raises(ParaloomError, match=r"tupc/train.txt has an edited version"):
        project.export_corpus(edited, links_only=True)
    refusal = run_in(project, "export", "corpus", folder, "--links-only", "--format=sts", status=1)
    assert "is made of sentences" in refusal.output
    configure(project, "export", credit=f"Our favourite: {CLOSED}")
    with pytest.raises(ParaloomError, match="quotes a sentence"):
        project.export_corpus(folder, links_only=True)


def test_the_owner_is_told_of_addresses_that_spell_a_sentence_and_promised_no_vain_rebuild(new_project, tmp_path):
    project = new_project(raters=1)
    add_ratings(project, [[4]], [{"id": "a", "sentence1": SHUT, "sentence2": CLOSED}])
    said = run_in(project, "export", "corpus", tmp_path / "r", "--links-only").stdout
    assert "paraloom rebuild" not in said
    pair = {"id": "b", "sentence1": "Köprü trafiğe kapatıldı, yol açık", "sentence2": second(0)}
    urls = {"url1": "https://a.example/köprü-trafi%C4%9Fe-kapatıldı-yol-açık", "url2": "https://b.example/library"}
    add_ratings(project, [[4]], [pair | urls])
    said = run_in(project, "export", "corpus", tmp_path / "r", "--links-only").stdout
    assert "paraloom rebuild" in said
    assert "as a headline's often can: 1." in (tmp_path / "r/README.md").read_text("utf-8")


_WORDS = st.lists(
    st.sampled_from(["a", "ab", "İş", "كتاب", "李", "。", "e\u0301", ".", " ", "\n", "2", "🎉"]), max_size=12
)


@given(_WORDS, _WORDS, _WORDS)
def test_a_sentence_is_found_just_when_the_export_said_that_it_would_be(before, words, after):
    sentence, text = " ".join("".join(words).split()) or "a", "".join([*before, *words, *after])
    found = find_sentences(text, [fingerprint_of(sentence), fingerprint_of(unicodedata.normalize("NFD", "é?"))])
    assert list(found.values()) == ([sentence] if stands_in(sentence, text) else [])
    assert stands_in(sentence, f"{text} {sentence}\n{text}")


@pytest.mark.parametrize(
    ("head", "headers", "signs"),
    [
        ('<meta name="TDM-Reservation" content=" 1 ">', {}, "tdm-reservation"),
        ('<meta name="tdm-reservation" content="0">', {"TDM-Reservation": "1"}, ""),
        ('<meta name="tdm-reservation" content="yes">', {"tdm-reservation": "1"}, "tdm-reservation"),
        ('<meta name="robots" content="index"><meta name="robots" content="NoAI,noimageai">', {}, "noai"),
        ('<meta name="robots" content="noimageai"><meta name="keywords" content="noai">', {}, ""),
        ("", {"X-Robots-Tag": "noarchive, noai", "tdm-reservation": "1"}, "tdm-reservation noai"),
    ],
)
def test_the_signs_of_reserved_rights(head, headers, signs):
    assert reservations(parse_html(page("Title", head=head).encode()), headers.items()) == signs


def test_reserved_pages_are_counted_and_sources_can_be_left_out(new_project, sites, tmp_path):
    one, other = sites
    one.routes["/news/1000"] = Reply(one.routes["/news/1000"], headers={"tdm-reservation": "1"})
    other.routes["/news/1001"] = article(second(1), head='<meta name="robots" content="noai">')
    collect(project := new_project(raters=2), sites)
    configure(project, "export", leave_out_reserved=False)
    archived = Reply(article(SHUT), headers={"X-Robots-Tag": "noai"})
    project.import_articles(write_warc(tmp_path / "a.warc", [("https://www.daily.example/1000", archived)]))
    project.pair()
    given = {"id": "given", "sentence1": "One.", "sentence2": "Two.", "url2": "https://m.daily.example/2"}
    add_ratings(project, [[4, 4], [1, 1]], [{"id": "shut", "sentence1": SHUT, "sentence2": CLOSED, "url2": ""}, given])

    def release(**options):
        done = project.export_corpus(tmp_path / "r", **options)
        rows = {row["id"]: row for row in read_jsonl(tmp_path / "r/corpus.jsonl")}
        return done, rows, (tmp_path / "r/README.md").read_text("utf-8")

    done, before, card = release()
    assert done.reserved == 3 and "--leave-out-reserved" in " ".join(done.notes)
    assert "collected: 3 of 13 (2 noai, 1 tdm-reservation). Sentences whose page was not seen: 3." in card
    assert [before[pair]["reserved1"] for pair in ("p0", "p1", "given")] == ["tdm-reservation", None, None]
    with project._opened.store.writing() as connection:  # as an earlier Paraloom stored them
        connection.exec_driver_sql(
            "UPDATE articles SET reserved = NULL WHERE reserved = 'noai' AND url LIKE '%1001'".replace("%", "%%")
        )
    done, rows, card = release(leave_out_reserved=True)
    assert before.keys() - rows.keys() == {"p0", "p1", "shut"} and "rights, left out | 3 |" in card
    assert all(row.items() < before[pair].items() for pair, row in rows.items())

    configure(project, "export", leave_out_outlets=["https://www.Daily.example/"])
    done, rows, card = release()
    assert before.keys() - rows.keys() == {"shut", "given"} and done.outlets_left_out == 2
    assert not any("daily.example" in text or SHUT in text for text in all_text(tmp_path / "r"))
    with pytest.raises(ParaloomError, match=r"no outlet 'dayly.example' to leave out. Did you mean 'daily.example'"):
        release(leave_out_outlets=["dayly.example"])
    with pytest.raises(ParaloomError, match="Every rated pair"):
        release(leave_out_outlets=[one.name])
