"""What a writer does with a task: send a rewrite, mend it, withdraw it, or skip.

Requests come late, twice and from several devices, and are put in order as answers about a pair are. A text that does
not stand is kept beside the one that does, for the writer to see again.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from paraloom_annotate.assignment.standing import CLOCK_TOLERANCE_SECONDS, Origin, revision_at
from paraloom_annotate.review.decisions import decide, withdraw
from paraloom_annotate.rewriting.writing_tasks import wording_key
from paraloom_core.records import Pair
from paraloom_core.store.pair_queue import NOT_DROPPED, pair_row, queue_pairs
from paraloom_core.store.queries import Row, count
from paraloom_core.store.schema import answers, decisions, gold_items, pairs, raters, ratings, rewrites, writing_tasks
from paraloom_core.text.words import Tokenizer

Outcome = Literal["stored", "empty", "copy", "taken", "given", "crossed", "superseded", "early", "unknown"]

_AUTHOR_EXCLUDED = "Its author is excluded."

# A program or a file can answer a pair that was never leased.
_IS_GIVEN = sa.or_(
    rewrites.c.given,
    sa.exists().where(ratings.c.pair_id == pairs.c.id),
    sa.exists().where(answers.c.rater_id.in_(sa.select(raters.c.id)), answers.c.name == pairs.c.name),
    sa.exists().where(decisions.c.pair_id == pairs.c.id),
)
_SHOWN = sa.select(
    *writing_tasks.c["id", "kind", "sentence"],
    *rewrites.c["state", "version", "kept", "refusal"],
    pairs.c.sentence2.label("text"),
    _IS_GIVEN.label("given"),
).select_from(rewrites.join(writing_tasks).outerjoin(pairs))


@dataclass(frozen=True)
class WritingSheet:
    """One writer's work on one task, inside a write transaction."""

    connection: sa.Connection
    tokenizer: Tokenizer
    rater: Row
    task: int
    now: float

    def send(self, text: str | None, stamp: Origin | int | None = None) -> Outcome:
        """Store a rewrite, or with no text withdraw it.

        `stamp` is a page's origin or a program's revision. With neither, it counts as sent now.
        """
        if not (row := self._row()):
            return "unknown"
        latest = max(revision_at(self.now), row.version + 1)
        revision = stamp if isinstance(stamp, int) else latest
        origin = stamp if isinstance(stamp, Origin) else None
        if revision > latest + revision_at(CLOCK_TOLERANCE_SECONDS):
            return "early"  # it would beat texts that are really later
        if origin and origin.device == row.device and origin.number <= row.number:
            return "stored"  # it has come before
        has_crossed = origin is not None and not origin.follows(row.version, row.device)
        taken = {"version": revision, "device": origin and origin.device, "number": origin and origin.number}
        if text == row.text:
            if revision > row.version and not has_crossed:
                self._change(**taken, refusal="crossed" if _leaves_a_choice(row, origin) else None)
            return "stored"
        if refusal := self._refusal(row, text, revision, has_crossed):
            self._change(kept=text or row.kept, refusal=refusal)
            return refusal
        self._remove_pair(row)
        pair = None if text is None else self._add_pair(row, text)
        self._change(**taken, state="written" if pair else "withdrawn", pair_id=pair)
        if not _leaves_a_choice(row, origin) or row.kept == text:
            self._change(kept=row.text or (None if row.kept == text else row.kept), refusal=None)
        return "stored"

    def skip(self, draft: str) -> Outcome:
        """Skip the task, and keep any draft.

        A rewrite that stands is left as it is, since the skip may come from a tab that has not heard of it.
        """
        if not (row := self._row()):
            return "unknown"
        kept = draft if draft and draft != row.text else row.kept
        self._change(state="skipped" if row.state == "open" else row.state, kept=kept, refusal=None)
        return "stored"

    def _row(self) -> Row | None:
        query = _SHOWN.add_columns(
            *rewrites.c["pair_id", "device", "number", "at"], *writing_tasks.c["key", "sentence_id", "story"]
        )
        return self.connection.execute(query.where(self._own)).first()

    @property
    def _own(self) -> sa.ColumnElement[bool]:
        return sa.and_(rewrites.c.task_id == self.task, rewrites.c.rater_id == self.rater.id)

    def _change(self, **values: object) -> None:
        self.connection.execute(rewrites.update().where(self._own).values(**values, at=self.now))

    def _refusal(self, row: Row, text: str | None, revision: int, has_crossed: bool) -> Outcome | None:
        """Why this text or withdrawal cannot stand, if so."""
        if revision <= row.version:
            return "superseded"
        if row.given:
            return "given"
        if has_crossed:
            return "crossed"
        if text is None:
            return None
        key = wording_key(text, self.tokenizer)
        if key is None:
            return "empty"
        if key == row.key:
            return "copy"
        return "taken" if self._is_taken(row, text, key) else None

    def _is_taken(self, row: Row, text: str, key: int) -> bool:
        """Whether the text would make a pair that raters meet already."""
        written = sa.select(pairs.c.sentence2).select_from(writing_tasks.join(rewrites).join(pairs))
        others = sa.union_all(
            written.where(writing_tasks.c.key == row.key, ~self._own),
            sa.select(gold_items.c.sentence2).where(gold_items.c.sentence1 == row.sentence),
            sa.select(gold_items.c.sentence1).where(gold_items.c.sentence2 == row.sentence),
        )
        if any(wording_key(other, self.tokenizer) == key for other in self.connection.scalars(others).all()):
            return True
        new = pair_row(Pair(None, row.sentence, text), "written")
        same = (pairs.c.text_key == new["text_key"]) | (pairs.c.name == new["name"])
        return count(self.connection, pairs, same, pairs.c.id.is_distinct_from(row.pair_id)) > 0

    def _add_pair(self, row: Row, text: str) -> int:
        """Queue the rewrite as a pair, in which nothing tells which kind was asked for. Returns its id."""
        new = pair_row(Pair(None, row.sentence, text), "written")
        new |= {"sentence1_id": row.sentence_id, "story": row.story, "author_id": self.rater.id}
        queue_pairs(self.connection, [new])
        pair: int = self.connection.execute(sa.select(pairs.c.id).where(pairs.c.name == new["name"])).scalar_one()
        if self.rater.excluded:
            decide(self.connection, pair, "drop", _AUTHOR_EXCLUDED)
        return pair

    def _remove_pair(self, row: Row) -> None:
        if row.pair_id:
            self._change(pair_id=None)
            self.connection.execute(pairs.delete().where(pairs.c.id == row.pair_id))
            self.connection.execute(raters.update().values(reached=None))  # its place may be used again


