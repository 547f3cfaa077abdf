"""What the project holds at each stage, as a table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.progress import Progress
from paraloom_core.remedies import Run
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count
from paraloom_core.store.schema import (
    IMPORTED,
    IS_ARTICLE,
    articles,
    candidates,
    control_items,
    imported_candidates,
    pairs,
    raters,
    rating_log,
    ratings,
    sentences,
    skips_and_flags,
)
from paraloom_core.store.stored_policy import is_sampling, stored_policy
from paraloom_core.store.stored_texts import Boilerplate, story_of
from paraloom_core.tables.writing import write_table
from paraloom_export.formats import STAGE_TABLES
from paraloom_export.imported_columns import Cells, column_names

Query = sa.Select[*tuple[Any, ...]]

_ROWS_A_TICK = 5000


def _articles() -> Query:
    names = ("id", "url", "outlet", "section", "date", "title", "lead", "text", "copy_of")
    stories = (articles.c.given_story.label("story"), story_of().label("story_number"))
    return sa.select(*articles.c[names], *stories, articles.c.reserved).where(IS_ARTICLE).order_by(articles.c.id)


def _sentences() -> Query:
    columns = (sentences.c.id, sentences.c.article_id.label("article"), sentences.c.text, sentences.c.words)
    return sa.select(*columns).join(articles).where(articles.c.stage != IMPORTED).order_by(sentences.c.id)


def _candidates() -> Query:
    sides = candidates.c["sentence1_id", "sentence2_id"]
    query = sa.select().select_from(candidates)
    texts, stories = [], []
    for number, side in enumerate(sides, 1):
        sentence, article = sentences.alias(), articles.alias()
        query = query.join(sentence, sentence.c.id == side).join(article, article.c.id == sentence.c.article_id)
        texts.append(sentence.c.text.label(f"sentence{number}"))
        stories.append(story_of(article).label(f"story{number}"))
    measures = candidates.c["shared_words", "similarity", "closeness", "context", "route", "selected"]
    return query.add_columns(*sides, *texts, *measures, *stories).order_by(*sides)


def _given_with_candidates(connection: sa.Connection) -> dict[int, Cells]:
    """The cells of each imported candidate, by its first sentence's id, under the headers that bring them back in."""
    given: dict[int, Cells] = {}
    for row in connection.execute(sa.select(imported_candidates).order_by(imported_candidates.c.sentence1_id)):
        cells = {"id": row.name, "story": row.story, "split": row.given_split, **(row.further or {})}
        given[row.sentence1_id] = {header: text for header, text in cells.items() if text}
    return given


def _answered(table: sa.Table) -> list[sa.ColumnElement[Any]]:
    """The columns that say which pair or control item was answered, and by whom."""
    return [table.c.name.label("id"), table.c.sentence1, table.c.sentence2, raters.c.name.label("annotator")]


def _ratings() -> Query:
    """The ratings that count."""
    query = sa.select(*_answered(pairs), ratings.c.score).select_from(ratings.join(pairs).join(raters))
    return query.where(ratings.c.counted).order_by(ratings.c.pair_id, ratings.c.rater_id)


def _history() -> Query:
    """Every score that was ever given, in order, and whether that rater's rating of the pair counts now."""
    log = rating_log.c
    counted = sa.exists().where(
        pairs.c.name == log.name, ratings.c.pair_id == pairs.c.id, ratings.c.rater_id == log.rater_id, ratings.c.counted
    )
    who = raters.c.name.label("annotator")
    columns = (log.name.label("id"), who, log.score, log.source, log.at, log.seconds, counted.label("counted"))
    return sa.select(*columns).join_from(rating_log, raters).order_by(log.id)


def _flags() -> Query:
    """The skips and flags, of pairs and of control items."""
    of_pairs = sa.select(*_answered(pairs), skips_and_flags.c.reason, skips_and_flags.c.comment, pairs.c.decision)
    of_control_items = sa.select(
        *_answered(control_items), control_items.c.reason, control_items.c.comment, sa.null()
    ).join_from(control_items, raters)
    both = sa.union_all(
        of_pairs.select_from(skips_and_flags.join(pairs).join(raters)),
        of_control_items.where(control_items.c.reason.is_not(None)),
    )
    return sa.select(both.subquery()).order_by("id", "annotator")


@dataclass(frozen=True)
class _StageTable:
    query: Callable[[], Query]
    stored_in: sa.Table
    filled_by: Run  # the action that gives it rows


_TABLES: dict[str, _StageTable] = {
    "articles": _StageTable(_articles, articles, Run("crawl", "URL")),
    "sentences": _StageTable(_sentences, sentences, Run("pair")),
    "candidates": _StageTable(_candidates, candidates, Run("pair")),
    "ratings": _StageTable(_ratings, ratings, Run("serve")),
    "history": _StageTable(_history, rating_log, Run("serve")),
    "flags": _StageTable(_flags, skips_and_flags, Run("serve")),
}


def export_table(store: Store, what: str, path: Path, progress: Progress) -> int:
    """Write one of STAGE_TABLES in the format of the file's extension, and return its number of rows."""
    if what not in STAGE_TABLES:
        raise ParaloomError(f"{quoted(what)} cannot be exported. Choose from: {', '.join(STAGE_TABLES)}.")
    query, table = _TABLES[what].query(), _TABLES[what].stored_in
    with store.reading() as connection:
        total = _count_rows(connection, what)
        if what == "ratings" and is_sampling(connection):  # or agreement on the file would be flattered
            query = query.add_columns(pairs.c.in_sample)
        boilerplate = Boilerplate(connection)
        given = _given_with_candidates(connection) if what == "candidates" else {}
        questions = stored_policy(connection).questions if table in (ratings, rating_log) else ()
        result = connection.execute(query.add_columns(table.c.choices) if questions else query)
        header = [*query.selected_columns.keys(), *(question.column for question in questions)]
        names = column_names(list(given.values()), header)
        further = dict.fromkeys(names.values())

        def rows() -> Iterator[dict[str, Any]]:
            for done, row in enumerate(map(dict, result.mappings())):
                if what == "articles":
                    row["text"] = boilerplate.remove(row["outlet"], row["text"])
                elif what == "sentences":
                    row["words"] = row["words"].split()
                elif what == "history":
                    row["at"] = datetime.fromtimestamp(row["at"], UTC).isoformat(timespec="seconds")
                if further:
                    cells = given.get(row["sentence1_id"], {})
                    row |= further | {names[header]: text for header, text in cells.items()}
                if questions:
                    choices = row.pop("choices")
                    row |= {question.column: question.cell_for(choices, row["score"]) for question in questions}
                if done % _ROWS_A_TICK == 0:
                    progress(f"Writing {what}", done, total)
                yield row

        return write_table(path, [*header, *further], rows())


def _count_rows(connection: sa.Connection, what: str) -> int:
    """Count a table's rows for the progress bar, and refuse one whose stage has not been reached."""
    table = _TABLES[what]
    is_filtered = table.stored_in in (articles, sentences)
    total = count(connection, table.query().order_by(None).subquery() if is_filtered else table.stored_in)
    # Pairing that found nothing is a result; pairing that never ran is not.
    if total or what == "flags" or (what == "candidates" and count(connection, sentences)):
        return total
    raise ParaloomError(f"The project has no {what} yet. ", table.filled_by)
