"""From texts to the rating queue: finding candidates, selecting among them, and asking for rewrites."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from paraloom.actions.declaring import (
    COLUMNS,
    SCHEDULER,
    SEED,
    Choice,
    Columns,
    Done,
    OpenProject,
    Option,
    OptionError,
    Values,
    action,
    argument,
    as_status_advises,
)
from paraloom_core.errors import ParaloomError
from paraloom_core.files import AnyPath
from paraloom_core.remedies import OptionName
from paraloom_core.reports.parts import Grid, Report, counted

if TYPE_CHECKING:
    from paraloom_align.explaining import Explanation
    from paraloom_align.sampling.selecting import SelectReport
    from paraloom_align.search.pair_report import PairReport
    from paraloom_annotate.rewriting.picking import RewriteReport
    from paraloom_annotate.rewriting.writing_tasks import Tally, Writing

_BAR_WIDTH = 30
_RULES = {
    "tupc": Choice("Usual (tupc)", "Sentences that share several words, or are alike within one story."),
    "wide": Choice("Wide", "Also pairs with few shared words. It takes longer."),
    "msrpc": Choice("As in the Microsoft corpus (msrpc)", "Four shared words, and similar lengths."),
    "twitter": Choice("For short posts (twitter)", "Half of all words shared."),
}


class FunnelStep(NamedTuple):
    name: str
    dropped: int | None  # none at the start of a stage; negative where pairs are taken back
    left: int


def funnel_of(run: PairReport) -> list[FunnelStep]:
    """The steps of a pairing run, for a table or a picture. There are none if no article was new."""
    if not run.articles:
        return []
    sentences = {"too short": run.too_short, "too long": run.too_long, "repeats of an earlier one": run.repeated}
    if run.parts != "all":
        sentences = {"not titles" if run.parts == "titles" else "not titles or leads": run.other_parts, **sentences}
    if run.already_selected:
        sentences["already selected"] = run.already_selected
    pairs = {
        "lengths differ too much": run.lengths_differ,
        "too few shared words": run.too_few_shared,
        "from one article": run.same_article,
        "from one outlet": run.same_outlet,
        "near copies": run.near_copies,
    }
    if run.within_stories:
        pairs["taken back, as alike within a story"] = -run.within_stories
    if run.neighbours:
        pairs["taken back, as alike in spelling"] = -run.neighbours
    pairs["a sentence has a better partner"] = run.has_better_partner
    return [
        FunnelStep("New articles", None, run.articles),
        *_stage("Their sentences", run.sentences, sentences),
        *_stage("Possible pairs, close enough in date", run.possible_pairs, pairs),
    ]


def _stage(name: str, size: int, losses: dict[str, int]) -> list[FunnelStep]:
    steps = [FunnelStep(name, None, size)]
    for reason, lost in losses.items():
        steps.append(FunnelStep(reason, lost, steps[-1].left - lost))
    return steps


def _funnel_row(step: FunnelStep) -> list[str]:
    if step.dropped is None:
        return [step.name, "", f"{step.left:,}"]
    dropped = f"{step.dropped:,}" if step.dropped >= 0 else f"+{-step.dropped:,}"
    return [f"  {step.name}", dropped, f"{step.left:,}"]


def _pairing_summary(done: Done[PairReport]) -> Report:
    run, versions = done.result, done.result.versions
    report: Report = []
    if run.articles:
        report += [
            Grid(["Step", "Dropped", "Left"], list(map(_funnel_row, funnel_of(run))), figures=(1, 2)),
            f"Stories with more than one article: {run.stories:,}. Articles in them: {run.articles_in_stories:,}.",
        ]
    if versions.versions:
        report += [
            f"New versions: {versions.versions:,}. Alignments of two versions: {versions.alignments:,}.",
            f"Aligned pairs that differ in their words: {versions.aligned:,}, "
            f"of which with joined sentences: {versions.joined:,}.",
            f"Lookalikes from other places, as negatives: {versions.nearby:,}.",
            *versions.notes,
        ]
    return [*report, f"New candidate pairs: {run.added:,}. In all: {run.candidates:,}.", *run.notes]


@action(
    "pair",
    _pairing_summary,
    {
        "rules": Option("Which rules find the pairs. Default: the project's.", str, "Rules", choices=_RULES),
        "keep_all": Option("Keep near copies, and let a sentence be in many pairs.", label="Keep all"),
        "scheduler": SCHEDULER,
    },
    next_step=as_status_advises,
)
def pair(
    project: OpenProject, *, rules: str | None = None, keep_all: bool = False, scheduler: str | None = None
) -> PairReport:
    """Split new articles into sentences and find candidate pairs."""
    from paraloom_align.pairing import pair
    from paraloom_core.concurrency import Workers

    with Workers(scheduler, project.progress) as workers:
        return pair(project.workspace, rules, keep_all, workers, project.progress)


def _explanation_summary(done: Done[Explanation]) -> Report:
    found = done.result
    words = {
        "Words of the first": found.words1,
        "Words of the second": found.words2,
        "Shared content words": found.shared_content_words,
        "Shared stop words": found.shared_stop_words,
    }
    rows = [[each.rule, each.needs, each.found, "passes" if each.passes else "fails"] for each in found.verdicts]
    return [
        *(f"{name}: {' · '.join(listed) or 'none'}" for name, listed in words.items()),
        Grid(["Rule", "Needs", "Found", "Verdict"], rows),
        f"The pair {'passes' if found.passes else 'fails'} the rules. Its word overlap is {found.similarity:.2f}.",
        *([f"select would leave it out: {', '.join(found.junk)}."] if found.junk else []),
        *found.notes,
    ]


@action(
    "explain",
    _explanation_summary,
    {
        "sentence1": argument("SENTENCE1", label="First sentence"),
        "sentence2": argument("SENTENCE2", label="Second sentence"),
        "rules": Option("Which rules to try. Default: the project's.", str, "Rules", choices=_RULES),
    },
)
def explain(project: OpenProject, sentence1: str, sentence2: str, *, rules: str | None = None) -> Explanation:
    """Show what the pairing rules make of two sentences."""
    from paraloom_align.explaining import explain

    return explain(project.workspace, (sentence1, sentence2), rules)


def _check_selection(options: Values) -> None:
    if options["balance"] is not None and options["strategy"] not in ("promising", "learned"):
        raise OptionError(OptionName("balance"), " goes only with the strategies promising and learned.")


def _selection_summary(done: Done[SelectReport]) -> Report:
    batch = done.result
    most = max(band.selected for band in batch.bands) or 1
    rows = [
        [
            f"{band.low:.2f} to {band.high:.2f}",
            f"{band.candidates:,}",
            f"{band.selected:,}",
            "█" * -(-_BAR_WIDTH * band.selected // most),
        ]
        for band in batch.bands
    ]
    selected = "Would be selected" if done.options["dry_run"] else "Selected"
    return [
        Grid(["Word overlap", "Candidates", "Selected", ""], rows, figures=(1, 2)),
        *([f"Drawn but left out: {counted(batch.left_out)}."] if batch.left_out else []),
        f"{selected}: {batch.selected:,} ({batch.strategy}, seed {batch.seed}). Pairs in the queue: {batch.queue:,}.",
        *batch.notes,
    ]


@action(
    "select",
    _selection_summary,
    {
        "count": Option("How many pairs to add.", int, "Pairs to add", least=1),
        "strategy": Option(
            "How to draw the pairs.",
            str,
            "How to draw them",
            choices={
                "promising": Choice(
                    "Promising", "Likely paraphrases in other words, and near misses. It learns from the ratings."
                ),
                "learned": Choice("Learned", "More of the pairs that word overlap gets wrong, once some are rated."),
                "balanced": Choice("Balanced", "Evenly from low to high word overlap."),
                "best": Choice("Best", "The highest word overlap first."),
                "random": Choice("Random", "A random sample of the candidates."),
            },
        ),
        "balance": Option(
            "The share of paraphrases to aim at. Default: 70%, or 50% for learned.",
            float,
            "Paraphrases to aim at",
            metavar="0..1",
            least=0,
            most=1,
            is_share=True,
        ),
        "seed": SEED,
        "keep_junk": Option("Also draw fragments, templated lines and wire copies.", label="Keep junk"),
    },
    check=_check_selection,
    next_step=as_status_advises,
)
def select(
    project: OpenProject,
    count: int,
    *,
    strategy: str = "promising",
    seed: int | None = None,
    keep_junk: bool = False,
    balance: float | None = None,
    dry_run: bool = False,
) -> SelectReport:
    """Move candidates into the rating queue.

    The strategies promising and learned go by an estimate from the text, fitted to the ratings so far.
    """
    from paraloom_align.sampling.selecting import select

    return select(project.workspace, count, strategy, project.seed(seed), keep_junk, balance, project.progress, dry_run)


def _check_rewriting(options: Values) -> None:
    if options["count"] is not None and options["count"] < 1:
        raise OptionError("Ask for at least one sentence.")
    if options["columns"] and not options["file"]:
        raise OptionError(OptionName("column"), " goes with FILE; a project has no use for it.")


def _rewriting_summary(done: Done[RewriteReport]) -> Report:
    asked = done.result
    if not (asked.same or asked.changed):
        return [f"Sentences that need no more rewrites: {asked.known:,}. What was written stays."]
    report: Report = [*asked.notes, f"New sentences to rewrite: {asked.added:,}. Already there: {asked.known:,}."]
    report += [f"  {example}" for example in asked.examples]
    if asked.added or asked.known:
        report.append(f"Rewrites of each: {asked.same} with the same meaning, {asked.changed} with a changed one.")
    return report


@action(
    "rewrite",
    _rewriting_summary,
    {
        "file": argument("[FILE]", Path),
        "count": Option("How many more sentences. Default: all of FILE.", int, "Sentences to add"),
        "same": Option("Rewrites of each sentence that keep its meaning.", int, "With the same meaning"),
        "changed": Option("Rewrites of each sentence that change it.", int, "With a changed meaning"),
        "seed": Option(SEED.help, int),
        "columns": COLUMNS,
        "stop": Option("Ask for no more rewrites of the sentences so far."),
    },
    check=_check_rewriting,
    next_step=as_status_advises,
)
def rewrite(
    project: OpenProject,
    file: AnyPath | None = None,
    *,
    count: int | None = None,
    same: int = 1,
    changed: int = 1,
    seed: int | None = None,
    columns: Columns = None,
    stop: bool = False,
) -> RewriteReport:
    """Have raters rewrite sentences from a file, or from the project.

    The file has a sentence on each line, or is a table with a column named sentence. Each rewrite becomes a pair
    that others rate.
    """
    from paraloom_annotate.rewriting.picking import ask_for_rewrites, stop_rewriting

    if stop and (file or count):
        raise ParaloomError("Stopping is for all the sentences. Give no file and no count with it.")
    if stop:
        return stop_rewriting(project.workspace)
    path, wanted = Path(file) if file else None, {"same": same, "changed": changed}
    return ask_for_rewrites(project.workspace, path, count, wanted, project.seed(seed), columns)


def writing_grids(writing: Writing | None) -> list[Grid]:
    """How the rewriting goes, by kind and by writer."""
    if not writing:
        return []
    names = {"same": "Same meaning", "changed": "Changed meaning"}
    header = ["Written", "Skipped", "Fully rated", "As asked"]
    kinds = [[names[kind], f"{writing.missing[kind]:,}", *_cells(tally)] for kind, tally in writing.kinds.items()]
    title = "Rewrites of 1 sentence" if writing.sentences == 1 else f"Rewrites of {writing.sentences:,} sentences"
    grids = [Grid([title, "To write", *header], kinds, (1, 2, 3, 4, 5))]
    if writers := [[name, *_cells(tally)] for name, tally in writing.writers.items()]:
        grids.append(Grid(["Writer", *header], writers, (1, 2, 3, 4)))
    return grids


def _cells(tally: Tally) -> list[str]:
    return [f"{size:,}" for size in (tally.written, tally.skipped, tally.finished, tally.as_asked)]
