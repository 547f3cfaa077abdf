"""Train, dev and test: no sentence or story in two of them, and no pair moved unless the owner starts afresh."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from paraloom_core.grouping import partition, related_pairs
from paraloom_core.records import LabelledPair
from paraloom_core.settings import Settings
from paraloom_core.tables.writing import Row
from paraloom_export.columns import SPLITS
from paraloom_export.included_pairs import Corpus, QueuedPair

# A split misses its share when it is off by more than both of these.
_SHARE_TOLERANCE = 0.05
_PAIR_TOLERANCE = 2


@dataclass(frozen=True)
class Splits:
    """The split of each pair. `split` and `group` run parallel to the corpus's included pairs."""

    split: list[str]
    group: list[int]  # of the pairs that a sentence or a story links; the release's column `story`
    notes: list[str]
    why_shares_missed: str  # empty if the splits have their shares
    are_bound: bool  # by an earlier release


def split_corpus(corpus: Corpus, settings: Settings, foreseen: Mapping[str, str], afresh: bool) -> Splits:
    """Give each included pair a split, stratified by label, with linked pairs kept together.

    Pairs that are not released yet count as links, or they would join two splits once they are. For the same reason,
    `foreseen` has the splits that files gave to the sentences of candidates. With `afresh`, earlier releases bind none.
    """
    queue = corpus.queue
    texts = [LabelledPair(each.pair.sentence1, each.pair.sentence2, None, each.pair.stories) for each in queue]
    groups = related_pairs(texts)
    settled = _settled_splits(_own_splits(queue, afresh), texts, groups, foreseen)

    included = [index for index, queued in enumerate(queue) if queued.is_included]
    row_of = {index: row for row, index in enumerate(included)}
    rows_by_group = ([row_of[index] for index in group if index in row_of] for group in groups)
    row_groups = sorted(rows for rows in rows_by_group if rows)
    settled_rows = {row_of[index]: split for index, split in settled.items() if index in row_of}
    labels = [corpus.policy.labelled(queued.pair).label for queued in corpus.included]
    shares = {split: getattr(settings.export, split) for split in SPLITS}
    splits = partition(row_groups, labels, shares, settings.seed, settled_rows)

    group_of = {index: queue[group[0]].stored.id for group in groups for index in group}
    given = [queued.stored.given_split for queued in corpus.included]
    return Splits(
        split=splits,
        group=[group_of[index] for index in included],
        notes=_conflict_notes(splits, given, row_groups),
        why_shares_missed="" if any(given) else _why_shares_missed(splits, row_groups, shares),
        are_bound=not afresh and any(queued.stored.split for queued in queue),
    )


def _own_splits(queue: list[QueuedPair], afresh: bool) -> dict[int, str]:
    """The split that a pair was released in, or else given, by its index in the queue."""
    stored = [queued.stored for queued in queue]
    if afresh:
        return {index: pair.given_split for index, pair in enumerate(stored) if pair.given_split}
    own = {index: split for index, pair in enumerate(stored) if (split := pair.split or pair.given_split)}
    for index, pair in enumerate(stored):
        if pair.split_of_rewrites:
            own.setdefault(index, pair.split_of_rewrites)
    return own


def _settled_splits(
    own: dict[int, str], texts: list[LabelledPair], groups: list[list[int]], foreseen: Mapping[str, str]
) -> dict[int, str]:
    """The splits that are decided already, by the pair's index in the queue.

    Pairs keep their `own` split, and bring the rest of their group there. Where a
    group lies in two splits already, a new pair follows its closest link: a shared sentence leaks more than a shared
    story, and that more than a chain of them.
    """
    settled = dict(own)
    if not (settled or foreseen):
        return {}
    by_story: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
    for index, split in settled.items():
        for story in texts[index].stories:
            by_story[story][split] += 1
    by_group: dict[int, Counter[str]] = {}
    for group in groups:
        votes = Counter(settled[index] for index in group if index in settled)
        by_group |= dict.fromkeys(group, votes)

    for sharing in related_pairs([replace(text, stories=()) for text in texts]):
        of_sentences = Counter(settled[index] for index in sharing if index in settled)
        of_stories = sum((by_story[story] for index in sharing for story in texts[index].stories), Counter[str]())
        sentences = (text for index in sharing for text in (texts[index].sentence1, texts[index].sentence2))
        of_candidates = Counter(foreseen[text] for text in sentences if text in foreseen)
        if votes := of_sentences or of_candidates or of_stories or by_group[sharing[0]]:
            split = votes.most_common(1)[0][0]
            for index in sharing:
                settled.setdefault(index, split)
                for story in texts[index].stories:
                    by_story[story][split] += 1
    return settled


def _conflict_notes(splits: list[str], given: list[str | None], groups: list[list[int]]) -> list[str]:
    """Say where a file's split was overruled, and where linked pairs lie in two splits."""
    notes = []
    if overruled := sum(own not in (None, split) for own, split in zip(given, splits, strict=True)):
        notes.append(f"Pairs that a file gave another split after they were released: {overruled:,}. They stay.")
    crossing = [group for group in groups if len({splits[row] for row in group}) > 1]
    if by_files := sum(len({given[row] for row in group} - {None}) > 1 for group in crossing):
        notes.append(
            f"Groups of pairs that share a sentence or a story, yet were given different splits: {by_files:,}. "
            "The given splits are kept, so a system may be tested on what it was trained on."
        )
    if later := len(crossing) - by_files:
        notes.append(
            f"Groups of linked pairs that now lie in two splits: {later:,}. Later pairs or articles joined what "
            "an earlier release had put apart, and released pairs keep their split."
        )
    return notes


def _why_shares_missed(splits: list[str], groups: list[list[int]], shares: dict[str, float]) -> str:
    sizes = Counter(splits)
    slack = max(_SHARE_TOLERANCE * len(splits), _PAIR_TOLERANCE)
    if all(abs(sizes[split] - share * len(splits)) <= slack for split, share in shares.items()):
        return ""
    return (
        f"Pairs that share a sentence or a story stay together ({max(map(len, groups)):,} in the largest such group, "
        f"of {len(splits):,}), and released pairs keep their split."
    )


@dataclass(frozen=True)
class SplitChecks:
    """How far the promises about the splits hold."""

    given: int  # pairs in the split that a file gave them
    shared_sentences: int  # groups of pairs that share sentences, and yet lie in two splits
    stories: int
    shared_stories: int  # of those, in two splits
    without_story: int  # pairs


def check_splits(corpus: Corpus, rows: Sequence[Row]) -> SplitChecks:
    """Check each promise about the splits on the rows themselves."""
    texts = [LabelledPair(row["sentence1"], row["sentence2"], None) for row in rows]
    both = list(zip(corpus.included, rows, strict=True))
    splits_of = defaultdict(set)
    for queued, row in both:
        for story in queued.pair.stories:
            splits_of[story].add(row["split"])
    return SplitChecks(
        given=sum(queued.stored.given_split == row["split"] for queued, row in both),
        shared_sentences=sum(len({rows[index]["split"] for index in group}) > 1 for group in related_pairs(texts)),
        stories=len(splits_of),
        shared_stories=sum(len(splits) > 1 for splits in splits_of.values()),
        without_story=sum(not queued.pair.stories for queued in corpus.included),
    )
