"""A fitted system, and its answers to any number of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from paraloom_core.concurrency import Workers
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress, batched
from paraloom_core.records import Pair
from paraloom_core.text.languages import Language
from paraloom_identify.systems.lean import Lean
from paraloom_identify.text.model_formats import ModelFormat
from paraloom_identify.text.sentence_pairs import Matrix, as_pairs

_PAIRS_AT_ONCE = 4000
_PARALLEL_FROM = 30_000  # pairs; fewer do not repay the start of other processes


@dataclass(frozen=True)
class Model:
    """A fitted system, with what is needed to use it."""

    system: str
    language: Language
    format: ModelFormat  # whose features it was trained on
    signature: str
    estimator: Any

    def answers(self, texts: Sequence[tuple[str, str]]) -> tuple[Matrix, Matrix | None, Matrix | None]:
        """Margins, which are above 0 for paraphrases; and probabilities and scores, if the system has them."""
        pairs = as_pairs(texts, self.language, self.format)
        if isinstance(self.estimator, Lean):
            probabilities, scores = self.estimator.answers(pairs)
            return self.estimator.margins(probabilities), probabilities, scores
        margins = self.estimator.decision_function(pairs)
        return margins, expit(margins) if hasattr(self.estimator, "predict_proba") else None, None


@dataclass(frozen=True)
class Prediction:
    """A model's answer to one pair."""

    id: str | None
    sentence1: str
    sentence2: str
    label: int
    probability: float | None  # None for a system that has none
    score: float | None  # of `lean` alone, on the scale that it was trained on
    margin: float  # how far the pair is on the paraphrase side of the system's threshold


def predictions(model: Model, pairs: Sequence[Pair], progress: Progress) -> list[Prediction]:
    """The model's answer to each pair, in their order."""
    texts = [(pair.sentence1, pair.sentence2) for pair in pairs]
    answers: list[Any] = []
    batches, in_parallel = batched(texts, _PAIRS_AT_ONCE), len(pairs) >= _PARALLEL_FROM
    with Workers() as workers:
        for batch in workers.map(partial(_answered, model), batches, in_parallel):
            answers += batch
            progress("Scoring pairs", len(answers), len(pairs))
    return [Prediction(p.id, p.sentence1, p.sentence2, *answer) for p, answer in zip(pairs, answers, strict=True)]


def _answered(model: Model, texts: list[tuple[str, str]]) -> list[Any]:
    """Each pair's label, probability, score and margin."""
    with threadpool_limits(1):  # the other cores have batches of their own
        margins, probabilities, scores = model.answers(texts)
    if not np.isfinite(margins).all():
        raise ParaloomError("The model's answers are not numbers, so it is damaged. Train it again.")

    def rounded(values: Matrix | None) -> list[Any]:
        return [None] * len(texts) if values is None else values.round(6).tolist()

    labels = (margins > 0).astype(int).tolist()
    return list(zip(labels, rounded(probabilities), rounded(scores), rounded(margins), strict=True))
