"""Removing articles.

A removed article keeps its row, without its text. So no import or crawl brings it back, no other article gets its id,
and a pair that was queued from it keeps its source and its story.
"""

import difflib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.progress import Progress, batched
from paraloom_core.records import Article
from paraloom_core.remedies import OptionName, Run
from paraloom_core.store.backlog import file_all
from paraloom_core.store.queries import insert_new, rows_with, upsert
from paraloom_core.store.schema import (
    IS_ARTICLE,
    article_sketches,
    articles,
    candidates,
    joined_sentences,
    pages,
    sentences,
    visits,
)
from paraloom_core.store.stored_texts import CONTEXT_SENTENCES, IN_QUEUE, count_lines, story_of
from paraloom_core.text.normalizing import clean_line, name_key
from paraloom_core.workspace import Workspace
from paraloom_crawler import crawl_state
from paraloom_crawler.ingest.article_store import REMOVED, visit
from paraloom_crawler.ingest.deduplication import sketch
from paraloom_crawler.urls import absolute, host_as_outlet, is_on, url_key

_ARTICLES_A_WRITE = 100
_OUTLETS_SHOWN = 10
_ADDRESS_SHOWN = 200  # characters


@dataclass(frozen=True)
class Choice:
    """The articles that are named, and those of the outlets. `containing` narrows them, or else all articles."""

    named: Sequence[int | str]  # ids or addresses
    outlets: Sequence[str]
    containing: str | None


@dataclass(frozen=True, slots=True)
class ChosenArticle:
    id: int
    outlet: str | None
    title: str | None
    url: str | None


@dataclass
class Removal:
    articles: list[ChosenArticle]
    queued_sentences: int = 0  # which stay
    copies_kept: int = 0  # of these articles, that were not chosen
    sites: list[str] = field(default_factory=list)  # no longer crawled


def remove_articles(workspace: Workspace, choice: Choice, dry_run: bool, progress: Progress) -> Removal:
    """Remove the chosen articles, and stop crawling an outlet that is chosen whole. A dry run only tells."""
    store = workspace.store
    with store.reading() as connection:
        removal = Removal(_chosen(connection, choice, removed=False))
        ids = [article.id for article in removal.articles]
        queued = rows_with(connection, sa.select(sentences.c.id).where(IN_QUEUE), sentences.c.article_id, ids)
        removal.queued_sentences = len(list(queued))
        copies = rows_with(connection, sa.select(articles.c.id).where(IS_ARTICLE), articles.c.copy_of, ids)
        removal.copies_kept = len({copy.id for copy in copies} - set(ids))
    if not choice.containing:
        names = [_outlet_key(outlet) for outlet in choice.outlets]
        removal.sites = [url for url in crawl_state.listed_sites(store) if any(is_on(url, name) for name in names)]
    if dry_run:
        return removal
    with workspace.alone("pairing"):
        crawl_state.forget_sites(store, removal.sites)
        for done, batch in enumerate(batched(ids, _ARTICLES_A_WRITE)):
            progress("Removing articles", done * _ARTICLES_A_WRITE, len(ids))
            with store.writing() as connection:
                _remove(connection, batch)
    return removal


def allow_again(workspace: Workspace, choice: Choice, dry_run: bool) -> Removal:
    """Let the next import or crawl store removed articles as new ones."""
    if choice.containing:
        raise ParaloomError("The text of a removed article is gone. Name it by its id, its address or its outlet.")
    with workspace.store.reading() as connection:
        chosen = _chosen(connection, choice, removed=True)
    for batch in batched([] if dry_run else chosen, _ARTICLES_A_WRITE):
        ids = [article.id for article in batch]
        keys = [key for article in batch if (key := _address_key(article.url))]
        with workspace.store.writing() as connection:
            file_all(connection)
            # No article's own key is negative.
            connection.execute(articles.update().where(articles.c.id.in_(ids)).values(key=-articles.c.id))
            connection.execute(article_sketches.delete().where(article_sketches.c.article_id.in_(ids)))
            connection.execute(visits.delete().where(visits.c.url_key.in_(keys)))
    return Removal(chosen)


def _chosen(connection: sa.Connection, choice: Choice, removed: bool) -> list[ChosenArticle]:
    """The articles that a choice means, among the removed ones or the others."""
    words = _plain(choice.containing or "")
    if not (choice.named or choice.outlets or words):
        raise ParaloomError(
            "Name an article by its id or address, or choose articles with ",
            OptionName("outlet"),
            " or ",
            OptionName("containing"),
            ".",
        )
    what = "removed article" if removed else "article"
    among = (~IS_ARTICLE & (articles.c.key >= 0)) if removed else IS_ARTICLE
    query = sa.select(articles.c.id, articles.c.outlet, articles.c.title, articles.c.url).where(among)
    chosen = [ChosenArticle(*row) for row in connection.execute(query.order_by(articles.c.id))]
    if choice.named or choice.outlets:
        ids = _named(chosen, choice.named, what) | _of_outlets(chosen, choice.outlets, what)
        chosen = [article for article in chosen if article.id in ids]
    if words:
        query = sa.select(articles.c.id, articles.c.title, articles.c.text)
        rows = rows_with(connection, query, articles.c.id, [article.id for article in chosen])
        ids = {id_ for id_, title, text in rows if words in _plain(f"{title or ''} {text}")}
        chosen = [article for article in chosen if article.id in ids]
    if not chosen:
        raise ParaloomError(f"None of the articles has the words {quoted(words)}. Try fewer of them.")
    return chosen


