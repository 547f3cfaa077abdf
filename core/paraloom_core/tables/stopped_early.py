"""Which pairs of a file count for agreement, if its project let pairs stop early.

Pairs stop because their raters agree, so only the sample that was rated in full gives a fair figure. A file marks that
in its column `in_sample`. The ratings that version 0.1.0 wrote have no such column.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, pstdev

from paraloom_core import limits
from paraloom_core.records import Pair
from paraloom_core.remedies import ChooseColumns, Message
from paraloom_core.tables.headers import PAIR_COLUMNS, QUESTION
from paraloom_core.tables.pair_files import in_sample_of
from paraloom_core.tables.reading import read_table
from paraloom_core.tables.table import Table

UNKNOWN_SAMPLE = Message(
    "Its pairs seem to have stopped early once their raters agreed, which would flatter the agreement, and nothing "
    "says which were rated in full. Export it again, or keep it beside its release's corpus.jsonl. If no pair stopped "
    "early, ",
    ChooseColumns({"in_sample": ""}),
)

_OWN_HEADERS = (["id", "sentence1", "sentence2", "annotator", "score"], ["id", "annotator", "score"])
_FEWEST_COMPARED = 5  # pairs
_STANDARD_ERRORS = 3.5  # chance puts two kinds of pair so far apart about once in 4,000 files


def find_sample(table: Table, pairs: Sequence[Pair]) -> None:
    """Mark the pairs of one of Paraloom's own files of ratings that has no column `in_sample`."""
    header = [name for name in table.header or [] if not QUESTION.fullmatch(name)]
    if header not in _OWN_HEADERS or "in_sample" in table.chosen:
        return
    marks = _marks_in_release(table)
    if all(pair.id in marks for pair in pairs):
        for pair in pairs:
            pair.in_sample = marks[pair.id]
        forget_needless_sample(pairs)
        return
    most = max(len(pair.scores) for pair in pairs)
    short = [pair for pair in pairs if len(pair.scores) < most]
    full = [pair for pair in pairs if len(pair.scores) == most]
    if _agree_far_more(short, full):
        table.notes.append(UNKNOWN_SAMPLE)
        for pair in pairs:
            pair.in_sample = False


def forget_needless_sample(pairs: Sequence[Pair]) -> None:
    """Let all pairs count if those that stopped early have caught up, which a release's corpus does not say."""
    sample = [pair for pair in pairs if pair.in_sample]
    others = [pair for pair in pairs if pair.in_sample is False]
    # While they catch up, a release holds only the disputed ones.
    if len({len(pair.scores) for pair in pairs}) == 1 and not _agree_far_more(sample, others):
        for pair in pairs:
            pair.in_sample = None


def _marks_in_release(table: Table) -> dict[str | None, bool | None]:
    """By id, what the corpus beside a release's ratings says of the sample."""
    path = table.path.with_name("corpus.jsonl")
    if not (table.path.name.startswith("ratings") and path.is_file()):
        return {}
    corpus = read_table(path, PAIR_COLUMNS)
    if "in_sample" not in corpus.columns:
        return {}
    return {corpus.cell(row, "id"): in_sample_of(corpus, row) for row in corpus.rows}


def _agree_far_more(some: Sequence[Pair], others: Sequence[Pair]) -> bool:
    """Whether, at some cut, the votes on these pairs differ under half as often as on the others, and beyond chance."""
    groups = [[pair for pair in pairs if len(pair.scores) > 1] for pairs in (some, others)]
    if min(map(len, groups)) < _FEWEST_COMPARED:
        return False
    scores = sorted({score for group in groups for pair in group for score in pair.scores.values()})
    for cut in scores[1 : limits.CATEGORIES]:
        ours, theirs = ([_disagreement(pair, cut) for pair in group] for group in groups)
        error = pstdev(ours + theirs) * sqrt(1 / len(ours) + 1 / len(theirs))
        if 2 * fmean(ours) < fmean(theirs) and fmean(theirs) - fmean(ours) > _STANDARD_ERRORS * error:
            return True
    return False


def _disagreement(pair: Pair, cut: float) -> float:
    """The chance that two of a pair's votes differ. It does not depend on their number, unless they decided that."""
    votes = len(pair.scores)
    yes = sum(score >= cut for score in pair.scores.values())
    return 2 * yes * (votes - yes) / (votes * (votes - 1))
