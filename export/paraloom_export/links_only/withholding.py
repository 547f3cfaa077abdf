"""Taking the sentences out of a release, and leaving what is needed to get them back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.remedies import Message, SettingName
from paraloom_core.settings import Settings
from paraloom_core.store.queries import rows_with
from paraloom_core.store.schema import IS_ARTICLE, articles
from paraloom_core.tables.writing import Row
from paraloom_core.text.normalizing import normalized
from paraloom_crawler.urls import absolute
from paraloom_export.columns import SENTENCES, SIDES, Column, Tables, keyed_column
from paraloom_export.included_pairs import Corpus
from paraloom_export.links_only.fingerprints import find_in_rows, fingerprint_of, stands_in
from paraloom_export.publishing import is_of_a_release
from paraloom_export.source_tracing import Place

UNLINKED = {
    "written": "A rater wrote it, so no page has it.",
    "no address": "It came from a file, with no web address.",
    "mended": "The owner edited it, so its source words it otherwise.",
    "not in its article": "Its article does not have it in one piece.",
}

_TELLING_LENGTH = 20  # characters; a shorter sentence, such as "Yes.", may stand anywhere by chance

LINK_COLUMNS = [
    keyed_column("fingerprint1", "string", "The first 32 hexadecimal digits of the SHA-256 of sentence 1, in UTF-8."),
    keyed_column("length1", "int64", "Its length, in Unicode code points."),
    keyed_column("unlinked1", "string", "Why it cannot be rebuilt from its source; empty if it can."),
    keyed_column("fingerprint2", "string", "Likewise for sentence 2."),
    keyed_column("length2", "int64", "Likewise for sentence 2."),
    keyed_column("unlinked2", "string", "Likewise for sentence 2."),
]
_ADDRESSES = [keyed_column(f"url{side}", "string", quotes="as an address") for side in SIDES]


def without_sentences(connection: sa.Connection, corpus: Corpus, tables: Tables) -> Tables:
    """Make the links-only tables: without the columns that quote freely, and with LINK_COLUMNS.

    Every pair stays, so that labels and splits are those of the full release.
    """
    of_pairs = [column for column in tables.pair_columns if column.quotes != "freely"]
    of_ratings = [column for column in tables.rating_columns if column.quotes != "freely"]
    to_check = [column for column in of_pairs if column.quotes == "by accident"]
    stored = [queued.stored._asdict() for queued in corpus.included]
    mended = {(each.stored.id, side) for each in corpus.included for side in compress(SIDES, each.mended)}
    astray = _not_in_their_articles(connection, [*stored, *tables.silver], mended)
    versions = set(connection.scalars(sa.select(articles.c.id).where(articles.c.is_version)))
    in_versions = {
        (row["id"], side) for row in (*stored, *tables.silver) for side in SIDES if row[f"article{side}"] in versions
    }
    pairs: list[Row] = []
    for queued, row in zip(corpus.included, tables.pairs, strict=True):
        _check_cells(row, to_check)
        pairs.append(_linked(row, queued.stored.id, of_pairs, astray, in_versions))
    ratings = [{column.name: rating[column.name] for column in of_ratings} for rating in tables.ratings]
    of_silver = [*(column for column in tables.silver_columns if column.quotes != "freely"), *_ADDRESSES]
    silver = [_linked(row, row["id"], of_silver, astray, in_versions) for row in tables.silver]
    pair_columns, silver_columns = [*of_pairs, *LINK_COLUMNS], [*of_silver, *LINK_COLUMNS]
    return Tables(pairs, ratings, pair_columns, of_ratings, tables.scale, silver, silver_columns)


def _linked(row: Row, pair: int, kept: Sequence[Column[Any]], astray: set[Place], in_versions: set[Place]) -> Row:
    """A pair's row with the kept columns, and with LINK_COLUMNS."""
    cells = {column.name: row[column.name] for column in kept}
    for side in SIDES:
        cells[f"fingerprint{side}"], cells[f"length{side}"] = fingerprint_of(row[f"sentence{side}"])
        cells[f"unlinked{side}"] = _why_unlinked(row, side, (pair, side) in astray, (pair, side) in in_versions)
    return cells


def unlinked_pairs(rows: Iterable[Row]) -> Counter[str]:
    """Count the pairs that cannot be rebuilt, by the first reason."""
    return Counter(reason for row in rows if (reason := row["unlinked1"] or row["unlinked2"]))


