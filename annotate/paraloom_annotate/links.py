"""Personal links. Only the hash of a link's token is stored."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.store.database import Store
from paraloom_core.store.rated import rater_ids
from paraloom_core.store.schema import links, raters
from paraloom_core.text import clean_line


@dataclass(frozen=True)
class Invitation:
    name: str
    url: str
    token: str


@dataclass(frozen=True)
class Rater:
    id: int
    name: str


_BY_TOKEN = sa.select(raters.c.id, raters.c.name).join(links).where(links.c.token_hash == sa.bindparam("hash"))


def invite(store: Store, names: Sequence[str], base_url: str) -> list[Invitation]:
    """Someone who is invited again gets one more link to the same work; the earlier ones stay good."""
    names = [clean_line(name) for name in names]
    for name in names:
        if not 0 < len(name) <= limits.NAME_CHARACTERS:
            raise ParaloomError(f"{quoted(name)} will not do as a name. Use 1 to {limits.NAME_CHARACTERS} characters.")
    if not base_url.startswith(("http://", "https://")):
        raise ParaloomError(f"{quoted(base_url)} is not a web address. Write it like https://lab.example/rate")
    invitations = {}
    with store.writing() as connection:
        for name, rater_id in rater_ids(connection, names).items():
            if rater_id not in invitations:
                token = secrets.token_hex(16)  # no - or _, which chat apps cut off or read as emphasis
                connection.execute(links.insert().values(token_hash=_hashed(token), rater_id=rater_id))
                invitations[rater_id] = Invitation(name, f"{base_url.rstrip('/')}/r/{token}", token)
    return list(invitations.values())


def rater_with(store: Store, token: str) -> Rater | None:
    with store.reading() as connection:
        row = connection.execute(_BY_TOKEN, {"hash": _hashed(token)}).first()
    return Rater(*row) if row else None


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
