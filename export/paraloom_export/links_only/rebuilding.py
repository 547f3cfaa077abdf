"""From a links-only release to one with its sentences, as far as their pages or the user's texts have them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.files import write_text
from paraloom_core.progress import Progress
from paraloom_core.remedies import Add, Message
from paraloom_core.reports.parts import Grid, Report
from paraloom_core.reports.rendering import markdown
from paraloom_core.settings import CrawlSettings
from paraloom_core.simulation import is_simulated, simulation_notes
from paraloom_core.tables.pair_files import Columns
from paraloom_core.tables.writing import Row, write_table
from paraloom_crawler.extract.page_reading import ReadingOptions
from paraloom_crawler.fetch.downloads import PRIVATE
from paraloom_crawler.urls import absolute
from paraloom_export.columns import ID_AND_SENTENCES, SENTENCES, SIDES, SILVER_COLUMNS, SPLITS, Tables, types_of
from paraloom_export.documents.front_matter import front_matter
from paraloom_export.formats import chosen_formats, layout_notes, write_format
from paraloom_export.links_only.fingerprints import Fingerprint
from paraloom_export.links_only.manifest import Manifest, read_links_only
from paraloom_export.links_only.page_visits import CHANGED, GONE, JOURNAL, REFUSED, UNREACHABLE, Journal, Visit
from paraloom_export.links_only.retrieval import (
    NOT_ARCHIVED,
    archive_files,
    fetch_pages,
    search_archives,
    search_copies,
)
from paraloom_export.links_only.withholding import LINK_COLUMNS
from paraloom_export.publishing import CARD, MANIFEST, MISSING, drafting

UNLINKED, NOT_IN_TEXTS = "unlinked", "not in your texts"

_OUTCOMES = {
    CHANGED: "Changed: its page no longer has it",
    GONE: "Gone: its page is no more",
    REFUSED: "Refused: its page may not be fetched",
    UNREACHABLE: "Unreachable: its page did not load",
    NOT_ARCHIVED: "Not in the archives",
    NOT_IN_TEXTS: "Not in the texts that you gave",
    UNLINKED: "Unlinked: the release has no page for it",
}
_MISSING_COLUMNS = ("id", "split", "sentence", "outcome", "detail", "url")


@dataclass(frozen=True)
class Rebuild:
    """What a rebuild found, and what is missing."""

    folder: Path
    pairs: int  # in the release
    rebuilt: int  # of those, with both their sentences
    sentences: int  # that were found; one that is in two pairs counts twice
    moved: int  # of those, behind a redirect
    missing: dict[str, int]  # sentences, by their outcome
    splits: dict[str, list[int]]  # the pairs that were rebuilt, and all
    notes: list[str]


def rebuild_release(
    release: Path,
    folder: Path,
    archives: Sequence[Path],
    formats: Sequence[str],
    settings: CrawlSettings,
    allow_private: bool,
    progress: Progress,
    texts: Sequence[Path],
    columns: Columns,
) -> Rebuild:
    """Find the sentences of a links-only release, and write the pairs that are whole into `folder`.

    With `archives`, no network is used. `texts` are the user's copies of versions. Runs into one folder add up.
    """
    release = release.parent if release.name in ("corpus.jsonl", MANIFEST) else release
    formats = chosen_formats(formats)
    files = archive_files(archives)
    manifest, links_only = read_links_only(release)
    rows = [*links_only.pairs, *links_only.silver]
    linked = _linked_sentences(release, rows)
    options = _reading_options(release, manifest)
    _check_folder(folder, release)
    unaddressed = {_fingerprint(row, side) for row in rows for side in SIDES if not _address(row, side)}
    in_texts = search_copies(unaddressed, texts, manifest.language, columns, progress)
    with drafting(folder) as draft:
        journal = Journal(folder)
        if in_texts:
            journal.add(Visit("", NOT_IN_TEXTS, found=in_texts))
        lacking = {url: own - journal.sentences.keys() for url, own in linked.items()}
        wanted = {url: own for url, own in lacking.items() if own}
        if files:
            search_archives(wanted, files, options, journal, progress)
        else:
            fetch_pages(wanted, settings, allow_private, options, journal, progress)
        tables = _with_sentences(links_only, journal)
        missing = _missing(rows, journal, manifest.needs_texts)
        result = _result(folder, links_only, tables, missing, journal)
        result.notes.extend(layout_notes(formats, tables.scale))
        write_table(draft.new / MISSING, _MISSING_COLUMNS, missing)
        write_text(draft.new / CARD, _card(manifest, tables, result))
        for name in formats:
            write_format(name, draft.new, tables)
        result.notes.extend(draft.prepare())
        draft.publish()
        journal.add("finished")
    if any(PRIVATE in row["detail"] for row in missing):
        result.notes.append(
            Message("Some addresses are on a private network. If you trust the release, ", Add(allow_private=True))
        )
    if NOT_IN_TEXTS in result.missing and texts:
        result.notes.append("A sentence is found only if every letter is the same, so another edition may lack many.")
    elif NOT_IN_TEXTS in result.missing:
        result.notes.append(Message("To find sentences in your own copy of their text, ", Add(text="PATH")))
    if not files and result.missing.keys() - {UNLINKED, NOT_IN_TEXTS}:
        result.notes.append(Message("Run it again to retry what is missing. To look in archives, ", Add(warc="FILE")))
    return result


def rebuild_report(result: Rebuild) -> Report:
    """The summary of a rebuild, for its user and its card."""
    sizes = {"Found, exactly as it was rated": result.sentences, "Of those, on a page that has moved": result.moved}
    sizes |= {_OUTCOMES[outcome]: size for outcome, size in result.missing.items()}
    splits = ", ".join(f"{split} {rebuilt:,} of {size:,}" for split, (rebuilt, size) in result.splits.items())
    report: Report = [
        Grid(["Sentence", "Count"], [[name, f"{size:,}"] for name, size in sizes.items() if size], (1,)),
        f"Rebuilt {result.rebuilt:,} of {result.pairs:,} pairs: {splits}.",
    ]
    if result.missing:
        report.append(
            f"{MISSING} names each sentence that is missing. Figures on these pairs are not those of the whole corpus."
        )
    return [*report, *result.notes]


def _fingerprint(row: Row, side: str) -> Fingerprint:
    return Fingerprint(row[f"fingerprint{side}"], row[f"length{side}"])


def _address(row: Row, side: str) -> str | None:
    """Where one sentence of a pair can be looked for, if anywhere."""
    return absolute(row[f"url{side}"]) if row[f"url{side}"] and not row[f"unlinked{side}"] else None


def _linked_sentences(release: Path, rows: Sequence[Row]) -> dict[str, set[Fingerprint]]:
    """The fingerprints of the sentences to look for, by their address.

    A page is searched once for each length, so a release that would take too long is refused.
    """
    linked = defaultdict(set)
    for row in rows:
        for side in SIDES:
            if url := _address(row, side):
                linked[url].add(_fingerprint(row, side))
    for url, sentences in linked.items():
        if len({sentence.length for sentence in sentences}) > limits.LENGTHS_ON_A_PAGE:
            problem = f"it gives {quoted(url)} sentences of over {limits.LENGTHS_ON_A_PAGE:,} different lengths."
            raise file_error(release / "corpus.jsonl", None, f"{problem} Download the release again.")
    return linked


def _reading_options(release: Path, manifest: Manifest) -> ReadingOptions:
    try:
        return ReadingOptions(manifest.language, True, manifest.selectors)
    except ParaloomError:
        raise file_error(release / MANIFEST, None, "one of its selectors is not CSS. Download it again.") from None


def _check_folder(folder: Path, release: Path) -> None:
    """Refuse a folder inside the release, or one with files that no rebuild wrote."""
    if folder.resolve().is_relative_to(release.resolve()):
        raise file_error(folder, None, "the sentences must stay out of the links-only release. Choose another folder.")
    has_files = folder.is_dir() and any(not file.name.startswith(".") for file in folder.iterdir())
    if has_files and not (folder / JOURNAL).exists():
        raise file_error(folder, None, "this folder has files of its own. Choose an empty folder.")


def _with_sentences(links_only: Tables, journal: Journal) -> Tables:
    """The pairs that are whole, with the columns of a full release."""
    texts = {row["id"]: found for row in links_only.pairs if (found := _texts(row, journal))}
    first = types_of(ID_AND_SENTENCES).keys()
    replaced = first | types_of(LINK_COLUMNS).keys()
    of_pairs = [column for column in links_only.pair_columns if column.name not in replaced]
    of_ratings = [column for column in links_only.rating_columns if column.name not in first]
    return Tables(
        pairs=[{**row, **texts[row["id"]]} for row in links_only.pairs if row["id"] in texts],
        ratings=[{**row, **texts[row["id"]]} for row in links_only.ratings if row["id"] in texts],
        pair_columns=[*ID_AND_SENTENCES, *of_pairs],
        rating_columns=[*ID_AND_SENTENCES, *of_ratings],
        scale=links_only.scale,
        silver=[{**row, **found} for row in links_only.silver if (found := _texts(row, journal))],
        silver_columns=SILVER_COLUMNS,
    )


def _texts(row: Row, journal: Journal) -> Row | None:
    """A pair's two sentences by their columns, if both were found."""
    found = [journal.sentences.get(_fingerprint(row, side)) for side in SIDES]
    return dict(zip(SENTENCES, found, strict=True)) if all(found) else None


