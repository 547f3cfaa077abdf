"""Ratings and corpora as other tools and other projects lay them out. The ratings are simulated."""

import csv
import json
import random
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraloom import ParaloomError
from paraloom.actions.classify import labelled_pairs
from paraloom_agreement.rated_files import read_any_ratings
from paraloom_core.tables.imported_files import read_rated_pairs
from paraloom_core.tables.pair_files import read_pairs
from support.commands import run
from support.projects import add_pairs, exported, write_jsonl

GRID = [[4, 5, 5], [0, 1, 0], [3, 3, 2], [5, 4, 4], [1, 1, 2], [2, 3, 3], [5, 5, 5], [0, 0, 1]]
BY_RATER = list(zip(*GRID, strict=True))
NAMES = ["Ada", "Bo", "Can"]
LONG = [(pair, rater, score) for pair, row in enumerate(GRID) for rater, score in enumerate(row)]
PAIRS = range(len(GRID))
SURVEY = ["StartDate", "Status", "Progress", "Finished", "ResponseId"]
BATCH = ["HITId", "Keywords", "MaxAssignments", "WorkerId", "AssignmentStatus", "Input.s1", "Input.s2", "Input.score"]


def sentences(pair):
    return [f"First of pair {pair}.", f"Second of pair {pair}."]


def assignment(pair, rater, status="Approved"):
    return [f"H{pair}", "news; meaning", 3, f"W{rater}", status, *sentences(pair), 3]


def records(more):
    return [dict(zip(("sentence1", "sentence2"), sentences(pair), strict=True)) | more(GRID[pair]) for pair in PAIRS]