def _leaves_a_choice(row: Row, origin: Origin | None) -> bool:
    """Whether a crossed text awaits the writer, and this request was made before its page could know of that."""
    return row.refusal == "crossed" and origin is not None and origin.earliest < revision_at(row.at)


def work_of(connection: sa.Connection, rater: int, held: Collection[int], most: int | None) -> list[dict[str, Any]]:
    """List the tasks that the writer has yet to see to, in turn; then up to `most` earlier ones, the latest first."""
    own = _SHOWN.where(rewrites.c.rater_id == rater)
    is_due = rewrites.c.task_id.in_(held) | rewrites.c.refusal.is_not(None)
    due = own.where(is_due).order_by(rewrites.c.task_id)
    earlier = own.where(~is_due, rewrites.c.state != "open").order_by(rewrites.c.at.desc()).limit(most)
    return [row._asdict() for query in (due, earlier) for row in connection.execute(query)]


def drop_rewrites(connection: sa.Connection, author: int) -> None:
    """Drop an excluded author's pairs. Each gets a decision, so the owner can see them and take single ones back."""
    for pair in connection.scalars(sa.select(pairs.c.id).where(pairs.c.author_id == author, NOT_DROPPED)).all():
        decide(connection, pair, "drop", _AUTHOR_EXCLUDED)


def restore_rewrites(connection: sa.Connection, author: int) -> None:
    """Bring back the pairs that were dropped for their author's exclusion, and no others."""
    in_force = sa.select(decisions.c.comment).where(
        decisions.c.pair_id == pairs.c.id, decisions.c.withdrawn_at.is_(None)
    )
    comment = in_force.order_by(decisions.c.id.desc()).limit(1).scalar_subquery()
    dropped = sa.select(pairs.c.id).where(pairs.c.author_id == author, ~NOT_DROPPED, comment == _AUTHOR_EXCLUDED)
    for pair in connection.scalars(dropped).all():
        withdraw(connection, pair)
