"""The card's account of where the released pairs came from: their sources, their pairing, and raters' rewrites."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from paraloom_align.descriptions import DRAWN_BY, FOUND_IN_VERSIONS
from paraloom_core.reports.parts import Grid, Heading, Report, counted
from paraloom_core.settings import PairingSettings
from paraloom_core.store.pair_queue import NOT_DROPPED
from paraloom_core.store.pairing_runs import PairingRun, read_pairing_state
from paraloom_core.store.queries import count
from paraloom_core.store.schema import IMPORTED, articles, candidates, pairs, raters, rejected
from paraloom_core.store.stored_texts import count_sentences
from paraloom_core.tables.writing import Row
from paraloom_export.columns import SIDES
from paraloom_export.documents.facts import TOOK_BACK
from paraloom_export.documents.origins import BY_HAND, ELSEWHERE, UNRECORDED, Origin, made_up_outlets
from paraloom_export.documents.phrasing import some, span, were
from paraloom_export.included_pairs import Corpus

_LEFT_OUT = {
    "unfinished": "Short of ratings",
    "flagged": "Flagged by a rater",
    "dropped": "Dropped by the owner",
    "outlet": "From outlets that the owner named",
    "reserved": "From pages that reserve text-mining rights",
}
_SOURCE_KINDS = {False: "the project's articles", True: "versions of a text, whose outlet is given as set/version"}

_ASKED = {"same": "say the same in other words", "changed": "keep most words, and change the meaning"}


def sources(connection: sa.Connection, corpus: Corpus) -> Report:
    """Say whose the sentences are, as far as that is known, and count them by kind of source."""
    sides = [(queued.stored._mapping, side) for queued in corpus.included for side in SIDES]
    known = [(stored, side) for stored, side in sides if stored[f"has_article{side}"]]
    outlets = Counter(stored[f"outlet{side}"] for stored, side in known)
    report: Report = []
    if known:
        is_published = not outlets.keys() & set(made_up_outlets(connection))
        rights = " The rights to them stay with their authors or publishers." if is_published else ""
        kinds = Counter(_SOURCE_KINDS[stored[f"is_version{side}"]] for stored, side in known)
        counts = (f"Sentences from {kind}: {size:,} of {len(sides):,}." for kind, size in sorted(kinds.items()))
        report.append(" ".join(counts) + rights)
    of_rewrites = Counter(side for stored, side in sides if stored["author"] and not stored[f"has_article{side}"])
    if of_rewrites["1"]:
        report.append(
            "Sentences from a file that the owner gave for rewriting, with no record of where they are from or whose "
            f"they are: {of_rewrites['1']:,} of {len(sides):,}."
        )
    if of_rewrites["2"]:
        report.append(
            f"Sentences that raters wrote: {of_rewrites['2']:,} of {len(sides):,}. Each is derived from sentence 1 "
            "of its pair, and may repeat much of it."
        )
    if unknown := len(sides) - len(known) - of_rewrites.total():
        has_columns = any(stored["further"] for stored, side in sides if not stored[f"has_article{side}"])
        beyond = " beyond their files' columns" if has_columns else ""
        report.append(
            f"Sentences that were imported in pairs, with no record{beyond} of where they are from or whose they are: "
            f"{unknown:,} of {len(sides):,}."
        )
    if mended := sum(sum(queued.mended) for queued in corpus.included):
        report.append(
            f"The owner edited {mended:,} of the sentences before they were rated, so their source words them "
            "otherwise. The columns mended1 and mended2 mark them."
        )
    if dates := [stored[f"date{side}"] for stored, side in known if stored[f"date{side}"]]:
        undated = f" Sentences from undated articles: {len(known) - len(dates):,}." if len(dates) < len(known) else ""
        report.append(f"Dates of the articles: {span(min(dates), max(dates))}.{undated}")
    parts = Counter(stored[f"part{side}"] for stored, side in known)
    if parts["title"] or parts["lead"]:
        report.append(
            f"Sentences in titles: {parts['title']:,}. In leads: {parts['lead']:,}. In bodies: {parts['body']:,}. "
            "Where an article marks no lead, its first sentence is taken for it."
        )
    return report + _reservations(corpus)


def _reservations(corpus: Corpus) -> list[str]:
    """Count the sentences whose page reserved text-mining rights, of those whose page was seen."""
    signs = [signs for queued in corpus.included for signs in queued.reserved]
    if not (seen := [each for each in signs if each is not None]):
        return []
    by_sign = Counter(sign for each in seen for sign in each.split())
    detail = f" ({counted(by_sign)})" if by_sign else ""
    unseen = f" Sentences whose page was not seen: {len(signs) - len(seen):,}." if len(seen) < len(signs) else ""
    return [
        f"Sentences whose page reserved text-mining rights when it was collected: {sum(map(bool, seen)):,} of "
        f"{len(seen):,}{detail}.{unseen} This goes by each page's tags, and by its headers where they were recorded. "
        "A site's terms of use and its tdmrep.json were not read."
    ]


def choosing(connection: sa.Connection, corpus: Corpus, origins: Sequence[Origin]) -> Report:
    """Trace the pairs from articles to release: the count at each step, the pairing rules, and the sampling."""
    chosen = Counter(queued.stored.drawn_by for queued in corpus.included)
    imported, written = pairs.c.drawn_by == "import", pairs.c.drawn_by == "written"
    steps: dict[str, int] = {}
    if chosen.keys() != {"import"}:
        steps["Articles"] = count(connection, articles, articles.c.stage != IMPORTED, ~articles.c.is_version)
        sets = sa.select(articles.c.given_story).where(articles.c.is_version).distinct()
        steps["Texts or parts of a text, each in several versions"] = count(connection, sets.subquery())
        steps["Sentences"] = count_sentences(connection)
        steps["Candidate pairs"] = count(connection, candidates)
        steps["Candidates dropped by the owner"] = count(connection, rejected)
    steps["Pairs chosen for rating"] = count(connection, pairs, ~imported, ~written)
    steps["Pairs written by raters"] = count(connection, pairs, written)
    steps["Pairs imported for rating"] = count(connection, pairs, imported)
    steps |= {f"{reason}, left out": corpus.sizes[status] for status, reason in _LEFT_OUT.items()}
    steps["Pairs in this release"] = len(corpus.included)
    funnel = [[step, f"{size:,}"] for step, size in steps.items() if size]
    ways = [[how, f"{size:,}", DRAWN_BY.get(how, "")] for how, size in sorted(chosen.items())]
    return [
        Grid(["Step", "Count"], funnel, (1,), "What the project held at this export."),
        *_pairing(connection, origins),
        Grid(["drawn_by", "Pairs", "Meaning"], ways, (1,)),
    ]


def _pairing(connection: sa.Connection, origins: Sequence[Origin]) -> list[str]:
    """Describe each set of rules that found some of the pairs, and under it each route."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for origin in origins:
        if origin.run:
            found[_conditions(origin.run)][_route(origin.run, origin.way)] += 1
    ways = Counter(origin.way for origin in origins)
    paragraphs = []
    for conditions, by_route in found.items():
        paragraphs.append(f"{were(by_route.total())} found under {conditions}")
        paragraphs += [f"Of these, {size:,} came from {route}" for route, size in by_route.most_common()]
    paragraphs += [f"{were(ways[way])} found {how}" for way, how in FOUND_IN_VERSIONS.items() if ways[way]]
    if elsewhere := ways[ELSEWHERE]:
        paragraphs.append(f"{were(elsewhere)} made elsewhere and imported as candidates. No pairing rule applied.")
    if by_hand := ways[BY_HAND]:
        paragraphs.append(f"{were(by_hand)} put together by the owner, and need not meet any rules.")
    if unrecorded := ways[UNRECORDED]:
        paragraphs.append(f"{were(unrecorded)} found before the project kept a record of each pair's rules.")
        pairing = read_pairing_state(connection)
        if not pairing.runs and (last := pairing.last_run):
            paragraphs.append(f"Earlier pairing runs may have differed, but the last one used {_conditions(last)}")
            paragraphs += [f"It included {_route(last, route)}" for route in last.routes]
    return paragraphs