def _named(stored: list[ChosenArticle], names: Sequence[int | str], what: str) -> set[int]:
    by_name: defaultdict[int | str, set[int]] = defaultdict(set)
    has_addresses = not all(str(name).isdecimal() for name in names)
    for article in stored:
        by_name[str(article.id)].add(article.id)
        if has_addresses and article.url:
            by_name[_address_key(article.url) or article.url].add(article.id)
    ids: set[int] = set()
    for name in map(str, names):
        if not (found := by_name.get(_address_key(name) or name)):
            raise ParaloomError(
                f"No {what} has the id or address {quoted(name, _ADDRESS_SHOWN)}. To see those that are stored, ",
                Run("export articles", "articles.xlsx"),
            )
        ids |= found
    return ids


def _of_outlets(stored: list[ChosenArticle], outlets: Sequence[str], what: str) -> set[int]:
    """The articles of these outlets. One whose outlet is unknown goes by its address."""
    names = {article.id: name for article in stored if (name := article.outlet or host_as_outlet(article.url))}
    keys = {name: _outlet_key(name) for name in set(names.values())}
    for outlet in outlets:
        if _outlet_key(outlet) not in keys.values():
            closest = difflib.get_close_matches(outlet, keys, _OUTLETS_SHOWN, cutoff=0)
            advice = f" The closest names are: {', '.join(closest)}." if closest else ""
            raise ParaloomError(f"No {what} is from {quoted(outlet)}.{advice}")
    wanted = set(map(_outlet_key, outlets))
    return {id_ for id_, name in names.items() if keys[name] in wanted}


def _plain(text: str) -> str:
    return name_key(clean_line(text))


def _outlet_key(outlet: str) -> str:
    return _plain(host_as_outlet(outlet) or outlet).removeprefix("www.")


def _address_key(url: str | None) -> int | None:
    address = absolute(url or "")
    return url_key(address) if address else None


def _remove(connection: sa.Connection, ids: list[int]) -> None:
    """Empty these articles, and take them out of all that was derived from them."""
    file_all(connection)
    theirs = articles.c.id.in_(ids)
    query = sa.select(articles.c.id, articles.c.url, articles.c.outlet, articles.c.text, articles.c.copy_of)
    rows = connection.execute(query.where(theirs, ~articles.c.is_version)).all()
    count_lines(connection, (Article(row.text, outlet=row.outlet) for row in rows if row.copy_of is None), times=-1)
    # The key of the exact text stays, to know the article under another address.
    keys = [key for row in rows for key in sketch(row.text)[1:]]
    held = article_sketches.c.key.in_(keys) & article_sketches.c.article_id.in_(ids)
    connection.execute(article_sketches.delete().where(held))
    connection.execute(articles.update().where(theirs).values(stage="removed", text="", lead=None))
    connection.execute(pages.delete().where(pages.c.article_id.in_(ids)))
    upsert(connection, visits, [visit(key, REMOVED) for row in rows if (key := _address_key(row.url))])
    _remove_sentences(connection, ids)
    for row in rows:
        if row.copy_of is None:
            _promote_a_copy(connection, row.id)


def _remove_sentences(connection: sa.Connection, ids: list[int]) -> None:
    """Delete the articles' sentences and candidates. Queued sentences stay, with the context that raters can open."""
    own = sa.select(sentences.c.id).where(sentences.c.article_id.in_(ids))
    first, last = (
        sa.func.coalesce(end, sentences.c.id).label(end.name) for end in joined_sentences.c["first_id", "last_id"]
    )
    queued = own.add_columns(sentences.c.article_id, first, last).outerjoin(joined_sentences).where(IN_QUEUE).subquery()
    is_context = sentences.c.id.between(queued.c.first_id - CONTEXT_SENTENCES, queued.c.last_id + CONTEXT_SENTENCES)
    unwanted = own.where(~IN_QUEUE, ~sa.exists().where(queued.c.article_id == sentences.c.article_id, is_context))
    for side in (candidates.c.sentence1_id, candidates.c.sentence2_id):
        connection.execute(candidates.delete().where(side.in_(own), ~candidates.c.selected | side.in_(unwanted)))
    connection.execute(sentences.delete().where(sentences.c.id.in_(unwanted)))


def _promote_a_copy(connection: sa.Connection, original: int) -> None:
    """Put the first copy that is left in the place of a removed original, in the same story."""
    query = sa.select(articles.c.id, articles.c.outlet, articles.c.text).order_by(articles.c.id)
    copies = connection.execute(query.where(articles.c.copy_of == original, IS_ARTICLE)).all()
    if not copies:
        return
    first = copies[0]
    family = (articles.c.id == original) | (articles.c.copy_of == original)
    connection.execute(articles.update().where(family).values(story=story_of(), copy_of=first.id))
    connection.execute(articles.update().where(articles.c.id == first.id).values(copy_of=None))
    count_lines(connection, [Article(first.text, outlet=first.outlet)])
    sketches = [{"key": key, "article_id": copy.id} for copy in copies for key in sketch(copy.text)]
    insert_new(connection, article_sketches, sketches)
