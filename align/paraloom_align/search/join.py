"""The exact join: every pair of sentences that passes the rules, without comparing all with all.

If two sentences share three words, the rarest of them stands outside the last two positions of both. So for
each word, the sentences that hold it that early form a group, and within the group a small index on their
later words finds those that share two more. A pair is reported only under its rarest shared word.
"""

from dataclasses import dataclass

import numpy as np

from paraloom_align.search.kernels import (
    DONE,
    STOP,
    Ints,
    Longs,
    kernel,
    offer,
    on_each_core,
    packed,
    partner_in,
    unpacked,
)
from paraloom_align.search.pairing_rules import ALLOWED, FAR_APART, Bounds, lengths_fit, overlap_checks, rejection
from paraloom_align.search.pool import Arrays
from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.grouping import distinct
from paraloom_core.progress import Progress, silent
from paraloom_core.remedies import LeaveOut

PARTNERS = 4  # that are kept for each sentence, so that memory does not grow with the number of pairs
_MOST_DEPTH = 3  # shared words that the index looks for
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Joined:
    pairs: Longs  # rows (i, j) of indexes into the pool, i < j, sorted
    counts: Longs  # pairs that pass the word rules, by rejection reason from ALLOWED to NEAR_COPY


def join(pool: Arrays, bounds: Bounds, progress: Progress = silent) -> Joined:
    """Pairs with a new sentence in them: all of them with `keep_all`, else each sentence's best few."""
    depth, prefix_ends = _prefixes(pool, bounds)
    group_starts, members, positions = _groups(pool, prefix_ends - (depth - 1))
    index = (depth, prefix_ends, group_starts, members, positions)
    found = on_each_core(
        lambda part, parts, signal: _join_groups(pool, bounds, *index, limits.KEEP_ALL_PAIRS, part, parts, signal),
        lambda done: progress("Comparing words", done, len(members)),
    )
    counts = np.sum([counts for _, _, counts in found], axis=0)
    if not bounds.keep_all:
        return Joined(_best_pairs([best for _, best, _ in found]), counts[:FAR_APART])
    if counts[ALLOWED] > limits.KEEP_ALL_PAIRS:
        raise ParaloomError(
            f"Over {limits.KEEP_ALL_PAIRS:,} pairs pass the rules, too many to keep. "
            "Check that the stop list is not empty, or ",
            LeaveOut("keep_all"),
        )
    every_pair = np.concatenate([every for every, _, _ in found])
    return Joined(unpacked(np.sort(every_pair)), counts[:FAR_APART])


def _best_pairs(parts: list[Longs]) -> Longs:
    """Merge the threads' lists of partners. The result does not depend on how many threads there were."""
    best = np.sort(np.concatenate(parts, axis=1), axis=1)[:, -PARTNERS:]
    sentence, slot = np.nonzero(best)
    pairs = np.column_stack([sentence, partner_in(best[sentence, slot])])
    return unpacked(distinct(packed(pairs)))


def _prefixes(pool: Arrays, bounds: Bounds) -> tuple[int, Longs]:
    """How many shared words the index looks for, and before which position a sentence must hold them."""
    sizes = np.diff(pool.starts)
    for_jaccard = np.ceil(bounds.min_jaccard * sizes - _ROUNDING)
    needed = np.maximum(max(bounds.min_shared, bounds.min_shared_content), for_jaccard)
    depth = int(needed.min(initial=_MOST_DEPTH))
    ends = pool.starts[1:] - (needed.astype(np.int64) - depth)
    if bounds.min_shared_content >= depth:
        content = np.concatenate([[0], np.cumsum(pool.words < pool.content_words, dtype=np.int32)])
        content_ends = pool.starts[:-1] + np.diff(content[pool.starts])
        ends = np.minimum(ends, content_ends - (bounds.min_shared_content - depth))
    return depth, ends


@kernel
def _groups(pool: Arrays, first_ends: Longs) -> tuple[Longs, Ints, Ints]:
    """For each word, the sentences in which it could be the rarest shared one, and its position in each."""
    vocabulary = 0
    for word in pool.words:
        vocabulary = max(vocabulary, word + 1)
    group_starts = np.zeros(vocabulary + 2, np.int64)
    for sentence in range(len(first_ends)):
        for position in range(pool.starts[sentence], first_ends[sentence]):
            group_starts[pool.words[position] + 2] += 1
    for word in range(2, vocabulary + 2):
        group_starts[word] += group_starts[word - 1]
    members, positions = np.empty(group_starts[-1], np.int32), np.empty(group_starts[-1], np.int32)
    for sentence in range(len(first_ends)):
        for position in range(pool.starts[sentence], first_ends[sentence]):
            slot = group_starts[pool.words[position] + 1]
            members[slot], positions[slot] = sentence, position
            group_starts[pool.words[position] + 1] += 1
    return group_starts[:-1], members, positions


