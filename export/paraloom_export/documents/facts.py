"""The facts of one release. Each is worked out once, so that the card, the tables and the methods cannot disagree."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

import sqlalchemy as sa

from paraloom_agreement.estimates import Estimate
from paraloom_agreement.measure import Agreement, measure_agreement
from paraloom_core.progress import Progress
from paraloom_core.reports.parts import Grid, Report
from paraloom_core.scale import NAMED_SCALES
from paraloom_core.store.pair_queue import stored_answers
from paraloom_core.store.participants import ERASED, TO_ERASE, consent_notes, questionnaire_report
from paraloom_core.store.queries import count
from paraloom_core.store.schema import consents, control_items, raters, rating_log, ratings
from paraloom_core.tables.writing import Row
from paraloom_core.text.languages import language_name
from paraloom_core.text.normalizing import clean_line
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace
from paraloom_export.columns import SENTENCES, SIDES, Tables
from paraloom_export.documents.origins import origins_of
from paraloom_export.documents.phrasing import span, unit_of
from paraloom_export.documents.versions import versions_by_outlet
from paraloom_export.included_pairs import Corpus
from paraloom_export.links_only.withholding import unlinked_pairs
from paraloom_export.release_numbers import NumberedRelease
from paraloom_export.splits import check_splits

SIMPLE_MAJORITY = 0.5
TOOK_BACK = sa.func.coalesce(raters.c.stopped, "").in_([TO_ERASE, ERASED])  # excluded, but not for their quality

_ROWS_A_TICK = 5000
_ROWS_FOR_THE_SCRIPT = 500
_ORIGINS = {"app": "Given in Paraloom's app", "import": "Imported from files", "simulated": "Simulated"}
_CONTROL_ITEMS = {"practice": "practice pairs", "check": "hidden check pairs", "repeat": "repeats of earlier pairs"}


class Campaign:
    """Who gave the released ratings, and how they came in."""

    def __init__(self, connection: sa.Connection, corpus: Corpus) -> None:
        self.ratings: Counter[str] = Counter()  # by origin
        self._raters: defaultdict[str, set[str]] = defaultdict(set)
        self._times: list[float] = []
        self._connection = connection
        latest = _latest_entries(connection)
        for queued in corpus.included:
            for rater in queued.pair.scores:
                source, at = latest.get((queued.stored.name, rater), ("import", 0))
                origin = "simulated" if rater in corpus.simulated_raters else source
                self.ratings[origin] += 1
                self._raters[origin].add(rater)
                if origin == "app":
                    self._times.append(at)
        self.raters = set[str]().union(*self._raters.values())
        self.people = self.raters - corpus.simulated_raters
        has_consented = sa.exists().where(consents.c.rater_id == raters.c.id)
        consenting = connection.scalars(sa.select(raters.c.name).where(has_consented))
        self.consenting = len(self.people.intersection(consenting))
        has_rated = sa.exists().where(ratings.c.rater_id == raters.c.id)
        self.excluded = count(connection, raters, raters.c.excluded, ~TOOK_BACK, has_rated)
        self.controls = _control_answers(connection, self.raters)

    def report(self) -> Report:
        """The card's account of the rating."""
        origins = [
            [text, f"{self.ratings[origin]:,}", f"{len(self._raters[origin]):,}"]
            for origin, text in _ORIGINS.items()
            if self.ratings[origin]
        ]
        report: Report = [Grid(["The released ratings", "Ratings", "Raters"], origins, (1, 2))]
        if self._times:
            first, last = (datetime.fromtimestamp(at, UTC).date() for at in (min(self._times), max(self._times)))
            report.append(f"Days of rating in the app: {span(first, last)}.")
        for kind, names in self.controls.items():
            report.append(f"Answers to {kind}: {len(names):,}, from {len(set(names)):,} of these raters.")
        if self.excluded:
            report.append(f"Further raters, whose ratings the owner excluded: {self.excluded:,}.")
        report += consent_notes(self._connection, self.raters)
        return report + questionnaire_report(self._connection, self.raters)


def _latest_entries(connection: sa.Connection) -> dict[tuple[str, str], tuple[str, float]]:
    """The source and the time of the last score that each rater gave each pair, by the pair's and the rater's name."""
    log = sa.select(rating_log.c.name, rating_log.c.source, rating_log.c.at, raters.c.name).join(raters)
    entries = connection.execute(log.where(rating_log.c.source.in_(["app", "import"])).order_by(rating_log.c.id))
    return {(pair, rater): (source, at) for pair, source, at, rater in entries}


def _control_answers(connection: sa.Connection, among: set[str]) -> dict[str, list[str]]:
    """The rater of each answer that these raters gave to a control item, by its kind in words."""
    query = sa.select(control_items.c.kind, raters.c.name).join_from(control_items, raters)
    answers = connection.execute(query.where(control_items.c.score.is_not(None))).all()
    by_kind = {}
    for kind, words in _CONTROL_ITEMS.items():
        if names := [name for own_kind, name in answers if own_kind == kind and name in among]:
            by_kind[words] = names
    return by_kind


