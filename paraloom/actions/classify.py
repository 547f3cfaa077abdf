"""Benchmarking, training and asking classifiers, on the project's corpus or on files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paraloom.actions.declaring import COLUMNS, Choice, Columns, Done, OpenProject, Option, action
from paraloom.actions.results import FILE_OPTIONS
from paraloom_core.errors import ParaloomError
from paraloom_core.files import AnyPath, expecting, read_text
from paraloom_core.progress import Progress, silent
from paraloom_core.remedies import Add, Message, Run
from paraloom_core.reports.parts import Grid, Report
from paraloom_core.scale import parse_scale

if TYPE_CHECKING:
    from paraloom_core.text.languages import Language
    from paraloom_core.workspace import Workspace
    from paraloom_identify.evaluation.benchmarking import Benchmark
    from paraloom_identify.evaluation.choosing import Systems
    from paraloom_identify.evaluation.corpus_files import CorpusFile
    from paraloom_identify.evaluation.labelled_corpus import Corpus
    from paraloom_identify.models.predictions import Prediction
    from paraloom_identify.models.training import Training
    from paraloom_identify.text.sentence_pairs import UnlabelledText

MODEL_FILE = "model.paraloom"
_PAIRS_SHOWN = 20

_MODEL = Option(f"The model's file. By default {MODEL_FILE} in the project or current folder.", Path)
_ARTICLES = Option(
    "Learn the thesaurus and word vectors from the project's articles.", label="Learn from the project’s articles too"
)
_LEARNING = {
    "silver": Option("Train on the silver pairs too."),
    "text": Option("Learn the thesaurus and word vectors from this text.", Path),
    "seed": Option("The same seed gives the same result. By default the project's, or 0 for a FILE.", int),
}
_BENCHMARKING = {
    "split": Option(
        "Train on the released split train, and score on this one.",
        str,
        "Scored on",
        choices={
            "test": Choice(
                "The released test split", "Figures that others can compare theirs with. The next release has them."
            ),
            "dev": Choice("The released dev split"),
        },
    ),
    "systems": Option(
        "Run this in place of one system of each kind: a name such as lean, all, or for a neural model, encoder:NAME "
        "or finetuned:NAME.",
        list[str],
        flag="system",
        metavar="NAME",
    ),
    "predictions": Option("Also score an outside system's answers: id, label and an optional score.", list[Path]),
    "export_folds": Option("Also write each pair with its id and its fold.", Path, is_output=True),
    "ablate": Option("Also run each named SVM without each of its features."),
    "folds": Option("The number of folds in cross-validation.", int, "Folds", least=2),
    "margin": Option(
        "Say how many pairs to rate for an accuracy's interval of so many points either way.",
        float,
        "Margin to plan for, in points",
        metavar="POINTS",
        least=0.1,
        most=50,
    ),
    **_LEARNING,
    "silver": Option(
        "Run lean, or each system that you choose, again with the silver pairs in training. It takes a released split.",
        label="Compare training with and without the silver pairs",
    ),
}
_TRAINING = {"model": _MODEL, "system": Option("Any system of the benchmark.", str, metavar="NAME"), **_LEARNING}


def _benchmark_summary(done: Done[Benchmark]) -> Report:
    from paraloom_identify.evaluation.benchmark_report import benchmark_report

    report = benchmark_report(done.result, narrow=True)
    if done.open_project and done.result.split == "test":
        report.append(Message("To get this table into the release's paper/, ", Run("export corpus", "DIR")))
    elif done.open_project:
        report.append(Message("For a table that goes into a release's paper/, ", Add(split="test")))
    return report


def _benchmark_document(scored: Benchmark, extension: str) -> Report:
    from paraloom_identify.evaluation.benchmark_page import benchmark_page
    from paraloom_identify.evaluation.benchmark_report import benchmark_report

    return benchmark_page(scored) if extension == ".html" else benchmark_report(scored)


@action("benchmark", _benchmark_summary, {**_BENCHMARKING, "articles": _ARTICLES}, document=_benchmark_document)
def benchmark(
    project: OpenProject,
    *,
    systems: Systems = (),
    predictions: Sequence[AnyPath] = (),
    split: str | None = None,
    folds: int = 10,
    export_folds: AnyPath | None = None,
    text: AnyPath | None = None,
    articles: bool = False,
    ablate: bool = False,
    diagnose: bool = False,
    seed: int | None = None,
    silver: bool = False,
    margin: float | None = None,
) -> Benchmark:
    """Score classifiers on the project's corpus, or on a file of labelled pairs.

    An .html report adds a learning curve, the most confident errors and an audit of the corpus.
    """
    from paraloom_export.documents.baselines import TESTED, keep_benchmark
    from paraloom_identify.evaluation.benchmark_report import paper_report
    from paraloom_identify.evaluation.benchmarking import Plan, run_benchmark

    workspace = project.workspace
    if silver:  # it was mined with the labels of train, so no fold of those would be a fair test
        split = split or TESTED
    corpus, unlabelled = _project_corpus(workspace, split, silver), _project_text(workspace, text, articles)
    plan = Plan(systems, folds, project.seed(seed), unlabelled, ablate, diagnose, predictions, export_folds, margin)
    scored = run_benchmark(corpus, workspace.language, plan, project.progress)
    if split == TESTED:
        keep_benchmark(workspace.store, paper_report(scored), corpus.all_pairs, corpus.silver)
    return scored


@action(
    "benchmark",
    _benchmark_summary,
    {**FILE_OPTIONS, "test": Option("Score on this file instead of cross-validating.", Path), **_BENCHMARKING},
    document=_benchmark_document,
)
def file_benchmark(
    file: AnyPath,
    *,
    test: AnyPath | None = None,
    split: str | None = None,
    systems: Systems = (),
    predictions: Sequence[AnyPath] = (),
    folds: int = 10,
    export_folds: AnyPath | None = None,
    language: str = "und",
    columns: Columns = None,
    scale: str | None = None,
    yes_from: float | None = None,
    text: AnyPath | None = None,
    ablate: bool = False,
    diagnose: bool = False,
    seed: int = 0,
    silver: bool = False,
    margin: float | None = None,
    progress: Progress = silent,
) -> Benchmark:
    """Train on a file of labelled pairs and score on `test` or on the file's own `split`, or else cross-validate.

    `systems` has names and scikit-learn estimators. `predictions` are files of outside systems' answers.
    """
    from paraloom_core.text.languages import language_for
    from paraloom_identify.evaluation.benchmarking import Plan, run_benchmark
    from paraloom_identify.evaluation.labelled_corpus import in_split
    from paraloom_identify.evaluation.silver_training import released_silver, with_silver

    file = _corpus_file(file)
    if silver and not test:  # as for a project
        split = split or "test"
    if test and split:
        raise ParaloomError("Score on a test file or on a split, not on both.")
    if export_folds and Path(export_folds).resolve() in (Path(each).resolve() for each in (file, test, text) if each):
        raise ParaloomError("The folds would replace a file that is read. Give them another name.")
    rules = language_for(language)
    corpus = _file_corpus([file, test] if test else [file], language, columns, scale, yes_from)
    if split:
        corpus = in_split(corpus, split, "Give each its train, dev or test in a column split.")
    if silver:
        corpus = with_silver(corpus, released_silver(file))
    plan = Plan(systems, folds, seed, _text(text, rules), ablate, diagnose, predictions, export_folds, margin)
    return run_benchmark(corpus, rules, plan, progress)


def _training_summary(done: Done[Training]) -> Report:
    from paraloom_identify.evaluation.benchmark_report import left_out

    model = done.result
    trained = f"Trained {model.system} on {model.pairs:,} pairs, {model.paraphrases:,} of them paraphrases. "
    return [trained + left_out(model.debatable, model.unscored), *model.notes, f"Wrote {model.file}."]


@action("train", _training_summary, {**_TRAINING, "articles": _ARTICLES})
def train(
    project: OpenProject,
    model: AnyPath | None = None,
    *,
    system: str = "lean",
    text: AnyPath | None = None,
    articles: bool = False,
    seed: int | None = None,
    silver: bool = False,
) -> Training:
    """Save a classifier, trained on the project's corpus or on a file of labelled pairs."""
    from paraloom_identify.models.training import train_model

    workspace = project.workspace
    file = Path(model or workspace.folder / MODEL_FILE)
    corpus, unlabelled = _project_corpus(workspace, silver=silver), _project_text(workspace, text, articles)
    return train_model(corpus, workspace.language, system, file, project.seed(seed), unlabelled, project.progress)


