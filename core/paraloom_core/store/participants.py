"""The raters as participants in a study: why one has stopped, and what a release may say of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import sqlalchemy as sa

from paraloom_core.remedies import Message, Run
from paraloom_core.reports.parts import Grid, Report
from paraloom_core.simulation import SIMULATED
from paraloom_core.store.queries import count, recall
from paraloom_core.store.schema import consents, questionnaires, raters, rating_log
from paraloom_core.text.normalizing import name_key

# The values of `raters.stopped`.
PAUSED = "paused"
COMPLETED = "completed"  # they have their completion code
WITHDRAWN = "withdrawn"  # and their ratings may still be used
TO_ERASE = "to erase"  # withdrawn, with all that they gave
ERASED = "erased"
GONE = (WITHDRAWN, TO_ERASE, ERASED)

SCRUB_DUE = "scrub_due"  # in `state`, from when rows are erased until the files are written anew
SMALLEST_GROUP = 5
_QUESTIONS = {"first_language": "First language", "region": "Region", "age": "Age"}


def pseudonyms(connection: sa.Connection) -> dict[str, str]:
    """Each rater's pseudonym, by their name. Its number is the same in every release."""
    everyone = connection.execute(sa.select(raters.c.name, raters.c.simulated).order_by(raters.c.id))
    return {
        name: f"{SIMULATED if is_simulated else 'rater'}-{number:03}"
        for number, (name, is_simulated) in enumerate(everyone, 1)
    }


def is_scrub_due(connection: sa.Connection) -> bool:
    return bool(recall(connection, SCRUB_DUE))


def erasure_notes(connection: sa.Connection) -> list[str]:
    """Tell the owner of erasures that were asked for, or cut short."""
    notes: list[str] = []
    if asking := count(connection, raters, raters.c.stopped == TO_ERASE):
        notes.append(
            Message(f"People who have withdrawn and ask to be erased: {asking:,}. To see them, ", Run("payments"))
        )
    if is_scrub_due(connection):
        notes.append(Message("An erasure was cut short, so the store's file may still hold its text. ", Run("erase")))
    return notes


def consent_notes(connection: sa.Connection, names: Collection[str]) -> list[str]:
    """What the store knows of the consent of these raters. Simulated ones are no people, and are left out."""
    if not (people := _people(connection, names)):
        return []
    all_consents = connection.execute(sa.select(consents).order_by(consents.c.id))
    accepted = [row for row in all_consents if row.rater_id in people]
    first_accepted = {row.rater_id: row.at for row in reversed(accepted)}
    if not first_accepted:
        return ["Paraloom recorded no consent from these raters.", *_departures(connection, people)]

    from_file = rating_log.c.source == "import"
    work = sa.select(rating_log.c.rater_id, sa.func.min(rating_log.c.at), sa.func.count().filter(from_file))
    rows = [row for row in connection.execute(work.group_by(rating_log.c.rater_id)) if row[0] in first_accepted]
    texts = len({row.text_key for row in accepted})
    rated_before_accepting = sum(began < first_accepted[rater] for rater, began, _ in rows)
    sizes = {
        "Of those, with ratings from before they accepted it": rated_before_accepting,
        "Of those, with ratings that came in a workbook or another file": sum(imported > 0 for _, _, imported in rows),
        "Versions of the text that were accepted": texts if texts > 1 else 0,
        "Raters from whom Paraloom recorded no consent": len(people) - len(first_accepted),
    }
    return [
        f"Raters who accepted the project's consent text in the app: {len(first_accepted):,} of {len(people):,}.",
        *(f"{what}: {size:,}." for what, size in sizes.items() if size),
        *_departures(connection, people),
    ]


def _departures(connection: sa.Connection, people: Collection[int]) -> list[str]:
    """Count, in a note, those who have left the study and are not among these people."""
    gone = connection.scalars(sa.select(raters.c.id).where(raters.c.stopped.in_(GONE), ~raters.c.simulated)).all()
    absent = sum(rater not in people for rater in gone)
    note = f"Further people who withdrew or were erased, and have no rating here: {absent:,}."
    return [note] if absent else []


def questionnaire_report(connection: sa.Connection, names: Collection[str]) -> Report:
    """Report these raters' answers as totals for each question alone, so that no row describes one person."""
    people = _people(connection, names)
    rows = [
        [question if index == 0 else "", answer, f"{size:,}"]
        for column, question in _QUESTIONS.items()
        for index, (answer, size) in enumerate(_totals(connection, people, column))
    ]
    if not rows:
        return []
    note = (
        f"These are the raters' own answers, and each question was optional. Answers that fewer than {SMALLEST_GROUP} "
        "people gave are merged, and a question that fewer answered is left out."
    )
    return [Grid(["Question", "Answer", f"Raters, of {len(people):,}"], rows, figures=(2,)), note]


def first_languages(connection: sa.Connection, names: Collection[str]) -> list[tuple[str, int]]:
    """These raters' first languages, each with its total. Small groups are merged."""
    return _totals(connection, _people(connection, names), "first_language")


def _totals(connection: sa.Connection, people: Collection[int], column: str) -> list[tuple[str, int]]:
    answers = connection.execute(sa.select(*questionnaires.c["rater_id", column]))
    totals = merged_totals(answer for rater, answer in answers if answer and rater in people)
    return [(answer or ("other" if len(totals) > 1 else "various"), size) for answer, size in totals]


def merged_totals(answers: Iterable[str]) -> list[tuple[str | None, int]]:
    """Count the answers, the largest group first and in its commonest spelling.

    The small groups come last, merged under None.
    """
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for answer in sorted(answers):
        spellings[name_key(answer)][answer] += 1
    groups = [(found.most_common(1)[0][0], found.total()) for found in spellings.values()]
    groups.sort(key=lambda group: -group[1])
    merged = 0
    # A small remainder would give its few people away as well, so it takes in the next group.
    while groups and (groups[-1][1] < SMALLEST_GROUP or 0 < merged < SMALLEST_GROUP):
        merged += groups.pop()[1]
    return [*groups, (None, merged)] if merged >= SMALLEST_GROUP else [*groups]


def _people(connection: sa.Connection, names: Collection[str]) -> set[int]:
    """The ids of the raters with these names, but for simulated ones."""
    wanted = set(names)
    everyone = connection.execute(sa.select(raters.c.id, raters.c.name).where(~raters.c.simulated))
    return {id_ for id_, name in everyone if name in wanted}
