"""Train, dev and test: no sentence or story in two of them, and no pair moved unless the owner starts afresh."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from paraloom_core.grouping import partition, related_pairs
from paraloom_core.records import LabelledPair
from paraloom_core.settings import Settings
from paraloom_core.store.schema import AUDIT
from paraloom_core.tables.writing import Row
from paraloom_export.columns import SPLITS
from paraloom_export.included_pairs import Corpus, QueuedPair

TRAIN = "train"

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
    held_out: list[LabelledPair]  # the queued pairs that are in dev or test, or will be


def split_corpus(
    corpus: Corpus,
    settings: Settings,
    foreseen: Mapping[str, str],
    afresh: bool,
    is_for_training: Callable[[LabelledPair], bool],
    whole_queue: bool = False,
) -> Splits:
    """Give each included pair a split, stratified by label, with linked pairs kept together.

    Pairs that are not released yet count as links, or they would join two splits once they are. For the same reason,
    `foreseen` has the splits that files gave to the sentences of candidates. With `afresh`, earlier releases bind none.
    A group that nothing else has settled goes to train if one of its pairs `is_for_training`. With `whole_queue`, the
    pairs that are not included count towards the shares too.
    """
    queue = corpus.queue
    texts = [LabelledPair(each.pair.sentence1, each.pair.sentence2, None, each.pair.stories) for each in queue]
    groups = related_pairs(texts)
    settled = _settled_splits(_own_splits(queue, afresh), texts, groups, foreseen)
    unsettled = (group for group in groups if settled.keys().isdisjoint(group))
    with_silver = [index for group in unsettled if any(is_for_training(texts[at]) for at in group) for index in group]
    settled |= dict.fromkeys(with_silver, TRAIN)

    included = [index for index, queued in enumerate(queue) if queued.is_included]
    dealt = range(len(queue)) if whole_queue else included
    labels = [corpus.policy.labelled(queue[index].pair).label if queue[index].pair.scores else None for index in dealt]
    shares = {split: getattr(settings.export, split) for split in SPLITS}
    settled_rows = {row: settled[index] for row, index in enumerate(dealt) if index in settled}
    parts = partition(_rows_by_group(groups, dealt), labels, shares, settings.seed, settled_rows)
    settled |= zip(dealt, parts, strict=True)
    splits, row_groups = [settled[index] for index in included], _rows_by_group(groups, included)

    group_of = {index: queue[group[0]].stored.id for group in groups for index in group}
    given = [queued.stored.given_split for queued in corpus.included]
    why_shares_missed = "" if any(given) else _why_shares_missed(splits, row_groups, shares)
    if why_shares_missed and (with_silver or any(queued.stored.drawn_by == AUDIT for queued in queue)):
        why_shares_missed += " The audit sample of the silver pairs is in train, with all that is linked with them."
    return Splits(
        split=splits,
        group=[group_of[index] for index in included],
        notes=_conflict_notes(splits, given, row_groups),
        why_shares_missed=why_shares_missed,
        are_bound=not afresh and any(queued.stored.split for queued in queue),
        held_out=[texts[index] for index, split in settled.items() if split != TRAIN],
    )


def _rows_by_group(groups: list[list[int]], indexes: Sequence[int]) -> list[list[int]]:
    """The groups as far as they are among these indexes, with each pair known by its place there."""
    row_of = {index: row for row, index in enumerate(indexes)}
    rows_by_group = ([row_of[index] for index in group if index in row_of] for group in groups)
    return sorted(rows for rows in rows_by_group if rows)


def _own_splits(queue: list[QueuedPair], afresh: bool) -> dict[int, str]:
    """The split that a pair was released in, or else given, by its index in the queue. An audit's pair is in train."""
    stored = [queued.stored for queued in queue]
    own = {index: TRAIN for index, pair in enumerate(stored) if pair.drawn_by == AUDIT}
    if afresh:
        return own | {index: pair.given_split for index, pair in enumerate(stored) if pair.given_split}
    own |= {index: split for index, pair in enumerate(stored) if (split := pair.split or pair.given_split)}
    for index, pair in enumerate(stored):
        if pair.split_of_rewrites:
            own.setdefault(index, pair.split_of_rewrites)
    return own


def _settled_splits(
    own: dict[int, str], texts: list[LabelledPair], groups: list[list[int]], foreseen: Mapping[str, str]
) -> dict[int, str]:
    """The splits that are decided already, by the pair's index in the queue.

    Pairs keep their `own` split, and bring the rest of their group there. Where a group lies in two splits already, a
    new pair follows its closest link: a shared sentence leaks more than a shared story, and that more than a chain.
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
