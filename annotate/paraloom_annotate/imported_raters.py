"""Telling who the raters of an imported file are, so that nobody counts twice and no erased rating returns."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import sqlalchemy as sa

from paraloom_annotate.study.erasure import erased_as, has_scores
from paraloom_annotate.study.mentions import Columns, erased_columns, without_personal_cells
from paraloom_core import limits
from paraloom_core.errors import file_error, quoted
from paraloom_core.records import Pair
from paraloom_core.remedies import Add, Message
from paraloom_core.store.pair_queue import known_raters
from paraloom_core.store.participants import ERASED, pseudonyms
from paraloom_core.store.queries import count
from paraloom_core.store.schema import pairs, raters, rating_log, ratings
from paraloom_core.tables.pair_files import PairFile
from paraloom_core.text.normalizing import name_key

# A file has the project's own pseudonyms if nearly all scores that can be compared are those of the people behind
# them. The rest may be corrections. Enough must be comparable: half of the file's, or a number.
_SHARE_ALIKE = 0.9
_ENOUGH_COMPARED = 20
_FIRST, _SECOND = "rater1", "rater2"  # raters who are known only by their place in a row


def recognize_raters(connection: sa.Connection, files: Sequence[PairFile]) -> None:
    """Give the files' raters the names that the project has for them, and refuse more raters than it can take."""
    known = known_raters(connection)
    room = limits.RATERS - count(connection, raters)
    erased = connection.execute(sa.select(raters.c.id, raters.c.name).where(raters.c.stopped == ERASED)).all()
    erased_keys = {name_key(name) for _, name in erased}
    without_ratings = {name_key(name) for id_, name in erased if not has_scores(connection, id_)}
    _recognize_first_rater(connection, files, known)
    new: set[str] = set()
    for file in files:
        names = list(dict.fromkeys(name for pair in file.pairs for name in pair.scores))
        if stored_names := _behind_pseudonyms(connection, file, names, without_ratings):
            file.notes.append(f"{file.path.name}: its pseudonyms are those of this project's own raters.")
        strangers = [name for name in names if name not in stored_names and name_key(name) not in known]
        for name, rater in erased_as(connection, strangers).items():
            stored_names[name] = rater.name
            if name_key(rater.name) not in without_ratings:
                file.notes.append(
                    f"{file.path.name}: one rater has been erased, so their ratings go under {quoted(rater.name)}."
                )
        new |= {name_key(name) for name in strangers if name not in stored_names}
        if len(new) > max(room, 0):
            problem = f"the project would have over {limits.RATERS:,} raters. Check which columns are the raters."
            raise file_error(file.path, None, problem)
        keys = {name: name_key(stored_names.get(name, name)) for name in names}
        _drop_cells(file, {name for name in names if keys[name] in erased_keys}, erased_columns(connection))
        _leave_out(file, {name for name in names if keys[name] in without_ratings})
        _rename(file, stored_names)


def _recognize_first_rater(connection: sa.Connection, files: Sequence[PairFile], known: Mapping[str, int]) -> None:
    """Keep a file's ratings with rater1 if they are stored so, as those of a lone nameless rater may be.

    All scores that can be compared must be the same. They are one file's: a second that has them is another person's.
    """
    nameless = [file for file in files if file.is_rater_guessed]
    if not nameless or _SECOND in known:
        return
    erased = erased_as(connection, [_FIRST])
    query = sa.select(pairs.c.name, pairs.c.text_key, ratings.c.score).join_from(ratings, pairs)
    rater = erased[_FIRST].id if erased else known.get(_FIRST)
    stored = set(connection.execute(query.where(ratings.c.rater_id == rater)))
    for file in nameless:
        names = {name for pair in file.pairs for name in pair.scores}
        given = {_key_of(pair): score for pair in file.pairs for score in pair.scores.values()}
        scores = {row: given.get(row.text_key, given.get(row.name)) for row in stored}
        compared = {row for row, score in scores.items() if score is not None}
        is_comparable = compared and 2 * len(compared) >= min(len(given), len(stored))
        is_alike = all(scores[row] == row.score for row in compared)
        if is_comparable and is_alike and known.keys().isdisjoint(map(name_key, names)):
            stored -= compared
            _rename(file, dict.fromkeys(names, _FIRST))
            file.notes.append(
                Message(
                    f"{file.path.name}: its scores are stored as those of {_FIRST}, so that is who they stay with. "
                    "If it is another person's, ",
                    Add(file_per_rater=True),
                )
            )


def _behind_pseudonyms(
    connection: sa.Connection, file: PairFile, names: Collection[str], without_ratings: Collection[str]
) -> dict[str, str]:
    """The raters' names by their pseudonyms, if the file's ratings come from a release of this project.

    `without_ratings` are those whose ratings were erased. They leave nothing to compare, so they count neither way.
    """
    behind = {pseudonym: name for name, pseudonym in pseudonyms(connection).items() if pseudonym in names}
    if not behind:
        return {}
    logged = sa.select(raters.c.name, pairs.c.name, pairs.c.text_key, rating_log.c.score)
    logged = logged.join_from(rating_log, raters).join(pairs, pairs.c.name == rating_log.c.name)
    given: dict[tuple[str, str | int], set[int]] = {}  # by the rater, and the pair's text or else its name
    for rater, name, text_key, score in connection.execute(logged):
        given[rater, text_key] = given.setdefault((rater, name), set())
        given[rater, name].add(score)

    found: Counter[str] = Counter()
    for pair in file.pairs:
        key = _key_of(pair)
        for pseudonym in pair.scores.keys() & behind.keys():
            own, score = given.get((behind[pseudonym], key), ()), pair.scores[pseudonym]
            is_erased = name_key(behind[pseudonym]) in without_ratings
            found.update(all=not is_erased, compared=bool(own), alike=score in own)
            # The project's raters may really have such names, from another project's release.
            found.update(alike_by_name=score in given.get((pseudonym, key), ()))
    is_comparable = found["compared"] >= min(found["all"] / 2, _ENOUGH_COMPARED)
    is_alike = found["alike"] >= _SHARE_ALIKE * found["compared"] and found["alike"] > found["alike_by_name"]
    return behind if is_comparable and is_alike else {}


def _key_of(pair: Pair) -> int | str:
    return pair.text_key if pair.sentence1 else pair.id or ""


def _drop_cells(file: PairFile, erased: set[str], columns: Columns) -> None:
    """Drop the further cells that may be an erased rater's."""
    for pair in file.pairs:
        if pair.further and not erased.isdisjoint(pair.scores):
            pair.further = without_personal_cells(pair.further, columns) or None


def _leave_out(file: PairFile, names: set[str]) -> None:
    if not names:
        return
    left_out = sum(pair.scores.pop(name, None) is not None for pair in file.pairs for name in names)
    file.answers = [answer for answer in file.answers if answer.rater not in names]
    file.notes.append(
        f"{file.path.name}: ratings left out, since their rater has been erased: {left_out:,}. "
        "If another person has that name now, give them a new one in the file."
    )


def _rename(file: PairFile, stored_names: Mapping[str, str]) -> None:
    if not stored_names:
        return
    for pair in file.pairs:
        given = list(pair.scores.items())
        pair.scores.clear()
        for name, score in given:
            if pair.scores.setdefault(stored_names.get(name, name), score) != score:
                raise file_error(file.path, pair.line, f"{quoted(name)} has two scores for this pair. Remove one.")
    file.answers = [answer._replace(rater=stored_names.get(answer.rater, answer.rater)) for answer in file.answers]
