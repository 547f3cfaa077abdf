"""The report for a paper's author, the sections that it shares with the card, and the limits that the figures show."""

from collections import Counter
from collections.abc import Iterator
from math import ceil, sqrt

from paraloom_agreement.report import agreement_summary, vote_table
from paraloom_core.policy import SAMPLE_NOTE
from paraloom_core.reports.latex_document import latex_document
from paraloom_core.reports.parts import Heading, Headline, KeyFigure, Report
from paraloom_core.reports.rendering import markdown, web_page
from paraloom_core.store.early_stopping import stopping_note
from paraloom_core.store.participants import questionnaire_report
from paraloom_export.columns import SIDES
from paraloom_export.documents import corpus_tables
from paraloom_export.documents.data_statement import data_statement
from paraloom_export.documents.facts import Facts, label_counts
from paraloom_export.documents.methods import methods_paragraph
from paraloom_export.documents.origins import ARTICLES, FROM_FILES, HEADLINES, VERSIONS, WRITTEN
from paraloom_export.documents.phrasing import some
from paraloom_export.documents.references import citation, citation_in_words, works_cited
from paraloom_export.publishing import CITATION, REFERENCES, REPORTS

_LOW_ALPHA = 0.667  # Krippendorff's bound for even tentative conclusions
_FEW_RATERS = 5
_LARGE_OUTLET = 0.25  # its share of the sentences
_LOPSIDED = 0.7  # the commoner label's share
_TELLING_AREA = 0.8  # under the ROC curve of word overlap
_WIDE_MARGIN = 0.02  # of an accuracy, either way
_WIDEST_MARGIN = 0.5
_WIDEST_AT = 0.5  # the accuracy whose margin is largest
_MARGIN_FACTOR = 0.98  # z * sqrt(p * (1 - p)) for 95%, at its largest: 1.96 * 0.5
_SHORT_DAYS = 90


class Sections:
    """The sections that the card and the report share, each worked out once."""

    def __init__(self, facts: Facts) -> None:
        self.by_split = corpus_tables.labels_by_split(facts)
        self.by_source: Report = [corpus_tables.labels_by_source(facts), *corpus_tables.labels_by_outlet(facts)]
        self.text: Report = [Heading("Sentences"), corpus_tables.lengths_and_vocabulary(facts)]
        self.scores: Report = [
            Heading("Scores"),
            corpus_tables.score_distribution(facts),
            *corpus_tables.labels_by_cut(facts),
            *corpus_tables.examples(facts),
        ]
        if questions := facts.policy.questions:
            self.scores += [Heading("Further questions"), *(corpus_tables.answers_table(facts, q) for q in questions)]
        self.stopping = stopping_note(facts.connection, [queued.stored.id for queued in facts.corpus.included])
        self.agreement = _agreement(facts)
        overlap: Report = [
            Heading("What word overlap alone predicts"),
            corpus_tables.overlap_by_label(facts),
            corpus_tables.edits_by_label(facts),
            corpus_tables.overlap_table(facts),
        ]
        self.overlap = facts.unit.in_report(overlap)
        self.methods = methods_paragraph(facts)
        self.works = works_cited(self.methods)
        self.statement = data_statement(facts)
        self.limits: Report = [Heading("Known limits"), *_known_limits(facts)]
        self.changes: Report = [Heading("Version"), *facts.number.changes()]
        self.references: Report = [Heading("References"), *map(str, self.works)] if self.works else []


def paper_files(facts: Facts, sections: Sections, notes: list[str], baselines: Report) -> dict[str, str]:
    """The report in three formats, its bibliography and the corpus's citation: the text of each, by its file's name."""
    report: Report = [
        *_opening(facts),
        *notes,
        Heading("Methods"),
        sections.methods,
        Heading("Pairs and labels"),
        sections.by_split,
        *sections.by_source,
        *sections.stopping,
        *sections.text,
        *sections.scores,
        Heading("Agreement"),
        *sections.agreement,
        *questionnaire_report(facts.connection, facts.campaign.raters),
        *sections.overlap,
        Heading("Baselines"),
        *baselines,
        *sections.statement,
        *sections.limits,
        *sections.changes,
        Heading("Licence and citation"),
        *filter(None, [facts.settings.export.credit]),
        licence_line(facts),
        citation_in_words(facts),
    ]
    bibliography = "\n".join([*(work.bibtex() for work in sections.works), citation(facts)])
    citations = {work.cited: work.key for work in sections.works}
    return {
        REPORTS["html"]: web_page(facts.title, report + sections.references),
        REPORTS["md"]: markdown(facts.title, report + sections.references),
        REPORTS["tex"]: latex_document(facts.title, report, citations, bibliography),
        REFERENCES: bibliography,
        CITATION: citation(facts),
    }


def licence_line(facts: Facts) -> str:
    return f"Licence of the labels: {facts.settings.export.licence.strip() or 'none has been stated'}."


def _opening(facts: Facts) -> Report:
    """The key figures at the top of the report, and how to read them."""
    labels = label_counts(facts.rows)
    figures = [
        KeyFigure("Sentence pairs", f"{len(facts.rows):,}", some(len(facts.ratings), "rating")),
        KeyFigure("Paraphrases", f"{labels[1] / len(facts.rows):.1%}", some(labels[1], "pair")),
    ]
    meaning = f"The scale is {facts.scale}. {facts.yes_vote}."
    if alpha := facts.alpha:
        interval = "" if alpha.low is None else f"95% interval {alpha.low:z.2f} to {alpha.high:z.2f}"
        figures.append(KeyFigure(facts.alpha_name, f"{alpha.value:z.2f}", interval))
        meaning += " Alpha is 1 when raters always agree, and 0 when they agree no more than by chance."
    return [Headline(figures), meaning]


