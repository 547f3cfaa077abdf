"""Making a release: the labelled pairs in splits, their ratings, and the documents that describe them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from paraloom_core.files import write_text
from paraloom_core.progress import Progress, batched
from paraloom_core.remedies import Add, Message, Set
from paraloom_core.reports.parts import Report, counted
from paraloom_core.store.database import Store
from paraloom_core.store.imported_pairs import given_splits, link_imported_pairs
from paraloom_core.store.left_out_sources import TO_USE_RESERVED
from paraloom_core.store.queries import count
from paraloom_core.store.schema import pairs
from paraloom_core.workspace import Workspace
from paraloom_export.columns import SILVER_COLUMNS, SPLITS, Tables
from paraloom_export.documents.baselines import kept_benchmark, labelled_in
from paraloom_export.documents.data_statement import unanswered_notes
from paraloom_export.documents.dataset_card import dataset_card, silver_section
from paraloom_export.documents.facts import Facts, label_counts
from paraloom_export.documents.front_matter import licence_notes
from paraloom_export.documents.paper import Sections, paper_files
from paraloom_export.formats import chosen_formats, layout_notes, write_format
from paraloom_export.included_pairs import Corpus, Exclusions, corpus_of
from paraloom_export.links_only.manifest import manifest_text
from paraloom_export.links_only.withholding import address_notes, check_unquoted, stray_notes, without_sentences
from paraloom_export.publishing import CARD, MANIFEST, drafting
from paraloom_export.release_numbers import NumberedRelease, number_release, store_release_number
from paraloom_export.release_rows import tables_of
from paraloom_export.release_summary import Release
from paraloom_export.silver import Silver, StoredSilver, store_released
from paraloom_export.splits import Splits, split_corpus

_SPLITS_A_TRANSACTION = 5000


def export_corpus(
    workspace: Workspace,
    folder: Path,
    formats: Sequence[str],
    flagged: bool,
    unfinished: bool,
    progress: Progress,
    links_only: bool,
    exclusions: Exclusions,
    fresh_splits: bool,
) -> Release:
    """Write a release into `folder`, in place of any earlier one, and store its number and each pair's split.

    `flagged` and `unfinished` take in such pairs too. `fresh_splits` frees every pair of its earlier split.
    """
    formats = chosen_formats(formats, links_only)
    settings = workspace.settings
    with workspace.alone("export", wait=True):  # or two exports could give one pair two splits
        link_imported_pairs(workspace.store)
        with workspace.store.reading() as connection:
            corpus = corpus_of(connection, exclusions, flagged, unfinished)
            mined = StoredSilver.read(connection)
            is_for_training = mined.training_links(fresh_splits).touch
            splits = split_corpus(corpus, settings, given_splits(connection), fresh_splits, is_for_training)
            silver = mined.releasable(corpus, splits, exclusions)
            silver_rows = silver.stored if silver else []
            is_restart = fresh_splits and _loses_a_split(connection, corpus, splits)
            tables, unchosen = tables_of(connection, corpus, splits, settings.export)
            tables = replace(tables, silver=[row._asdict() for row in silver_rows], silver_columns=SILVER_COLUMNS)
            withheld = without_sentences(connection, corpus, tables) if links_only else None
            if links_only:
                check_unquoted(settings, [*tables.pairs, *tables.silver])
            version = settings.export.version
            number, of_number = number_release(connection, corpus, tables, version, links_only, is_restart)
            facts = Facts(workspace, connection, corpus, tables, withheld, number, progress)
            of_addresses = address_notes(tables) if links_only else []
            of_layouts = layout_notes(formats, tables.scale)
            of_pairs = [*corpus.notes, *_split_notes(splits)]
            labelled = labelled_in(corpus, splits.split)
            baselines, of_baselines = kept_benchmark(connection, labelled, silver.pairs if silver else [])
            documents = _documents(facts, [*of_pairs, *of_addresses], of_layouts, silver, baselines)
        notes = [*of_pairs, *_fresh_start_notes(splits, is_restart)]
        notes += [*of_addresses, *of_layouts, *of_number, *licence_notes(settings.export.licence)]
        notes += [*of_baselines, *unanswered_notes(settings.statement)]
        notes += silver.summary() if silver else []
        with drafting(folder) as draft:
            for name, text in documents.items():
                write_text(draft.new / name, text)
            for done, name in enumerate(formats):
                progress("Writing formats", done, len(formats))
                write_format(name, draft.new, facts.written)
            notes += draft.prepare()
            if links_only:
                notes += stray_notes(folder, draft.strays())
            # First, so that no split that anyone has seen can move.
            _store(workspace.store, corpus, splits, number, is_restart)
            with workspace.store.writing() as connection:
                store_released(connection, silver_rows, is_restart)
            draft.publish()
    return _summary(folder, facts, [*notes, *_imported_column_notes(tables, unchosen, links_only)])


def _split_notes(splits: Splits) -> list[str]:
    if not splits.why_shares_missed:
        return splits.notes
    return [*splits.notes, f"The splits miss the shares that were set for them. {splits.why_shares_missed}"]


def _loses_a_split(connection: sa.Connection, corpus: Corpus, splits: Splits) -> bool:
    """Whether some released pair would be in another split, or in none."""
    both = zip(corpus.included, splits.split, strict=True)
    staying = sum(queued.stored.split == split for queued, split in both)
    return staying < count(connection, pairs, pairs.c.split.is_not(None))


def _fresh_start_notes(splits: Splits, is_restart: bool) -> list[str]:
    if is_restart:
        return ["The splits were started afresh, and the card says so. Results on the earlier ones do not compare."]
    if splits.why_shares_missed and splits.are_bound:
        return [Message("If no one relies on the earlier splits, ", Add(fresh_splits=True))]
    return []


def _imported_column_notes(tables: Tables, unchosen: list[str], links_only: bool) -> list[str]:
    """Name the imported columns that went in, and those that there are to choose from."""
    notes: list[str] = []
    if chosen := [column.name for column in tables.pair_columns if column.personal == "unchecked"]:
        fate = " They are left out, as they may quote." if links_only else ""
        notes.append(f"Columns from imported files: {', '.join(chosen)}.{fate}")
    if unchosen and not links_only:
        listing = f"Columns from imported files that were left out: {', '.join(unchosen)}. "
        notes.append(Message(listing, "To release any that tell of no person, ", Set("export.imported_columns")))
    return notes


def _documents(
    facts: Facts, notes: list[str], of_layouts: list[str], silver: Silver | None, baselines: Report
) -> dict[str, str]:
    """The text of each file that is no table, by its name."""
    sections, of_silver = Sections(facts), silver_section(facts, silver)
    documents = {CARD: dataset_card(facts, sections, notes, of_layouts, of_silver)}
    documents |= paper_files(facts, sections, notes, [*baselines, *of_silver])
    if facts.links_only:
        documents[MANIFEST] = manifest_text(facts.title, facts.number.name, facts.settings, facts.written)
    return documents


def _summary(folder: Path, facts: Facts, notes: list[str]) -> Release:
    """Count what was released, and add the notes on pairs that are reserved or cannot be rebuilt."""
    corpus, rows = facts.corpus, facts.rows
    if reserved := sum(any(queued.reserved) for queued in corpus.included):
        notes.append(
            Message(
                f"Pairs from pages that reserve text-mining rights: {reserved:,}. To keep them out of every release, ",
                Set("export.leave_out_reserved", True),
                " Or export again, and ",
                Add(leave_out_reserved=True),
            )
        )
    if corpus.sizes["reserved"] and facts.settings.export.leave_out_reserved:
        notes.append(TO_USE_RESERVED)
    if unlinked := facts.unlinked:
        notes.append(
            f"Pairs that no one can rebuild from this release: {unlinked.total():,} of {len(rows):,} "
            f"({counted(unlinked)}). The columns unlinked1 and unlinked2 mark them."
        )
    labels = label_counts(rows)
    sizes = Counter(row["split"] for row in rows)
    return Release(
        folder=folder,
        pairs=len(rows),
        paraphrases=labels[1],
        non_paraphrases=labels[0],
        debatable=labels[None],
        adjudicated=sum(row["adjudicated"] for row in rows),
        unfinished=corpus.sizes["unfinished"],
        flagged=corpus.sizes["flagged"],
        dropped=corpus.sizes["dropped"],
        splits={split: sizes[split] for split in SPLITS if sizes[split]},
        notes=notes,
        version=facts.number.name,
        outlets_left_out=corpus.sizes["outlet"],
        reserved_left_out=corpus.sizes["reserved"],
        reserved=reserved,
        unlinked=dict(unlinked),
        silver=len(facts.written.silver),
    )


def _store(store: Store, corpus: Corpus, splits: Splits, number: NumberedRelease, is_restart: bool) -> None:
    """Store the release number, and the split of each pair that is released for the first time since a fresh start."""
    with store.writing() as connection:
        store_release_number(connection, number)
        if is_restart:
            connection.execute(pairs.update().where(pairs.c.split.is_not(None)).values(split=None))
    changes = [
        {"pair": queued.stored.name, "split": split}
        for queued, split in zip(corpus.included, splits.split, strict=True)
        if is_restart or not queued.stored.split
    ]
    for batch in batched(changes, _SPLITS_A_TRANSACTION):
        with store.writing() as connection:
            connection.execute(pairs.update().where(pairs.c.name == sa.bindparam("pair")), batch)