@action("train", _training_summary, {**FILE_OPTIONS, **_TRAINING})
def file_train(
    file: AnyPath,
    model: AnyPath = MODEL_FILE,
    *,
    system: str = "lean",
    language: str = "und",
    columns: Columns = None,
    scale: str | None = None,
    yes_from: float | None = None,
    text: AnyPath | None = None,
    seed: int = 0,
    silver: bool = False,
    progress: Progress = silent,
) -> Training:
    """Fit a system on a file of labelled pairs, and save it as `model`."""
    from paraloom_core.text.languages import language_for
    from paraloom_identify.evaluation.silver_training import released_silver, with_silver
    from paraloom_identify.models.training import train_model

    rules, file = language_for(language), _corpus_file(file)
    corpus = _file_corpus([file], language, columns, scale, yes_from)
    if silver:
        corpus = with_silver(corpus, released_silver(file))
    return train_model(corpus, rules, system, Path(model), seed, _text(text, rules), progress)


def answers_counted(answers: list[Prediction]) -> str:
    return f"Pairs: {len(answers):,}. Paraphrases among them: {sum(answer.label for answer in answers):,}."


def _prediction_summary(done: Done[list[Prediction]]) -> Report:
    answers = done.result
    report: Report = [_answers_grid(answers[:_PAIRS_SHOWN])] if answers else []
    if len(answers) != 1:
        report.append(answers_counted(answers))
    if len(answers) > _PAIRS_SHOWN:
        report.append(Message(f"These are the first {_PAIRS_SHOWN}. To get them all, ", Add(output="answers.csv")))
    return report