def check_unquoted(settings: Settings, rows: Sequence[Row]) -> None:
    """Refuse settings that quote a pair, since the owner's own words go into the card."""
    export, questions = settings.export, settings.further_questions
    texts = [export.title, export.credit, export.licence, export.version, *export.authors]
    texts += [*settings.rating.scale_labels, *(text for each in questions for text in (each.text, *each.choices))]
    texts += [answer for _, answer in settings.statement]
    words = " ".join(texts).split()
    plain = normalized("NFC", " ".join(words))
    for row in rows:
        if any(sentence in plain for sentence in _telling_sentences(row)):
            raise ParaloomError(
                "A setting, such as ",
                SettingName("export.credit"),
                f", quotes a sentence of the pair {quoted(str(row['id']))}. "
                "Take it out: a links-only release holds no sentence.",
            )


def address_notes(tables: Tables) -> list[str]:
    """Count the sentences that can be read in their address, which a links-only release cannot do without."""
    spelt = 0
    for column in tables.pair_columns:
        if column.quotes != "as an address":
            continue
        side = column.name[-1]
        for row in (*tables.pairs, *tables.silver):
            sentence, address = _letters(row[f"sentence{side}"]), _letters(unquote(row[column.name] or ""))
            spelt += len(sentence) >= _TELLING_LENGTH and sentence in address
    if not spelt:
        return []
    return [f"Sentences whose words can be read in their address, as a headline's often can: {spelt:,}."]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", normalized("NFKC", text)).casefold()


def stray_notes(folder: Path, strays: Sequence[str]) -> list[str]:
    """Warn of other files in the folder, which would be shared with it, and refuse any that an earlier export left."""
    if earlier := list(filter(is_of_a_release, strays)):
        problem = f"{earlier[0].partition('.kept-')[0]} has an edited version here, which may hold sentences."
        raise file_error(folder, None, f"{problem} Choose an empty folder for a links-only release.")
    if not strays:
        return []
    return [f"Other files in the folder, such as {strays[0]}: {len(strays):,}. Check them for sentences."]


def _check_cells(row: Row, columns: Sequence[Column[Any]]) -> None:
    """Refuse a pair with one of its sentences in these columns, which an imported file gives as it likes."""
    sentences = list(_telling_sentences(row))
    for column in columns:
        cell = normalized("NFC", row[column.name] or "")
        if not any(sentence in cell for sentence in sentences):
            continue
        leave_out = Message(f"Name {column.name} in the setting ", SettingName("export.leave_out"))
        raise ParaloomError(
            f"The {column.name} of the pair {quoted(row['id'])} holds one of its sentences. ",
            leave_out if column.fillable else "Drop the pair",
            ": a links-only release holds no sentence.",
        )


def _telling_sentences(row: Row) -> Iterator[str]:
    """Those of a pair's sentences that are too long to stand anywhere by chance."""
    return (normalized("NFC", row[name]) for name in SENTENCES if len(row[name]) >= _TELLING_LENGTH)


def _why_unlinked(row: Row, side: str, is_astray: bool, is_in_version: bool) -> str | None:
    """The key of UNLINKED that holds for one sentence, if any."""
    if side == "2" and row.get("rewrite"):
        return "written"
    if not is_in_version and not (row[f"url{side}"] and absolute(row[f"url{side}"])):
        return "no address"
    if is_astray:
        return "mended" if row.get(f"mended{side}") else "not in its article"
    return None


def _not_in_their_articles(connection: sa.Connection, stored: Sequence[Row], mended: set[Place]) -> set[Place]:
    """The sentences that their article does not have in one piece.

    A mended one that was only trimmed is still in its article. If that was removed since, it counts as not in it.
    """
    of_article = defaultdict(list)
    astray = set(mended)
    for row in stored:
        for side in SIDES:
            if article := row[f"article{side}"]:
                of_article[article].append((row["id"], side, row[f"sentence{side}"]))
    can_be_had = articles.c.url.is_not(None) | articles.c.is_version
    query = sa.select(*articles.c["id", "title", "text", "is_version"]).where(IS_ARTICLE, can_be_had)
    for article, title, text, is_version in rows_with(connection, query, articles.c.id, of_article):
        wanted = [sentence for _, _, sentence in of_article[article]]
        found = _in_version(wanted, text) if is_version else _in_page(wanted, f"{title or ''} {text}")
        for pair, side, sentence in of_article[article]:
            if sentence in found:
                astray.discard((pair, side))
            else:
                astray.add((pair, side))
    return astray


def _in_version(wanted: Sequence[str], text: str) -> set[str]:
    return set(find_in_rows(text.split("\n\n"), set(map(fingerprint_of, wanted))).values())


def _in_page(wanted: Sequence[str], text: str) -> set[str]:
    line = " ".join(text.split())
    forms = {line, normalized("NFC", line)}
    return {sentence for sentence in wanted if any(stands_in(sentence, form) for form in forms)}
