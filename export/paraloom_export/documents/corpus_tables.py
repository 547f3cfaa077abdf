"""The tables that describe a corpus: its labels, lengths, vocabulary, scores, overlap and examples."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean, median, pstdev

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from paraloom_core.questions import Question
from paraloom_core.reports.parts import Grid, Report
from paraloom_core.tables.writing import Row
from paraloom_export.columns import SENTENCES, SIDES, SPLITS, answered_column, count_column
from paraloom_export.documents.facts import Facts, label_counts
from paraloom_export.documents.origins import SOURCES
from paraloom_export.documents.versions import kinds_of

_LABELS = {1: "Paraphrases", 0: "Not paraphrases", None: "Debatable"}
_OUTLETS_LISTED = 100
_EXAMPLE_CHARACTERS = 220  # of both sentences together


def labels_by_split(facts: Facts) -> Grid:
    rows = [[split, *_label_cells(own)] for split, own in _by_split(facts.rows).items()]
    return Grid(["Split", *_LABELS.values(), "All"], rows, (1, 2, 3, 4), "Pairs by split and label.")


def labels_by_source(facts: Facts) -> Grid:
    rows = []
    for source in SOURCES:
        own = [row for row, origin in zip(facts.rows, facts.origins, strict=True) if origin.source == source]
        rows += [[source, split, *_label_cells(some)] for split, some in _by_split(own).items()]
    return Grid(["Source", "Split", *_LABELS.values(), "All"], rows, (2, 3, 4, 5), "Pairs by source, split and label.")


def labels_by_cut(facts: Facts) -> Report:
    """Count the labels at the scale's usual cut and the next higher one, and at the corpus's own."""
    own_cut, usual = facts.policy.yes_from, facts.scale.usual_yes_from
    cuts = [cut for cut in facts.scale.scores[1:] if cut in (own_cut, usual, usual + 1)]
    if len(cuts) < 2:
        return []
    rows = []
    for cut in cuts:
        policy = replace(facts.policy, yes_from=cut)
        labelled = [
            row if cut == own_cut else {**row, "label": policy.labels(queued.pair.scores.values()).label}
            for row, queued in zip(facts.rows, facts.corpus.included, strict=True)
        ]
        rows += [[str(cut), split, *_label_cells(own)] for split, own in _by_split(labelled).items()]
    caption = (
        f"Labels by the lowest rating that is a vote for paraphrase. The released ones have the cut {own_cut}. "
        "At any other, the ratings alone decide, by the same majority."
    )
    if facts.stopped_early:
        caption += " Pairs stopped early by the released cut, so more ratings could change their label at another."
    return [Grid(["Cut", "Split", *_LABELS.values(), "All"], rows, (2, 3, 4, 5), caption)]


def labels_by_outlet(facts: Facts) -> Report:
    """Count sentences and labels by outlet, the largest first. Empty if no outlet is known.

    Where sets name their versions alike, those of one name count as one outlet.
    """
    named = facts.versions if kinds_of(facts.versions.values()) else {}
    outlets = [[row[f"outlet{side}"] for side in SIDES] for row in facts.rows]
    outlets = [[named[outlet].name if outlet in named else outlet for outlet in own] for own in outlets]
    sentences = Counter(outlet for own in outlets for outlet in own)
    ranked = sorted(filter(None, sentences), key=lambda outlet: (-sentences[outlet], outlet))
    if not ranked:
        return []
    rest = f"{len(ranked) - _OUTLETS_LISTED:,} others"
    names = {outlet: outlet if place < _OUTLETS_LISTED else rest for place, outlet in enumerate(ranked)}
    sizes: Counter[str] = Counter()
    pairs: dict[str, list[Row]] = {name: [] for name in (*names.values(), "unknown")}
    firsts: Counter[str] = Counter()
    for row, its_outlets in zip(facts.rows, outlets, strict=True):
        own = [names.get(outlet, "unknown") for outlet in its_outlets]
        sizes.update(own)
        firsts[own[0]] += 1
        for name in set(own):
            pairs[name].append(row)
    rows = [[name, f"{sizes[name]:,}", *_label_cells(own)[:-1]] for name, own in pairs.items() if own]
    if sentences.keys() <= {version.name for version in named.values()}:
        rows = [[name, size, f"{firsts[name]:,}", *labels] for name, size, *labels in rows]
        caption = "Sentences by the name of their version, in all sets. A pair's label counts for each of its versions."
        return [Grid(["Version", "Sentences", "As sentence 1", *_LABELS.values()], rows, (1, 2, 3, 4, 5), caption)]
    caption = "Sentences by outlet, and the labels of their pairs. A pair counts for each of its outlets."
    return [Grid(["Outlet", "Sentences", *_LABELS.values()], rows, (1, 2, 3, 4), caption)]


def lengths_and_vocabulary(facts: Facts) -> Grid:
    columns = {split: _text_figures(facts, own) for split, own in _by_split(facts.rows).items()}
    rows = [[name, *(figures[name] for figures in columns.values())] for name in columns["all"]]
    caption = f"Lengths and vocabulary. A sentence that is in several pairs counts once. {facts.unit.definition}"
    return Grid(["Measure", *columns], rows, tuple(range(1, len(columns) + 1)), caption)


def score_distribution(facts: Facts) -> Grid:
    ratings = Counter(rating["score"] for rating in facts.ratings)
    means = Counter(_nearest(row["score"]) for row in facts.rows)
    rows = [
        [_named(facts, score), *_with_share(ratings[score], ratings.total()), *_with_share(means[score], means.total())]
        for score in facts.scale.scores
    ]
    scores = [row["score"] for row in facts.rows]
    caption = (
        "The single ratings, and the pairs by their mean score, with a half rounded up. "
        f"The mean score averages {fmean(scores):.2f}, with a standard deviation of {pstdev(scores):.2f}."
    )
    return Grid(["Score", "Ratings", "Share", "Pairs", "Share"], rows, (1, 2, 3, 4), caption)


def overlap_by_label(facts: Facts) -> Grid:
    rows = []
    for label, name in _LABELS.items():
        if own := [each for row, each in zip(facts.rows, facts.overlaps, strict=True) if row["label"] == label]:
            rows.append([name, f"{len(own):,}", *(f"{figure(own):.3f}" for figure in (fmean, pstdev, median))])
    caption = (
        "Word overlap by label. Overlap (Jaccard) = the words that both sentences have / all their distinct words."
    )
    return Grid(["Label", "Pairs", "Mean", "Standard deviation", "Median"], rows, (1, 2, 3, 4), caption)


def edits_by_label(facts: Facts) -> Grid:
    rows = []
    for label, name in _LABELS.items():
        if own := [(row["sentence1"], row["sentence2"]) for row in facts.rows if row["label"] == label]:
            words = [Levenshtein.distance(facts.words[first], facts.words[second]) for first, second in own]
            shares = [Levenshtein.normalized_distance(*pair) for pair in own]
            figures = f"{fmean(words):.1f} ({pstdev(words):.1f})", f"{fmean(shares):.3f} ({pstdev(shares):.3f})"
            rows.append([name, f"{len(own):,}", *figures])
    caption = (
        "Edit distance (Levenshtein) by label: the mean, with the standard deviation. It counts insertions, deletions "
        "and substitutions. That in characters is divided by the length of the longer sentence."
    )
    return Grid(["Label", "Pairs", "In words", "In characters, from 0 to 1"], rows, (1, 2, 3), caption)


def examples(facts: Facts) -> Report:
    """An example for each score. A links-only release gives its id in place of its text."""
    ratings, by_score = defaultdict(list), defaultdict(list)
    for rating in facts.ratings:
        ratings[rating["id"]].append(rating["score"])
    for row in facts.rows:
        by_score[_nearest(row["score"])].append(row)
    shown = ("id",) if facts.links_only else SENTENCES
    absent = [str(score) for score in facts.scale.scores if score not in by_score]
    rows = []
    for score in sorted(by_score, reverse=True):
        best = _clearest(by_score[score], score, ratings)
        given = ", ".join(map(str, sorted(ratings[best["id"]])))
        rows.append([str(score), given, *(best[name] for name in shown)])
    header = ["Score", "Ratings", *(["id"] if facts.links_only else ["Sentence 1", "Sentence 2"])]
    caption = "An example for each score: of the pairs whose mean rounds to it, one whose ratings lie closest."
    notes = [f"No pair's mean score rounds to {' or '.join(absent)}."] if absent else []
    return [Grid(header, rows, (0,), caption), *notes]


def answers_table(facts: Facts, question: Question) -> Grid:
    """Count the answers to a further question, by choice."""
    answers = sum(row[answered_column(question)] for row in facts.rows)
    answered = [row for row in facts.rows if row[answered_column(question)]]
    rows = []
    for choice in question.choices:
        counts = [(row[count_column(question, choice)], row[answered_column(question)]) for row in answered]
        majorities = sum(2 * times > raters for times, raters in counts)
        rows.append([choice, *_with_share(sum(times for times, _ in counts), answers), f"{majorities:,}"])
    scores = f", asked with a score of {' or '.join(map(str, question.scores))}" if question.scores else ""
    kind = "any number of choices" if question.multiple else "one choice"
    caption = (
        f"“{question.text}” ({question.name}: {kind}{scores}). "
        f"Answers: {answers:,}, for {len(answered):,} pairs. "
        f"Of those pairs, with no majority: {sum(not row[question.column] for row in answered):,}."
    )
    return Grid(["Choice", "Answers", "Share", "Pairs with it as the majority"], rows, (1, 2, 3), caption)


def _by_split(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The rows of each split that has any, and then of "all"."""
    splits = {split: [row for row in rows if split in (row["split"], "all")] for split in (*SPLITS, "all")}
    return {split: own for split, own in splits.items() if own}