def _agreement(facts: Facts) -> Report:
    sampled = [SAMPLE_NOTE] if facts.corpus.is_sampling else []
    if not facts.agreement:
        return [*sampled, "Agreement cannot be measured: no pair for it has two ratings."]
    return [*sampled, *agreement_summary(facts.agreement), vote_table(facts.agreement)]


def _known_limits(facts: Facts) -> list[str]:
    """A sentence for each limit of the corpus that its own figures show."""
    return [*_limits_of_text(facts), *_limits_of_ratings(facts), *_limits_of_testing(facts)]


def _limits_of_text(facts: Facts) -> Iterator[str]:
    rows, sources = facts.rows, Counter(origin.source for origin in facts.origins)
    if sources.keys() & {ARTICLES, HEADLINES}:
        yield (
            "Pairs were sought among similar sentences, so the share of paraphrases says nothing of the language, and "
            "paraphrases with little wording in common may be rare."
        )
    if sources[VERSIONS]:
        yield (
            "Pairs from versions were chosen among passages that correspond or look alike, so the share of paraphrases "
            "says nothing of the language."
        )
    if sources[WRITTEN]:
        yield "Rewrites were written on request, and may show their writers' habits more than natural variation."
    if sources[FROM_FILES]:
        yield f"The project has no record of how {some(sources[FROM_FILES], 'imported pair')} came to be chosen."
    outlets = Counter(row[f"outlet{side}"] for row in rows for side in SIDES if row[f"outlet{side}"])
    largest = max(outlets.values(), default=0) / (2 * len(rows))
    if largest > _LARGE_OUTLET and sources.keys() != {VERSIONS}:
        yield f"Known outlets: {len(outlets):,}. The largest gave {largest:.0%} of the sentences."
    dates = [row[f"date{side}"] for row in rows for side in SIDES if row[f"date{side}"]]
    if len(dates) > len(rows):  # most of the sentences
        days = (max(dates) - min(dates)).days + 1
        if days < _SHORT_DAYS:
            yield f"The dated sentences span {some(days, 'day')}, so their topics are those of a short time."
    if facts.links_only:
        lost = facts.unlinked.total()
        already = f" {some(lost, 'pair')} cannot be rebuilt at all." if lost else ""
        cause = "Editions differ" if facts.versions and not facts.has_addresses else "Pages change and vanish"
        yield f"{cause}, so a rebuilt corpus may be smaller than the one described here.{already}"


def _limits_of_ratings(facts: Facts) -> Iterator[str]:
    campaign = facts.campaign
    if simulated := campaign.ratings["simulated"]:
        yield f"{simulated / campaign.ratings.total():.1%} of the ratings are simulated, and show no one's judgement."
    if 0 < len(campaign.people) < _FEW_RATERS:
        yield f"The labels rest on the judgement of only {some(len(campaign.people), 'rater')}."
    if imported := campaign.ratings["import"]:
        yield f"The project has no record of the instructions behind {some(imported, 'imported rating')}."
    if single := sum(row["ratings"] == 1 for row in facts.rows):
        yield f"Pairs with a single rating: {single:,}."
    if not facts.alpha:
        yield "Agreement between raters could not be measured."
    elif facts.alpha.value is not None and facts.alpha.value < _LOW_ALPHA:
        yield f"Agreement is low: alpha is {facts.alpha.value:.3f}, under the usual {_LOW_ALPHA}."
    if stopped := len(facts.stopped_early):
        yield f"The graded scores of {some(stopped, 'pair')} that stopped early rest on fewer ratings."
    if facts.stopped_by_risk:
        yield f"More ratings could still have changed the majority of {some(facts.stopped_by_risk, 'such pair')}."
    if debatable := label_counts(facts.rows)[None]:
        yield f"The binary task leaves out {some(debatable, 'debatable pair')}, and says nothing of such cases."


def _limits_of_testing(facts: Facts) -> Iterator[str]:
    labels = label_counts(facts.rows)
    labelled = labels[0] + labels[1]
    if labelled and (share := max(labels[0], labels[1]) / labelled) >= _LOPSIDED:
        answer = "yes" if labels[1] > labels[0] else "no"
        yield f"The labels are lopsided: always answering {answer} is right for {share:.0%} of the labelled pairs."
    if facts.overlap_area and facts.overlap_area >= _TELLING_AREA:
        area = f"the area under its ROC curve is {facts.overlap_area:.2f}"
        yield facts.unit.worded(f"Word overlap alone tells much of the label: {area}.")
    tested = sum(row["split"] == "test" and row["label"] is not None for row in facts.rows)
    margin = min(_MARGIN_FACTOR / sqrt(tested), _WIDEST_MARGIN) if tested else 0
    if margin > _WIDE_MARGIN:
        from statsmodels.stats.proportion import samplesize_confint_proportion

        needed = ceil(samplesize_confint_proportion(_WIDEST_AT, _WIDE_MARGIN))
        yield (
            f"The test split has {some(tested, 'labelled pair')}, so an accuracy on it has a 95% margin of up to "
            f"{100 * margin:.0f} points either way. "
            f"{needed:,} independent pairs would bring that to {100 * _WIDE_MARGIN:g}."
        )
    if facts.splits.shared_sentences or facts.splits.shared_stories:
        yield "Some sentences or stories lie in two splits, so a system may be tested on what it was trained on."
    if facts.splits.without_story:
        yield f"No story is known for {some(facts.splits.without_story, 'pair')}, so an event may be in two splits."
