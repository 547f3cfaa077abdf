"""Rows as the alignment, and lookalikes as negatives. The sample texts are model-written, or invented words."""

import random

import pytest
import sqlalchemy as sa
from scipy.cluster.hierarchy import DisjointSet

from paraloom import ParaloomError
from paraloom_align.versions.beads import likely_beads, runs_together
from paraloom_align.versions.lookalikes import Place, find_lookalikes
from paraloom_align.versions.rows import Row, row_beads
from paraloom_core.store.row_references import references_of
from paraloom_core.store.schema import pairs
from support.projects import exported
from support.raters import callers

_RANDOM = random.Random(0)
WORDS = ["".join(_RANDOM.choices("aeioubdgklmnprst", k=_RANDOM.randint(3, 8))) for _ in range(1500)]


def made_up(size, length=9):
    """Sentences of invented words, and a version with a third of them changed."""
    rng = random.Random(size)
    first = [rng.choices(WORDS, k=length) for _ in range(size)]
    second = [[word if index % 3 else rng.choice(WORDS) for index, word in enumerate(each)] for each in first]
    return list(map(" ".join, first)), list(map(" ".join, second))


def rows_of(references):
    return [Row(str(reference), range(index, index + 1)) for index, reference in enumerate(references)]


def sides(beads):
    return sorted((list(bead.first), list(bead.second)) for bead in beads)


def one_to_one(size):
    return [([row], [row]) for row in range(size)]


def test_rows_pair_by_reference_in_any_order_even_with_no_word_in_common():
    first, second = made_up(20)
    second[5] = "quite other words"
    order = [row for row in reversed(range(20)) if row != 9]
    beads = row_beads(first, [second[row] for row in order], rows_of(range(20)), rows_of(order))
    assert sides(beads) == sorted(([row], [place]) for place, row in enumerate(order))
    assert {bead.probability for bead in beads} == {1}


@pytest.mark.parametrize(
    "references",
    [
        [*range(10), *range(11, 16), 99, *range(16, 30)],  # a psalm whose title counts as a verse
        range(12, 42),
        [f"Ferry 1:{row}" for row in range(30)],
        [f"row {row * 7 % 30}" for row in range(30)],
    ],
)
def test_rows_that_are_numbered_differently_still_find_their_counterparts(references):
    beads = row_beads(*made_up(30), rows_of(range(30)), rows_of(references))
    assert sides(beads) == one_to_one(30)


def test_two_verses_that_one_version_joins_are_one_side():
    first, second = made_up(12)
    rows = [*rows_of(range(10)), Row("10-11", range(10, 12))]
    assert sides(row_beads(first, second, rows_of(range(12)), rows)) == [*one_to_one(10), ([10, 11], [10, 11])]


def test_only_a_row_too_long_to_rate_is_aligned_within_itself():
    rows = [Row("1", range(2)), Row("2", range(2, 6))]
    beads = row_beads(*made_up(6, length=30), rows, rows)
    assert sides(beads) == [([0, 1], [0, 1]), *one_to_one(6)[2:]]


def test_one_sentence_is_set_against_three():
    first, second = made_up(12)
    first[4:7] = [" ".join(first[4:7])]
    assert ([4], [4, 5, 6]) in sides(likely_beads(first, second))
    assert ([4, 5, 6], [4]) in sides(likely_beads(second, first))


def test_a_line_of_a_song_is_not_joined_to_speech():
    lines = ["Row me over the sea", "Row me home", "Where is the key?", "I have it."]
    assert [runs_together(lines, range(start, start + 2)) for start in range(3)] == [False, True, False]


def test_a_negative_shares_details_but_is_no_refrain():
    first, second = made_up(100)
    for version in (first, second):
        version[10] += " jezebel of qarth"
        version[80] += " jezebel of qarth"
    first[70] = first[20]
    second[90] = second[30] + " indeed"
    found = find_lookalikes([Place(*texts, 1, True) for texts in zip(first, second, strict=True)], [])
    places = [{each.first, each.second} for each in found]
    assert places[0] == {10, 80}
    assert {20, 70} not in places and {30, 90} not in places
    assert len(set().union(*places)) == 2 * len(places)


def test_negatives_link_only_small_groups_of_sets():
    places = [Place(*texts, row // 5, True) for row, texts in enumerate(zip(*made_up(200), strict=True))]
    earlier = [(0, 1), (1, 2), (2, 3)]
    found = find_lookalikes(places, earlier)
    groups = DisjointSet(range(40))
    for link in [*earlier, *((places[each.first].story, places[each.second].story) for each in found)]:
        groups.merge(*link)
    assert max(map(len, groups.subsets())) == 4
    assert groups.n_subsets < 20


OLD = [
    "The man woke early. He went down to the river,",
    "So be it for ever.",
    "and there he found his boat full of water.",
    "So be it for ever.",
]
NEW = [
    "Early the man awoke, and walked to the river;",
    "May it be so for ever.",
    "his boat was there. It was full of water!",
    "For ever let it be so.",
]


def test_two_tables_are_joined_by_references_which_stay_with_queued_pairs(new_project, tmp_path):
    project = new_project(raters=1)
    for name, verses in (("old", OLD), ("new", NEW)):
        lines = [f"1\t{number}\t{text}" for number, text in enumerate(verses, 1)]
        (tmp_path / f"{name}.tsv").write_text("\n".join(["Chapter\tVerse\tText", *lines]), "utf-8")
    with pytest.raises(ParaloomError, match="a table of its own, give those together"):
        project.import_versions(tmp_path / "old.tsv")
    project.import_versions(tmp_path / "old.tsv", tmp_path / "new.tsv")
    project.backup(tmp_path / "backup")
    project.pair()
    found = {(row["sentence1"], row["sentence2"]) for row in exported(project, "candidates")}
    assert found >= set(zip(OLD, NEW, strict=True))
    project.select(9, keep_junk=True)
    callers(project, "rater")[0].rate_all(5)
    project.restore(tmp_path / "backup")
    project.remove(1)
    with project._workspace.store.reading() as connection:
        queued = connection.execute(sa.select(pairs)).all()
        references = references_of(connection, [id_ for row in queued for id_ in (row.sentence1_id, row.sentence2_id)])
    read = {
        frozenset((row.sentence1, row.sentence2)): (references[row.sentence1_id], references[row.sentence2_id])
        for row in queued
    }
    for number, texts in enumerate(zip(OLD, NEW, strict=True), 1):
        assert read[frozenset(texts)] == ((f"1:{number}",) * 2,) * 2
