"""Crawling sites, and removing articles."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from paraloom.actions.declaring import Done, OpenProject, Option, action, argument, as_status_advises
from paraloom_core.files import AnyPath
from paraloom_core.remedies import Message, Run
from paraloom_core.reports.parts import Grid, Report, counted

if TYPE_CHECKING:
    from paraloom_crawler.crawl import CrawlReport, Preview
    from paraloom_crawler.ingest.reextracting import Reextraction
    from paraloom_crawler.ingest.removing import Removal

_LINKS_SHOWN = 15
_ARTICLES_SHOWN = 20
_TITLE_WIDTH = 70


def _crawl_summary(done: Done[CrawlReport]) -> Report:
    sites = done.result.sites
    rows = [
        [site.site, f"{site.found:,}", f"{site.stored:,}", counted(site.skipped, "\n"), counted(site.failed, "\n")]
        for site in sites
    ]
    return [
        Grid(["Site", "Found", "Stored", "Skipped", "Failed"], rows, figures=(1, 2)),
        *(Message(f"{site.site}: ", site.hint) for site in sites if site.hint),
        f"New articles: {done.result.stored:,}, of which copies of another: {sum(site.copies for site in sites):,}.",
        *done.result.notes,
    ]


@action(
    "crawl",
    _crawl_summary,
    {
        "urls": argument("[URL]...", list[str]),
        "sites_file": Option("Also the addresses in this file.", Path, flag="sites"),
        "directory": Option("Also the sites that this page links to.", str, metavar="URL"),
        "delay": Option("Seconds between two requests to one site.", float, metavar="S"),
        "max_pages": Option("Pages to try on each site.", int),
        "sections": Option("Keep only this section.", list[str], flag="section", metavar="WORD"),
        "since": Option("Leave out articles from before this day.", datetime.date),
        "until": Option("Leave out articles from after this day.", datetime.date),
        "any_language": Option(
            "Keep articles in other languages, in later crawls of these sites too.",
            label="Keep articles in any language",
        ),
    },
    next_step=as_status_advises,
)
def crawl(
    project: OpenProject,
    *urls: str,
    sites_file: AnyPath | None = None,
    directory: str | None = None,
    delay: float | None = None,
    max_pages: int | None = None,
    sections: Sequence[str] | None = None,
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    any_language: bool = False,
    allow_private: bool = True,
) -> CrawlReport:
    """Fetch new articles from home pages, feeds or sitemaps.

    Addresses are remembered: with none, all that were given before are crawled. The pace, sections and dates that you
    give here hold for this run only.
    """
    from paraloom_core.settings import overridden
    from paraloom_crawler.crawl import crawl, given_sites

    workspace = project.workspace
    settings = overridden(
        workspace.settings.crawl, delay=delay, max_pages=max_pages, sections=sections, since=since, until=until
    )
    given = given_sites(urls, Path(sites_file) if sites_file else None, directory, settings, allow_private)
    return crawl(workspace, given, settings, any_language, project.progress)


@action(
    "sites",
    lambda done: [*done.result] or [Message("No site is listed. To add one, ", Run("crawl", "URL"))],
    {"forget": Option("Stop crawling this site. Its articles stay.", list[str], metavar="URL")},
)
def sites(project: OpenProject, *, forget: Sequence[str] = ()) -> list[str]:
    """List the addresses that crawl remembers."""
    from paraloom_crawler.crawl_state import forget_sites, listed_sites

    if forget:
        forget_sites(project.workspace.store, forget)
    return list(listed_sites(project.workspace.store))


def _preview_summary(done: Done[Preview]) -> Report:
    page = done.result
    if page.kind != "article":
        more = [f"  and {len(page.links) - _LINKS_SHOWN:,} more"] if len(page.links) > _LINKS_SHOWN else []
        return [
            f"{page.url}: {page.kind}. Feeds, sitemaps and likely articles that it links to: {len(page.links):,}.",
            *(f"  {link}" for link in page.links[:_LINKS_SHOWN]),
            *more,
        ]
    facts = {"Title": page.title, "Date": page.date, "Section": page.section, "Lead": page.lead}
    outcome = f"A crawl would leave it out: {page.left_out}." if page.left_out else "A crawl would keep it."
    return [
        f"{page.url}: article. {outcome}",
        *(f"{name}: {value or 'none found'}" for name, value in facts.items()),
        Grid(["", "Sentence"], [[str(index), text] for index, text in enumerate(page.sentences, 1)], figures=(0,)),
    ]


@action(
    "preview",
    _preview_summary,
    {"url": argument("URL"), "any_language": Option("Keep an article in another language.")},
)
def preview(project: OpenProject, url: str, *, any_language: bool = False, allow_private: bool = True) -> Preview:
    """Show what one address would yield, and store nothing."""
    from paraloom_crawler.crawl import preview

    project.progress("Fetching the page", 0, None)
    return preview(project.workspace, url, any_language, allow_private)


def _reextraction_summary(done: Done[Reextraction]) -> Report:
    read = done.result
    lines: Report = [f"Pages read again: {read.pages:,}. Articles changed: {read.changed:,}."]
    if read.in_use:
        lines.append(f"Left as they were, because they have a sentence in the rating queue: {read.in_use:,}.")
    if read.unreadable:
        lines.append(f"Left as they were, because they would now yield no article: {read.unreadable:,}.")
    return lines


@action("reextract", _reextraction_summary, next_step=as_status_advises)
def reextract(project: OpenProject) -> Reextraction:
    """Read the stored pages again with no network, as after a change of selectors."""
    from paraloom_crawler.ingest.reextracting import reextract

    return reextract(project.workspace, project.progress)


def _removal_summary(done: Done[Removal]) -> Report:
    removal = done.result
    size = len(removal.articles)
    if done.options["undo"]:
        return [f"Articles that may come back: {size:,}. Import their files or crawl their sites again."]
    if done.options["dry_run"]:
        return _removal_plan(removal)
    lines: Report = [f"Articles removed: {size:,}. No import or crawl will bring them back."]
    lines += (f"No longer crawled: {url}" for url in removal.sites)
    if removal.queued_sentences:
        lines.append(
            f"Sentences kept because their pairs are in the rating queue: {removal.queued_sentences:,}. "
            "Those pairs keep their ratings, context, source and story, and will be released."
        )
    if removal.copies_kept:
        kept = f"Copies kept because you did not name them: {removal.copies_kept:,}. "
        lines.append(Message(kept, "To find them, ", Run("remove", containing="WORDS")))
    return lines


def _removal_plan(plan: Removal) -> Report:
    rows = [
        [str(article.id), article.outlet or "", _shortened(article.title or article.url or "")]
        for article in plan.articles[:_ARTICLES_SHOWN]
    ]
    more = f", of which the first {len(rows)} are listed" if len(plan.articles) > len(rows) else ""
    return [
        Grid(["Id", "Outlet", "Title"], rows, figures=(0,)),
        f"Articles to remove: {len(plan.articles):,}{more}.",
        *(f"Site to stop crawling: {url}" for url in plan.sites),
    ]


def _shortened(title: str) -> str:
    return title if len(title) <= _TITLE_WIDTH else title[:_TITLE_WIDTH] + "…"


@action(
    "remove",
    _removal_summary,
    {
        "articles": argument("[ID|URL]...", list[str]),
        "outlets": Option(
            "Remove all this outlet's articles, and forget its site.", list[str], flag="outlet", metavar="NAME"
        ),
        "containing": Option("Only the articles that have these words, in this order.", str, metavar="WORDS"),
        "undo": Option("Let the next import or crawl bring removed articles back."),
    },
    question=lambda options: None if options["undo"] else "Remove them?",
    next_step=as_status_advises,
)
def remove(
    project: OpenProject,
    *articles: int | str,
    outlets: Sequence[str] = (),
    containing: str | None = None,
    undo: bool = False,
    dry_run: bool = False,
) -> Removal:
    """Remove articles by id or address, by outlet, or by their words.

    Pairs in the rating queue stay as they are, with their ratings.
    """
    from paraloom_crawler.ingest.removing import Choice, allow_again, remove_articles

    choice = Choice(articles, [outlets] if isinstance(outlets, str) else outlets, containing)
    if undo:
        return allow_again(project.workspace, choice, dry_run)
    return remove_articles(project.workspace, choice, dry_run, project.progress)
