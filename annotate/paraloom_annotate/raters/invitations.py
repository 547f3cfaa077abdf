"""Invitations, which are personal links, and the address that they begin with. Only a token's hash is stored."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import fill_panels, state_of
from paraloom_core import limits
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.store.database import Store
from paraloom_core.store.pair_queue import rater_ids
from paraloom_core.store.participants import GONE
from paraloom_core.store.queries import insert_new
from paraloom_core.store.schema import links, participant_ids, raters
from paraloom_core.text.normalizing import clean_line, name_key

_BY_TOKEN = (
    sa.select(*raters.c["id", "name", "identity"])
    .outerjoin_from(links, raters)
    .where(links.c.token_hash == sa.bindparam("hash"))
)

TOKEN_BYTES = 16


@dataclass(frozen=True)
class Invitation:
    name: str
    url: str
    token: str
    known: bool = False  # the name was a rater's already, so the link leads to their work
    excluded: bool = False  # the link gives no pairs until the rater is included again

    @property
    def is_local(self) -> bool:
        """Whether it opens on this computer only."""
        return is_local(self.url)


@dataclass(frozen=True)
class Visitor:
    """The holder of an invitation."""

    rater: int | None  # none for the owner
    name: str | None
    identity: str | None


def invite(store: Store, names: Sequence[str], base_url: str, panels: int) -> list[Invitation]:
    """Invite people by name.

    Someone who is invited again gets one more link to the same work; earlier ones stay good.
    """
    with store.writing() as connection:
        return list(add_invitations(connection, names, base_url, panels).values())


def add_invitations(
    connection: sa.Connection, names: Sequence[str], base_url: str, panels: int
) -> dict[int, Invitation]:
    """Make an invitation for each name, and any rater who is new. Returns them by the raters' ids."""
    known = set(connection.scalars(sa.select(raters.c.id)))
    invitations = {}
    for name, rater_id in rater_ids(connection, list(map(checked_name, names))).items():
        rater = state_of(connection, rater_id)
        if name_key(rater.name) != name_key(name):
            raise ParaloomError(
                f"{quoted(name)} is a former name of {quoted(rater.name)}. Use their present name or, "
                "for another person, a new one."
            )
        if rater.stopped in GONE:
            raise ParaloomError(f"{quoted(name)} has left the study. If this is another person, use another name.")
        if rater_id not in known and (holder := holder_of_id(connection, name)):
            raise ParaloomError(
                f"{quoted(name)} is the participant id of {quoted(state_of(connection, holder).name)}. Use that name "
                "or, for another person, a new one."
            )
        if rater_id not in invitations:
            invitation = _new_invitation(connection, name, rater_id, base_url)
            invitations[rater_id] = replace(invitation, known=rater_id in known, excluded=rater.excluded)
    fill_panels(connection, panels)
    return invitations


def holder_of_id(connection: sa.Connection, participant_id: str) -> int | None:
    """The rater who signed up with this participant id."""
    key = name_key(clean_line(participant_id))
    holder = sa.select(participant_ids.c.rater_id).where(participant_ids.c.key == key)
    return connection.execute(holder).scalar_one_or_none()


def checked_name(name: str) -> str:
    name = clean_line(name)
    if not 0 < len(name) <= limits.NAME_CHARACTERS:
        raise ParaloomError(f"{quoted(name)} will not do as a name. Use 1 to {limits.NAME_CHARACTERS} characters.")
    return name


def invite_owner(store: Store, base_url: str, revoke_earlier: bool) -> Invitation:
    """Make a link to the owner's pages."""
    with store.writing() as connection:
        if revoke_earlier:
            connection.execute(links.delete().where(links.c.rater_id.is_(None)))
        return _new_invitation(connection, "owner", None, base_url)


def copy_owner_links(source: Store, target: Store) -> None:
    """Let the owner's links to one project open another too."""
    with source.reading() as connection:
        hashes = connection.scalars(sa.select(links.c.token_hash).where(links.c.rater_id.is_(None))).all()
    with target.writing() as connection:
        insert_new(connection, links, [{"token_hash": each} for each in hashes])


def visitor_with(store: Store, token: str) -> Visitor | None:
    with store.reading() as connection:
        row = connection.execute(_BY_TOKEN, {"hash": hashed(token)}).first()
    return Visitor(*row) if row else None


def delivery_key(token: str) -> str:
    """A secret that a page keeps with each unsent answer. It lets the browser send that on once its rater has left.

    It is the token, masked by its hash. So the key alone does not give the link, nor does a backup give the key.
    """
    return _masked(token.encode(), hashed(token)).hex()


def sender_with(store: Store, identity: str, key: str) -> tuple[Visitor, str] | None:
    """The rater with this identity and the hash of their link, if this is its `delivery_key`."""
    try:
        masked = bytes.fromhex(key)
    except ValueError:
        return None
    own = sa.select(*raters.c["id", "name"], links.c.token_hash).join(links).where(raters.c.identity == identity)
    with store.reading() as connection:
        for row in connection.execute(own).all():
            token = _masked(masked, row.token_hash).decode(errors="replace")
            if hashed(token) == row.token_hash:
                return Visitor(row.id, row.name, identity), row.token_hash
    return None


def _masked(secret: bytes, token_hash: str) -> bytes:
    """Hide a secret from whoever lacks this hash. Masking it again brings it back."""
    mask = hashlib.shake_256(f"delivery {token_hash}".encode()).digest(len(secret))
    return bytes(own ^ other for own, other in zip(secret, mask, strict=True))


def new_token() -> str:
    """A secret for a link. It has no - or _, which chat apps cut off or read as emphasis."""
    return secrets.token_hex(TOKEN_BYTES)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def is_local(url: str) -> bool:
    """Whether an address opens on this computer only."""
    return bool(re.match(r"https?://(127\.0\.0\.1|localhost|\[::1\])[:/]", url))


def address_of(base_url: str, path: str) -> str:
    if not base_url.startswith(("http://", "https://")):
        raise ParaloomError(f"{quoted(base_url)} is not a web address. Write it like https://lab.example/rate")
    return f"{base_url.rstrip('/')}/{path}"


def _new_invitation(connection: sa.Connection, name: str, rater: int | None, base_url: str) -> Invitation:
    token = new_token()
    connection.execute(links.insert().values(token_hash=hashed(token), rater_id=rater))
    return Invitation(name, address_of(base_url, f"r/{token}"), token)