def _answers_grid(answers: list[Prediction]) -> Grid:
    figures = [name for name in ("probability", "score") if getattr(answers[0], name) is not None] or ["margin"]
    rows = [
        [each.sentence1, each.sentence2, "yes" if each.label else "no", *(f"{getattr(each, n):.2f}" for n in figures)]
        for each in answers
    ]
    return Grid(["Sentence 1", "Sentence 2", "Paraphrase", *map(str.capitalize, figures)], rows, (3, 4))


@action("predict", _prediction_summary, {"model": _MODEL, "columns": COLUMNS})
def predict(
    pairs: AnyPath | Iterable[tuple[str, str]],
    model: AnyPath = MODEL_FILE,
    *,
    columns: Columns = None,
    progress: Progress = silent,
) -> list[Prediction]:
    """Ask a saved model about a file of pairs, or a list of (sentence1, sentence2). The answers keep their order."""
    from paraloom_core.records import Pair
    from paraloom_core.tables.pair_files import read_pairs
    from paraloom_core.text.languages import language_for
    from paraloom_identify.models.model_file import read_model
    from paraloom_identify.models.predictions import predictions
    from paraloom_identify.text.sentence_pairs import as_pairs

    loaded = read_model(Path(model))
    if isinstance(pairs, str | os.PathLike):
        with expecting(language_for(loaded.language.tag).code_pages):
            file = Path(pairs)
            size = file.stat().st_size if file.is_file() else 0
            return predictions(loaded, lambda: read_pairs(file, columns).pairs, progress, size)
    given = [Pair(None, *pair) for pair in as_pairs(pairs, loaded.language)]
    for number, pair in enumerate(given, 1):
        if not (pair.sentence1.strip() and pair.sentence2.strip()):
            raise ParaloomError(f"Pair {number:,} has an empty sentence. Give two sentences.")
    return predictions(loaded, lambda: given, progress)