class Facts:
    """What the store knows of a release. It reads on demand, so make the documents while its connection is open."""

    def __init__(
        self,
        workspace: Workspace,
        connection: sa.Connection,
        corpus: Corpus,
        tables: Tables,
        withheld: Tables | None,
        number: NumberedRelease,
        progress: Progress,
    ) -> None:
        """`tables` are those of the full release. A links-only one writes `withheld` in their place."""
        self.workspace = workspace
        self.connection = connection
        self.corpus = corpus
        self.number = number
        self.settings = workspace.settings
        self.policy = corpus.policy
        self.scale = corpus.policy.scale
        self.rows, self.ratings = tables.pairs, tables.ratings
        self.links_only = withheld is not None
        self.written = withheld or tables
        self.unlinked = unlinked_pairs(withheld.pairs if withheld else ())
        self.title = clean_line(self.settings.export.title) or f"{self.language} paraphrase corpus"
        self.campaign = Campaign(connection, corpus)
        self.origins = origins_of(connection, corpus)
        sides = ((queued.stored._mapping, side) for queued in corpus.included for side in SIDES)
        outlets = {stored[f"outlet{side}"] for stored, side in sides if stored[f"is_version{side}"]}
        self.versions = versions_by_outlet(connection, outlets)
        self.agreement = _agreement(connection, corpus, progress)
        self.splits = check_splits(corpus, self.rows)
        step = len(self.rows) // _ROWS_FOR_THE_SCRIPT + 1
        self.unit = unit_of(workspace.language, (row["sentence1"] for row in self.rows[::step]))
        self._progress = progress

    @property
    def has_addresses(self) -> bool:
        return any(row[f"url{side}"] for row in self.rows for side in SIDES)

    @property
    def language(self) -> str:
        return language_name(self.settings.language)

    @property
    def alpha(self) -> Estimate | None:
        """Krippendorff's alpha of the ratings, or None if it is not defined."""
        return _defined(self.agreement.graded.get("alpha_ordinal")) if self.agreement else None

    @property
    def alpha_name(self) -> str:
        """What to call that alpha. With two scores, every kind is the same."""
        return "Krippendorff's ordinal alpha" if len(self.scale.scores) > 2 else "Krippendorff's alpha"

    @property
    def kappa(self) -> Estimate | None:
        """Fleiss' kappa of the votes, or None if it is not defined."""
        return _defined(self.agreement.binary.get("fleiss")) if self.agreement else None

    @cached_property
    def meanings(self) -> dict[int, str]:
        """The words for each score. Shipped words are left out if all ratings were given elsewhere."""
        is_shipped = any(self.scale.labels == scale.labels for scale in NAMED_SCALES.values())
        if is_shipped and not self.campaign.ratings["app"]:
            return {}
        return {score: label for score, label in zip(self.scale.scores, self.scale.labels, strict=False) if label}

    @cached_property
    def words(self) -> dict[str, list[str]]:
        """The words of each distinct sentence."""
        tokenizer = Tokenizer(self.workspace.language)
        words: dict[str, list[str]] = {}
        for done, row in enumerate(self.rows):
            if done % _ROWS_A_TICK == 0:
                self._progress("Counting words", done, len(self.rows))
            words |= {row[name]: tokenizer.words(row[name]) for name in SENTENCES if row[name] not in words}
        return words

    @cached_property
    def overlaps(self) -> list[float]:
        """The Jaccard overlap of each pair's words."""
        sides = ((set(self.words[row["sentence1"]]), set(self.words[row["sentence2"]])) for row in self.rows)
        return [len(one & other) / max(len(one | other), 1) for one, other in sides]

    @cached_property
    def overlap_area(self) -> float | None:
        """The area under the ROC curve of overlap as a sign of the label. None unless both labels occur."""
        from sklearn.metrics import roc_auc_score

        labelled = [index for index, row in enumerate(self.rows) if row["label"] is not None]
        labels = [self.rows[index]["label"] for index in labelled]
        if set(labels) != {0, 1}:
            return None
        return float(roc_auc_score(labels, [self.overlaps[index] for index in labelled]))

    @cached_property
    def stopped_early(self) -> list[Row]:
        """The rows of the pairs that were closed with fewer ratings than the policy asks for."""
        return [row for row in self.rows if row["finished"] and row["ratings"] < self.policy.raters]

    @property
    def stopped_by_risk(self) -> int:
        """How many of those have a majority that more ratings could still have changed."""
        return sum(not self.policy.is_settled(row["votes_yes"], row["votes_no"]) for row in self.stopped_early)

    @property
    def yes_vote(self) -> str:
        """The rule for a yes vote, as a sentence without its stop."""
        cut = self.policy.yes_from
        return f"A rating of {cut}{' or more' if cut < self.scale.highest else ''} is a vote for paraphrase"


def label_counts(rows: Sequence[Row]) -> Counter[int | None]:
    return Counter(row["label"] for row in rows)


def _defined(estimate: Estimate | None) -> Estimate | None:
    return estimate if estimate and estimate.value is not None else None


def _agreement(connection: sa.Connection, corpus: Corpus, progress: Progress) -> Agreement | None:
    """Measure agreement on the released pairs that could not stop early. None if none has two ratings."""
    pairs = [queued.pair for queued in corpus.included if queued.stored.in_sample or not corpus.is_sampling]
    if not any(len(pair.scores) > 1 for pair in pairs):
        return None
    policy = corpus.policy
    answers = stored_answers(connection, policy.questions)
    return measure_agreement(
        pairs, policy.yes_from, policy.seed, policy.scale, None, progress, policy.questions, answers
    )
