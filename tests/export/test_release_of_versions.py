"""A release from translations: references, order, splits, card and rebuild. The verses are invented words."""

import csv
import random
import shutil
from collections import Counter, defaultdict

import pytest

import paraloom
from paraloom import ParaloomError, Project
from paraloom_align.sampling.curator import Curator
from paraloom_export.documents.versions import Version, _first_verse, versions_in_words
from paraloom_export.links_only.fingerprints import find_in_rows, fingerprint_of
from support.projects import add_ratings, exported, read_jsonl

CHAPTERS, VERSES = 30, 4


def invented_verses():
    """The two translations of each verse, by its reference. A verse shares a name with one of the next chapter."""
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("aeioubdgklmnprst", k=7))

    names = defaultdict(word)
    verses = {}
    for chapter in range(1, CHAPTERS + 1):
        for verse in range(1, VERSES + 1):
            shared = " ".join([word(), word(), word(), word(), names[(chapter + 1) // 2, verse]])
            verses[f"{chapter}:{verse}"] = {
                "Old": f"Lo {word()} {shared} {word()}. {word().title()} {word()}.",
                "New": f"Now {shared} {word()} {word()} {word()}.",
            }
    return verses


TEXT = invented_verses()


def write_table(path, names):
    with path.open("w", encoding="utf-8", newline="") as stream:
        rows = ([reference, *(own[name] for name in names)] for reference, own in TEXT.items())
        csv.writer(stream).writerows([["verse", *names], *rows])
    return path


def select_and_release(project, count, folder):
    project.select(count, strategy="random", keep_junk=True)
    queued = [row for row in exported(project, "candidates") if row["selected"]]
    add_ratings(project, [[4]] * len(queued), [{key: row[key] for key in ("sentence1", "sentence2")} for row in queued])
    project.export_corpus(folder)
    return read_jsonl(folder / "corpus.jsonl")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, empty_store):
    """Holds a project, its first release, and a second of all that could be selected, also as links only."""
    folder = tmp_path_factory.mktemp("translations")
    (folder / "project").mkdir()
    shutil.copy(empty_store, folder / "project")
    with Project.init(folder / "project", "en", raters=1) as project:
        project.import_versions(write_table(folder / "book.csv", ["Old", "New"]))
        project.pair()
        select_and_release(project, 40, folder / "first")
        select_and_release(project, 500, folder / "full")
        project.export_corpus(folder / "links", links_only=True)
    return folder


def sides_of(rows):
    return [(row, side, *row[f"outlet{side}"].split("/")) for row in rows for side in "12"]


def test_either_translation_comes_first_with_its_own_reference_and_released_pairs_stay(folder):
    rows = read_jsonl(folder / "full/corpus.jsonl")
    for row, side, _, version in sides_of(rows):
        assert row[f"sentence{side}"] == TEXT[row[f"reference{side}"]][version]
    firsts = Counter(row["outlet1"].split("/")[1] for row in rows)
    assert min(firsts["Old"], firsts["New"]) > len(rows) / 3
    first = read_jsonl(folder / "first/corpus.jsonl")
    assert [row["sentence1"] for row in first] == [row["sentence1"] for row in rows[: len(first)]]


def test_a_later_negative_never_links_sets_that_were_released_apart(folder):
    rows = read_jsonl(folder / "full/corpus.jsonl")
    splits = defaultdict(set)
    for row, _, set_name, _ in sides_of(rows):
        splits[set_name].add(row["split"])
    assert sorted(map(list, set(map(frozenset, splits.values())))) == [["test"], ["train"]]
    assert any(row["outlet1"].split("/")[0] != row["outlet2"].split("/")[0] for row in rows[40:])
    with Project(folder / "project") as project:
        refused = next(row for row in exported(project, "candidates") if not row["selected"])
        texts = [refused["sentence1"], refused["sentence2"]]
        with pytest.raises(ParaloomError, match="from stories in different splits"):
            Curator(project._workspace).keep([refused["sentence1_id"], refused["sentence2_id"]], texts)


def test_the_card_speaks_of_translations_and_counts_each(folder):
    rows = read_jsonl(folder / "full/corpus.jsonl")
    card = (folder / "full/README.md").read_text("utf-8")
    negatives = sum(row["reference1"] != row["reference2"] for row in rows)
    old_first = sum(row["outlet1"].endswith("Old") for row in rows)
    assert f"two translations (New and Old) of one book, in {CHAPTERS} of its parts" in card
    assert f"{len(rows) - negatives} pairs were found as rows" in card
    assert f"{negatives} pairs were found as likely negatives" in card
    assert f"| Old | {len(rows)} | {old_first} |" in card


def test_links_name_the_verses_and_any_copy_of_the_text_rebuilds_them(folder, tmp_path):
    shared = "".join(file.read_text("utf-8") for file in (folder / "links").rglob("*.*"))
    assert not any(text[:20] in shared for own in TEXT.values() for text in own.values())
    without = paraloom.rebuild(folder / "links", tmp_path / "out")
    assert without.missing == {"not in your texts": 2 * without.pairs} and "--text" in without.notes[-1]

    half = paraloom.rebuild(folder / "links", tmp_path / "out", text=write_table(tmp_path / "a.csv", ["Old"]))
    assert half.sentences == half.pairs
    assert "book 1/New 1:2" in (tmp_path / "out/missing.tsv").read_text("utf-8")

    (tmp_path / "b.txt").write_text("".join(f"{place} {own['New']}\n" for place, own in TEXT.items()), "utf-8")
    paraloom.rebuild(folder / "links", tmp_path / "out", text=[tmp_path / "b.txt"])
    assert (tmp_path / "out/corpus.jsonl").read_bytes() == (folder / "full/corpus.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("rows", "side"),
    [
        (["He left. “Why?” she asked. No one knew."], "“Why?” she asked."),
        (["It rained. We ran", "and hid.", "Then night fell."], "We ran and hid."),
        (["下雨了。 我们跑了。", "天黑了。"], "我们跑了。天黑了。"),
        (["ฝนตก เราวิ่ง ฟ้ามืด"], "เราวิ่ง"),
        (["Il pleut. Cafe\u0301 noir."], "Caf\u00e9 noir."),
    ],
)
def test_a_side_is_found_within_and_across_paragraphs(rows, side):
    found = find_in_rows(rows, {fingerprint_of(side), fingerprint_of(side + "!")})
    assert list(found.values()) == [side]


@pytest.mark.parametrize(
    ("sets", "words"),
    [
        ({"x": ("ab", ["Ruth 1:1", "Ruth 1:2"])}, "two translations (a and b) of one book"),
        (dict.fromkeys("xy", ("abc", ["1:1", "1:2"])), "three translations (a, b and c) of each of two books"),
        (dict.fromkeys("xy", ("ab", ["row 1", "row 2"])), "two versions (a and b) of each of two texts or parts"),
        ({"x": ("ab", ["0:1", "0:7", "1:1"])}, "two versions (a and b) of one text"),
        ({name: (name + name.upper(), []) for name in "wxyz"}, "versions of four texts or parts of a text"),
    ],
)
def test_only_versions_with_verses_are_called_translations(sets, words):
    versions = {
        f"{set_name}/{name}": Version(set_name, name, _first_verse(references))
        for set_name, (names, references) in sets.items()
        for name in names
    }
    assert versions_in_words(versions).startswith(words)