def _label_cells(rows: Sequence[Row]) -> list[str]:
    """The number of pairs with each label, and of all."""
    labels = label_counts(rows)
    return [f"{size:,}" for size in (*(labels[label] for label in _LABELS), len(rows))]


def _text_figures(facts: Facts, rows: Sequence[Row]) -> dict[str, str]:
    sentences = {row[name] for row in rows for name in SENTENCES}
    lengths = [len(facts.words[sentence]) for sentence in sentences]
    vocabulary = Counter(word for sentence in sentences for word in facts.words[sentence])
    gaps = (abs(len(facts.words[row["sentence1"]]) - len(facts.words[row["sentence2"]])) for row in rows)
    units = f"{facts.unit.name}s"
    return {
        "Pairs": f"{len(rows):,}",
        "Distinct sentences": f"{len(sentences):,}",
        "Tokens" if units == "tokens" else f"{units.capitalize()} (tokens)": f"{vocabulary.total():,}",
        "Vocabulary (types)": f"{len(vocabulary):,}",
        "Types that occur once": f"{sum(times == 1 for times in vocabulary.values()):,}",
        f"Sentence length in {units}: mean": f"{fmean(lengths):.1f}",
        "Standard deviation": f"{pstdev(lengths):.1f}",
        "Median": f"{median(lengths):g}",
        "Shortest": f"{min(lengths):,}",
        "Longest": f"{max(lengths):,}",
        "Sentence length in characters: mean": f"{fmean(map(len, sentences)):.1f}",
        f"Difference within a pair, in {units}: mean": f"{fmean(gaps):.1f}",
    }