KNOWN = {
    "mechanical turk": [
        [*BATCH, "Answer.alike", "Approve", "Reject"],
        *([*assignment(p, r), score] for p, r, score in LONG),
        [*assignment(0, 8, "Rejected"), 0],
        [*assignment(1, 9, "Submitted"), 5, "", "Too quick"],
    ],
    "mechanical turk, radio buttons": [
        [*BATCH, *(f"Answer.alike.{score}" for score in range(6))],
        *([*assignment(p, r), *(str(score == each).lower() for each in range(6))] for p, r, score in LONG),
    ],
    "mechanical turk, tidied": [
        ["WorkerId", "AssignmentStatus", "sentence1", "sentence2", "rating"],
        *([r, "Approved", *sentences(p), score] for p, r, score in LONG),
        [8, "Rejected", *sentences(0), 0],
    ],
    "google forms": [
        ["Timestamp", "Username", "Total score", *["How alike are they?"] * 8, "Anything else"],
        *(["2026/03/01 10:00:00", f"{name}@x.example", "0.00 / 0", *BY_RATER[r], ""] for r, name in enumerate(NAMES)),
    ],
    "google forms, in one second": [
        ["Zaman damgası", *["Rating"] * 8],
        *(["01.03.2026 10:00:00", *(f"{score} - some words" for score in row)] for row in BY_RATER),
    ],
    "qualtrics": [
        [*SURVEY, *(f"Q{p + 1}" for p in PAIRS), "Q9_Click Count", "group"],
        [
            "Start Date",
            "Response Type",
            "Progress",
            "Finished",
            "Response ID",
            *(" ".join(sentences(p)) for p in PAIRS),
        ],
        [json.dumps({"ImportId": name}) for name in (*SURVEY, *(f"QID{p}" for p in range(9)), "group")],
        *(["2026-03-01 10:00:00", 0, 100, 1, f"R_{r}", *row, 2, r % 2] for r, row in enumerate(BY_RATER)),
        ["2026-03-01 09:00:00", 1, 100, 1, "R_preview", *[0] * 10],
    ],
    "qualtrics, in a random order": [
        [*SURVEY, *(f"Q1_{p}" for p in PAIRS), *(f"Q1_DO_{p}" for p in PAIRS), "FL_6_DO_Block1", "DO-Q-Q2"],
        *(["2026-03-01 10:00:00", 0, 100, 1, f"R_{r}", *row, *[r + 1] * 10] for r, row in enumerate(BY_RATER)),
    ],
    "google forms, a quiz": [
        ["Timestamp", "Toplam puan", *(f"Pair {p}: your score" for p in range(7)), "Similarity score", "A [Score]"],
        *([r, "0.00 / 0", *row, 1] for r, row in enumerate(BY_RATER)),
    ],
    "google forms, a quiz from a workbook": [
        ["Timestamp", "Score", *(f"Pair {p}" for p in PAIRS)],
        *([r, 0, *row] for r, row in enumerate(BY_RATER)),
    ],
    "google forms, a question named Score": [
        ["Timestamp", *(f"Pair {p}" for p in range(7)), "Score"],
        *([r, *row] for r, row in enumerate(BY_RATER)),
    ],
    "mechanical turk, a crowd form": [
        [*BATCH, "Answer.taskAnswers"],
        *([*assignment(p, r), json.dumps([{"alike": {n: n == s for n in range(6)}, "why": ""}])] for p, r, s in LONG),
    ],
    "toloka": [
        ["INPUT:s1", "INPUT:s2", "OUTPUT:alike", "GOLDEN:alike", "ASSIGNMENT:worker_id", "ASSIGNMENT:status"],
        *([*sentences(p), s, 1, r, "APPROVED"] for p, r, s in LONG),
        [*sentences(0), 0, 1, 8, "REJECTED"],
    ],
    "limesurvey": [
        ["id", "submitdate", "lastpage", "seed", *(f"alike[{p}]" for p in PAIRS)],
        *([r, "2026-03-01", 2, 18370 + r, *row] for r, row in enumerate(BY_RATER)),
    ],
    "label studio": [
        ["annotation_id", "annotator", "id", "score", "stars", "text1", "text2"],
        *([n, r + 1, p, 1, json.dumps([{"rating": score}]), *sentences(p)] for n, (p, r, score) in enumerate(LONG)),
    ],
    "potato": [
        ["user", "instance_id", "displayed_text", *(f"alike:::scale_{score}" for score in range(6))],
        *([r, p, "Text.", *(score if score == each else "" for each in range(6))] for p, r, score in LONG),
    ],
    "prodigy": [
        *(
            {"text": "Text.", "_input_hash": p, "_annotator_id": r, "accept": [s], "answer": "accept"}
            for p, r, s in LONG
        ),
        {"text": "Text.", "_input_hash": 0, "_annotator_id": 7, "accept": [0], "answer": "ignore"},
    ],
    "participants": [["participant_id", "stimulus", "response", "ms"], *([r, p, s, 900 + p] for p, r, s in LONG)],
    "an id for each rating": [
        ["id", "s1", "s2", "rater", "score"],
        *([n, *sentences(p), r, s] for n, (p, r, s) in enumerate(LONG)),
    ],
    "an id for each worker's rating": [
        ["_id", "_worker_id", "s1", "s2", "similarity"],
        *([n, 40 + r, *sentences(p), s] for n, (p, r, s) in enumerate(LONG)),
    ],
    "named columns": [["id", *NAMES], *([p, *GRID[p]] for p in PAIRS)],
    "lettered columns": [list("ABC"), *GRID],
    "pairs across the top": [[f"Item {p}" for p in PAIRS], *BY_RATER],
    "sentences across the top": [[" ".join(sentences(p)) for p in PAIRS], *BY_RATER],
    "named rows": [["Rater", *(f"S{p + 1}" for p in PAIRS)], *([NAMES[r], *row] for r, row in enumerate(BY_RATER))],
    "other ids": [["qid1", "doc_id", "s1", "s2", *NAMES], *([1, p % 3, *sentences(p), *GRID[p]] for p in PAIRS)],
    "marks": [["s1", "s2", *NAMES], *([*sentences(p), f"{a}<", f"{b}>i", c] for p, (a, b, c) in enumerate(GRID))],
    "two lists": records(lambda row: {"mean": 2.5, "work": {"annotators": NAMES, "annotations": row}}),
    "a list": records(lambda row: {"scores": row}),
    "a list of objects": records(lambda row: {"all": [{"judge": n, "rating": row[r]} for r, n in enumerate(NAMES)]}),
    "wrapped": [{"version": 2, "data": records(lambda row: dict(zip(NAMES, row, strict=True)))}],
}
# Each with the headers of its rater and its pair, which the user fills in.
UNKNOWN_LONG = {
    "plain": ([["kişi", "uyaran", "yanıt"], *([r + 1, p, s] for p, r, s in LONG)], "kişi", "uyaran"),
    "shuffled": (
        [["y", "x", "who"], *([s, p + 100, NAMES[r]] for p, r, s in random.Random(0).sample(LONG, 24))],
        "who",
        "x",
    ),
    "named raters": ([["who", "x", "y"], *([NAMES[r], p, s] for p, r, s in LONG)], "who", "x"),
    "no header": ([[r, p, s] for p, r, s in LONG], "1", "2"),
    "with sentences": ([["s1", "s2", "kişi", "puan"], *([*sentences(p), r, s] for p, r, s in LONG)], "kişi", None),
    "with ids": ([["id", "kişi", "puan"], *([p, r, s] for p, r, s in LONG)], "kişi", None),
}
DOUBTFUL = {
    "rows, with no names": [["bridge", "ferry", "storm", "vote", "fire", "fair", "flood", "strike"], *BY_RATER],
    "rows, with an id": [["id", *(f"b{p}" for p in PAIRS)], *([r, *row] for r, row in enumerate(BY_RATER))],
    "rows": [["", *(f"V{p}" for p in PAIRS)], *([NAMES[r], *row] for r, row in enumerate(BY_RATER))],
    "rows, numbered": [["", *PAIRS], *([r, *row] for r, row in enumerate(BY_RATER))],
    "rows, no header": BY_RATER,
    "ids": [[*NAMES, "stim"], *([*GRID[p], p * 3 % 8] for p in PAIRS)],
    "points": [["Timestamp", "Score", *["Alike?"] * 8], *([r, r + 1, *row] for r, row in enumerate(BY_RATER))],
    "ages": [["Timestamp", "How old are you?", *["Alike?"] * 8], *([r, 30, *row] for r, row in enumerate(BY_RATER))],
}


