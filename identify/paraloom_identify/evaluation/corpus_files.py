"""A labelled corpus from a table: labels, one score a pair, counts of votes, or several raters' scores."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from paraloom_core import limits
from paraloom_core.errors import quoted
from paraloom_core.policy import RatingPolicy
from paraloom_core.records import LabelledPair
from paraloom_core.remedies import Add, OptionName
from paraloom_core.scale import NAMED_SCALES, RatingScale, looks_binary
from paraloom_core.simulation import SIMULATED, simulated_by_rater, simulated_in_table
from paraloom_core.tables.headers import plain_name
from paraloom_core.tables.imported_files import SPLIT_NAMES
from paraloom_core.tables.layouts import has_several_raters, layout_of
from paraloom_core.tables.pair_files import Columns, open_pairs, pair_in
from paraloom_core.tables.rating_files import rating_in, ratings_in, spread_lists
from paraloom_core.tables.scores import NO_SCORE, YES_AND_NO, count_in, score_in, score_on, split_votes
from paraloom_core.tables.table import Table

_DEBATABLE = {"----", "debatable"}
_BINARY, _TERNARY, _UNIT = NAMED_SCALES["binary"], NAMED_SCALES["ternary"], RatingScale(0, 1)
_FEW = 10  # scores, which may all be low by chance
_GRADED_ONE_IN = 5  # among labels, fewer other values than this are slips, and not scores
_LOW_PART = 0.2  # of a scale; values that stay within it are on another, such as 0 to 1


class CorpusFile(NamedTuple):
    """The labelled pairs of one file, and how it was read."""

    pairs: list[LabelledPair]
    understood: str  # what its columns were taken for
    simulated: int  # how many of the ratings behind its labels
    policy: RatingPolicy  # with the scale of its scores, and the cut
    notes: list[str]


class _Judged(NamedTuple):
    """Each row's label and score, with the policy by which they were read."""

    labels: list[int | None]
    scores: list[float | None]
    policy: RatingPolicy


def read_corpus(
    path: Path,
    policy: RatingPolicy,
    columns: Columns = None,
    scale: RatingScale | None = None,
    yes_from: float | None = None,
) -> CorpusFile:
    """Read a file of labelled pairs. `scale` and `yes_from` are the user's, and replace the policy's."""
    table = open_pairs(path, columns)
    table.require("sentence1", "sentence2")
    named = [table.columns[name] for name in ("label", "score") if name in table.columns]
    if all(map(table.is_nested, named)):
        spread_lists(table)
    if scale:
        policy = _on_scale(policy, scale, None)
    has_votes = split_votes(table)
    if has_several_raters(table, policy.scale):
        return _from_ratings(table, policy, scale, yes_from)
    drawn_by = table.unread_columns({"drawn_by": ["drawnby"]}).get("drawn_by")  # as a release has it
    blank, has_scores = _blank_lines(table), has_votes or "score" in table.columns
    if has_votes and not {"label", "score"} & table.columns.keys():
        table.use("id", "sentence1", "sentence2", "votes_yes", "votes_no", "story", "split", SIMULATED)
        judged = _from_votes(table, policy, yes_from)
    else:
        if "score" not in table.columns:
            table.require("label")
        table.use("id", "sentence1", "sentence2", "label", "score", "story", "split", SIMULATED)
        judged = _from_cells(table, policy, scale, yes_from)
    has_scores |= any(score is not None for score in judged.scores)
    found, splits = [], _splits(table)
    for row, label, score in zip(table.rows, judged.labels, judged.scores, strict=True):
        pair = pair_in(table, row)
        labelled = LabelledPair(pair.sentence1, pair.sentence2, label, pair.stories, score, pair.id)
        # Labels of 1 and 0 with nothing beside them are as a release writes them, where an empty one is debatable.
        is_unscored = label is None and score is None and row[0] in blank and has_scores
        how = "" if drawn_by is None else table.cell(row, drawn_by)
        found.append(replace(labelled, split=splits[row[0]], unscored=is_unscored, drawn_by=how))
    simulated = simulated_in_table(table)
    return CorpusFile(found, table.understood(), simulated, judged.policy, table.named_notes())


def _blank_lines(table: Table) -> set[int]:
    """The rows with nothing for a label or a score."""
    columns = [
        name for name in ("label", "score") if name in table.columns and not table.is_nested(table.columns[name])
    ]
    return {row[0] for row in table.rows if all(table.cell(row, name).lower() in NO_SCORE for name in columns)}


def _splits(table: Table) -> dict[int, str | None]:
    """The split that each row names, by its line."""
    is_given = "split" in table.columns and not table.is_nested(table.columns["split"])
    return {row[0]: SPLIT_NAMES.get(plain_name(table.cell(row, "split"))) if is_given else None for row in table.rows}


def _on_scale(policy: RatingPolicy, scale: RatingScale, yes_from: float | None) -> RatingPolicy:
    """The policy with this scale, and with this cut or else the scale's usual one."""
    if scale == policy.scale and yes_from is None:
        return policy
    # A range's cut is any number.
    return replace(policy, scale=scale, yes_from=scale.cut(yes_from))  # type: ignore[arg-type]