def _nearest(mean: float) -> int:
    """The score nearest to a mean, with a half rounded up."""
    return math.floor(mean + 0.5)


def _named(facts: Facts, score: int) -> str:
    return f"{score}: {facts.meanings[score]}" if score in facts.meanings else str(score)


def _with_share(size: int, total: int) -> list[str]:
    return [f"{size:,}", f"{size / total:.1%}" if total else ""]


def _clearest(rows: Sequence[Row], score: int, ratings: Mapping[str, Sequence[int]]) -> Row:
    """Choose the example for a score: a pair that is fit to print, and whose ratings lie closest to it.

    Among equals, it is one that gives no test pair away, and is neither a fragment nor a page.
    """

    def faults(row: Row) -> tuple[float, ...]:
        is_reserved = any(row.get(f"reserved{side}") for side in SIDES)
        return (
            row["flagged"] or row["adjudicated"] or is_reserved,
            fmean(abs(rating - score) for rating in ratings[row["id"]]),
            row["split"] != "train",
            -row["ratings"],
            abs(len(row["sentence1"]) + len(row["sentence2"]) - _EXAMPLE_CHARACTERS),
        )

    return min(rows, key=faults)


def overlap_table(facts: Facts) -> Grid | str:
    """Measure how well shared words alone tell the label, which is the first thing that a reviewer asks."""
    rows, overlaps = facts.rows, np.array(facts.overlaps)
    labels = np.array([row["label"] for row in rows], np.float64)
    scores = np.array([row["score"] for row in rows])
    in_train = np.array([row["split"] == "train" for row in rows])
    labelled = ~np.isnan(labels)
    if (area := facts.overlap_area) is None:
        return "This cannot be measured: the corpus does not have pairs with both labels."
    figures = [["Area under the ROC curve (0.5 is chance)", f"{area:.3f}"]]
    if overlaps.std() and scores.std():
        figures.append(["Pearson's r with the mean score", f"{np.corrcoef(overlaps, scores)[0, 1]:.3f}"])
    train, held_out = labelled & in_train, labelled & ~in_train
    if set(labels[train]) == {0, 1} and held_out.any():
        threshold = _best_threshold(labels[train], overlaps[train])
        by_threshold = np.mean((overlaps[held_out] >= threshold) == labels[held_out])
        by_majority = np.mean((labels[train].mean() >= 0.5) == labels[held_out])
        figures.append(["Held-out accuracy of the overlap threshold that is best on train", f"{by_threshold:.1%}"])
        figures.append(["Held-out accuracy of always giving train's commoner label", f"{by_majority:.1%}"])
    caption = "How well the word overlap of a pair tells its label."
    return Grid(["Measure", "Value"], figures, (1,), caption)


def _best_threshold(labels: NDArray[np.float64], overlaps: NDArray[np.float64]) -> float:
    """The threshold of overlap that is the most accurate on these pairs."""
    from sklearn.metrics import roc_curve

    false_positive_rates, true_positive_rates, thresholds = roc_curve(labels, overlaps)
    share_yes = labels.mean()
    gains = true_positive_rates * share_yes - false_positive_rates * (1 - share_yes)
    return float(thresholds[np.argmax(gains)])