def system(name: str, *, language: str = "und", seed: int = 0, text: AnyPath | Iterable[str] | None = None) -> Any:
    """Give the named system as an unfitted scikit-learn classifier, whose X is a sequence of (sentence1, sentence2).

    `text` is a file, or any texts, for a thesaurus or vectors to learn from in place of the training sentences.
    """
    from paraloom_core.text.languages import language_for
    from paraloom_identify.systems.catalogue import system_named
    from paraloom_identify.systems.estimators import checked_seed

    return system_named(name, language, checked_seed(seed), _text(text, language_for(language)))


def labelled_pairs(
    file: AnyPath,
    language: str,
    columns: Columns = None,
    scale: str | None = None,
    yes_from: float | None = None,
) -> CorpusFile:
    """The pairs of a corpus, and what its columns were taken for."""
    from paraloom_core.policy import RatingPolicy
    from paraloom_core.text.languages import language_for
    from paraloom_identify.evaluation.corpus_files import read_corpus

    declared = None if scale is None else parse_scale(scale)
    with expecting(language_for(language).code_pages):
        corpus = read_corpus(Path(file), RatingPolicy(), columns, declared, yes_from)
    return corpus._replace(understood=f"{Path(file).name}: {corpus.understood}")


def _corpus_file(given: AnyPath) -> Path:
    """The given file, or the corpus of a release whose folder is given."""
    in_release = Path(given, "corpus.jsonl")
    return in_release if in_release.is_file() else Path(given)


def _file_corpus(
    paths: list[AnyPath], language: str, columns: Columns, scale: str | None, yes_from: float | None
) -> Corpus:
    from paraloom_identify.evaluation.labelled_corpus import corpus_of_files

    return corpus_of_files([labelled_pairs(path, language, columns, scale, yes_from) for path in paths])


def _project_corpus(workspace: Workspace, split: str | None = None, silver: bool = False) -> Corpus:
    """The pairs that a release would hold now. With a `split` to score on, they lie as they were released."""
    from paraloom_core.store.imported_pairs import link_imported_pairs
    from paraloom_export.documents.baselines import labelled_in
    from paraloom_export.included_pairs import Exclusions, corpus_of
    from paraloom_export.silver import project_silver
    from paraloom_identify.evaluation.labelled_corpus import Corpus, in_split
    from paraloom_identify.evaluation.silver_training import with_silver

    link_imported_pairs(workspace.store)
    with workspace.store.reading() as connection:
        stored = corpus_of(connection, exclusions=Exclusions.of(workspace.settings.export))
    pairs = labelled_in(stored, [queued.stored.split for queued in stored.included])
    is_simulated = any(stored.simulated_raters.intersection(queued.pair.scores) for queued in stored.included)
    corpus = Corpus(pairs, stored.policy, is_simulated=is_simulated, warnings=stored.notes)
    advice = Message("A pair gets its split when it is released. First ", Run("export corpus", "DIR"))
    if split:
        corpus = in_split(corpus, split, advice)
    return with_silver(corpus, project_silver(workspace)) if silver else corpus


def _text(text: AnyPath | Iterable[str] | None, language: Language) -> UnlabelledText | None:
    from paraloom_identify.text.sentence_pairs import UnlabelledText

    if text is None:
        return None
    if isinstance(text, str | os.PathLike):
        return UnlabelledText([read_text(Path(text), language.code_pages)])
    return UnlabelledText(text)


def _project_text(workspace: Workspace, text: AnyPath | None, from_articles: bool) -> UnlabelledText | None:
    import sqlalchemy as sa

    from paraloom_core.store.schema import IS_ARTICLE, articles
    from paraloom_export.source_tracing import articles_left_out

    if not from_articles:
        return _text(text, workspace.language)
    if text:
        raise ParaloomError("Learn from the project's articles or from a text file, not from both.")
    query = sa.select(*articles.c["id", "text"]).where(articles.c.copy_of.is_(None), IS_ARTICLE).order_by(articles.c.id)
    with workspace.store.reading() as connection:
        left_out = articles_left_out(connection, workspace.settings.export)
        rows = connection.execute(query.execution_options(yield_per=1000))
        return _text((row.text for row in rows if row.id not in left_out), workspace.language)