@kernel
def _join_groups(
    pool: Arrays,
    bounds: Bounds,
    depth: int,
    prefix_ends: Longs,
    group_starts: Longs,
    members: Ints,
    positions: Ints,
    most_pairs: int,
    part: int,
    parts: int,
    signal: Longs,
) -> tuple[Longs, Longs, Longs]:
    """Search this thread's share of the groups.

    Gives the packed pairs (with `keep_all`), each sentence's best partners (without it), and the counts by rejection.
    """
    words, length, is_new = pool.words, pool.length, pool.is_new
    vocabulary = len(group_starts) - 1
    largest = most_nodes = 0
    for word in range(part, vocabulary, parts):
        nodes = 0
        for slot in range(group_starts[word], group_starts[word + 1]):
            nodes += prefix_ends[members[slot]] - positions[slot]
        largest, most_nodes = max(largest, group_starts[word + 1] - group_starts[word]), max(most_nodes, nodes)
    # The index is two linked lists for each word, of old and of new members, with the longest in front.
    heads = np.full(2 * vocabulary, -1, np.int32)
    node_member, node_next = np.empty(most_nodes, np.int32), np.empty(most_nodes, np.int32)
    hits = np.zeros(largest, np.int64)
    skip = min(depth - 1, 1)  # the group's own word is indexed only when one shared word is enough
    wanted = max(depth - 1, 1)
    visit = 0
    best = np.zeros((0 if bounds.keep_all else len(length), PARTNERS), np.int64)
    every, counts = np.empty(1024, np.int64), np.zeros(FAR_APART + 1, np.int64)

    for word in range(part, vocabulary, parts):
        first, size = group_starts[word], group_starts[word + 1] - group_starts[word]
        signal[DONE] += size
        if size < 2 or not is_new[members[first : first + size]].any():
            continue
        nodes = shortest = 0
        for member in range(size):
            if signal[STOP] or (bounds.keep_all and counts[ALLOWED] > most_pairs):
                return every[:0], best, counts
            j = members[first + member]
            while not lengths_fit(bounds, length[members[first + shortest]], length[j]):
                shortest += 1
            visit += 4  # hits[other] counts up from here, so it needs no clearing
            own = positions[first + member]
            for position in range(own + skip, prefix_ends[j] if skip else own + 1):
                for chain in range(2 * words[position] + (not is_new[j]), 2 * words[position] + 2):
                    node = heads[chain]
                    while node >= 0 and node_member[node] >= shortest:
                        other, node = node_member[node], node_next[node]
                        hits[other] = min(max(hits[other], visit) + 1, visit + 3)
                        if hits[other] != visit + wanted:
                            continue
                        i = members[first + other]
                        shared = _shared_if_passing(pool.starts, words, pool.content_words, bounds, i, j, word)
                        if not shared:
                            continue
                        reason = rejection(pool, bounds, i, j, shared)
                        counts[reason] += 1
                        if reason == ALLOWED and bounds.keep_all:
                            if counts[ALLOWED] > len(every):
                                every = np.concatenate((every, every))
                            every[counts[ALLOWED] - 1] = np.int64(i) << 32 | j
                        elif reason == ALLOWED:
                            sizes = pool.starts[i + 1] - pool.starts[i] + pool.starts[j + 1] - pool.starts[j]
                            offer(best, i, j, shared / (sizes - shared))
                            offer(best, j, i, shared / (sizes - shared))
                chain = 2 * words[position] + is_new[j]
                node_member[nodes] = member
                node_next[nodes] = heads[chain]
                heads[chain] = nodes
                nodes += 1
        for slot in range(first, first + size):
            for position in range(positions[slot], prefix_ends[members[slot]]):
                heads[2 * words[position]] = heads[2 * words[position] + 1] = -1
    return every[: counts[ALLOWED] if bounds.keep_all else 0], best, counts


@kernel
def _shared_if_passing(
    starts: Longs, words: Ints, content_words: int, bounds: Bounds, i: int, j: int, rarest: int
) -> int:
    """The number of shared words; or 0 if they are too few, or if the pair belongs to a rarer word."""
    a, b, shared, content = starts[i], starts[j], 0, 0
    while a < starts[i + 1] and b < starts[j + 1]:
        first, second = words[a], words[b]
        if first == second:
            if first < rarest:
                return 0
            shared += 1
            content += first < content_words
        a += first <= second
        b += second <= first
    union = starts[i + 1] - starts[i] + starts[j + 1] - starts[j] - shared
    return shared if overlap_checks(bounds, shared, content, union) == (True, True, True) else 0
