"""From versions of one text to a release. The sample texts are model-written."""

import random
import subprocess
import sys

import pytest

from paraloom_align.sampling.curator import Curator
from paraloom_align.versions import version_source
from paraloom_align.versions.beads import likely_beads
from paraloom_core.store.stored_texts import surroundings
from support.commands import run_in
from support.projects import CLOSED, SHUT, add_articles, configure, exported, on_both_stores, read_jsonl
from support.raters import callers

TOLD = [
    ("The ferryman woke long before dawn.", "Well before dawn the ferryman was awake."),
    ("Who is there?", "Who goes there?"),
    ("A girl stood on the jetty. She carried a lantern.", "On the jetty stood a girl who carried a lantern."),
    ("Yes.", "Yes."),
    ("She asked him to row her across the river.", "She begged to be rowed across the river."),
    ("He said that the river was far too high.", "The river was much too high, he said."),
    ("In the end her silver coins persuaded him.", "Her silver coins finally won him over."),
    ("They reached the far bank at noon.", "It was noon when they got to the far bank."),
]
JOINED = TOLD[2]


def add_set(project, name, is_named=False, **versions):
    folder = project.folder / "input" / name
    folder.mkdir(parents=True, exist_ok=True)
    for version, lines in versions.items():
        (folder / f"{version}.txt").write_text("\n".join(lines), "utf-8")
    return project.import_versions(folder, name=name if is_named else None)


def add_tale(project):
    return add_set(project, "tale", a=[first for first, _ in TOLD], b=[second for _, second in TOLD])


def texts(rows):
    return [(row["sentence1"], row["sentence2"]) for row in rows]


def made_up(size, seed):
    """A text of invented words, and a version with a third of them changed."""
    rng = random.Random(0)
    words = ["".join(rng.choices("aeioubdgklmnprst", k=rng.randint(2, 8))) for _ in range(3000)]
    rng = random.Random(seed)
    first = [rng.choices(words, k=rng.randint(5, 15)) for _ in range(size)]
    second = [[word if index % 3 else rng.choice(words) for index, word in enumerate(each)] for each in first]
    return list(map(" ".join, first)), list(map(" ".join, second))


@pytest.mark.parametrize("missing", [range(900), range(300, 1200), range(600, 1500)])
@pytest.mark.parametrize("swapped", [False, True])
def test_a_long_stretch_may_be_missing_from_either_version(missing, swapped):
    first, second = made_up(1500, 1)
    kept = [row for row in range(1500) if row not in missing]
    sides = (first, [second[row] for row in kept])
    beads = likely_beads(*(sides[::-1] if swapped else sides))
    found = {(bead.second[0], bead.first[0]) if swapped else (bead.first[0], bead.second[0]) for bead in beads}
    assert len(found & set(zip(kept, range(600), strict=True))) >= 595
    assert len(beads) <= 605


def test_two_different_scenes_in_one_place_are_not_paired():
    (first, second), (one, _), (_, other) = made_up(60, 1), made_up(40, 2), made_up(40, 3)
    beads = likely_beads(first[:30] + one + first[30:], second[:30] + other + second[30:])
    assert sum(30 <= bead.first[0] < 70 for bead in beads) <= 3
    assert len(beads) >= 60


@on_both_stores
def test_versions_are_aligned_and_two_sentences_join(project):
    add_tale(project)
    assert "Versions not yet aligned: 2" in project.status().why
    output = run_in(project, "pair").stdout
    rows = exported(project, "candidates")
    assert set(texts(rows)) >= set(TOLD) - {("Yes.", "Yes.")}
    assert len(rows) == 9  # with two negatives
    assert all(row["route"] == "versions" and row["story1"] == row["story2"] for row in rows)
    assert all(0 < row[name] < 1 for row in rows for name in ("similarity", "closeness", "context"))
    assert "article" not in output and "stop words" not in output
    assert project.status().sentences == 17


def test_chinese_sentences_join_without_a_space(new_project):
    project = new_project("zh")
    first = ["天还没亮，船夫就醒了。", "码头上站着一个女孩。她提着灯笼。", "他们中午到了对岸。"]
    second = ["船夫在天亮之前就醒来了。", "一个提着灯笼的女孩站在码头上。", "中午，他们才到达对岸。"]
    add_set(project, "tale", a=first, b=second)
    project.pair()
    assert set(texts(exported(project, "candidates"))) >= set(zip(first, second, strict=True))


def test_a_later_run_does_only_what_is_new_and_goes_on_after_an_interruption(project, monkeypatch):
    add_tale(project)
    project.pair()
    before = exported(project, "candidates")
    paired = project.pair()
    assert paired.versions.alignments == 0
    add_set(project, "tale", c=[second.replace("he ", "hat ") for _, second in TOLD])
    align = version_source._align
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(version_source, "_align", lambda *arguments: align(*arguments) / 0)
        project.pair()
    paired = project.pair()
    assert paired.versions.alignments == 2
    rows = exported(project, "candidates")
    assert all(row in rows for row in before)
    assert len({row["sentence1_id"] for row in rows if row["sentence1"] == JOINED[0]}) == 1
    assert texts(rows).count((JOINED[0], "On that jetty stood a girl who carried a lantern.")) == 1