def _missing(rows: Sequence[Row], journal: Journal, needs_texts: bool) -> list[Row]:
    """The rows of missing.tsv: each sentence that was not found, and why."""
    missing: list[Row] = []
    for row in rows:
        for side in SIDES:
            if _fingerprint(row, side) in journal.sentences:
                continue
            outcome, detail = UNLINKED, row[f"unlinked{side}"] or "no address"
            if url := _address(row, side):
                outcome, detail = journal.visits[url].outcome, journal.visits[url].detail
            elif needs_texts and not row[f"unlinked{side}"]:
                place = (row.get(f"outlet{side}"), row.get(f"reference{side}"))
                outcome, detail = NOT_IN_TEXTS, " ".join(str(part) for part in place if part)
            cells = (row["id"], row["split"], int(side), outcome, detail, row[f"url{side}"])
            missing.append(dict(zip(_MISSING_COLUMNS, cells, strict=True)))
    return missing


def _result(folder: Path, links_only: Tables, tables: Tables, missing: Sequence[Row], journal: Journal) -> Rebuild:
    outcomes = Counter(row["outcome"] for row in missing)
    rebuilt, sizes = (Counter(row["split"] for row in each.pairs) for each in (tables, links_only))
    rows = (*links_only.pairs, *links_only.silver)
    sides = [(row, side) for row in rows for side in SIDES if _fingerprint(row, side) in journal.sentences]
    notes = simulation_notes(sum(is_simulated(rating["annotator"]) for rating in tables.ratings))
    if links_only.silver:
        notes.append(f"Silver pairs rebuilt: {len(tables.silver):,} of {len(links_only.silver):,}.")
    if reserved := sum(bool(row.get(f"reserved{side}")) for row, side in sides):
        notes.append(f"Sentences found whose page reserved text-mining rights when the corpus was made: {reserved:,}.")
    return Rebuild(
        folder=folder,
        pairs=len(links_only.pairs),
        rebuilt=len(tables.pairs),
        sentences=len(sides),
        moved=sum(_address(row, side) in journal.moved for row, side in sides),
        missing={outcome: outcomes[outcome] for outcome in _OUTCOMES if outcomes[outcome]},
        splits={split: [rebuilt[split], sizes[split]] for split in SPLITS if sizes[split]},
        notes=notes,
    )


def _card(manifest: Manifest, tables: Tables, result: Rebuild) -> str:
    opening = (
        f"Rebuilt from version {manifest.version} of the links-only release, whose own card describes the corpus. "
        "The rights to the sentences stay with their authors or publishers."
    )
    header = front_matter(manifest.title, manifest.language, "", tables)
    return f"{header}\n{markdown(manifest.title, [opening, *rebuild_report(result)])}"