def saved(folder, rows):
    if isinstance(rows[0], dict):
        return write_jsonl(folder / "file.jsonl", rows)
    with (folder / "file.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(rows)
    return folder / "file.csv"


def scores_in(file, *options):
    columns = dict(option.split("=") for option in options if "=" in option)
    in_rows = True if "--raters-in-rows" in options else False if "--raters-in-columns" in options else None
    read, _ = read_any_ratings(file, columns, raters_in_rows=in_rows)
    return sorted(sorted(pair.scores.values()) for pair in read.pairs)


def readings(file):
    with pytest.raises(ParaloomError, match="can be read in") as refusal:
        scores_in(file)
    return list(map(shlex.split, re.findall("add: (.*)", str(refusal.value))))


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_layout_gives_the_same_ratings(tmp_path, name):
    assert scores_in(saved(tmp_path, KNOWN[name])) == sorted(map(sorted, GRID))


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_table_with_two_readings_is_refused_and_the_option_offered_reads_it(tmp_path, name):
    file = saved(tmp_path, DOUBTFUL[name])
    right, *_ = readings(file)
    assert scores_in(file, *right) == sorted(map(sorted, GRID))


def as_long(file, rater, pair):
    """The options that a refusal offers for a row for each rating, with the headers filled in."""
    (offered,) = (options for options in readings(file) if "annotator=HEADER" in options)
    return [{"annotator=HEADER": f"annotator={rater}", "id=HEADER": f"id={pair}"}.get(each, each) for each in offered]


@pytest.mark.parametrize("name", UNKNOWN_LONG)
def test_a_row_for_each_rating_under_unknown_headers_is_read_once_they_are_named(tmp_path, name):
    rows, rater, pair = UNKNOWN_LONG[name]
    file = saved(tmp_path, rows)
    assert scores_in(file, *as_long(file, rater, pair)) == sorted(map(sorted, GRID))


def test_no_option_is_offered_that_guesses_the_column_of_scores(tmp_path):
    file = saved(tmp_path, [["kişi", "uyaran", "blok", "yanıt"], *([r + 1, p, p % 2, s] for p, r, s in LONG)])
    with pytest.raises(ParaloomError, match=r"(?s)score=blok.*score=yanıt"):
        scores_in(file, *as_long(file, "kişi", "uyaran"))


def test_wordy_headers_do_not_turn_a_grid_over(tmp_path):
    file = saved(tmp_path, [[f"The score that {name} gave" for name in NAMES], *GRID])
    assert scores_in(file, *readings(file)[1]) == sorted(map(sorted, GRID))


def test_pairs_that_repeat_can_be_read_with_a_column_for_each_rater(tmp_path):
    file = saved(
        tmp_path, [["s1", "s2", *NAMES], *([*sentences(p), *[""] * r, s, *[""] * (2 - r)] for p, r, s in LONG)]
    )
    assert scores_in(file, *readings(file)[1]) == sorted(map(sorted, GRID))


def test_a_first_question_named_score_can_be_told_from_the_points_of_a_quiz(tmp_path):
    file = saved(tmp_path, [["Timestamp", "Score", *["Alike?"] * 7], *([r, *row] for r, row in enumerate(BY_RATER))])
    assert scores_in(file, *readings(file)[1]) == sorted(map(sorted, GRID))


def test_the_other_reading_can_be_had_too(tmp_path):
    file = saved(tmp_path, DOUBTFUL["rows"])
    assert scores_in(file, *readings(file)[1]) == sorted(map(sorted, BY_RATER))
    result = json.loads(run("agreement", file, "--raters-in-rows", "--json").stdout)
    assert (result["pairs"], [rater["name"] for rater in result["by_rater"]]) == (8, NAMES)


@settings(max_examples=40)
@given(pairs=st.integers(8, 40), raters=st.integers(2, 12), seed=st.integers(0, 99), turned=st.booleans())
def test_a_bare_grid_is_never_read_the_wrong_way_round(tmp_path, pairs, raters, seed, turned):
    rng = random.Random(seed)
    truths = rng.sample([0, 5, 1, 4, 2, 3] * 7, pairs - 2) + [0, 5]  # noqa: RUF005
    grid = [[min(max(round(rng.gauss(truth, 0.6)), 0), 5) for _ in range(raters)] for truth in truths]
    rows = list(zip(*grid, strict=True)) if turned else grid
    file = saved(tmp_path, [[f"V{n}" for n in range(len(rows[0]))], *rows])
    if turned:
        assert readings(file)
    assert scores_in(file, "--raters-in-rows" if turned else "--raters-in-columns") == sorted(map(sorted, grid))


def test_rows_that_were_left_out_are_counted(tmp_path):
    for name, note in {"mechanical turk": "as rejected: 2", "qualtrics": "tests or spam: 1"}.items():
        assert note in read_any_ratings(saved(tmp_path, KNOWN[name]))[0].notes[0]


def test_a_survey_is_imported_by_the_sentences_in_its_questions(project, tmp_path):
    file = saved(tmp_path, KNOWN["qualtrics"])
    with pytest.raises(ParaloomError, match="'Q1' has neither the id nor the two sentences"):
        project.import_ratings(file)
    add_pairs(project, 8)
    imported = project.import_ratings(file)
    assert imported.ratings_added == 24
    found = {(row["id"], row["annotator"]): row["score"] for row in exported(project, "ratings")}
    assert found == {(str(p), f"R_{r}"): score for p, r, score in LONG}


def stored(project):
    return {(row["id"], row["annotator"]): row["score"] for row in exported(project, "ratings")}


def test_a_tool_s_own_numbers_are_not_taken_for_ids(project, tmp_path):
    add_pairs(project, 8)
    by_task = [["annotation_id", "annotator", "id", "rating", "s1", "s2"]]
    by_task += [[n, NAMES[r], p + 1, s, *sentences(p)] for n, (p, r, s) in enumerate(LONG)]
    with pytest.raises(ParaloomError, match=r"no pair has the id 'task 1'.*sentence1=HEADER"):
        project.import_ratings(saved(tmp_path, [row[:4] for row in by_task]))
    label_studio = project.import_ratings(saved(tmp_path, by_task))
    unknown_tool = project.import_ratings(saved(tmp_path, [row[1:] for row in by_task]))
    assert (label_studio.pairs_added, unknown_tool.pairs_added, unknown_tool.ratings_known) == (0, 0, 24)
    assert stored(project) == {(str(p), NAMES[r]): score for p, r, score in LONG}


def own_file(folder, rater, more):
    rows = records(lambda row: more(row[rater]))
    return write_jsonl(folder / f"{NAMES[rater]}.jsonl", rows)


@pytest.mark.parametrize(
    ("more", "is_asked_for"),
    [
        (lambda score: {"label": [str(score)]}, False),
        (lambda score: {"score": score}, False),
        (lambda score: {"puan": score}, True),
        (lambda score: {"annotator": 1, "score": score}, True),
    ],
)
def test_a_file_for_each_rater(tmp_path, more, is_asked_for):
    for rater, name in enumerate(NAMES):
        read = read_rated_pairs(own_file(tmp_path, rater, more), file_per_rater=is_asked_for)
        assert [pair.scores for pair in read.pairs] == [{name: row[rater]} for row in GRID]


def test_the_advice_for_a_lone_column_of_labels_works(tmp_path):
    file = own_file(tmp_path, 0, lambda score: {"label": score})
    with pytest.raises(ParaloomError, match="one person's ratings, add: --file-per-rater"):
        read_rated_pairs(file)
    read = read_rated_pairs(file, file_per_rater=True)
    assert [pair.scores for pair in read.pairs] == [{"Ada": row[0]} for row in GRID]


def test_a_file_whose_ratings_are_stored_as_rater1_s_is_not_doubled(project, tmp_path):
    project.import_ratings(own_file(tmp_path, 0, lambda score: {"rater1": score}))
    ada, bo = (own_file(tmp_path, rater, lambda score: {"label": [str(score)]}) for rater in range(2))
    twin = tmp_path / "Di.jsonl"
    twin.write_bytes(ada.read_bytes())
    imported = project.import_ratings(bo, ada, twin)
    assert (imported.ratings_added, imported.ratings_known) == (16, 8)
    assert {rater for _, rater in stored(project)} == {"rater1", "Bo", "Di"}
    another = project.import_ratings(ada, file_per_rater=True)
    assert another.ratings_added == 8


def test_raters_of_one_name_are_refused_with_a_way_to_keep_both(project, tmp_path):
    files = [own_file(tmp_path, rater, lambda score: {"puan": score}) for rater in range(3)]
    with pytest.raises(ParaloomError, match="another person's, add: --file-per-rater"):
        project.import_ratings(*files)
    project.import_ratings(files[0])
    with pytest.raises(ParaloomError, match=r"(?s)--file-per-rater.*the same person.*--replace"):
        project.import_ratings(files[1])
    imported = project.import_ratings(*files[1:], file_per_rater=True)
    assert (imported.ratings_added, imported.ratings_replaced) == (16, 0)
    with pytest.raises(ParaloomError, match="several raters"):
        project.import_ratings(saved(tmp_path, KNOWN["named columns"]), file_per_rater=True)


def test_the_advice_to_leave_out_a_question_works_for_each(project, tmp_path):
    add_pairs(project, 8)
    header = ["Timestamp", "Name", *(f"Alike? [{p}]" for p in PAIRS), "Tired, or not?", "Sure?", "Sure?"]
    file = saved(tmp_path, [header, *([r, NAMES[r], *row, 1, 2, 3] for r, row in enumerate(BY_RATER))])
    command = ["-C", project.folder, "import", "ratings", file, "--column", "ignore=Tired, or not?"]
    for _ in range(2):
        command += run(*command, status=1).output.rpartition("add: ")[2].split()
    run(*command)
    assert stored(project) == {(str(p), NAMES[r]): score for p, r, score in LONG}
    assert "given twice" in run(*command, "--column", "id=1", "--column", "id=2", status=2).output


def test_several_pairs_to_a_row_are_refused_and_read_one_by_one(tmp_path):
    header = ["HITId", "WorkerId", *(f"Input.{side}{n}" for n in "12" for side in "ab"), "Answer.q1", "Answer.q2"]
    hits = [(p, r) for p in PAIRS[::2] for r in range(3)]
    rows = [[f"H{p}", r, *sentences(p), *sentences(p + 1), GRID[p][r], GRID[p + 1][r]] for p, r in hits]
    file = saved(tmp_path, [header, *rows])
    with pytest.raises(ParaloomError, match="several pairs"):
        scores_in(file)
    parts = [scores_in(file, f"sentence1=Input.a{n}", f"sentence2=Input.b{n}", f"score=Answer.q{n}") for n in "12"]
    assert sorted(parts[0] + parts[1]) == sorted(map(sorted, GRID))


def test_one_of_a_crowd_form_s_questions_can_be_chosen_as_advised(tmp_path):
    answers = [json.dumps([{"alike": {n: n == s for n in range(6)}, "fluent": r}]) for _, r, s in LONG]
    rows = [[*assignment(p, r), answer] for (p, r, _), answer in zip(LONG, answers, strict=True)]
    file = saved(tmp_path, [[*BATCH, "Answer.taskAnswers"], *rows])
    fluent, alike = readings(file)
    assert scores_in(file, *alike) == sorted(map(sorted, GRID))
    assert scores_in(file, *fluent) == [[0, 1, 2]] * len(GRID)


def test_sentences_inside_an_object(tmp_path):
    file = saved(tmp_path, [{"id": n, "fields": pair} for n, pair in enumerate(records(lambda row: {}))])
    assert [[pair.sentence1, pair.sentence2] for pair in read_pairs(file).pairs] == [*map(sentences, PAIRS)]


def test_dotted_paths(tmp_path):
    file = saved(tmp_path, records(lambda row: {"by": dict(zip(NAMES, row, strict=True)), "a": {"b": {"c": row[0]}}}))
    assert scores_in(file, "score=by") == scores_in(file, "raters=by.Ada,by.Bo,by.Can") == sorted(map(sorted, GRID))
    assert [pair.score for pair in labelled_pairs(file, "en", {"score": "a.b.c"}).pairs] == list(BY_RATER[0])
    with pytest.raises(ParaloomError, match=r"no column is named 'a\.c'.*'a\.b\.c'"):
        labelled_pairs(file, "en", {"score": "a.c"})


def test_ids_that_start_again_are_not_used(project, tmp_path):
    file = saved(tmp_path, [["id", "s1", "s2"], *([p % 3, *sentences(p)] for p in PAIRS)])
    first, second = project.import_pairs(file), project.import_pairs(file)
    assert (first.pairs_added, second.pairs_added) == (8, 0) and "ids were not used" in first.notes[0]


def labels(folder, cells, header="label", **options):
    file = saved(folder, [["q1", "q2", header], *([*sentences(n), cell] for n, cell in enumerate(cells))])
    return [pair.label for pair in labelled_pairs(file, "en", **options).pairs]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["4<", "2", "4>is", "3"], {}, [1, 0, 1, 1]),
        (["4<", "2", "4>is", "3"], {"scale": "four", "yes_from": 4}, [1, 0, 1, 0]),
        (["(5,6)", "(1, 6)", "(3,6)"], {}, [1, 0, None]),
        (["(5,1)", "(1,5)", "(3,3)"], {}, [1, 0, None]),
        (["(2,3)", "(1,4)", "(2,5)"], {"columns": {"yes_of_all": "label"}}, [1, 0, 0]),
        (["(2,3)", "(1,4)", "(2,5)"], {"columns": {"yes_and_no": "label"}}, [0, 0, 0]),
        (["1", "-1"], {}, [1, 0]),
        (["1", "0", "-1"], {"scale": "ternary"}, [1, 0, 0]),
        (["1", "0", "-1"], {"yes_from": 0}, [1, 1, 0]),
        ([0.9, 0.55, 0.1] * 4, {"header": "score", "scale": "0-1"}, [1, 0, 0] * 4),
        ([0.9, 0.55, 0.1] * 4, {"header": "score", "yes_from": 0.5}, [1, 1, 0] * 4),
        ([7, 4, 1], {"header": "relatedness_score", "scale": "1-7"}, [1, 0, 0]),
    ],
)
def test_labels_of_other_corpora(tmp_path, cells, options, expected):
    assert labels(tmp_path, cells, **options) == expected


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["1", "0", "-1"], {}, "--scale ternary --yes-from 0"),
        (["(2,3)", "(1,4)", "(2,5)"], {}, "--column yes_of_all=label"),
        ([0.9, 0.55, 0.1] * 4, {"header": "score"}, "add: --scale 0-1"),
        ([7, 4, 2], {}, "line 2: '7' is not a label.*--scale"),
        ([1, 0], {"yes_from": 3}, "yes_from is not valid"),
    ],
)
def test_labels_that_need_an_option(tmp_path, cells, options, message):
    with pytest.raises(ParaloomError, match=message):
        labels(tmp_path, cells, **options)


