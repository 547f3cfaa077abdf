"""The strategy `learned`: sampling by the fitted estimate, towards the pairs that word overlap gets wrong."""

import random
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from paraloom_align.sampling.estimate import Numbers
from paraloom_align.sampling.shortlist import LIKELY_UNRELATED, Estimated, Shortlist
from paraloom_align.sampling.simple_strategies import Admit
from paraloom_align.sampling.utility import Kind

_RANDOM_SHARE = 0.15  # or what the estimate overlooks would never be rated
_HARD_SHARES = (0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)  # of a batch, tried in this order
_YES_AMONG_HARD = 0.75  # fewer of these turn out to be what was hoped for
_NEAR_BALANCE = 0.1  # a batch that is off by no more than this will do
_NO_BETTER = 0.05  # a gain in balance that is not worth fewer hard cases

# The percentiles of word overlap under which a pair shares few words, and over which it shares many.
_CANDIDATE_PERCENTILES = (50, 75)
_PARAPHRASE_PERCENTILES = (15, 50)


def sample_learned(
    shortlist: Shortlist, rated_overlaps: Numbers, wanted: int, balance: float, admit: Admit, rng: random.Random
) -> Iterator[tuple[Estimated, str]]:
    """Yield pairs, each with its `drawn_by`. Filtered pairs come into view only when the others are used up.

    `rated_overlaps` are those of the paraphrases that were rated.
    """
    waiting: list[Estimated] = []
    tried = 0
    while wanted:
        waiting += shortlist.read_for(tried + wanted)
        if not waiting:
            return
        waiting.sort(key=lambda pair: (pair.fault_cost(Kind.NEAR_MISS), pair.unrelated))
        size = _view_size(waiting, wanted, balance)
        view, waiting = waiting[:size], waiting[size:]
        sampled = _sampled_from(view, rated_overlaps, wanted, balance, admit, rng)
        yield from sampled
        tried += len(view)
        wanted -= len(sampled)


def _view_size(waiting: list[Estimated], wanted: int, balance: float) -> int:
    """How many of the pairs, best first, to choose among. Likely unrelated ones count if misses would lack."""
    good = [pair for pair in waiting if not pair.fault]
    misses = sum(pair.paraphrase < balance / 2 for pair in good)
    if misses >= (1 - balance) * wanted:
        return max(len(good), wanted)
    unrelated = sum(pair.fault == LIKELY_UNRELATED for pair in waiting)
    return max(len(good) + unrelated, wanted)


def _sampled_from(
    view: list[Estimated], rated_overlaps: Numbers, wanted: int, balance: float, admit: Admit, rng: random.Random
) -> list[tuple[Estimated, str]]:
    probabilities = np.array([pair.paraphrase for pair in view])
    overlaps = np.array([pair.candidate.overlap for pair in view])
    sampled = compose_batch(
        rated_overlaps, probabilities, overlaps, wanted, balance, lambda at: admit(view[at].candidate), rng
    )
    return [(view[index], drawn_by) for index, drawn_by in sampled.items()]


def compose_batch(
    rated_overlaps: Numbers,
    probabilities: Numbers,
    overlaps: Numbers,
    count: int,
    balance: float,
    admit: Callable[[int], bool],
    rng: random.Random,
) -> dict[int, str]:
    """Choose random, hard and balancing candidates. Gives their indexes, each with its `drawn_by`.

    Hard cases give way to the balance, but only as far as that helps. `admit` is asked once about an index.
    """
    if not len(probabilities):
        return {}
    composer = _Composer(rated_overlaps, probabilities, overlaps, cache(admit), rng)
    tried = []
    for hard_share in _HARD_SHARES:
        batch = composer.batch(count, balance, hard_share)
        off_balance = abs(probabilities[list(batch)].mean() - balance) if batch else 0
        if off_balance <= _NEAR_BALANCE:
            return batch
        tried.append((off_balance, batch))
    least = min(off_balance for off_balance, _ in tried)
    return next(batch for off_balance, batch in tried if off_balance <= least + _NO_BETTER)


class _Composer:
    """Composes batches from one set of candidates, with more or fewer hard cases."""

    def __init__(
        self,
        rated_overlaps: Numbers,
        probabilities: Numbers,
        overlaps: Numbers,
        admit: Callable[[int], bool],
        rng: random.Random,
    ) -> None:
        self._probabilities = probabilities
        self._admit = admit
        shuffled = np.array(rng.sample(range(len(probabilities)), len(probabilities)))
        likeliest = shuffled[np.argsort(-probabilities[shuffled], kind="stable")]
        # Among crawled candidates even the median shares next to nothing, so the paraphrases set the marks too.
        among_candidates = np.percentile(overlaps, _CANDIDATE_PERCENTILES)
        among_paraphrases = np.percentile(rated_overlaps, _PARAPHRASE_PERCENTILES) if len(rated_overlaps) else 0
        few, many = np.maximum(among_candidates, among_paraphrases)
        self._shuffled, self._likeliest = shuffled, likeliest
        self._hard_yes = likeliest[overlaps[likeliest] < few]
        self._hard_no = likeliest[overlaps[likeliest] > many][::-1]

    def batch(self, count: int, balance: float, hard_share: float) -> dict[int, str]:
        """Take the random and the hard cases by their shares, then fill up with the surest of the kind that lacks."""
        batch: dict[int, str] = {}

        def coming(order: NDArray[np.int64]) -> Iterator[int]:
            return (index for index in order.tolist() if index not in batch and self._admit(index))

        for drawn_by, order, share in [
            ("learned-random", self._shuffled, _RANDOM_SHARE),
            ("learned-hard-yes", self._hard_yes, hard_share * _YES_AMONG_HARD),
            ("learned-hard-no", self._hard_no, hard_share * (1 - _YES_AMONG_HARD)),
        ]:
            quota = max(round(share * count), 1)
            room = count - len(batch)
            batch |= dict.fromkeys(islice(coming(order), min(quota, room)), drawn_by)

        expected = self._probabilities[list(batch)].sum()
        surest_yes, surest_no = coming(self._likeliest), coming(self._likeliest[::-1])
        while len(batch) < count:
            lacks_paraphrases = expected < balance * (len(batch) + 1)
            index = next(surest_yes if lacks_paraphrases else surest_no, None)
            if index is None:
                break
            batch[index] = "learned-balance"
            expected += self._probabilities[index]
        return batch
