"""Ratings in a file that is only measured, and so may be on any scale."""

import math
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from paraloom_agreement.categories import VOTES, Categories, categories_of
from paraloom_agreement.count_tables import count_table, vote_counts
from paraloom_agreement.questions import QuestionAgreement, measure_question
from paraloom_core import limits
from paraloom_core.errors import file_error
from paraloom_core.questions import NONE_APPLIES, SEPARATOR, Question, swapped
from paraloom_core.scale import DEFAULT_SCALE, RatingScale
from paraloom_core.tables.layouts import filled, layout_of, score_columns
from paraloom_core.tables.pair_files import Columns, PairFile
from paraloom_core.tables.rating_files import open_ratings, rating_in, ratings_in
from paraloom_core.tables.scores import NO_SCORE, split_votes, without_marks
from paraloom_core.tables.table import number
from paraloom_core.text.normalizing import clean_line, name_key

_FEWEST_OFF_SCALE, _SHARE_OFF_SCALE = 4, 0.25  # fewer would be slips of the hand


def read_any_ratings(
    path: Path,
    code_page: str,
    columns: Columns = None,
    scale: RatingScale | None = None,
    any_scale: bool = False,
    raters_in_rows: bool | None = None,
) -> tuple[PairFile, RatingScale | Categories]:
    """With no scale given, ratings of sentence pairs are 0-5 scores. A bare grid of ratings may be of anything."""
    table = open_ratings(path, code_page, columns, raters_in_rows)
    declared = scale or DEFAULT_SCALE
    is_plain = not (columns or table.pair_columns or "annotator" in table.columns or raters_in_rows is not None)
    if is_plain and (counted := count_table(table, scale)):
        return counted
    if split_votes(table) and len(score_columns(table, declared)) < 2:
        return vote_counts(table), VOTES
    is_bare = not (scale or table.pair_columns or "annotator" in table.columns)
    layout = layout_of(table, declared, any_text=any_scale or is_bare)
    if any_scale or (is_bare and not table.pair_columns):
        scores = set(layout.scores)
        given = (table.cell(row, index) for row in table.rows for index in filled(row, scores))
        cells = Counter(cell for cell in given if cell.lower() not in NO_SCORE)
        off = sum(times for cell, times in cells.items() if number(without_marks(cell)) not in declared.scores)
        if cells and (any_scale or off >= max(_FEWEST_OFF_SCALE, _SHARE_OFF_SCALE * cells.total())):
            categories, ratings = categories_of(table, list(cells))
            return _compared(ratings_in(table, layout, lambda row, index: ratings[table.cell(row, index)])), categories
    file = ratings_in(table, layout, partial(rating_in, table, declared, in_project=False))
    _coarsen(file, declared)
    return _compared(file), declared


def questions_in(file: PairFile, seed: int) -> list[QuestionAgreement]:
    """A file does not say what was asked, so a question's choices are those that someone chose."""
    answers: defaultdict[str, defaultdict[int, dict[str, list[str]]]] = defaultdict(lambda: defaultdict(dict))
    for answer in file.answers:
        chosen = [choice for part in answer.cell.split(SEPARATOR) if (choice := name_key(clean_line(part)))]
        chosen = [choice for choice in chosen if choice != NONE_APPLIES]
        answers[answer.question][id(answer.pair)][answer.rater] = swapped(chosen) if answer.is_turned else chosen
    measured = []
    for name, items in answers.items():
        given = {frozenset(chosen) for item in items.values() for chosen in item.values()}
        choices = tuple(sorted(frozenset().union(*given)))
        if len(choices) <= limits.CHOICES:  # any more are free text
            question = Question(name, name, choices, multiple=any(len(chosen) != 1 for chosen in given))
            measured.append(measure_question(question, list(items.values()), seed))
    return measured


def _compared(file: PairFile) -> PairFile:
    if not any(len(pair.scores) > 1 for pair in file.pairs):
        problem = f"no pair has two ratings, so there is no agreement to measure. It was read as: {file.understood}."
        raise file_error(file.path, None, f"{problem} To correct that, add: --column NAME=HEADER")
    return file


def _coarsen(file: PairFile, scale: RatingScale) -> None:
    """Each different rating is a category, and time grows with the square of their number."""
    given = {score for pair in file.pairs for score in pair.scores.values()}
    if len(Categories.of_scale(scale, given).names) <= limits.CATEGORIES:
        return
    steps = limits.CATEGORIES - 1
    # Downwards, so that no rating crosses a cut that lies on a step.
    rounded = {score: round(scale.at(math.floor(steps * scale.share_of(score) + 1e-9) / steps), 9) for score in given}
    for pair in file.pairs:
        pair.scores.update({rater: rounded[score] for rater, score in pair.scores.items()})  # type: ignore[misc]
    file.notes.append(f"The ratings were rounded down to steps of {(scale.highest - scale.lowest) / steps:g}.")