def _conditions(run: PairingRun) -> str:
    """Word the conditions of a run that hold on every route."""
    rules = run.settings
    parts = [
        f"the {run.rules} rules.",
        f"A sentence has {rules.min_words} to {rules.max_words} words.",
        f"Dated articles are at most {some(rules.window_days, 'day')} apart.",
    ]
    if (paired := rules.parts) != "all":
        parts.append(f"Only {paired.replace('-', ' ')} were paired.")
    if not rules.same_outlet:
        parts.append("Two sentences known to be from one outlet were not paired.")
    if not run.keep_all:
        parts.append("Near copies were dropped, and each sentence was given one partner.")
    return " ".join(parts)


def _route(run: PairingRun, route: str) -> str:
    """Word one route of a run, with its thresholds."""
    rules = run.settings
    if route == "rules":
        return " ".join(["the search by shared words.", *_word_rules(rules, len(run.stop_words))])
    where = "within each story" if route == "story" else "among all articles"
    return (
        f"the search for nearest neighbours {where}. Whatever words a pair shares, its character n-gram cosine is "
        f"at least {rules.min_closeness:g}."
    )


def _word_rules(rules: PairingSettings, stop_words: int) -> list[str]:
    parts = [f"A pair shares at least {rules.min_shared} distinct words."]
    if rules.min_shared_content:
        parts.append(f"At least {rules.min_shared_content} of them are not among {stop_words:,} stop words.")
    if rules.min_jaccard:
        parts.append(f"At least {rules.min_jaccard:.1%} of the distinct words are shared.")
    parts.append(f"The lengths differ by at most {rules.max_length_gap} words.")
    if rules.min_length_ratio:
        parts.append(f"The shorter sentence is at least {rules.min_length_ratio:.1%} as long as the other.")
    return parts


