"""The data statement: the owner's answer to each question, and what the store knows of it."""

from collections.abc import Iterator

import sqlalchemy as sa

from paraloom_core.remedies import Message, Set
from paraloom_core.reports.parts import Heading, Report
from paraloom_core.settings import StatementSettings
from paraloom_core.store.participants import consent_notes, first_languages
from paraloom_core.store.schema import AUDIT, raters
from paraloom_core.text.normalizing import clean_line
from paraloom_export.documents.facts import Facts
from paraloom_export.documents.methods import model_notes
from paraloom_export.documents.origins import made_up_note
from paraloom_export.documents.phrasing import some

_UNANSWERED = "Not answered by the authors."


def data_statement(facts: Facts) -> Report:
    """A paragraph for each question."""
    known = {
        "recruitment": _recruitment(facts),
        "training": _training(facts),
        "languages": _languages(facts),
        "ethics_approval": consent_notes(facts.connection, facts.campaign.raters),
        "source_terms": _source_terms(facts),
        "personal_data": ["The raters are named by pseudonyms. Names in the sentences are not masked by the program."],
        "use_of_models": _models(facts),
    }
    report: Report = [Heading("Data statement")]
    for name, answer in facts.settings.statement:
        records = " ".join(known.get(name, ()))
        parts = [f"{StatementSettings.model_fields[name].title}: {_as_sentence(answer) or _UNANSWERED}"]
        report.append(" ".join([*parts, "On record:", records] if records else parts))
    return report


def unanswered_notes(statement: StatementSettings) -> list[str]:
    """Tell the owner of the questions that are open."""
    if not (names := [name for name, answer in statement if not answer.strip()]):
        return []
    return [Message(f"Open questions in the data statement: {len(names)}. To begin, ", Set(f"statement.{names[0]}"))]


def _as_sentence(answer: str) -> str:
    text = clean_line(answer)
    return f"{text}." if text[-1:].isalnum() else text


def _recruitment(facts: Facts) -> Iterator[str]:
    if people := facts.campaign.people:
        yield f"The ratings are from {some(len(people), 'rater')}."
        names = facts.connection.scalars(sa.select(raters.c.name).where(raters.c.signed_up_at.is_not(None)))
        if signed_up := len(people.intersection(names)):
            yield f"Of those, signed up through an open link: {signed_up:,}."


def _training(facts: Facts) -> Iterator[str]:
    campaign = facts.campaign
    if in_app := campaign.ratings["app"]:
        yield f"Ratings given in the app, which shows raters the project's guidelines: {in_app:,}."
    for kind, names in campaign.controls.items():
        yield f"Raters who answered {kind}: {len(set(names)):,}."
    if imported := campaign.ratings["import"]:
        yield f"Imported ratings, whose instructions are unknown: {imported:,}."


def _languages(facts: Facts) -> Iterator[str]:
    if totals := first_languages(facts.connection, facts.campaign.raters):
        listed = ", ".join(f"{language} ({size:,})" for language, size in totals)
        yield f"First languages that raters gave, with small groups merged: {listed}."


def _source_terms(facts: Facts) -> Iterator[str]:
    if facts.links_only:
        yield "This release has the sentences' sources and fingerprints, and not their text."
    if reserved := sum(any(queued.reserved) for queued in facts.corpus.included):
        yield f"Rated pairs from pages that reserve text-mining rights: {reserved:,}."
    if left_out := facts.corpus.sizes["reserved"]:
        yield f"Rated pairs left out as their pages reserve text-mining rights: {left_out:,}."


def _models(facts: Facts) -> Iterator[str]:
    yield from made_up_note(facts.connection, facts.rows)
    if simulated := facts.campaign.ratings["simulated"]:
        yield f"Simulated ratings: {simulated:,}."
    yield from model_notes(facts)
    if audited := sum(queued.stored.drawn_by == AUDIT for queued in facts.corpus.included):
        yield f"Rated pairs that a classifier chose, as the audit of a silver set: {audited:,}."
    if silver := len(facts.written.silver):
        yield f"Silver pairs, which a classifier chose and no one rated: {silver:,}."
