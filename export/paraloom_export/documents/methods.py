"""The methods paragraph. Each sentence rests on the project's records, and is left out where they say nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from paraloom_agreement.estimates import Estimate
from paraloom_agreement.report import lopsided_votes
from paraloom_align.descriptions import DRAWN_BY, FOUND_IN_VERSIONS
from paraloom_core import __version__
from paraloom_core.scale import DEFAULT_SCALE
from paraloom_core.settings import Rules
from paraloom_core.store.pairing_runs import PairingRun
from paraloom_core.store.queries import Row, count
from paraloom_core.store.schema import rejected
from paraloom_core.store.selection_runs import filtering_of, forecasts
from paraloom_export.columns import SIDES, SPLITS, answered_column
from paraloom_export.documents.facts import SIMPLE_MAJORITY, Facts, label_counts
from paraloom_export.documents.origins import (
    ARTICLES,
    BY_HAND,
    FROM_FILES,
    HEADLINES,
    UNRECORDED,
    VERSIONS,
    WRITTEN,
    made_up_note,
)
from paraloom_export.documents.phrasing import WORD, listed, some, span, were
from paraloom_export.documents.references import ALPHA, KAPPA, MSRPC, STS, TUPC
from paraloom_export.documents.versions import versions_in_words

_BY_THE_ESTIMATE = ("promising", "learned", "audit", "curated")  # Curate shows the candidates in the default order
# Examples of junk, by the reason that their filter gives.
_JUNK_IN_NEWS = {
    "wire copy": "copies of one agency text",
    "templated line": "templated lines",
    "dateline or credit": "datelines",
    "photo caption": "captions",
}
_JUNK_IN_VERSIONS = {"broken characters": "garbled text", "one repeats the other": "near repetitions"}


def methods_paragraph(facts: Facts) -> str:
    """Write the paragraph, a step at a time from the sources to the splits."""
    opening = (
        f"Version {facts.number.name} of the corpus has {some(len(facts.rows), 'sentence pair')} in {facts.language}, "
        f"and was exported with Paraloom {__version__}."
    )
    choosing = [facts.unit.worded(sentence) for step in (_finding, _selection) for sentence in step(facts)]
    if choosing and facts.unit != WORD:
        choosing.append(facts.unit.definition)
    later = (sentence for step in (_left_out, _rating, _labels, _agreement, _splits) for sentence in step(facts))
    sentences = [*_sources(facts), *choosing, *later]
    return " ".join([opening, *made_up_note(facts.connection, facts.rows), *sentences])


def _with_interval(estimate: Estimate) -> str:
    has_interval = estimate.low is not None and estimate.high is not None
    interval = f" (95% interval {estimate.low:z.2f} to {estimate.high:z.2f})" if has_interval else ""
    return f"{estimate.value:z.2f}{interval}"


def _pairs_were(facts: Facts, size: int) -> str:
    return were(size, of=len(facts.rows))


def _from(facts: Facts, source: str) -> list[Row]:
    """The stored rows of the pairs that came from this source."""
    both = zip(facts.corpus.included, facts.origins, strict=True)
    return [queued.stored for queued, origin in both if origin.source == source]


def _values(stored: Sequence[Row], column: str) -> set[object]:
    """The distinct values that these pairs have in a column, on either side."""
    return {pair._mapping[column + side] for pair in stored for side in SIDES} - {None}


def _sources(facts: Facts) -> Iterator[str]:
    if own := _from(facts, ARTICLES):
        yield f"{_pairs_were(facts, len(own))} taken from {_articles(own)}."
    if own := _from(facts, HEADLINES):
        parts = "titles and leads" if _values(own, "part") != {"title"} else "titles"
        yield f"{_pairs_were(facts, len(own))} taken from the {parts} of {_articles(own)}."
    if own := _from(facts, VERSIONS):
        yield f"{_pairs_were(facts, len(own))} taken from {versions_in_words(facts.versions)}."
    if own := _from(facts, WRITTEN):
        kinds = Counter(pair.rewrite for pair in own)
        asked = {"same": "keep its meaning", "changed": "change its meaning in few words"}
        tasks = " or to ".join(f"{text} ({some(kinds[kind], 'pair')})" for kind, text in asked.items() if kinds[kind])
        yield f"In {some(len(own), 'pair')}, the second sentence is a rater's rewrite of the first."
        yield f"{were(len({pair.author for pair in own}), 'writer')} asked to {tasks}; no one rated their own rewrite."
    if own := _from(facts, FROM_FILES):
        yield f"{_pairs_were(facts, len(own))} imported from files."


def _articles(stored: Sequence[Row]) -> str:
    """Describe the articles behind these pairs. What is not known of them all is said with a reservation."""
    known = {pair._mapping[f"article{side}"]: (pair._mapping, side) for pair in stored for side in SIDES}
    outlets = [pair[f"outlet{side}"] for pair, side in known.values()]
    dates = [pair[f"date{side}"] for pair, side in known.values()]
    words = some(len(known), "article")
    if named := set(filter(None, outlets)):
        words += f" from {'' if all(outlets) else 'at least '}{some(len(named), 'outlet')}"
    if dated := list(filter(None, dates)):
        how_many = "" if all(dates) else f"{len(dated):,} of them "
        words += f", {how_many}dated {span(min(dated), max(dated))}"
    return words


def _finding(facts: Facts) -> Iterator[str]:
    """Say how the pairs became candidates, for each set of rules and each route."""
    by_rules: dict[str, Counter[str]] = {}
    for origin in facts.origins:
        if origin.run:
            by_rules.setdefault(_conditions(origin.run), Counter())[_route(origin.run, origin.way)] += 1
    for conditions, routes in by_rules.items():
        which = f"For {some(routes.total(), 'pair')}, sentences" if routes.total() < len(facts.rows) else "Sentences"
        yield f"{which} {conditions}."
        yield from (f"{_pairs_were(facts, size)} found {route}." for route, size in routes.most_common())
    ways = Counter(origin.way for origin in facts.origins)
    yield from (f"{_pairs_were(facts, ways[way])} found {how}" for way, how in FOUND_IN_VERSIONS.items() if ways[way])
    if ways[BY_HAND]:
        yield f"{_pairs_were(facts, ways[BY_HAND])} put together by hand."
    if ways[UNRECORDED]:
        yield f"The project has no record of how {were(ways[UNRECORDED])} found."


def _conditions(run: PairingRun) -> str:
    """Word the conditions of a run that hold on every route, to follow "Sentences"."""
    rules = run.settings
    across, known = ("", "dates") if rules.same_outlet else ("across outlets and ", "outlets and dates")
    once = "" if run.keep_all else "; near copies were dropped, and each sentence was given one partner"
    return (
        f"of {rules.min_words} to {rules.max_words} words were paired {across}within "
        f"{some(rules.window_days, 'day')}, as far as {known} were known{once}"
    )


def _route(run: PairingRun, route: str) -> str:
    """Word one route of a run with its thresholds, to follow "were found"."""
    rules = run.settings
    if route != "rules":
        where = "within a story" if route == "story" else "among all articles"
        return f"as nearest neighbours {where}, with a character n-gram cosine of at least {rules.min_closeness:g}"
    parts = [f"at least {rules.min_shared} distinct words in common"]
    if rules.min_shared_content:
        parts[0] += f" ({rules.min_shared_content} of them not stop words)"
    if rules.min_jaccard:
        parts.append(f"a word overlap (Jaccard) of at least {rules.min_jaccard:g}")
    if rules.max_length_gap < rules.max_words - rules.min_words:
        parts.append(f"lengths at most {some(rules.max_length_gap, 'word')} apart")
    if rules.min_length_ratio:
        parts.append(f"a length ratio of at least {rules.min_length_ratio:g}")
    return f"by word overlap, with {listed(parts)}{_credit(run)}"


def _credit(run: PairingRun) -> str:
    """Cite the corpus whose bounds these are, unless the owner changed them."""
    if run.rules == "msrpc":
        return f", adapted from the Microsoft Research Paraphrase Corpus {MSRPC.cited}"
    is_unchanged = all(getattr(run.settings, name) == usual for name, usual in Rules())
    return f", as in the Turkish Paraphrase Corpus {TUPC.cited}" if is_unchanged else ""


def _selection(facts: Facts) -> Iterator[str]:
    """Say how candidates were filtered and sampled for rating."""
    both = zip(facts.corpus.included, facts.origins, strict=True)
    selected = [queued.stored for queued, origin in both if origin.way not in ("", BY_HAND)]
    yield from _junk_filters(facts, [pair for pair in selected if pair.drawn_by != "curated"])
    sampled = Counter(pair.drawn_by for pair in selected)
    for how, size in sampled.most_common():
        meaning = DRAWN_BY.get(how, how).removesuffix(".")
        yield f"{_pairs_were(facts, size)} selected for rating ({meaning[0].lower()}{meaning[1:]})."
    yield from model_notes(facts)


def model_notes(facts: Facts) -> Iterator[str]:
    """Say what part models had in choosing the pairs for rating."""
    sampled = {queued.stored.drawn_by for queued in facts.corpus.included}
    if any(how.startswith(_BY_THE_ESTIMATE) for how in sampled):
        yield (
            "Candidates were ranked by Paraloom's estimate of their score, whose weights come from pairs "
            "that a language model labelled."
        )
    was_fitted = any(forecast.rated_pairs for _, forecast in forecasts(facts.connection))
    if was_fitted or any(how.startswith("learned") for how in sampled):
        yield "In some batches, that estimate was corrected by a classifier trained on the ratings so far."


def _junk_filters(facts: Facts, selected: Sequence[Row]) -> Iterator[str]:
    """Say which of the pairs passed the junk filters, and which filters were waived."""
    filterings = filtering_of(facts.connection, (pair.id for pair in selected))
    filtered = [waived for is_filtered, waived in filter(None, filterings) if is_filtered]
    if filtered:
        waived = sorted(set(chain.from_iterable(filtered)))
        kinds = _JUNK_IN_VERSIONS if all(pair.is_version1 for pair in selected) else _JUNK_IN_NEWS | _JUNK_IN_VERSIONS
        examples = [words for reason, words in kinds.items() if reason not in waived]
        such = f", such as {listed(examples)}" if examples else ""
        yield f"{_pairs_were(facts, len(filtered))} drawn after filters had removed junk{such}."
        if waived:
            reasons = listed(f"“{reason}”" for reason in waived)
            yield f"Filters that would have removed nearly every candidate were waived: {reasons}."
    unrecorded = filterings.count(None)
    if unfiltered := len(selected) - len(filtered) - unrecorded:
        yield f"{_pairs_were(facts, unfiltered)} drawn with the junk filters turned off."
    if unrecorded:
        yield f"Paraloom filters out junk by default; whether it did so for {some(unrecorded, 'pair')} is not recorded."


def _left_out(facts: Facts) -> Iterator[str]:
    """Say what was edited, dropped or left out."""
    if mended := sum(row["mended1"] + row["mended2"] for row in facts.rows):
        yield f"{were(mended, 'sentence')} edited before rating."
    if candidates := count(facts.connection, rejected):
        yield f"{were(candidates, 'candidate')} dropped by hand before rating."
    sizes = facts.corpus.sizes
    if sizes["dropped"]:
        yield f"A further {were(sizes['dropped'])} dropped after being queued for rating."
    if sizes["flagged"]:
        yield f"A further {were(sizes['flagged'])} left out, as a rater had flagged a fault."
    if sizes["outlet"]:
        yield f"A further {were(sizes['outlet'], 'rated pair')} left out by outlet."
    if sizes["reserved"]:
        yield f"A further {were(sizes['reserved'], 'rated pair')} left out, as a page reserved text-mining rights."


def _rating(facts: Facts) -> Iterator[str]:
    campaign, scale = facts.campaign, facts.scale
    sizes = [row["ratings"] for row in facts.rows]
    low, high = (
        f"{end} (“{facts.meanings[end]}”)" if end in facts.meanings else end for end in (scale.lowest, scale.highest)
    )
    is_sts = facts.meanings and scale.labels == DEFAULT_SCALE.labels
    scale_name = f"the scale of semantic textual similarity {STS.cited}," if is_sts else "a scale"
    noun = "ratings" if max(sizes) > 1 else "rating"
    yield f"Each pair has {span(min(sizes), max(sizes))} {noun}, on {scale_name} from {low} to {high}."
    if campaign.people:
        given = campaign.ratings.total() - campaign.ratings["simulated"]
        yield f"In all, {some(len(campaign.people), 'rater')} gave {some(given, 'rating')}."
    if imported := campaign.ratings["import"]:
        yield f"{were(imported, 'rating', len(facts.ratings))} imported from files."
    if simulated := campaign.ratings["simulated"]:
        yield f"{were(simulated, 'rating', len(facts.ratings))} simulated, and given by no person."
    if campaign.controls:
        kinds = (f"{kind} ({some(len(set(names)), 'rater')})" for kind, names in campaign.controls.items())
        yield f"Raters also answered {listed(kinds)}."
    if campaign.excluded:
        yield f"The ratings of {some(campaign.excluded, 'further rater')} were excluded."
    if campaign.consenting:
        yield f"Consent was recorded from {campaign.consenting:,} of {some(len(campaign.people), 'rater')}."
    if facts.stopped_early:
        sure = "could no longer change"
        if facts.stopped_by_risk:
            sure = f"was very unlikely to change (at a risk of {facts.policy.risk:g})"
        fewer = f"with fewer than {facts.policy.raters} ratings"
        yield f"{were(len(facts.stopped_early))} closed {fewer}, once the label {sure}."
    for question in facts.policy.questions:
        if answered := sum(bool(row[answered_column(question)]) for row in facts.rows):
            yield f"Raters also answered “{question.text}” for {some(answered, 'pair')}."


def _labels(facts: Facts) -> Iterator[str]:
    policy, labels = facts.policy, label_counts(facts.rows)
    if policy.majority == SIMPLE_MAJORITY:
        rule = f"the majority gives the label, and a tie is debatable {TUPC.cited}"
    else:
        rule = f"a label needs {policy.majority:.0%} of the votes, and any other pair is debatable"
    yield f"{facts.yes_vote}; {rule}."
    if decided := sum(row["adjudicated"] for row in facts.rows):
        yield f"{were(decided)} adjudicated instead."
    kinds = {1: "paraphrase", 0: "non-paraphrase", None: "debatable pair"}
    yield f"That gives {listed(some(labels[label], kind) for label, kind in kinds.items() if labels[label])}."
    yield "The graded score is the mean rating."


def _agreement(facts: Facts) -> Iterator[str]:
    if not facts.agreement:
        return
    named = (
        (f"{facts.alpha_name} {ALPHA.cited} on the ratings", facts.alpha),
        (f"Fleiss' kappa {KAPPA.cited} on the votes", facts.kappa),
    )
    if figures := [f"{name} is {_with_interval(estimate)}" for name, estimate in named if estimate]:
        sample = f"On a sample of {some(facts.agreement.pairs, 'pair')} that never stopped early, "
        yield f"{sample if facts.corpus.is_sampling else ''}{', and '.join(figures)}."
    if lopsided := lopsided_votes(facts.agreement):
        yield from lopsided
    elif facts.kappa:
        yield f"Two raters cast the same vote {facts.agreement.binary['raw'].value:.0%} of the time."


def _splits(facts: Facts) -> Iterator[str]:
    sizes = Counter(row["split"] for row in facts.rows)
    yield f"By split, the pairs are {listed(f'{sizes[split]:,} in {split}' for split in SPLITS if sizes[split])}."
    if facts.splits.given:
        yield f"For {some(facts.splits.given, 'pair')}, the split is the one that an imported file gave."
    if len(sizes) > 1 and not facts.splits.shared_sentences:
        stories = ", and no known story," if facts.splits.stories and not facts.splits.shared_stories else ""
        yield f"No sentence{stories} is in two splits."
    yield from facts.number.fresh_start()
