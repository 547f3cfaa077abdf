"""The columns of a release, a record for each.

The rows, the card's table of columns and its front matter, the Parquet schema and the links-only form are all made
from these records. So a new column is one entry in PAIR_COLUMNS or RATING_COLUMNS.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

if TYPE_CHECKING:  # the command line lists the formats, which must not load the store
    from paraloom_core.policy import Labels
    from paraloom_core.questions import Question, Tally
    from paraloom_core.scale import RatingScale
    from paraloom_core.tables.writing import Row
    from paraloom_export.included_pairs import QueuedPair

SPLITS = ("train", "dev", "test")
SENTENCES = ("sentence1", "sentence2")
SIDES = ("1", "2")  # what ends the name of a column that is about one sentence

_DECIMALS = 10  # of a mean or a share

ArrowType = Literal["string", "int64", "float64", "bool", "date32"]
Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Column(Generic[Subject]):
    """One column of a table that has a row for each `Subject`.

    `quotes` says whether a cell may hold a sentence, and so what a links-only release does with the column:
        never           it is kept
        by accident     it is kept, and the release is refused if a cell holds a sentence of its pair
        as an address   it is kept, since a rebuild needs it, and the card counts the addresses that spell a sentence
        freely          it is left out

    `personal` says whether a cell may tell of a person:
        never           it is written as it is
        pseudonym       `value` gives a rater's name, and the release has their pseudonym in its place
        unchecked       it is an imported file's free text, so it is released only if the owner has chosen it
    """

    name: str
    type: ArrowType
    meaning: str  # for the card
    value: Callable[[Subject], Any]
    quotes: Literal["never", "by accident", "as an address", "freely"] = "never"
    personal: Literal["never", "pseudonym", "unchecked"] = "never"
    fillable: bool = False  # an imported file's column of this name fills it, unless `leave_out` names that
    optional: str = ""  # names a group of columns that a release has only if some pair has a value in one of them


@dataclass(frozen=True)
class ReleasedPair:
    """What the columns of a pair are read from."""

    queued: QueuedPair
    labels: Labels
    split: str
    group: int  # of the pairs that a sentence or a story links
    simulated: int  # ratings that no person gave
    tallies: Mapping[str, Tally]  # by the question's name
    imported: Mapping[str, str]  # the cells that its file gave, by their column in the release

    @property
    def ratings(self) -> int:
        return len(self.queued.pair.scores)


@dataclass(frozen=True)
class ReleasedRating:
    """What the columns of a rating are read from."""

    queued: QueuedPair
    rater: str
    score: int
    answers: Mapping[str, str]  # the cell of each question that the rater answered, by its name


@dataclass(frozen=True)
class Tables:
    """The tables of a release: its pairs, the ratings behind them, and any silver pairs."""

    pairs: Sequence[Row]
    ratings: Sequence[Row]
    pair_columns: Sequence[Column[Any]]
    rating_columns: Sequence[Column[Any]]
    scale: RatingScale
    silver: Sequence[Row] = ()
    silver_columns: Sequence[Column[Any]] = ()

    def columns_of(self, table: str) -> Sequence[Column[Any]]:
        """The columns of `ratings` or `silver`. Any other table, such as `binary`, is of pairs."""
        return {"ratings": self.rating_columns, "silver": self.silver_columns}.get(table, self.pair_columns)


def _stored(name: str, type: ArrowType, meaning: str, **traits: Any) -> Column[Any]:
    """A column whose value the store gives under the same name, in `QueuedPair.stored`."""
    return Column(name, type, meaning, lambda subject: getattr(subject.queued.stored, name), **traits)


def keyed_column(name: str, type: ArrowType, meaning: str = "", **traits: Any) -> Column[Any]:
    """A column whose value a row has under the same name."""
    return Column(name, type, meaning, itemgetter(name), **traits)


ID_AND_SENTENCES: list[Column[Any]] = [
    Column("id", "string", "The pair's name, the same in every release.", lambda p: p.queued.pair.id, "by accident"),
    Column("sentence1", "string", "The text that was rated.", lambda p: p.queued.pair.sentence1, "freely"),
    Column("sentence2", "string", "The text that it was compared with.", lambda p: p.queued.pair.sentence2, "freely"),
]

_IN_SAMPLE = _stored(
    "in_sample", "bool", "It was to get all its ratings, whatever they were; false if it was allowed to stop early."
)

PAIR_COLUMNS: list[Column[ReleasedPair]] = [
    *ID_AND_SENTENCES,
    Column("score", "float64", "The mean rating, from {scale}.", lambda p: round(p.labels.score, _DECIMALS)),
    Column("label", "int64", "1 for a paraphrase, 0 for none; empty if debatable.", lambda p: p.labels.label),
    Column("votes_yes", "int64", "Ratings that count as a yes.", lambda p: p.labels.votes_yes),
    Column("votes_no", "int64", "Ratings that count as a no.", lambda p: p.labels.votes_no),
    Column("ratings", "int64", "How many ratings the pair has.", lambda p: p.ratings),
    Column("split", "string", "train, dev or test.", lambda p: p.split),
    Column("adjudicated", "bool", "The label is the owner's decision.", lambda p: bool(p.queued.pair.decision)),
    Column(
        "share_yes", "float64", "The share of yes votes.", lambda p: round(p.labels.votes_yes / p.ratings, _DECIMALS)
    ),
    Column(
        "story",
        "int64",
        "Pairs that a sentence or a story links have one number, which may change between releases.",
        lambda p: p.group,
    ),
    _stored("drawn_by", "string", "How the pair was chosen for rating."),
    _stored("flagged", "bool", "A rater reported a fault that the owner has not looked at."),
    _stored("finished", "bool", "It needs no more ratings."),
    _IN_SAMPLE,
    _stored("url1", "string", "The address of sentence 1's article, if known.", quotes="as an address", fillable=True),
    _stored("outlet1", "string", "Its outlet, if known.", quotes="by accident", fillable=True),
    _stored("date1", "date32", "Its date, if known.", fillable=True),
    _stored("url2", "string", "The address of sentence 2's article, if known.", quotes="as an address", fillable=True),
    _stored("outlet2", "string", "Its outlet, if known.", quotes="by accident", fillable=True),
    _stored("date2", "date32", "Its date, if known.", fillable=True),
    Column(
        "mended1",
        "bool",
        "The owner edited sentence 1, so it is not as its article has it.",
        lambda p: p.queued.mended[0],
    ),
    Column("mended2", "bool", "Likewise for sentence 2.", lambda p: p.queued.mended[1]),
    Column("simulated", "int64", "How many of the pair's ratings no person gave.", lambda p: p.simulated),
    _stored("author", "string", "The pseudonym of the rater who wrote sentence 2, if one did.", personal="pseudonym"),
    _stored("rewrite", "string", "The meaning that the author was asked for: same or changed. It is not the label."),
    _stored(
        "part1",
        "string",
        "Where sentence 1 stands in its article, if known: title, lead or body.",
        quotes="by accident",
        fillable=True,
    ),
    _stored("part2", "string", "Likewise for sentence 2.", quotes="by accident", fillable=True),
    Column(
        "reference1",
        "string",
        "The row of its version, such as a verse, that sentence 1 is or stands in; or its first and last row.",
        lambda p: p.queued.references[0],
        quotes="by accident",
        optional="references",
    ),
    Column(
        "reference2",
        "string",
        "Likewise for sentence 2.",
        lambda p: p.queued.references[1],
        quotes="by accident",
        optional="references",
    ),
    Column(
        "reserved1",
        "string",
        "How sentence 1's page reserved text-mining rights, if it did: tdm-reservation or noai.",
        lambda p: p.queued.reserved[0] or None,
        optional="reserved",
    ),
    Column(
        "reserved2", "string", "Likewise for sentence 2.", lambda p: p.queued.reserved[1] or None, optional="reserved"
    ),
]

RATING_COLUMNS: list[Column[ReleasedRating]] = [
    *ID_AND_SENTENCES,
    Column("annotator", "string", "The rater's pseudonym.", lambda rating: rating.rater, personal="pseudonym"),
    Column("score", "int64", "The rating.", lambda rating: rating.score),
]

SILVER_COLUMNS = [
    keyed_column("sentence1", "string", "The first sentence.", quotes="freely"),
    keyed_column("sentence2", "string", "The second sentence.", quotes="freely"),
    keyed_column("probability", "float64", "The estimated chance that the two are paraphrases."),
]


def types_of(columns: Iterable[Column[Any]]) -> dict[str, ArrowType]:
    """The Arrow type of each column, by its name and in its order."""
    return {column.name: column.type for column in columns}


def pair_columns(scale: RatingScale, questions: Iterable[Question]) -> list[Column[ReleasedPair]]:
    """A project's own columns for a pair: the fixed ones, worded for its scale, and those of its questions."""
    columns = [replace(column, meaning=column.meaning.format(scale=scale)) for column in PAIR_COLUMNS]
    for question in questions:
        columns += tally_columns(question)
    return columns


