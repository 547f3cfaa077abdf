"""The default strategy: likely paraphrases, many with few shared words, and near misses as negatives."""

import heapq
import math
import random
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from paraloom_align.filters.candidate_pairs import Candidate
from paraloom_align.sampling.shortlist import Estimated, Shortlist
from paraloom_align.sampling.simple_strategies import Admit
from paraloom_align.sampling.utility import Kind

_SLACK = 2.0  # paraphrases that a batch may be off its balance before only clear cases are taken
_LOW_OVERLAP = 0.3  # under which a paraphrase counts as hard
_HARD_SHARE = 0.35  # of the paraphrases, at least, have a low overlap
_OVERLAP_GAP = 0.03  # by which their mean overlap may exceed that of the others
_CHOICE = 4  # each pair is one of the best so many, so that another seed gives another sample

# What comes off a pair's utility each time that the queue's use of one of its sources doubles.
_SENTENCE_COST = 1.0
_ARTICLE_COST = 0.01
_STORY_COST = 0.025
_OUTLET_COST = 0.003
_NEGLIGIBLE = 0.01  # a growth in that cost for which a pair is not ranked again


def sample_promising(
    shortlist: Shortlist, queued: list[Candidate], balance: float, admit: Admit, rng: random.Random
) -> Iterator[Estimated]:
    """Yield the best of whichever kind the batch lacks, so that every beginning of the sample is near the balance."""
    ranking = _Ranking(queued, rng)
    batch = _Batch(balance)
    for tried in count():
        for pair in shortlist.read_for(tried):
            ranking.add(pair)
        if ranking.is_empty:
            return
        pair = ranking.take(batch.kind_needed(rng))
        if admit(pair.candidate):
            ranking.note_use(pair.candidate)
            batch.add(pair)
            yield pair


class _Batch:
    """What is expected of the pairs sampled so far."""

    def __init__(self, balance: float) -> None:
        self._balance = balance
        self._yes = self._no = self._hard_yes = 0.0  # expected numbers of pairs
        self._overlap_of_yes = self._overlap_of_no = 0.0  # sums

    def add(self, pair: Estimated) -> None:
        overlap = pair.candidate.overlap
        self._yes += pair.paraphrase
        self._no += 1 - pair.paraphrase
        self._overlap_of_yes += pair.paraphrase * overlap
        self._overlap_of_no += (1 - pair.paraphrase) * overlap
        if overlap < _LOW_OVERLAP:
            self._hard_yes += pair.paraphrase

    def kind_needed(self, rng: random.Random) -> Kind:
        surplus = self._yes - self._balance * (self._yes + self._no)
        surplus += rng.uniform(-1, 1)  # or else the kinds would come in a rhythm
        if surplus > _SLACK:
            return Kind.CLEAR_MISS
        if surplus > 0:
            return Kind.NEAR_MISS
        if surplus > -_SLACK and self._is_too_easy():
            return Kind.HARD_PARAPHRASE
        return Kind.CLEAR_PARAPHRASE

    def _is_too_easy(self) -> bool:
        """Whether word overlap would tell the paraphrases so far from the others."""
        if self._hard_yes <= _HARD_SHARE * self._yes:
            return True
        gap = self._overlap_of_yes / self._yes - self._overlap_of_no / self._no
        return gap > _OVERLAP_GAP


class _Entry(NamedTuple):
    cost: float
    number: int
    reuse_cost: float  # that the cost includes


class _Ranking:
    """Candidates by their utility as each kind, less what the queue already has from their stories."""

    def __init__(self, queued: list[Candidate], rng: random.Random) -> None:
        self._rng = rng
        self._waiting: dict[int, Estimated] = {}
        self._added = 0
        self._heaps: list[list[_Entry]] = [[] for _ in Kind]
        self._used = Counter[tuple[str, object]]()
        for candidate in queued:
            self.note_use(candidate)

    @property
    def is_empty(self) -> bool:
        return not self._waiting

    def add(self, pair: Estimated) -> None:
        self._added += 1
        self._waiting[self._added] = pair
        for kind, utility in zip(Kind, pair.utilities, strict=True):
            heapq.heappush(self._heaps[kind], _Entry(pair.fault_cost(kind) - utility, self._added, 0))

    def take(self, kind: Kind) -> Estimated:
        """Remove and give one of the best few pairs of this kind."""
        heap = self._heaps[kind]
        best = [self._pop(heap) for _ in range(min(_CHOICE, len(self._waiting)))]
        least = self._waiting[best[0].number].fault_cost(kind)
        no_weaker = [each for each in best if self._waiting[each.number].fault_cost(kind) == least]
        chosen = self._rng.choice(no_weaker)
        for entry in best:
            if entry is not chosen:
                heapq.heappush(heap, entry)
        return self._waiting.pop(chosen.number)

    def _pop(self, heap: list[_Entry]) -> _Entry:
        """Pop the best waiting pair. The cost of reuse only grows, so it is updated when a pair reaches the top."""
        while True:
            entry = heapq.heappop(heap)
            if pair := self._waiting.get(entry.number):
                growth = self._reuse_cost(pair.candidate) - entry.reuse_cost
                if growth < _NEGLIGIBLE:
                    return entry
                heapq.heappush(heap, _Entry(entry.cost + growth, entry.number, entry.reuse_cost + growth))

    def note_use(self, candidate: Candidate) -> None:
        self._used.update(source for source, _ in _sources(candidate))

    def _reuse_cost(self, candidate: Candidate) -> float:
        return sum(cost * math.log2(1 + self._used[source]) for source, cost in _sources(candidate))


def _sources(candidate: Candidate) -> list[tuple[tuple[str, object], float]]:
    """What a candidate uses, each with the cost of its reuse."""
    return [
        *((("sentence", sentence), _SENTENCE_COST) for sentence in candidate.sentences),
        *((("article", article), _ARTICLE_COST) for article in candidate.articles),
        *((("story", story), _STORY_COST) for story in dict.fromkeys(candidate.stories)),
        *((("outlet", outlet), _OUTLET_COST) for outlet in candidate.outlets if outlet),
    ]
