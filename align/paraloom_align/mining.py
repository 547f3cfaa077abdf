"""Mining: the most candidates that are expected to be paraphrases at a given precision, with no trivial ones.

Every candidate gets the rough estimate. In that order they are read, scored and filtered, until hardly any more would
be kept. The articles that gave pairs are then searched for further partners, which go the same way.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from paraloom_align.filters.admission import JunkCheck, read_sides
from paraloom_align.filters.candidate_pairs import Candidate, PairText, all_candidates, read_pair_texts, unselected
from paraloom_align.filters.mended import curated_sentences
from paraloom_align.filters.pair_filters import MostlyCopied, quality_fault
from paraloom_align.filters.word_statistics import read_word_statistics
from paraloom_align.sampling.estimate import ROUGH_WEIGHTS, estimate, stored_features, with_alignment
from paraloom_align.sampling.fitting import Reader, fit_to_ratings, reading_of
from paraloom_align.search.further_partners import further_partners
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress, batched
from paraloom_core.records import LabelledPair, Pair
from paraloom_core.remedies import Run
from paraloom_core.store.schema import pairs, rejected
from paraloom_core.store.stored_policy import stored_policy
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

_MARGIN = 0.02  # above the precision that is asked for, since the estimate errs both ways
_LEAST_PROBABILITY = 0.5  # of any pair, however sure the others are
_MOST_OVERLAP = 0.7  # of words; a pair with more is a copy with a word changed or moved
_AT_ONCE = 1000
_WORTH_READING = 0.02  # the share of a batch that must reach the cut, for the next to be read

Bar = Callable[[Candidate, tuple[str, str]], str | None]
"""Gives the reason, if there is one, why a candidate with these texts may not be mined."""


class MinedPair(NamedTuple):
    candidate: Candidate
    pair: Pair
    probability: float


@dataclass(frozen=True)
class Mined:
    pairs: list[MinedPair]  # the likeliest first
    left_out: Counter[str]  # likely paraphrases, by reason
    waived: list[str]  # junk filters


def mine_pairs(
    workspace: Workspace,
    connection: sa.Connection,
    rated: Sequence[LabelledPair],
    precision: float,
    bar: Bar,
    progress: Progress,
) -> Mined:
    """Learn from the rated pairs, and choose among the other candidates. Call `ensure_key_indexes` first."""
    if not (pool := unselected(all_candidates(connection))):
        raise ParaloomError("There are no candidates to mine. ", Run("pair"))
    progress("Counting words", 0, None)
    miner = _Miner(workspace, connection, pool, rated, precision, bar)
    miner.search(pool, "Scoring candidates", progress)
    fruitful = {article for mined in miner.kept() for article in mined.candidate.articles}
    known = {candidate.sentences for candidate in pool}
    further = further_partners(workspace, connection, fruitful, progress)
    miner.search([each for each in further if each.sentences not in known], "Scoring further partners", progress)
    return Mined(miner.kept(), miner.left_out, miner.junk.waived)


def cut_size(probabilities: Sequence[float], precision: float) -> int:
    """How many of these falling probabilities have a mean that is safely above the precision."""
    aim = precision + min(_MARGIN, (1 - precision) / 2)
    return sum(total >= aim * size for size, total in enumerate(accumulate(probabilities), 1))


class _Miner:
    """Gathers the likely paraphrases that pass every filter."""

    def __init__(
        self,
        workspace: Workspace,
        connection: sa.Connection,
        pool: Sequence[Candidate],
        rated: Sequence[LabelledPair],
        precision: float,
        bar: Bar,
    ) -> None:
        self._connection, self._precision, self._bar = connection, precision, bar
        self._tokenizer = Tokenizer(workspace.language)
        self._statistics = read_word_statistics(connection)
        fit = fit_to_ratings(Reader(connection, self._tokenizer, self._statistics), rated, stored_policy(connection))
        if not fit:
            raise ParaloomError("Too few of the rated pairs have words on both sides to learn from.")
        self._fit = fit
        self._decided = set(connection.scalars(sa.union(sa.select(pairs.c.text_key), sa.select(rejected.c.text_key))))
        self._mended = curated_sentences(connection)
        self._templates: set[frozenset[int]] = set()
        self._likely: list[MinedPair] = []
        self.junk = JunkCheck(connection, workspace.language, pool, self._statistics)
        self.left_out: Counter[str] = Counter()

    def kept(self) -> list[MinedPair]:
        self._likely.sort(key=lambda mined: (-mined.probability, mined.candidate.sentences))
        return self._likely[: cut_size([mined.probability for mined in self._likely], self._precision)]

    def search(self, pool: Sequence[Candidate], step: str, progress: Progress) -> None:
        """Read candidates, the roughly likeliest first, for as long as that pays."""
        size = len(pool)
        pool = [candidate for candidate in pool if candidate.overlap <= _MOST_OVERLAP]
        self.left_out += Counter({"nearly the same words": size - len(pool)})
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
                cut = _LEAST_PROBABILITY
            if sum(probability >= cut for probability in probabilities) < _WORTH_READING * len(probabilities):
                return

    def _gather(self, batch: Sequence[Candidate]) -> list[float]:
        """Keep the likely paraphrases of a batch that pass the filters. Gives the probabilities of all but copies."""
        read = zip(batch, read_pair_texts(self._connection, batch, self._tokenizer), strict=True)
        reworded = [(each, text) for each, text in read if not MostlyCopied().rejects(each, text, self._statistics)]
        self.left_out += Counter({MostlyCopied.reason: len(batch) - len(reworded)})
        if not reworded:
            return []
        batch, texts = zip(*reworded, strict=True)
        estimates = self._fit.estimate(reading_of(batch, texts, self._statistics))
        probabilities: list[float] = estimates.paraphrase.round(4).tolist()
        for candidate, text, probability in zip(batch, texts, probabilities, strict=True):
            if probability < _LEAST_PROBABILITY:
                continue
            pair = Pair(None, text.sides[0].text, text.sides[1].text)
            if reason := self._reason_against(candidate, text, pair):
                self.left_out[reason] += 1
            else:
                self._likely.append(MinedPair(candidate, pair, probability))
        return probabilities

    def _reason_against(self, candidate: Candidate, text: PairText, pair: Pair) -> str | None:
        """Why a likely paraphrase stays out, by the quickest checks first. One that passes has no near copy later."""
        if reason := quality_fault(candidate, text, self._statistics):
            return reason
        if reason := self._bar(candidate, (pair.sentence1, pair.sentence2)):
            return reason
        if pair.text_key in self._decided or not self._mended.isdisjoint(candidate.sentences):
            return "queued or dropped"
        sides = read_sides(self._connection, candidate)
        if reason := self.junk.fault(candidate, sides):
            return reason
        templates = frozenset(side.template_key for side in sides)
        if templates in self._templates:
            return "near copy of a mined pair"
        self._templates.add(templates)
        self._decided.add(pair.text_key)
        return None