def _from_ratings(table: Table, policy: RatingPolicy, scale: RatingScale | None, yes_from: float | None) -> CorpusFile:
    """Label each pair from its raters' scores, by the policy."""
    splits = _splits(table)
    file = ratings_in(table, layout_of(table, policy.scale), partial(rating_in, table, policy.scale, in_project=False))
    policy = _on_scale(policy, _BINARY if not scale and looks_binary(file.pairs) else policy.scale, yes_from)
    found = [
        replace(policy.labelled(pair), split=splits.get(pair.line))
        if pair.scores
        else LabelledPair(pair.sentence1, pair.sentence2, None, pair.stories, None, pair.id, unscored=True)
        for pair in file.pairs
    ]
    return CorpusFile(found, file.understood, simulated_by_rater(file.pairs), policy, file.notes)


def _from_votes(table: Table, policy: RatingPolicy, yes_from: float | None) -> _Judged:
    """Judge each row by its counts of yes and no votes.

    The score is the share of yes votes, laid on the scale. The majority decides, unless the user cuts that score.
    """
    judged = _Judged([], [], _on_scale(policy, policy.scale, yes_from))
    for row in table.rows:
        yes, no = (count_in(table, row, name, limits.RATERS) for name in ("votes_yes", "votes_no"))
        score = round(policy.scale.at(yes / (yes + no)), 10) if yes + no else None
        by_cut = yes_from is not None and score is not None
        judged.labels.append(int(judged.policy.is_yes(score or 0)) if by_cut else policy.label_of_votes(yes, no))
        judged.scores.append(score)
    return judged


def _from_cells(table: Table, policy: RatingPolicy, scale: RatingScale | None, yes_from: float | None) -> _Judged:
    """Judge each row by its label or its score: as a plain yes or no, or else by the cut on its scale."""
    if yes_from is not None and "score" in table.columns and "label" not in table.chosen:
        table.columns.pop("label", None)  # the user's cut replaces the file's
    column = "label" if "label" in table.columns else "score"
    values = _values(table, column, policy.scale)
    given = {value for value in values if value is not None}
    is_binary = given <= {0, 1} or (given == {-1, 1} and not scale)
    if is_binary and (not scale or (column == "label" and yes_from is None)):
        _BINARY.cut(yes_from)  # refuses a cut that makes no sense for yes and no
        labels = [None if value is None else int(value > 0) for value in values]
        return _Judged(labels, _scores_beside(table, column, policy.scale), policy)
    policy = _on_scale(policy, scale or _scale_of(table, column, values, policy.scale, yes_from), yes_from)
    for row, value in zip(table.rows, values, strict=True):
        if value is not None and not policy.scale.holds(value):
            raise _no_label(table, row[0], table.cell(row, column), column, policy.scale)
    return _Judged([None if value is None else int(policy.is_yes(value)) for value in values], values, policy)


def _scale_of(
    table: Table, column: str, values: list[float | None], usual: RatingScale, yes_from: float | None
) -> RatingScale:
    """The scale of the values. It is the usual one, unless they speak against that.

    Then the user must at least say where the yes votes begin.
    """
    given = {value for value in values if value is not None}
    if given == {-1, 0, 1}:
        if yes_from is not None:
            return _TERNARY
        raise table.error(
            None,
            "it can be read in two ways.\n  If of its labels -1, 0 and 1 only 1 is a paraphrase, ",
            Add(scale="ternary"),
            "\n  If 0 is a paraphrase too, ",
            Add(scale="ternary", yes_from=0),
        )
    graded = [value not in (0, 1, None) for value in values]
    if column == "label" and sum(graded) < len(values) / _GRADED_ONE_IN:
        line = table.rows[graded.index(True)][0]
        raise table.error(line, "this label is neither 1 nor 0. Correct it, or leave it empty.")
    if len(values) <= _FEW or not all(map(_UNIT.holds, given)):
        return usual
    if yes_from is None:
        raise table.error(
            None,
            f"every {column} is between 0 and 1, so they are not {usual} scores. ",
            f"On that scale a paraphrase begins at {_UNIT.usual_cut:g}, unless ",
            OptionName("yes_from"),
            " says otherwise. To use it, ",
            Add(scale="0-1"),
        )
    return _UNIT


def _scores_beside(table: Table, labels: str, scale: RatingScale) -> list[float | None]:
    """The scores beside a column of labels.

    A column such as `similarity` may hold anything there, so it counts only if it spans the scale.
    """
    if labels == "label":
        cells = [table.cell(row, "score") for row in table.rows]
        scores = [score_in(cell) for cell in cells]
        given = [score for score in scores if score is not None]
        are_numbers = len(given) == len(list(filter(None, cells)))
        if given and are_numbers and all(map(scale.holds, given)) and max(given) > scale.at(_LOW_PART):
            return scores
        table.columns.pop("score", None)
    return [None] * len(table.rows)


def _values(table: Table, column: str, scale: RatingScale) -> list[float | None]:
    """The number in each row of this column, or None where it is empty or debatable."""
    values: list[float | None] = []
    for row in table.rows:
        cell = table.cell(row, column).lower()
        value = YES_AND_NO.get(cell, score_on(scale, cell))
        if value is None and cell not in NO_SCORE and cell not in _DEBATABLE:
            raise _no_label(table, row[0], cell, column, scale)
        values.append(value)
    return values


def _no_label(table: Table, line: int, cell: str, column: str, scale: RatingScale) -> Exception:
    advice = f"Give 1 or 0, or a score from {scale}. For another scale, such as 1 to 7, "
    return table.error(line, f"{quoted(cell)} is not a {column}. ", advice, Add(scale="1-7"))