def rating_columns(questions: Iterable[Question], is_sampling: bool) -> list[Column[ReleasedRating]]:
    """A project's columns for a rating: the fixed ones, any mark of the sample for agreement, and its questions."""
    return [*RATING_COLUMNS, *([_IN_SAMPLE] if is_sampling else []), *map(_answer_column, questions)]


def imported_column(name: str) -> Column[ReleasedPair]:
    """A further column of an imported file. Nothing is known of its text."""
    meaning = "Text that an imported file gave with the pair, unchecked."
    return Column(name, "string", meaning, lambda pair: pair.imported.get(name), quotes="freely", personal="unchecked")


def answered_column(question: Question) -> str:
    """The name of the column that counts a question's answers."""
    return f"{question.column}:answers"


def count_column(question: Question, choice: str) -> str:
    """The name of the column that counts one choice."""
    return f"{question.column}={choice}"


def tally_columns(question: Question) -> list[Column[ReleasedPair]]:
    """The columns that sum up a pair's answers to a question: the majority, their number, and each choice's count."""
    from paraloom_core.questions import SEPARATOR

    def majority(pair: ReleasedPair) -> str | None:
        choices = pair.tallies[question.name].majority
        return question.to_cell(choices) if choices else None

    def answers(pair: ReleasedPair) -> int:
        return pair.tallies[question.name].raters

    def count_of(choice: str) -> Column[ReleasedPair]:
        name = count_column(question, choice)
        return Column(name, "int64", "How many chose this.", lambda pair: pair.tallies[question.name].counts[choice])

    several = f" Several are parted by “{SEPARATOR}”." if question.multiple else ""
    of_majority = f"The choice of more than half of those who answered, if any.{several}"
    return [
        Column(question.column, "string", of_majority, majority),
        Column(answered_column(question), "int64", "How many raters answered the question.", answers),
        *map(count_of, question.choices),
    ]


def _answer_column(question: Question) -> Column[ReleasedRating]:
    meaning = "The rater's answer, if they gave one."
    return Column(question.column, "string", meaning, lambda rating: rating.answers.get(question.name))
