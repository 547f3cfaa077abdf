"""The dataset card: README.md."""

from statistics import fmean

from paraloom_core import __version__
from paraloom_core.files import read_text
from paraloom_core.reports.parts import Grid, Heading, Report, counted
from paraloom_core.reports.rendering import markdown
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace
from paraloom_export.documents.facts import SIMPLE_MAJORITY, Facts
from paraloom_export.documents.front_matter import configurations, front_matter
from paraloom_export.documents.origins import made_up_note
from paraloom_export.documents.paper import Sections, licence_line
from paraloom_export.documents.phrasing import span
from paraloom_export.documents.provenance import choosing, rewriting, sources
from paraloom_export.documents.references import citation, citation_in_words
from paraloom_export.documents.versions import versions_in_words
from paraloom_export.formats import SILVER_FILE
from paraloom_export.links_only.withholding import UNLINKED, unlinked_pairs
from paraloom_export.silver import Silver

_AS_OF_NOW = "This is their text at the time of this export; earlier versions are not kept."
_WITHHELD = "A links-only release leaves their text out, since its examples may quote the sources."


def dataset_card(facts: Facts, sections: Sections, notes: list[str], of_layouts: list[str], of_silver: Report) -> str:
    """The text of the card. `notes` go at its top, and `of_layouts` where it describes the files."""
    settings, connection, corpus, rows = facts.settings, facts.connection, facts.corpus, facts.rows
    report: Report = [
        f"{len(rows):,} sentence pairs, rated from {facts.scale}. Version {facts.number.name}, exported by Paraloom "
        f"{__version__}, seed {settings.seed}.",
        *made_up_note(connection, rows),
        *notes,
        settings.export.credit,
        f"{licence_line(facts)} For the sentences, see Sources.",
        *_rebuilding(facts),
        Heading("Methods"),
        sections.methods,
        Heading("Labels"),
        *_label_rule(facts),
        *sections.stopping,
        Heading("Splits"),
        *_split_rule(facts),
        sections.by_split,
        *sections.text,
        *sections.scores,
        Heading("Files"),
        *_files(facts, of_layouts),
        Heading("Sources"),
        *sources(connection, corpus),
        *sections.by_source,
        Heading("How the pairs were chosen"),
        *facts.unit.in_report(choosing(connection, corpus, facts.origins)),
        *rewriting(connection, rows),
        Heading("Rating"),
        *facts.campaign.report(),
        *sections.agreement,
        *sections.overlap,
        *of_silver,
        *sections.statement,
        *sections.limits,
        *sections.changes,
        *sections.references,
        Heading("Citation"),
        citation_in_words(facts),
    ]
    header = front_matter(facts.title, settings.language, settings.export.licence, facts.written)
    return f"{header}\n{markdown(facts.title, report)}\n```bibtex\n{citation(facts)}```\n\n{_guidelines(facts)}"


def _rebuilding(facts: Facts) -> Report:
    """Say how to get the sentences of a links-only release, and which pairs cannot be rebuilt."""
    if not facts.links_only:
        return []
    report: Report = [
        Heading("Getting the sentences"),
        "This release is links-only: it has each sentence's source and fingerprint, and not its text.",
    ]
    if facts.has_addresses or not facts.versions:
        report.append(
            "With Paraloom installed, the command “paraloom rebuild THIS_FOLDER NEW_FOLDER” fetches the pages, checks "
            "each sentence against its fingerprint, and reports what has changed or gone. With --warc FILE it reads "
            "archives instead."
        )
    if facts.versions:
        report.append(
            f"For the sentences from {versions_in_words(facts.versions)}, you need your own copy, in the same edition. "
            "With Paraloom installed, “paraloom rebuild THIS_FOLDER NEW_FOLDER --text PATH” finds them in it by their "
            "fingerprints, and lists any that it lacks. Give --text once for each file or folder."
        )
    if not (unlinked := facts.unlinked):
        return report
    caption = (
        f"Pairs that cannot be rebuilt: {unlinked.total():,} of {len(facts.rows):,}. The columns unlinked1 and "
        "unlinked2 mark them. They count in every figure here."
    )
    reasons = [[reason, f"{unlinked[reason]:,}", why] for reason, why in UNLINKED.items() if unlinked[reason]]
    return [*report, Grid(["unlinked", "Pairs", "Why one of their sentences cannot"], reasons, (1,), caption)]


def _label_rule(facts: Facts) -> list[str]:
    """Say how ratings became labels, and count the exceptions."""
    policy, rows = facts.policy, facts.rows
    sizes = [row["ratings"] for row in rows]
    needed = "most votes" if policy.majority == SIMPLE_MAJORITY else f"at least {policy.majority:.0%} of the votes"
    exceptions = {
        "Pairs whose label is the owner's decision instead (adjudicated)": sum(row["adjudicated"] for row in rows),
        "Pairs that still lack ratings, so that their label may change": sum(not row["finished"] for row in rows),
        "Pairs that a rater has flagged and the owner has not looked at": sum(row["flagged"] for row in rows),
    }
    return [
        f"Ratings a pair: {span(min(sizes), max(sizes))}. The score is their mean. {facts.yes_vote}. "
        f"The label is the side with {needed}, and any other pair is debatable.",
        *(f"{text}: {size:,}." for text, size in exceptions.items() if size),
    ]


