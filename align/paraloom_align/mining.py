"""Mining: the most candidates that are expected to be paraphrases at a given precision, with no trivial ones.

Every candidate gets the rough estimate. In that order they are read, scored and filtered, until hardly any more would
be kept. The articles that gave pairs are then searched for further partners, which go the same way.

Pairs are ranked by a fit to the rated pairs of train alone, or a system that trains on silver would learn of the labels
that test it. A fit to all rated pairs is surer of the precision, and says only where that ranking is cut.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from paraloom_align.filters.candidate_pairs import Candidate, PairText, all_candidates, read_pair_texts, unselected
from paraloom_align.filters.mended import curated_sentences
from paraloom_align.filters.pair_filters import MostlyCopied
from paraloom_align.filters.silver_filters import MOST_OVERLAP, SilverFilters
from paraloom_align.filters.word_statistics import read_word_statistics
from paraloom_align.sampling.estimate import ROUGH_WEIGHTS, Numbers, estimate, stored_features, with_alignment
from paraloom_align.sampling.fitting import Fit, Reader, Reading, fit_to_ratings, reading_of
from paraloom_align.search.further_partners import further_partners
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress, batched
from paraloom_core.records import LabelledPair, Pair
from paraloom_core.remedies import Run
from paraloom_core.store.schema import pairs, rejected
from paraloom_core.store.stored_policy import stored_policy
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

LEAST_PROBABILITY = 0.5  # of any pair, however sure the others are
_MARGIN = 0.005  # above the precision that is asked for
_RARE = 2  # the percentile of the rated pairs beyond which a pair is unlike them
_DOUBT = 0.5  # what the odds of such a pair are multiplied by
_AT_ONCE = 1000
_WORTH_READING = 0.02  # the share of a batch that must reach the cut, for the next to be read

Bar = Callable[[Candidate, Pair], str | None]
"""Gives the reason, if there is one, why a candidate with this text may not be mined."""


class Rated(NamedTuple):
    in_train: Sequence[LabelledPair]
    all: Sequence[LabelledPair]


class MinedPair(NamedTuple):
    candidate: Candidate
    pair: Pair
    probability: float  # by the fit to train
    for_the_cut: float  # by the fit to all, less any doubt


@dataclass(frozen=True)
class Mined:
    pairs: list[MinedPair]  # the likeliest first
    left_out: Counter[str]  # of the candidates that were looked at, by reason
    waived: list[str]  # junk filters


def mine_pairs(
    workspace: Workspace, connection: sa.Connection, rated: Rated, precision: float, bar: Bar, progress: Progress
) -> Mined:
    """Learn from the rated pairs, and choose among the other candidates. Call `ensure_key_indexes` first."""
    if not (pool := unselected(all_candidates(connection))):
        raise ParaloomError("There are no candidates to mine. ", Run("pair"))
    progress("Learning from the ratings", 0, None)
    miner = _Miner(workspace, connection, pool, rated, precision, bar)
    miner.search(pool, "Scoring candidates", progress)
    fruitful = {article for mined in miner.kept() for article in mined.candidate.articles}
    known = {candidate.sentences for candidate in pool}
    further = further_partners(workspace, connection, fruitful, progress)
    miner.search([each for each in further if each.sentences not in known], "Scoring further partners", progress)
    return Mined(miner.kept(), +miner.left_out, miner.filters.waived)


def cut_size(probabilities: Sequence[float], precision: float) -> int:
    """The most of these probabilities, from the first on, whose mean is just above the precision."""
    sizes = np.arange(1, len(probabilities) + 1)
    return int(sizes[np.cumsum(probabilities) >= (precision + _MARGIN) * sizes].max(initial=0))


class Doubt:
    """Discounts the pairs that are shorter than nearly all rated ones, or share more words.

    The usual draw avoids those, and the fit is too sure of what it has not seen.
    """

    def __init__(self, rated: Sequence[LabelledPair], tokenizer: Tokenizer) -> None:
        texts = [(pair.sentence1, pair.sentence2) for pair in rated]
        self._fewest_words = np.percentile([min(len(tokenizer.words(text)) for text in both) for both in texts], _RARE)
        self._most_overlap = np.percentile([tokenizer.overlap(*both) for both in texts], 100 - _RARE)

    def discounted(self, probabilities: Numbers, reading: Reading) -> Numbers:
        is_unlike = (reading.traits.shorter_words < self._fewest_words) | (reading.traits.overlap > self._most_overlap)
        for_it = np.where(is_unlike, _DOUBT, 1) * probabilities
        discounted: Numbers = for_it / (for_it + 1 - probabilities)
        return discounted


class _Miner:
    """Gathers the likely paraphrases that pass every filter."""

    def __init__(
        self,
        workspace: Workspace,
        connection: sa.Connection,
        pool: Sequence[Candidate],
        rated: Rated,
        precision: float,
        bar: Bar,
    ) -> None:
        self._precision, self._bar = precision, bar
        self._reader = Reader(connection, Tokenizer(workspace.language), read_word_statistics(connection))
        self._to_train, self._to_all = self._fit_to(rated.in_train), self._fit_to(rated.all)
        self._doubt = Doubt(rated.all, self._reader.tokenizer)
        self._taken = set(connection.scalars(sa.union(sa.select(pairs.c.text_key), sa.select(rejected.c.text_key))))
        self._mended = curated_sentences(connection)
        self._likely: list[MinedPair] = []
        self.filters = SilverFilters(connection, workspace.language, pool, self._reader.statistics)
        self.left_out: Counter[str] = Counter()

    def _fit_to(self, rated: Sequence[LabelledPair]) -> Fit:
        if not (fit := fit_to_ratings(self._reader, rated, stored_policy(self._reader.connection))):
            raise ParaloomError("Too few of the rated pairs have words on both sides to learn from.")
        return fit

    def kept(self) -> list[MinedPair]:
        self._likely.sort(key=lambda mined: (-mined.probability, mined.candidate.sentences))
        return self._likely[: cut_size([mined.for_the_cut for mined in self._likely], self._precision)]

    def search(self, found: Sequence[Candidate], step: str, progress: Progress) -> None:
        """Read candidates, the roughly likeliest first, for as long as that pays."""
        pool = [candidate for candidate in found if candidate.overlap <= MOST_OVERLAP]
        self.left_out["nearly the same words"] += len(found) - len(pool)
        if not pool:
            return
        rough = with_alignment(estimate(stored_features(pool), ROUGH_WEIGHTS), pool).paraphrase
        in_order = (pool[index] for index in np.argsort(-rough.round(6), kind="stable"))
        for done, batch in enumerate(batched(in_order, _AT_ONCE)):
            progress(step, done * _AT_ONCE, len(pool))
            probabilities = self._gather(batch)
            kept = self.kept()
            cut = kept[-1].probability if kept else self._precision
            if len(kept) == len(self._likely):
                cut = LEAST_PROBABILITY
            if sum(probability >= cut for probability in probabilities) < _WORTH_READING * len(probabilities):
                return

    def _gather(self, batch: Sequence[Candidate]) -> list[float]:
        """Keep the likely paraphrases of a batch that pass the filters. Gives the probabilities of all but copies."""
        reader = self._reader
        read = zip(batch, read_pair_texts(reader.connection, batch, reader.tokenizer), strict=True)
        reworded = [(candidate, text) for candidate, text in read if not self.filters.is_copied(candidate, text)]
        self.left_out[MostlyCopied.reason] += len(batch) - len(reworded)
        if not reworded:
            return []
        batch, texts = zip(*reworded, strict=True)
        reading = reading_of(batch, texts, reader.statistics)
        by_train: list[float] = self._to_train.estimate(reading).paraphrase.round(4).tolist()
        by_all = self._doubt.discounted(self._to_all.estimate(reading).paraphrase, reading).round(4).tolist()
        for candidate, text, probability, for_the_cut in zip(batch, texts, by_train, by_all, strict=True):
            if probability < LEAST_PROBABILITY:
                continue
            pair = Pair(None, text.sides[0].text, text.sides[1].text)
            if reason := self._reason_against(candidate, text, pair):
                self.left_out[reason] += 1
            else:
                self._taken.add(pair.text_key)
                self._likely.append(MinedPair(candidate, pair, probability, for_the_cut))
        return by_train

    def _reason_against(self, candidate: Candidate, text: PairText, pair: Pair) -> str | None:
        if pair.text_key in self._taken or not self._mended.isdisjoint(candidate.sentences):
            return "already queued, dropped or mined"
        return self._bar(candidate, pair) or self.filters.fault(candidate, text)
