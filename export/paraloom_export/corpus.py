"""Which pairs make up the corpus, and which story each belongs to."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from paraloom_agreement.labels import labelled
from paraloom_core.errors import ParaloomError
from paraloom_core.groups import Groups
from paraloom_core.records import LabelledPair, Pair
from paraloom_core.settings import Settings
from paraloom_core.store.queries import count
from paraloom_core.store.rated import NOT_DROPPED, OPEN_FLAGS, is_finished, rated_pairs, simulation_notes
from paraloom_core.store.schema import articles, candidates, pairs, sentences
from paraloom_core.store.sparing import is_sampling
from paraloom_core.workspace import Workspace

_ONE_STORY = 0.4  # the likeness of two articles, from which they are taken to tell one story
_LARGEST_STORY = 50  # articles; without a bound, likeness would chain all the news of a week together


@dataclass(frozen=True)
class Entry:
    """A pair of the queue. In `pair.articles`, the articles of one story have become one."""

    pair: Pair
    facts: sa.Row[*tuple[Any, ...]]
    included: bool


@dataclass(frozen=True)
class Corpus:
    queue: list[Entry]
    left_out: Counter[str]
    notes: list[str]
    is_sampling: bool  # for agreement

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry in self.queue if entry.included]


def corpus_of(connection: sa.Connection, settings: Settings, flagged: bool = False, unfinished: bool = False) -> Corpus:
    """The fully rated pairs that nobody has flagged, and on request the others that have a rating."""
    facts = {row.name: row for row in connection.execute(_facts(settings))}
    stories, queue = _stories(connection), []
    left_out = Counter({"dropped": count(connection, pairs, ~NOT_DROPPED)})
    for pair in rated_pairs(connection):
        own = facts[pair.id]
        bars = {
            "flagged": own.flagged and not flagged,
            "unfinished": not (own.finished or (unfinished and pair.scores)),
        }
        left_out.update([reason for reason, holds in bars.items() if holds][:1])
        queue.append(Entry(replace(pair, articles=tuple(map(stories.of, pair.articles))), own, not any(bars.values())))
    if not any(entry.included for entry in queue):
        waiting = " that is not flagged" if left_out["flagged"] else ""
        raise ParaloomError(
            f"No pair{waiting} has all its {settings.rating.raters} ratings yet. If fewer will do, lower raters in "
            "paraloom.toml. To see what comes next, run: paraloom status"
        )
    notes, sampling = simulation_notes(connection), is_sampling(connection, settings.rating)
    if sampling and not (settings.rating.stop_early or unfinished):
        notes.append("Pairs that stopped early are left out until they catch up, so disputed ones are too common here.")
    return Corpus(queue, left_out, notes, sampling)


def labelled_corpus(workspace: Workspace) -> tuple[list[LabelledPair], list[str]]:
    """The pairs that a release would hold, and the warnings that must go with any figure from them."""
    with workspace.store.reading() as connection:
        corpus = corpus_of(connection, workspace.settings)
    return [labelled(entry.pair, workspace.settings.export) for entry in corpus.entries], corpus.notes


def _facts(settings: Settings) -> sa.Select[*tuple[Any, ...]]:
    states = (is_finished(settings.rating.raters).label("finished"), pairs.c.id.in_(OPEN_FLAGS).label("flagged"))
    query = sa.select(
        pairs.c.id, pairs.c.name, pairs.c.split, pairs.c.drawn_by, pairs.c.in_sample, *states
    ).select_from(pairs)
    for side in "12":
        sentence, article = sentences.alias(), articles.alias()
        query = query.outerjoin(sentence, sentence.c.id == pairs.c[f"sentence{side}_id"])
        query = query.outerjoin(article, article.c.id == sentence.c.article_id)
        query = query.add_columns(*(article.c[name].label(name + side) for name in ("url", "outlet", "date")))
    return query


def _stories(connection: sa.Connection) -> Groups[Hashable]:
    """Any candidate may show that two articles tell one story, selected or not."""
    query = sa.select(-candidates.c.context).select_from(candidates).where(candidates.c.context >= _ONE_STORY)
    for side in (candidates.c.sentence1_id, candidates.c.sentence2_id):
        sentence, article = sentences.alias(), articles.alias()
        query = query.join(sentence, sentence.c.id == side).join(article, article.c.id == sentence.c.article_id)
        query = query.add_columns(sa.func.coalesce(article.c.copy_of, article.c.id))
    stories, sizes = Groups[Hashable](), dict[Hashable, int]()
    for _, *two in sorted(map(tuple, connection.execute(query.distinct()))):
        first, second = map(stories.of, two)
        if first != second and (size := sizes.get(first, 1) + sizes.get(second, 1)) <= _LARGEST_STORY:
            stories.link(first, second)
            sizes[first] = size
    return stories
