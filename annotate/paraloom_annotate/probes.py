"""Hidden questions that measure a rater: check pairs with a known score, and repeats of their own earlier pairs."""

from typing import Any

import sqlalchemy as sa

from paraloom_core.settings import Settings
from paraloom_core.store.queries import insert_new
from paraloom_core.store.rated import name_for
from paraloom_core.store.schema import holds, known_pairs, pairs, probes, ratings
from paraloom_core.text import fingerprint

IS_RIGHT = sa.func.abs(probes.c.score - probes.c.expected) <= 1

# One that went with a closed tab can be given again.
_IN_USE = probes.c.at.is_not(None) | sa.exists().where(
    holds.c.rater_id == probes.c.rater_id, holds.c.name == probes.c.name
)
_FORGOTTEN_AFTER = 10  # pairs


def due_probes(
    connection: sa.Connection, rater: int, handed: int, settings: Settings
) -> list[sa.Row[*tuple[Any, ...]]]:
    """Those that go before the rater's next pair. Each falls at a seeded place in its stretch of pairs."""
    found = []
    for kind, every, choose in (
        ("check", settings.rating.check_every, _check),
        ("repeat", settings.rating.repeat_every, _repeat),
    ):
        if not every:
            continue
        stretch, place = divmod(handed, every)
        is_due = place == fingerprint(kind, *map(str, (settings.seed, rater, stretch))) % every
        if is_due and (row := choose(connection, rater)):
            insert_new(connection, probes, [row | {"rater_id": rater, "kind": kind}])
            own = sa.select(probes).where(probes.c.rater_id == rater, probes.c.name == row["name"])
            found.append(connection.execute(own).one())
    return found


def _check(connection: sa.Connection, rater: int) -> dict[str, Any] | None:
    known = known_pairs.c
    unasked = ~sa.exists().where(probes.c.rater_id == rater, probes.c.name == known.name, _IN_USE)
    query = sa.select(known.name, known.score.label("expected"), known.sentence1, known.sentence2)
    row = connection.execute(query.where(known.kind == "check", unasked).order_by(known.id).limit(1)).first()
    return row and row._asdict()


def _repeat(connection: sa.Connection, rater: int) -> dict[str, Any] | None:
    unrepeated = ~sa.exists().where(probes.c.rater_id == rater, probes.c.pair_id == pairs.c.id, _IN_USE)
    query = sa.select(ratings.c.pair_id, ratings.c.score.label("expected"), pairs.c.sentence1, pairs.c.sentence2)
    query = query.join(pairs).where(ratings.c.rater_id == rater, ~pairs.c.set_aside, unrepeated)
    row = connection.execute(query.order_by(ratings.c.at.desc(), pairs.c.id).offset(_FORGOTTEN_AFTER).limit(1)).first()
    return row and row._asdict() | {"name": name_for(fingerprint("repeat", str(rater), str(row.pair_id)))}