def test_a_cut_replaces_the_labels_of_a_file_that_has_scores_too(tmp_path):
    file = saved(
        tmp_path, [["s1", "s2", "label", "score"], ["a", "b", 1, 3.5], ["c", "d", "", 2.5], ["e", "f", "", ""]]
    )
    found = [[(p.label, p.unscored) for p in labelled_pairs(file, "en", yes_from=cut).pairs] for cut in (None, 4)]
    assert found == [[(1, False), (None, False), (None, True)], [(0, False), (0, False), (None, True)]]


def test_two_sentences_in_one_cell(tmp_path):
    file = saved(tmp_path, [["PairID", "Text", "Score"], *([p, "\n".join(sentences(p)), 0.5] for p in PAIRS)])
    assert [[pair.sentence1, pair.sentence2] for pair in read_pairs(file).pairs] == [*map(sentences, PAIRS)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.xml", "<corpus><pair/></corpus>", "XML is not read"),
        ("c.txt", '<?xml version="1.0"?>\n<corpus/>', "XML is not read"),
        ("c.csv", "<!DOCTYPE html>\n<html><p>Please sign in</p></html>", "HTML is not read"),
        ("c.sav", "$FL2", r"\.sav files cannot be read"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, text, message):
    Path(tmp_path, name).write_text(text, "utf-8")
    with pytest.raises(ParaloomError, match=message):
        read_pairs(tmp_path / name)
