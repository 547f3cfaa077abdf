"""A fitted system, and its answers to any number of pairs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from paraloom_core.concurrency import Workers, core_count
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress, batched
from paraloom_core.records import Pair
from paraloom_core.text.languages import Language
from paraloom_identify.systems.lean_model import PAIRS_AT_ONCE, LeanModel
from paraloom_identify.text.model_formats import ModelFormat
from paraloom_identify.text.sentence_pairs import Matrix, as_pairs

_PARALLEL_FROM = 30_000  # pairs; fewer do not repay the start of other processes
_PARALLEL_FROM_BYTES = 8_000_000  # about so many pairs of news sentences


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
        if isinstance(self.estimator, LeanModel):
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


def predictions(
    model: Model, read: Callable[[], Sequence[Pair]], progress: Progress, file_bytes: int = 0
) -> list[Prediction]:
    """The model's answer to each pair that `read` gives, in their order. `file_bytes` is the size of what it reads."""
    pairs, is_large_file = cache(read), file_bytes >= _PARALLEL_FROM_BYTES

    def batches() -> Iterator[list[tuple[str, str]]]:
        if is_large_file:  # an empty batch has each process load its libraries while the file is read
            yield from [[]] * core_count()
        yield from batched(((pair.sentence1, pair.sentence2) for pair in pairs()), PAIRS_AT_ONCE)

    found: list[Prediction] = []
    in_parallel = is_large_file or len(pairs()) >= _PARALLEL_FROM
    with Workers() as workers:
        for answers in workers.map(partial(_answered, model), batches(), in_parallel):
            for answer in answers:
                pair = pairs()[len(found)]
                found.append(Prediction(pair.id, pair.sentence1, pair.sentence2, *answer))
            progress("Scoring pairs", len(found), len(pairs()))
    return found


def _answered(model: Model, texts: list[tuple[str, str]]) -> list[Any]:
    """Each pair's label, probability, score and margin."""
    if not texts:
        return []
    with threadpool_limits(1):  # the other cores have batches of their own
        margins, probabilities, scores = model.answers(texts)
    if not np.isfinite(margins).all():
        raise ParaloomError("The model's answers are not numbers, so it is damaged. Train it again.")

    def rounded(values: Matrix | None) -> list[Any]:
        return [None] * len(texts) if values is None else values.round(6).tolist()

    labels = (margins > 0).astype(int).tolist()
    return list(zip(labels, rounded(probabilities), rounded(scores), rounded(margins), strict=True))
