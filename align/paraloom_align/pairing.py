"""Pairing: from stored articles to stored candidates."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from paraloom_align.prepare.sentence_features import ensure_key_indexes
from paraloom_align.prepare.splitting import split_articles
from paraloom_align.prepare.stop_list import read_stop_list, refresh_stop_list
from paraloom_align.prepare.story_finding import count_stories, find_stories
from paraloom_align.prepare.two_scripts import mark_transliterated_copies
from paraloom_align.search.date_windows import SentenceReader, are_many, plan_windows
from paraloom_align.search.pair_report import PairReport
from paraloom_align.search.pairing_rules import rules_named, scale_notes
from paraloom_align.search.renewal import renew, store_candidates
from paraloom_align.search.shards import PairingTask, Shard, shard_reader
from paraloom_align.versions.version_source import align_versions
from paraloom_core.concurrency import Workers
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress
from paraloom_core.remedies import Message, Run, Set
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count
from paraloom_core.store.schema import IMPORTED, IS_ARTICLE, articles, candidates
from paraloom_core.store.stored_texts import has_only_versions
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace


def pair(workspace: Workspace, name: str | None, keep_all: bool, workers: Workers, progress: Progress) -> PairReport:
    """Split the new articles and versions, and find candidates among their sentences.

    `name` is that of the rules, or None for those in the settings. A run that is cut short goes on when repeated.
    """
    store, settings = workspace.store, workspace.settings.pairing
    name = name or settings.rules
    rules = rules_named(name, settings, workspace.language.word_scale)
    with store.reading() as connection:
        if not count(connection, articles, IS_ARTICLE):
            if imported := count(connection, candidates, candidates.c.route == IMPORTED):
                note = "There are no articles, and imported candidates need no pairing."
                return PairReport(name, candidates=imported, notes=[note])
            raise ParaloomError(
                "There are no articles yet. ", Run("crawl", "URL"), ", or ", Run("import articles", "PATH")
            )
        has_news = not has_only_versions(connection)
    report = PairReport(name, parts=rules.parts)
    with workspace.alone("pairing"):
        splitting_notes = split_articles(store, workspace.language, workers, progress)
        with ThreadPoolExecutor(1) as background:  # the database builds indexes without the interpreter's lock
            indexing = background.submit(ensure_key_indexes, store)
            if has_news and workspace.language.transliteration:
                indexing.result()
                mark_transliterated_copies(store)
            derived = has_news and refresh_stop_list(workspace)
            indexing.result()
        report.versions = align_versions(store, Tokenizer(workspace.language), progress)
        if has_news:
            reader = shard_reader(store, keep_all, rules.parts)
            find_stories(store, rules.window_days, reader, workers, progress)
            task = PairingTask(name, rules, keep_all, read_stop_list(workspace))
            report.notes += renew(store, task)
            _pair_windows(store, task, reader, workers, report, progress)
            report.notes += _notes(workspace, report, len(task.stop_words), derived)
        elif not report.versions.versions:
            report.notes.append("No version is new since the last run.")
    report.notes += splitting_notes
    report.added += report.versions.aligned + report.versions.nearby
    with store.reading() as connection:
        report.candidates = count(connection, candidates)
        report.stories, report.articles_in_stories = count_stories(connection)
    return report


def _pair_windows(
    store: Store, task: PairingTask, reader: SentenceReader, workers: Workers, report: PairReport, progress: Progress
) -> None:
    """Search the date windows in any order, but store them in theirs, since they compete for sentences."""
    stage = articles.c.stage.concat("")  # out of reach of its index, as `plan_windows` asks
    with store.reading() as connection:
        windows = plan_windows(connection, task.rules.window_days, stage == "split", stage == "paired")
    total = sum(window.articles for window in windows)
    if len(windows) == 1 and not workers.is_cluster:
        task = replace(task, progress=progress)
    progress("Pairing articles", 0, total)
    results = workers.map(task, (Shard(reader.read(window)) for window in windows), are_many(windows))
    for window, (found, funnel) in zip(windows, results, strict=True):
        funnel.added = store_candidates(store, found, task.keep_all)
        with store.writing() as connection:
            connection.execute(articles.update().where(window.new).values(stage="paired"))
        funnel.articles = window.articles
        funnel.has_better_partner -= funnel.added
        report.add(funnel)
        progress("Pairing articles", report.articles, total)


def _notes(workspace: Workspace, report: PairReport, stop_words: int, derived: bool) -> list[str]:
    """What the owner should know of a run on news. `derived` says whether it made the stop list."""
    notes = scale_notes(workspace.language.word_scale)
    if derived:
        made = f"{stop_words} stop words were derived from the text. If you edit the stop list (stopwords.txt), "
        notes.append(Message(made, Run("pair")))
    elif not stop_words:
        notes.append(
            "stopwords.txt is empty, so every word counts as a content word. Delete it to have it derived again."
        )
    if workspace.language.split_by_line:
        notes.append("This language has no sentence punctuation, so each line was taken as one sentence.")
    if not report.articles:
        notes.append("No article is new since the last run.")
    elif report.other_parts and report.other_parts == report.sentences:
        no_titles = "These articles have no titles. Import them with a title column, or "
        notes.append(Message(no_titles, Set("pairing.parts", "all")))
    elif not report.added and report.same_outlet:
        notes.append(Message("The pairs found are from one outlet. Add others, or ", Set("pairing.same_outlet", True)))
    return notes
