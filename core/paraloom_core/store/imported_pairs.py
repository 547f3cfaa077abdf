"""Pairs that came from a file.

The file may give each an id, a story, a split and further columns. Where the project has a pair's sentences, the pair
is also linked to their articles, and so to their stories.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from paraloom_core.progress import batched
from paraloom_core.records import Pair
from paraloom_core.store.database import Store
from paraloom_core.store.queries import rows_with
from paraloom_core.store.schema import IMPORTED, articles, candidates, imported_candidates, pairs, sentences

Given = Mapping[str, Any]
"""Holds these columns, which `pairs` and `imported_candidates` both have."""
GIVEN = ("story", "given_split", "further")

REPLACED = "Pairs that came again with another story, split or further cell: {:,}. The later value stands."
_OTHER_SIDE = str.maketrans("12", "21")

_PAIRS_A_WRITE = 1000
_SENTENCES_A_READ = 5000


def given_with(pair: Pair, known_second: str | None = None) -> Given:
    """What a file says of a pair.

    If the pair is known the other way round, columns such as url1 and url2 change sides to match.
    """
    further = pair.further
    if further and pair.sentence1 == known_second != pair.sentence2:
        twins = {header: header[:-1] + header[-1].translate(_OTHER_SIDE) for header in further}
        further = {twins[header] if twins[header] in further else header: text for header, text in further.items()}
    return {"story": next(iter(pair.stories), None), "given_split": pair.given_split, "further": further}


def merged(earlier: Given, later: Given) -> Given:
    """Join what two files say of a pair. A later value replaces an earlier one, and an empty cell changes nothing."""
    further = (earlier["further"] or {}) | (later["further"] or {})
    return {column: later[column] or earlier[column] for column in GIVEN} | {"further": further or None}


def disagree(earlier: Given, later: Given) -> bool:
    return merged(earlier, later) != merged(later, earlier)


def given_splits(connection: sa.Connection) -> dict[str, str]:
    """The split that a file gave each imported candidate, selected or not, by the text of each of its sentences."""
    own = imported_candidates.c
    query = sa.select(sentences.c.text, own.given_split).where(own.given_split.is_not(None)).order_by(sentences.c.id)
    by_side = (query.where(sentences.c.id == side) for side in (own.sentence2_id, own.sentence1_id))
    return {text: split for one_side in by_side for text, split in connection.execute(one_side)}


def with_given(connection: sa.Connection, rows: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Rows for the queue, each with what its file said if it is an imported candidate."""
    own = imported_candidates.c
    is_free = ~sa.exists().where(pairs.c.name == own.name)
    query = sa.select(own.sentence1_id, own.sentence2_id, sa.case((is_free, own.name)).label("name"), *own[GIVEN])
    firsts = [row["sentence1_id"] for row in rows if row.get("sentence1_id")]
    found = {
        (stored.sentence1_id, stored.sentence2_id): {key: value for key, value in stored._asdict().items() if value}
        for stored in rows_with(connection, query, own.sentence1_id, firsts)
    }
    return [{**row, **found.get((row.get("sentence1_id"), row.get("sentence2_id")), {})} for row in rows]


def link_imported_pairs(store: Store) -> None:
    """Link queued pairs to the stored sentences that they consist of.

    Sentences are found by their text, since the numbers in a file may be another project's.
    """
    with store.reading() as connection:
        links = _links(connection)
    first, second = (sa.bindparam(name, type_=sa.Integer) for name in ("first", "second"))
    link = (
        pairs.update()
        .where(pairs.c.name == sa.bindparam("pair"))
        .values(
            sentence1_id=sa.func.coalesce(pairs.c.sentence1_id, _if_unchanged(first, "text1")),
            sentence2_id=sa.func.coalesce(pairs.c.sentence2_id, _if_unchanged(second, "text2")),
        )
    )
    either_way = sa.or_(
        (candidates.c.sentence1_id == first) & (candidates.c.sentence2_id == second),
        (candidates.c.sentence1_id == second) & (candidates.c.sentence2_id == first),
    )
    for batch in batched(links, _PAIRS_A_WRITE):
        with store.writing() as connection:
            connection.execute(link, batch)
            connection.execute(candidates.update().where(either_way).values(selected=True), batch)


def _if_unchanged(sentence: sa.BindParameter[int], text: str) -> sa.ScalarSelect[int]:
    """The sentence's id if it still has this text. Its article may have been split again since it was read."""
    same = (sentences.c.id == sentence, sentences.c.text == sa.bindparam(text, type_=sa.Text))
    return sa.select(sentences.c.id).where(*same).scalar_subquery()


def _links(connection: sa.Connection) -> list[dict[str, object]]:
    """Find the stored sentences of each pair that lacks one.

    A sentence that several articles have is taken from the pair's candidate, or else from the first of them.
    """
    query = sa.select(*pairs.c["name", "sentence1", "sentence2", "sentence1_id", "sentence2_id"])
    unlinked = connection.execute(query.where(pairs.c.sentence1_id.is_(None) | pairs.c.sentence2_id.is_(None))).all()
    if not unlinked:
        return []
    wanted = {_composed(text) for pair in unlinked for text in (pair.sentence1, pair.sentence2)}
    texts: dict[int, str] = {}
    first_with: dict[str, int] = {}
    held = set(connection.scalars(sa.select(sentences.c.id).join(articles).where(articles.c.stage == IMPORTED)))
    every = (
        sa.select(sentences.c.id, sentences.c.text)
        .order_by(sentences.c.id)
        .execution_options(yield_per=_SENTENCES_A_READ)
    )
    for sentence, text in connection.execute(every):
        if _composed(text) in wanted:
            texts[sentence] = text
            if sentence not in held:  # an imported candidate's sentence is that pair's alone
                first_with.setdefault(_composed(text), sentence)

    candidate_with: dict[tuple[str, str], tuple[int, int]] = {}
    sides = candidates.c["sentence1_id", "sentence2_id"]
    for one, other in rows_with(connection, sa.select(*sides).order_by(*sides), candidates.c.sentence1_id, texts):
        if other in texts:
            candidate_with.setdefault((_composed(texts[one]), _composed(texts[other])), (one, other))
            candidate_with.setdefault((_composed(texts[other]), _composed(texts[one])), (other, one))

    links: list[dict[str, object]] = []
    for pair in unlinked:
        text1, text2 = _composed(pair.sentence1), _composed(pair.sentence2)
        first, second = candidate_with.get((text1, text2)) or (first_with.get(text1, 0), first_with.get(text2, 0))
        if (first and not pair.sentence1_id) or (second and not pair.sentence2_id):
            found = {"first": first, "second": second, "text1": texts.get(first), "text2": texts.get(second)}
            links.append({"pair": pair.name, **found})
    return links


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
