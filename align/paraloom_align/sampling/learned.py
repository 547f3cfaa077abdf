"""The strategy `learned`: sampling by a classifier's probabilities, towards the pairs that word overlap gets wrong."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from paraloom_align.sampling.estimate import Numbers
from paraloom_align.sampling.shortlist import Estimated, Shortlist
from paraloom_align.sampling.simple_strategies import Admit
from paraloom_core.progress import Progress, batched

FEWEST_OF_A_KIND = 5  # rated pairs of each label, for a classifier to learn from

_EQUAL_TRUST_AT = 150  # rated pairs, at which the classifier and the estimate count the same
_SCORED_AT_ONCE = 2000
_RANDOM_SHARE = 0.15  # or what the classifier overlooks would never be rated
_HARD_SHARES = (0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)  # of a batch, tried in this order
_YES_AMONG_HARD = 0.75  # fewer of these turn out to be what was hoped for
_NEAR_BALANCE = 0.1  # a batch that is off by no more than this will do
_NO_BETTER = 0.05  # a gain in balance that is not worth fewer hard cases

# The percentiles of word overlap under which a pair shares few words, and over which it shares many.
_CANDIDATE_PERCENTILES = (50, 75)
_PARAPHRASE_PERCENTILES = (15, 50)


@dataclass(frozen=True)
class Scorer:
    """What the ratings so far have taught."""

    predict: Callable[[Sequence[tuple[str, str]]], Numbers]  # the probability that each pair is a paraphrase
    overlaps: Sequence[float]  # of the paraphrases that were rated
    pairs: int  # that it learnt from

    def blend(self, texts: Sequence[tuple[str, str]], estimates: Numbers) -> Numbers:
        """Average the classifier's log odds with the estimate's. The more ratings, the less the estimate counts."""
        trust = self.pairs / (self.pairs + _EQUAL_TRUST_AT)
        blended: Numbers = expit(trust * logit(self.predict(texts)) + (1 - trust) * logit(estimates))
        return blended


def sample_learned(
    shortlist: Shortlist,
    scorer: Scorer,
    wanted: int,
    balance: float,
    admit: Admit,
    rng: random.Random,
    progress: Progress,
) -> Iterator[tuple[Estimated, str]]:
    """Yield pairs, each with its `drawn_by`. Weak pairs come into view only when the good ones are used up."""
    waiting: list[Estimated] = []
    tried = 0
    while wanted:
        waiting += _rescored(shortlist.read_for(tried + wanted), scorer, progress)
        if not waiting:
            return
        waiting.sort(key=lambda pair: (pair.fault_cost, pair.unrelated))
        size = max(sum(not pair.fault for pair in waiting), wanted)
        view, waiting = waiting[:size], waiting[size:]
        sampled = _sampled_from(view, scorer, wanted, balance, admit, rng)
        yield from sampled
        tried += len(view)
        wanted -= len(sampled)


def _rescored(pairs: list[Estimated], scorer: Scorer, progress: Progress) -> list[Estimated]:
    """The pairs with blended probabilities. Near misses and unrelated pairs keep their ratio."""
    rescored: list[Estimated] = []
    for batch in batched(pairs, _SCORED_AT_ONCE):
        progress("Scoring candidates", len(rescored), len(pairs))
        blended = scorer.blend([pair.texts for pair in batch], np.array([pair.paraphrase for pair in batch]))
        for pair, paraphrase in zip(batch, blended.tolist(), strict=True):
            unrelated = pair.unrelated * (1 - paraphrase) / (1 - pair.paraphrase)
            rescored.append(replace(pair, paraphrase=paraphrase, unrelated=unrelated))
    return rescored


def _sampled_from(
    view: list[Estimated], scorer: Scorer, wanted: int, balance: float, admit: Admit, rng: random.Random
) -> list[tuple[Estimated, str]]:
    probabilities = np.array([pair.paraphrase for pair in view])
    overlaps = np.array([pair.candidate.overlap for pair in view])
    sampled = compose_batch(scorer, probabilities, overlaps, wanted, balance, lambda at: admit(view[at].candidate), rng)
    return [(view[index], drawn_by) for index, drawn_by in sampled.items()]


def compose_batch(
    scorer: Scorer,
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
    composer = _Composer(scorer, probabilities, overlaps, cache(admit), rng)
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
        scorer: Scorer,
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
        among_paraphrases = np.percentile(scorer.overlaps, _PARAPHRASE_PERCENTILES)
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