def test_sets_and_news_stay_apart(project):
    """Each set has the same lines in both its versions, as wire copies and boilerplate would."""
    for number in range(6):
        add_set(
            project,
            str(number),
            a=[SHUT, CLOSED, f"Bridge {number} is old."],
            b=[SHUT, CLOSED, f"Bridge {number} has aged."],
        )
    project.pair()
    own = exported(project, "candidates")
    assert all(row["story1"] == row["story2"] for row in own)
    assert {(f"Bridge {number} is old.", f"Bridge {number} has aged.") for number in range(6)} <= set(texts(own))
    news = [text.replace("Monday", "Friday") for text in (SHUT, CLOSED)]
    add_articles(project, *({"text": text, "outlet": text[:3], "story": "0"} for text in news))
    for options in ({}, {"rules": "wide"}, {"keep_all": True}):
        project.pair(**options)
        rows = exported(project, "candidates")
        assert [row for row in rows if row["route"] == "versions"] == own
        assert texts(row for row in rows if row["route"] != "versions") in ([tuple(news)], [tuple(news[::-1])])
    assert len({row["story_number"] for row in exported(project, "articles")}) == 7


@on_both_stores
def test_select_takes_short_dialogue_and_no_sentence_twice(project):
    calls = [(f"Come here now, {name}.", f"Get over here, {name}!") for name in ("Ann", "Bob", "Cem", "Dee", "Eli")]
    told = [*TOLD, *calls]
    add_set(project, "tale", a=[first for first, _ in told], b=[second for _, second in told])
    add_set(project, "tale", c=["A girl stood waiting on the pier.", "She held a lantern.", "Row me over the river."])
    add_set(project, "sequel", a=[TOLD[0][0]], b=["Long before dawn the boatman got up."])
    project.pair()
    project.select(3)
    report = project.select(100)
    queued = texts(row for row in exported(project, "candidates") if row["selected"])
    assert set(calls) & set(queued) and "templated line" not in report.left_out
    sentences = [row["text"] for row in exported(project, "sentences")]
    assert all(sum(text in side for pair in queued for side in pair) <= 1 for text in set(sentences) - {"Yes."})
    assert report.left_out["shares a sentence with a queued pair"]
    assert report.notes[-1].startswith("For more, import further versions")


def test_unrelated_files_get_a_warning(project):
    add_set(project, "mixed", is_named=True, a=made_up(40, 1)[0], b=made_up(40, 2)[0])
    ran = run_in(project, "pair")
    assert "Few sentences match in: mixed/a and mixed/b" in ran.stdout
    assert project.status().next.startswith("paraloom import versions")


def test_new_text_settings_align_the_versions_anew(project):
    add_tale(project)
    project.pair()
    configure(project, "text", split_by_line=True)
    project.pair()
    assert texts(exported(project, "candidates")).count(JOINED) == 1
    assert project.status().sentences == len(exported(project, "sentences")) == 16


@on_both_stores
def test_a_joined_side_keeps_its_text_and_context_up_to_the_release(new_project):
    project = new_project(raters=1)
    add_tale(project)
    project.pair()
    (row,) = (row for row in exported(project, "candidates") if row["sentence1"] == JOINED[0])
    Curator(project._workspace).keep([row["sentence1_id"], row["sentence2_id"]], JOINED)
    callers(project, "rater")[0].rate_all(5)
    project.export_corpus(project.folder / "release")
    (released,) = read_jsonl(project.folder / "release/corpus.jsonl")
    assert (released["sentence1"], released["mended1"], released["outlet1"]) == (JOINED[0], False, "tale/a")
    card = (project.folder / "release/README.md").read_text("utf-8").partition("## Guidelines")[0]
    assert "1 pair was found by aligning versions" in card
    assert not any(words in card for words in ("news", "shared words.", "rules", "edited 1", "Articles"))

    project.remove(outlets=["tale/a"])
    with project._workspace.store.reading() as connection:
        around = surroundings(connection, row["sentence1_id"])
    assert around.before + around.after == [TOLD[index][0] for index in (0, 1, 3, 4)]
    assert texts(exported(project, "candidates")) == [JOINED]


@pytest.mark.slow  # a published figure
def test_the_pairs_that_people_picked_from_swedish_subtitles_are_found(new_project, shared):
    project = new_project("sv")
    project.import_versions(shared / "versions/sv")
    project.pair()
    found = exported(project, "candidates")
    files = (shared / "versions/sv-gold.jsonl", project.folder / "candidates.jsonl")
    output = subprocess.check_output([sys.executable, shared.parent / "tools/version_recall.py", *files], text=True)
    assert float(output.split()[-1]) >= 0.85
    assert len(found) <= 3 * len(read_jsonl(files[0]))
    report = project.select(100)
    assert 0.6 <= report.expected.paraphrases <= 0.8 and not report.weak
