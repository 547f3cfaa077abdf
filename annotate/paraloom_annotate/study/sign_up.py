"""The one link that makes a new rater of each visitor."""

import hmac
import re
from dataclasses import dataclass, replace
from typing import Literal

import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import fill_panels
from paraloom_annotate.raters.invitations import address_of, hashed, holder_of_id, is_local, new_token
from paraloom_annotate.raters.roster import check_cap, unused_name
from paraloom_annotate.raters.staffing import Terms, places_left, places_taken, store_terms, stored_terms
from paraloom_annotate.rewriting.writing_tasks import has_free_task
from paraloom_annotate.study.consent import consent_of
from paraloom_annotate.study.leaving import has_free_pair
from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.remedies import Message, Run, Set
from paraloom_core.settings import Settings
from paraloom_core.store.schema import links, pairs, participant_ids, raters
from paraloom_core.text.normalizing import name_key
from paraloom_core.workspace import Workspace

Refusal = Literal["unknown", "closed", "full", "no_work", "id_taken"]

_NEWCOMER = {"rater": 0, "panels": 1, "remainder": 0}
_PLACEHOLDER = re.compile(r"\{\{|\{%|\$\{")  # as in {{%PROLIFIC_PID%}}, which the platform should have filled in


@dataclass(frozen=True)
class SignUp:
    """The sign-up link and its terms, for the owner."""

    url: str
    is_open: bool
    limit: int  # how many people may join
    joined: int
    cap: int | None  # the most pairs that each of them rates
    notes: list[str]


def change_sign_up(
    workspace: Workspace, base_url: str, limit: int | None, cap: int | None, is_open: bool | None, new_link: bool
) -> SignUp:
    """Change the terms of sign-up. None leaves one as it is. The first change makes the link."""
    if limit is not None and not 1 <= limit <= limits.RATERS:
        raise ParaloomError(f"The limit is a number of people, from 1 to {limits.RATERS:,}.")
    check_cap(cap)
    with workspace.store.writing() as connection:
        token = new_token()
        terms = stored_terms(connection)
        if terms is None:
            if limit is None:
                raise ParaloomError("There is no sign-up link yet. ", Run("signup", limit="N"))
            terms = Terms(token, limit)
        terms = replace(
            terms,
            token=token if new_link else terms.token,
            limit=limit or terms.limit,
            cap=terms.cap if cap is None else cap,
            is_open=terms.is_open if is_open is None else is_open,
        )
        store_terms(connection, terms)
        return _described(connection, terms, workspace, base_url)


def sign_up_of(workspace: Workspace, base_url: str) -> SignUp | None:
    with workspace.store.reading() as connection:
        terms = stored_terms(connection)
        return _described(connection, terms, workspace, base_url) if terms else None


def _described(connection: sa.Connection, terms: Terms, workspace: Workspace, base_url: str) -> SignUp:
    settings, joined = workspace.settings, places_taken(connection)
    needed = connection.scalar(sa.select(sa.func.sum(pairs.c.needed)).where(~pairs.c.set_aside)) or 0
    url = address_of(base_url, f"join/{terms.token}")
    cap = (settings.rating.cap if terms.cap is None else terms.cap) or None
    supply = places_left(connection) * (cap or 0)
    notes: list[str] = []
    if is_local(url):
        notes.append(Message("This link opens on this computer only. For others, ", Set("rating.public_url")))
    if not consent_of(workspace):
        notes.append("The project has no consent text, so nobody is asked for consent.")
    if settings.study.completion and not cap:
        notes.append("With no cap, the completion code comes only when the queue runs out.")
    if supply:
        notes.append(f"Ratings that the queue still needs: {needed:,}. The places left could give {supply:,}.")
    return SignUp(url, terms.is_open, terms.limit, joined, cap, notes)


def terms_behind(connection: sa.Connection, token: str) -> Terms | None:
    """The terms of sign-up, if this is the token of its link."""
    terms = stored_terms(connection)
    return terms if terms and hmac.compare_digest(hashed(token), hashed(terms.token)) else None


def is_participant_id(text: str) -> bool:
    return 0 < len(text) <= limits.NAME_CHARACTERS and not _PLACEHOLDER.search(text)


def participant_id_of(connection: sa.Connection, rater: int) -> str | None:
    own = sa.select(participant_ids.c.participant_id).where(participant_ids.c.rater_id == rater)
    return connection.execute(own).scalar_one_or_none()


def why_shut(connection: sa.Connection, terms: Terms | None, settings: Settings, now: float) -> Refusal | None:
    """Why nobody can join just now, if so. A link that was replaced or mistyped has no terms.

    A class may sign up before there are pairs, but nobody should start paid work when there is none.
    """
    if terms is None:
        return "unknown"
    if not terms.is_open:
        return "closed"
    if not places_left(connection):
        return "full"
    if not settings.study.completion or has_free_pair(connection, _NEWCOMER, settings.rating, now):
        return None
    return None if has_free_task(connection, _NEWCOMER["rater"], settings.rating, now) else "no_work"


def join(
    connection: sa.Connection, terms: Terms | None, token: str, participant_id: str, settings: Settings, now: float
) -> int | Refusal:
    """Make a rater whose invitation has this token, and return their id. The same token gives the same rater again."""
    if known := connection.scalar(sa.select(links.c.rater_id).where(links.c.token_hash == hashed(token))):
        return int(known)
    if terms is None:
        return "unknown"
    if participant_id and holder_of_id(connection, participant_id):
        return "id_taken"
    if refusal := why_shut(connection, terms, settings, now):
        return refusal
    # Names reach the exported ratings, and an id would let anyone there look the person up.
    name = unused_name(connection, "participant", places_taken(connection) + 1)
    added = raters.insert().values(name=name, simulated=False, cap=terms.cap, signed_up_at=now)
    rater: int = connection.execute(added.returning(raters.c.id)).scalar_one()
    connection.execute(links.insert().values(token_hash=hashed(token), rater_id=rater))
    if participant_id:
        row = {"rater_id": rater, "participant_id": participant_id, "key": name_key(participant_id)}
        connection.execute(participant_ids.insert(), row)
    fill_panels(connection, settings.rating.panels)
    return rater
