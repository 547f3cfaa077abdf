"""Splitting the articles that are new into stored sentences."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import sqlalchemy as sa

from paraloom_align.prepare.feature_cache import FeatureCache
from paraloom_align.prepare.sentence_features import FEATURE_COLUMNS, columns_in, drop_key_indexes
from paraloom_align.prepare.two_scripts import mixture_notes
from paraloom_core.concurrency import Workers, core_count
from paraloom_core.progress import Progress, batched
from paraloom_core.store.database import Store
from paraloom_core.store.pairing_runs import outdate_stories
from paraloom_core.store.queries import count, insert_tuples, recall, remember, rows_with
from paraloom_core.store.schema import IS_ARTICLE, articles, sentences
from paraloom_core.store.splitter_model import fresh_splitter_model
from paraloom_core.store.stored_texts import Boilerplate, split_again
from paraloom_core.text.languages import Language
from paraloom_core.text.sentences import Splitter, SplitterModel, paragraphs
from paraloom_core.text.split_check import split_warning
from paraloom_core.text.words import Tokenizer

Text = tuple[int, str | None, str | None, str]
"""An article's id, outlet, title and body."""
Batch = tuple[list[Text], SplitterModel]

_BATCH = 200
_ARTICLES_FOR_PROCESSES = 1000
_CHECKED_SENTENCES = 3000
_NOT_FOR_SPLITTING = {"direction", "code_page", "content_words", "junk_phrases", "calendars", "word_scale"}
_USUAL_DIRECTION_MARKS = "\u061c\u200e\u200f\u202c"  # which hid the ends of sentences from earlier releases
_SPLIT_AGAIN = (
    "The rules for cutting sentences and words have changed, so articles were split again: {count:,}. "
    "Those with a sentence in the rating queue keep their sentences."
)


def split_articles(store: Store, language: Language, workers: Workers, progress: Progress) -> list[str]:
    """Store the sentences of each article that has none yet, and give notes for the owner."""
    notes = _follow_language(store, language)
    _split_new(store, language, workers, progress)
    notes += mixture_notes(store, Tokenizer(language))
    body = sa.select(sentences.c.text, sentences.c.length).join(articles).where(~sentences.c.is_title, IS_ARTICLE)
    with store.reading() as connection:
        latest = connection.execute(body.order_by(sentences.c.id.desc()).limit(_CHECKED_SENTENCES)).all()
    warning = split_warning([(text, length) for text, length in reversed(latest)], language)
    return [*notes, warning] if warning else notes


def _split_new(store: Store, language: Language, workers: Workers, progress: Progress) -> None:
    with store.reading() as connection:
        # Not in the order of arrival, which in a crawl depends on which server was quicker.
        order = (articles.c.date.nulls_last(), articles.c.outlet.nulls_last(), articles.c.id)
        waiting = list(connection.scalars(sa.select(articles.c.id).where(articles.c.stage == "new").order_by(*order)))
        boilerplate = Boilerplate(connection)
        total = count(connection, articles, IS_ARTICLE)
    if not waiting:
        return
    progress("Splitting articles", 0, len(waiting))
    split = partial(_split, language=language.model_dump_json(), boilerplate=boilerplate)
    are_many = len(waiting) >= _ARTICLES_FOR_PROCESSES
    if are_many and len(waiting) > total / 2:
        drop_key_indexes(store)
    done = 0
    for ids, rows in workers.map(split, _batches(store, waiting), are_many):
        with store.writing() as connection:
            insert_tuples(connection, sentences, rows)
            connection.execute(articles.update().where(articles.c.id.in_(ids)).values(stage="split"))
        done += len(ids)
        progress("Splitting articles", done, len(waiting))


def _follow_language(store: Store, language: Language) -> list[str]:
    """When the rules for text change, split again every article that they touch and that has no selected sentence."""
    rules = language.rules(language.model_dump().keys() - _NOT_FOR_SPLITTING)
    article_count = None
    with store.writing() as connection:
        earlier = recall(connection, "split_with")
        if earlier not in (None, rules):
            article_count = split_again(connection, sa.true())
            _fold_again(connection, FeatureCache(Tokenizer(language)))
            outdate_stories(connection)
        elif earlier and not recall(connection, "split_at_direction_marks"):
            has_mark = sa.or_(*(articles.c.text.contains(mark) for mark in _USUAL_DIRECTION_MARKS))
            article_count = split_again(connection, has_mark) or None
        remember(connection, "split_with", rules)
        remember(connection, "split_at_direction_marks", True)
    return [] if article_count is None else [_SPLIT_AGAIN.format(count=article_count)]


def _fold_again(connection: sa.Connection, feature_cache: FeatureCache) -> None:
    """Renew the stored words of the sentences that stay, so that they are spelled as the new ones will be."""
    ids = list(connection.scalars(sa.select(sentences.c.id).join(articles).where(IS_ARTICLE)))
    query = sa.select(sentences.c.id, sentences.c.text, sentences.c.words)
    for batch in batched(ids, _BATCH):
        rows = list(rows_with(connection, query, sentences.c.id, batch))
        for row, columns in zip(rows, columns_in(feature_cache.marked(row.text for row in rows)), strict=True):
            values = dict(zip(FEATURE_COLUMNS, columns, strict=True))
            if values["words"] != row.words:
                connection.execute(sentences.update().where(sentences.c.id == row.id).values(values))


def _batches(store: Store, ids: list[int]) -> Iterator[Batch]:
    """Read the articles in batches. The first are empty, so that the workers start while the model is learnt."""
    yield from [([], SplitterModel())] * core_count()
    model = fresh_splitter_model(store)
    query = sa.select(articles.c.id, articles.c.outlet, articles.c.title, articles.c.text)
    for batch in batched(ids, _BATCH):
        with store.reading() as connection:
            found = {row.id: tuple(row) for row in rows_with(connection, query, articles.c.id, batch)}
        yield [found[id_] for id_ in batch], model


@cache
def _tools(language_json: str) -> tuple[Language, FeatureCache]:
    """The language and a feature cache, which a worker keeps for life because it remembers the words it has seen."""
    language = Language.model_validate_json(language_json)
    return language, FeatureCache(Tokenizer(language))


def _without_title(body: str, title: str) -> str:
    """The body without the title that many begin with, some with no break after it."""
    rest = body.removeprefix(title if body.startswith(title) else title.replace("\n", " "))
    if not rest or rest.startswith("\n") or (rest[0] == " " and rest[1].isupper()):
        return rest.strip()
    return body


def _split(batch: Batch, language: str, boilerplate: Boilerplate) -> tuple[list[int], list[tuple[Any, ...]]]:
    """Split a batch, in a worker. Gives the articles' ids and the rows of their sentences."""
    texts, model = batch
    rules, feature_cache = _tools(language)
    splitter = Splitter(rules, model)
    lines = []
    for article_id, outlet, title, text in texts:
        body = boilerplate.remove(outlet, text)
        if title:
            lines += [(article_id, True, line) for line in paragraphs(title)]
            body = _without_title(body, title)
        lines += [(article_id, False, line) for line in splitter.split(body)]
    marked = feature_cache.marked(line for _, _, line in lines)
    rows = [
        (article_id, is_title, *columns, line)
        for (article_id, is_title, line), columns in zip(lines, columns_in(marked), strict=True)
    ]
    return [article_id for article_id, *_ in texts], rows