def rewriting(connection: sa.Connection, rows: Sequence[Row]) -> Report:
    """Describe the pairs whose second sentence a rater wrote. The promise about splits is checked on the rows."""
    if not (written := [row for row in rows if row["author"]]):
        return []
    splits_of = defaultdict(set)
    for row in written:
        splits_of[row["sentence1"]].add(row["split"])
    crossing = sum(len(splits) > 1 for splits in splits_of.values())
    of_splits = "All rewrites of a sentence are in one split."
    if crossing:
        of_splits = f"Sentences with rewrites in more than one split: {crossing:,}."
    report: Report = [
        Heading("Rewriting"),
        f"Pairs in which a rater wrote sentence 2 as a rewrite of sentence 1: {len(written):,}. Sentences that were "
        f"rewritten: {len(splits_of):,}. Writers: {len({row['author'] for row in written}):,}.",
        "The column author has the writer's pseudonym, which is theirs in ratings.jsonl too, and rewrite has the kind "
        "that was asked for. No one rated their own rewrite, and raters were not shown its kind or its author. The "
        "label comes from the ratings, not from the kind.",
        of_splits,
        _labels_by_kind(written),
    ]
    with_authors = pairs.join(raters, raters.c.id == pairs.c.author_id)
    for whom, which in (
        ("raters whom the owner excluded", raters.c.excluded & ~TOOK_BACK),
        ("people who took them back or were erased", TOOK_BACK),
    ):
        if dropped := count(connection, with_authors, which, ~NOT_DROPPED):
            report.append(f"Rewrites by {whom}, counted above as dropped: {dropped:,}.")
    return report


def _labels_by_kind(written: Sequence[Row]) -> Grid:
    cells = []
    for kind, asked in _ASKED.items():
        if labels := Counter(row["label"] for row in written if row["rewrite"] == kind):
            cells.append([kind, asked, *(f"{labels[label]:,}" for label in (1, 0, None))])
    return Grid(["rewrite", "Asked to", "Paraphrases", "Not paraphrases", "Debatable"], cells, (2, 3, 4))
