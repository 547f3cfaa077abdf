"""Results of the stages, in words and tables."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from paraloom_core.reports import Grid, Report

if TYPE_CHECKING:
    from paraloom.status import Status
    from paraloom_align.explaining import Explanation
    from paraloom_align.funnel import PairReport
    from paraloom_align.selection import SelectReport
    from paraloom_annotate.importing import PairImport
    from paraloom_annotate.people import RaterReport
    from paraloom_crawler.crawl import CrawlReport
    from paraloom_crawler.importing import ArticleImport
    from paraloom_crawler.preview import Preview
    from paraloom_crawler.reextracting import Reextraction

_BAR_WIDTH = 30
_LINKS_SHOWN = 15
_FILES_SHOWN = 10


def _counts(header: str, rows: list[tuple[str, int]]) -> Grid:
    return Grid([header, "Count"], [[name, f"{size:,}"] for name, size in rows], figures=(1,))


def _reasons(reasons: Counter[str], joint: str = ", ") -> str:
    return joint.join(f"{times:,} {reason}" for reason, times in reasons.most_common())


def of_status(status: Status) -> Report:
    funnel = [
        ("Sites", status.sites),
        ("Articles", status.articles),
        ("Sentences", status.sentences),
        ("Candidate pairs", status.candidates),
        ("Pairs in the rating queue", status.pairs),
        ("Ratings", status.ratings),
        ("Pairs that need no more ratings", status.finished_pairs),
        ("Pairs exported", status.exported_pairs),
    ]
    raters = [Grid(["Rater", "Ratings"], [[name, f"{done:,}"] for name, done in status.raters.items()], figures=(1,))]
    return [
        _counts(f"Language: {status.language}", funnel),
        *(raters if status.raters else []),
        *status.notes,
        status.why,
    ]


def of_raters(raters: list[RaterReport]) -> Report:
    if not raters:
        return ["There are no raters yet. Run: paraloom invite NAME..."]
    rows = []
    for rater in raters:
        state = {
            "excluded": rater.excluded,
            "no link": not rater.has_link,
            f"panel {rater.panel}": rater.panel,
            f"cap {rater.cap}": rater.cap,
            f"{rater.not_counted:,} not counted": rater.not_counted,
        }
        results = (rater.practice, rater.checks, rater.repeats)
        rows.append(
            [
                rater.name,
                f"{rater.ratings:,}",
                "" if rater.seconds is None else f"{rater.seconds:g}",
                "" if rater.bias is None else f"{rater.bias:+.2f}",
                *(f"{result.right}/{result.asked}" if result.asked else "" for result in results),
                ", ".join(name for name, holds in state.items() if holds),
            ]
        )
    header = ["Rater", "Ratings", "Seconds", "Bias", "Practice", "Checks", "Repeats", ""]
    legend = "Seconds: the median for a pair. Bias: against the others' mean. The rest: answers within one point."
    return [Grid(header, rows, figures=(1, 2, 3, 4, 5, 6)), legend]


def of_crawl(crawl: CrawlReport) -> Report:
    rows = [
        [
            site.site,
            f"{site.found:,}",
            f"{site.stored:,}",
            _reasons(site.skipped, "\n"),
            _reasons(site.failed, "\n"),
        ]
        for site in crawl.sites
    ]
    return [
        Grid(["Site", "Found", "Stored", "Skipped", "Failed"], rows, figures=(1, 2)),
        *(f"{site.site}: {site.hint}" for site in crawl.sites if site.hint),
        f"New articles: {crawl.stored:,}, of which copies of another: {sum(site.copies for site in crawl.sites):,}.",
        *crawl.notes,
    ]


def of_preview(page: Preview) -> Report:
    if page.kind != "article":
        more = [f"  and {len(page.links) - _LINKS_SHOWN:,} more"] if len(page.links) > _LINKS_SHOWN else []
        shown = [f"  {link}" for link in page.links[:_LINKS_SHOWN]]
        return [
            f"{page.url}: {page.kind}. Feeds, sitemaps and likely articles that it links to: {len(page.links):,}.",
            *shown,
            *more,
        ]
    facts = {"Title": page.title, "Date": page.date, "Section": page.section, "Lead": page.lead}
    verdict = f"A crawl would leave it out: {page.left_out}." if page.left_out else "A crawl would keep it."
    return [
        f"{page.url}: article. {verdict}",
        *(f"{name}: {value or 'none found'}" for name, value in facts.items()),
        Grid(["", "Sentence"], [[str(place), text] for place, text in enumerate(page.sentences, 1)], figures=(0,)),
    ]


def of_reextraction(done: Reextraction) -> Report:
    kept = {"have a sentence in the rating queue": done.in_use, "would now yield no article": done.unreadable}
    return [
        f"Pages read again: {done.pages:,}. Articles changed: {done.changed:,}.",
        *(f"Left as they were, because they {reason}: {times:,}." for reason, times in kept.items() if times),
    ]


def of_article_import(done: ArticleImport) -> Report:
    skipped = [f"Skipped: {_reasons(done.skipped)}."] if done.skipped else []
    return [
        *(f"Read {columns}" for columns in done.columns[:_FILES_SHOWN]),
        f"New articles: {done.added:,}, of which copies of another: {done.copies:,}.",
        *skipped,
    ]


def of_pair_import(done: PairImport) -> Report:
    report: Report = [f"Read {columns}" for columns in done.columns]
    report.append(f"New pairs: {done.pairs_added:,}. Already there: {done.pairs_known:,}.")
    if done.ratings_added or done.ratings_known or done.ratings_replaced:
        replaced = f" Replaced: {done.ratings_replaced:,}." if done.ratings_replaced else ""
        report.append(f"New ratings: {done.ratings_added:,}. Already there: {done.ratings_known:,}.{replaced}")
    return report + list(done.notes)


def of_pairing(run: PairReport) -> Report:
    rows = [["New articles", "", f"{run.articles:,}"]]

    def steps(start: str, left: int, losses: dict[str, int]) -> None:
        rows.append([start, "", f"{left:,}"])
        for reason, lost in losses.items():
            left -= lost
            rows.append([f"  {reason}", f"{lost:,}" if lost >= 0 else f"+{-lost:,}", f"{left:,}"])

    steps(
        "Their sentences",
        run.sentences,
        {"too short": run.too_short, "too long": run.too_long, "repeats of an earlier one": run.repeated}
        | ({"already selected": run.already_selected} if run.already_selected else {}),
    )
    steps(
        "Possible pairs, close enough in date",
        run.possible_pairs,
        {
            "lengths differ too much": run.lengths_differ,
            "too few shared words": run.too_few_shared,
            "from one article": run.same_article,
            "from one outlet": run.same_outlet,
            "near copies": run.near_copies,
            **({"taken back, as alike in spelling": -run.neighbours} if run.neighbours else {}),
            "a sentence has a better partner": run.has_better_partner,
        },
    )
    funnel = [Grid(["Step", "Dropped", "Left"], rows, figures=(1, 2))] if run.articles else []
    return [*funnel, f"New candidate pairs: {run.added:,}. In all: {run.candidates:,}.", *run.notes]


def of_explanation(pair: Explanation) -> Report:
    words = {
        "Words of the first": pair.words1,
        "Words of the second": pair.words2,
        "Shared content words": pair.shared_content_words,
        "Shared stop words": pair.shared_stop_words,
    }
    rows = [[each.rule, each.needs, each.found, "passes" if each.passes else "fails"] for each in pair.verdicts]
    return [
        *(f"{name}: {' · '.join(found) or 'none'}" for name, found in words.items()),
        Grid(["Rule", "Needs", "Found", "Verdict"], rows),
        f"The pair {'passes' if pair.passes else 'fails'} the rules. Its similarity is {pair.similarity:.2f}.",
        *([f"select would leave it out: {', '.join(pair.junk)}."] if pair.junk else []),
        *pair.notes,
    ]


def of_selection(done: SelectReport) -> Report:
    most = max(band.selected for band in done.bands) or 1
    rows = [
        [
            f"{band.low:.2f} to {band.high:.2f}",
            f"{band.candidates:,}",
            f"{band.selected:,}",
            "█" * -(-_BAR_WIDTH * band.selected // most),
        ]
        for band in done.bands
    ]
    report: Report = [Grid(["Similarity", "Candidates", "Selected", ""], rows, figures=(1, 2))]
    if done.left_out:
        report.append(f"Drawn but left out: {_reasons(done.left_out)}.")
    report.append(
        f"Selected: {done.selected:,} ({done.strategy}, seed {done.seed}). Pairs in the queue: {done.queue:,}."
    )
    return report + list(done.notes)