def _split_rule(facts: Facts) -> list[str]:
    """Say how the splits were made, promising only what was checked."""
    checks, size = facts.splits, len(facts.rows)
    parts = ["Splits are stratified by label as far as linked pairs allow. A released pair keeps its split."]
    if checks.given:
        parts[0] = f"Pairs in the split that an imported file gave them: {checks.given:,} of {size:,}."
        if checks.given < size:
            parts.append("The others are stratified by label as far as linked pairs allow.")
        parts.append("A released pair keeps its split.")
    if checks.shared_sentences:
        parts.append(f"Groups of pairs that share sentences and yet lie in two splits: {checks.shared_sentences:,}.")
    else:
        parts.append("No sentence is in two splits.")
    if checks.shared_stories:
        parts.append(
            f"Known stories with pairs in more than one split: {checks.shared_stories:,} of {checks.stories:,}."
        )
    elif checks.stories:
        parts.append("No known story is in two splits.")
    paragraphs = [" ".join(parts), *facts.number.fresh_start()]
    kinds = {queued.stored.is_version1 for queued in facts.corpus.included if queued.pair.stories}
    if kinds - {True}:
        paragraphs.append("A story is a group of articles or pairs, as a file named it or as Paraloom estimated it.")
    if True in kinds:
        paragraphs.append(
            "The versions of one text, or of one part of it, are a set and count as one story. A pair with sentences "
            "from two sets links both."
        )
    if checks.without_story:
        paragraphs.append(
            f"Pairs with no known story, whose event may also be in another split: {checks.without_story:,}."
        )
    return paragraphs


def _files(facts: Facts, of_layouts: list[str]) -> Report:
    """Describe the files and their columns."""
    opened = configurations(facts.written)
    binary = " binary/ holds those that are not debatable." if "binary" in opened else ""
    sample = " Measure agreement only on its rows where in_sample is true." if facts.corpus.is_sampling else ""
    names = ", ".join(f'"{name}"' for name in opened)
    return [
        f"corpus.jsonl holds every pair, and graded/ the same by split.{binary} ratings.jsonl has each rating behind "
        f"them, under a pseudonym.{sample} paper/ has this card's tables as LaTeX, Markdown and HTML, and its "
        "references as BibTeX. SHA256SUMS has the checksums of the release's files.",
        *of_layouts,
        f"The datasets library opens it with load_dataset(FOLDER, NAME), where NAME is one of {names}.",
        Grid(["Column", "Meaning"], [[column.name, column.meaning] for column in facts.written.pair_columns]),
    ]


def silver_section(facts: Facts, silver: Silver | None) -> Report:
    """Describe the mined pairs: their number, their making, their word overlap and their precision."""
    if not (silver and silver.stored):
        return []
    mining, tokenizer = silver.mining, Tokenizer(facts.workspace.language)
    overlap = fmean(tokenizer.overlap(row.sentence1, row.sentence2) for row in silver.stored)
    overlaps = [f"Their mean word overlap (Jaccard) is {overlap:.2f}."]
    if of_rated := [own for own, row in zip(facts.overlaps, facts.rows, strict=True) if row["label"] == 1]:
        overlaps.append(f"That of the rated paraphrases is {fmean(of_rated):.2f}.")
    left_out = f" Mined pairs that were left out: {counted(silver.left_out)}." if silver.left_out else ""
    earlier = f" Sets that were mined before this one: {mining.number - 1:,}." if mining.number > 1 else ""
    report: Report = [
        Heading("Silver pairs"),
        f"{SILVER_FILE} holds {len(silver.stored):,} further pairs, for training. No one rated them, and the figures "
        "of the corpus do not include them. They share no sentence or known story with dev or test.",
        f"Paraloom's estimate was fitted to {len(mining.learnt_from):,} rated pairs outside dev and test. It gives "
        "each pair its probability. The likeliest paraphrases were kept, less junk, copies and shared quotations, to "
        f"aim at a precision of {mining.aim:.0%}. Labels of dev and test helped only to say how many to keep. A "
        f"sentence may be in several pairs.{left_out}{earlier}",
        *facts.unit.in_report([" ".join(overlaps)]),
        *silver.audit.in_words(mining.aim),
    ]
    if silver.reserved:
        report.append(f"Silver pairs from pages that reserve text-mining rights: {silver.reserved:,}.")
    if silver.audit.drawn:
        report.append("The drawn pairs are not in that file. Once rated they are in train, with drawn_by set to audit.")
    if facts.links_only and (unlinked := unlinked_pairs(facts.written.silver)):
        report.append(f"Silver pairs that cannot be rebuilt: {unlinked.total():,} ({counted(unlinked)}).")
    return report


def _guidelines(facts: Facts) -> str:
    """The card's last section, as Markdown: which ratings followed the guidelines, and their text."""
    ratings = facts.campaign.ratings
    quoted = _quoted_guidelines(facts.workspace) if ratings["app"] else ""
    lines: Report = []
    if ratings["simulated"]:
        lines.append(f"Simulated ratings, which follow no guidelines: {ratings['simulated']:,}.")
    if ratings["import"]:
        lines.append(f"Imported ratings, of whose instructions the project has no record: {ratings['import']:,}.")
    if quoted:
        lines.append(
            f"Ratings given in the app, which shows raters the project's guidelines: {ratings['app']:,}. "
            + (_WITHHELD if facts.links_only else _AS_OF_NOW)
        )
    elif ratings["app"]:
        lines.append("The project had no guidelines at the time of this export.")
    return f"#{markdown('Guidelines', lines)}{'' if facts.links_only else quoted}"


def _quoted_guidelines(workspace: Workspace) -> str:
    """The project's guidelines as a Markdown quotation, in which no HTML takes effect."""
    file = workspace.guidelines_file
    text = read_text(file, workspace.language.code_pages).strip() if file.is_file() else ""
    if not text:
        return ""
    lines = text.replace("<", "&lt;").splitlines()
    return "".join(f"\n> {line}" for line in lines) + "\n"
