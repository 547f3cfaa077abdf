"""What a rater is asked before they start: consent, of which a record is kept, and a few optional questions.

Of the answers to the questionnaire, only totals ever leave the store.
"""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import IS_ACTIVE, state_of
from paraloom_annotate.raters.wording import markdown_html
from paraloom_core import limits
from paraloom_core.errors import file_error
from paraloom_core.files import read_bytes, read_text
from paraloom_core.settings import StudySettings
from paraloom_core.store.participants import GONE
from paraloom_core.store.queries import Row, count, insert_new, upsert
from paraloom_core.store.schema import consent_texts, consents, participant_ids, questionnaires, raters
from paraloom_core.tables.writing import write_table
from paraloom_core.text.normalizing import clean_line, clean_text, normalized
from paraloom_core.workspace import Workspace

_KEY_DIGITS = 16

_AGE_BANDS = ["<18", "18–24", "25–34", "35–44", "45–54", "55–64", "65+"]


@dataclass(frozen=True)
class Consent:
    key: str  # changes with the wording, but not with spacing, line ends or encoding
    text: str

    @property
    def html(self) -> str:
        return markdown_html(self.text)


def consent_of(workspace: Workspace) -> Consent | None:
    """The project's consent text, if it has one. Every request asks, so it is decoded only when its bytes change."""
    file = workspace.consent_file
    if not file.exists():
        return None
    return _decoded(file, workspace.language.code_pages, read_bytes(file, limits.MIB))


@lru_cache(maxsize=8)
def _decoded(file: Path, code_pages: tuple[str, ...], content: bytes) -> Consent | None:
    text = clean_text(read_text(file, code_pages))
    if len(text) > limits.CONSENT_CHARACTERS:
        raise file_error(file, None, f"it has over {limits.CONSENT_CHARACTERS:,} characters. Shorten it.")
    wording = normalized("NFC", " ".join(text.split()))
    return Consent(hashlib.sha256(wording.encode()).hexdigest()[:_KEY_DIGITS], text) if text else None


def accept(connection: sa.Connection, rater: int, consent: Consent) -> None:
    """Record that the rater accepts this text. Safe to repeat."""
    state = state_of(connection, rater)
    if state.consent != consent.key and state.stopped not in GONE:
        insert_new(connection, consent_texts, [{"key": consent.key, "text": consent.text}])
        connection.execute(consents.insert().values(rater_id=rater, text_key=consent.key, at=time.time()))
        connection.execute(raters.update().where(raters.c.id == rater).values(consent=consent.key))


def last_accepted(connection: sa.Connection, rater: int) -> tuple[Consent, str] | None:
    """The text that the rater accepted last, and when."""
    query = sa.select(consent_texts, consents.c.at).join(consents).where(consents.c.rater_id == rater)
    row = connection.execute(query.order_by(consents.c.id.desc())).first()
    return None if row is None else (Consent(row.key, row.text), in_utc(row.at))


def raters_asked_again(connection: sa.Connection) -> int:
    """How many raters would have to accept a changed text anew."""
    return count(connection, raters, raters.c.consent.is_not(None), IS_ACTIVE)


def unrecorded_consent_notes(workspace: Workspace) -> list[str]:
    """The note, if the project asks for consent, that work done in a file records none."""
    note = "A file records no consent, so keep your own record for those who have not accepted the text in the app."
    return [note] if consent_of(workspace) else []


def export_consents(workspace: Workspace, path: Path) -> int:
    """Write a row for each acceptance, and one with no text for each person who has none. Returns their number."""
    query = (
        sa.select(raters, participant_ids.c.participant_id, consents.c.at, consent_texts)
        .select_from(raters.outerjoin(participant_ids).outerjoin(consents).outerjoin(consent_texts))
        .where(~raters.c.simulated)
        .order_by(raters.c.id, consents.c.id)
    )
    with workspace.store.reading() as connection:
        found = connection.execute(query).all()
    columns = ("rater", "participant_id", "accepted", "version", "left", "text")
    cells = ((row.name, row.participant_id, row.at and in_utc(row.at), row.key, _left(row), row.text) for row in found)
    return write_table(path, columns, (dict(zip(columns, row, strict=True)) for row in cells))


def _left(rater: Row) -> str | None:
    return in_utc(rater.stopped_at) if rater.stopped in GONE else None


def in_utc(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def questions_of(settings: StudySettings) -> dict[str, list[str]]:
    """The questionnaire's questions, each with its choices. One with none takes any text."""
    choices = {"first_language": [], "region": list(map(clean_line, settings.regions)), "age": _AGE_BANDS}
    return {question: choices[question] for question in settings.questionnaire}


def answers_of(connection: sa.Connection, rater: int) -> Row | None:
    return connection.execute(sa.select(questionnaires).where(questionnaires.c.rater_id == rater)).first()


def store_answers(connection: sa.Connection, rater: int, given: Mapping[str, str], settings: StudySettings) -> None:
    """Replace the rater's answers to the questionnaire. An answer that is not on offer counts as none."""
    row: dict[str, object] = dict.fromkeys(questionnaires.c.keys())
    for question, choices in questions_of(settings).items():
        answer = clean_line(given.get(question, ""))
        if answer and (answer in choices if choices else len(answer) <= limits.NAME_CHARACTERS):
            row[question] = answer
    upsert(connection, questionnaires, [row | {"rater_id": rater}])
