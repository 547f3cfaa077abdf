"""`finetuned`: a pretrained encoder that is trained further on the pairs, as in Sentence-BERT. It needs `neural`."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from paraloom_core.progress import Progress, batched, silent
from paraloom_core.text.languages import Language
from paraloom_identify.systems.classifiers import BestThreshold
from paraloom_identify.systems.encoders import RECOMMENDED, Encoder, cosines_by, load_encoder, source_of
from paraloom_identify.systems.estimators import Classifier, Family, checked_labels, silver_mask
from paraloom_identify.systems.learning import Array
from paraloom_identify.text.sentence_pairs import Ints, Matrix, as_pairs

FINETUNED = "finetuned"

# The usual recipe of sentence-transformers. Nothing in it is tuned on the corpus.
_EPOCHS = 4
_BATCH_PAIRS = 16
_LEARNING_RATE = 2e-5
_WARM_UP = 0.1  # of the steps
_MOST_GRADIENT_NORM = 1.0


class Finetuned(Classifier):
    """The cosine of a fine-tuned encoder's embeddings, cut at the threshold with the best training accuracy."""

    learnt: ClassVar = {"threshold": Array("threshold_", "float64")}  # and the network, which no model file holds

    def __init__(self, language: str | Language = "und", seed: int = 0, encoder: str = RECOMMENDED) -> None:
        self.language, self.seed, self.encoder = language, seed, encoder

    def pretrained(self) -> tuple[Encoder, Any]:
        """The encoder as it comes. A plain language model such as BERT will do, with the mean of its tokens."""
        return load_encoder(self.encoder, marker="config.json")

    def fit(self, X: Any, y: Any, scores: Any = None, silver: Any = None, progress: Progress = silent) -> Self:
        """Learn to rank the pairs by their `scores`, or else by their labels.

        The pairs that `silver` marks are all paraphrases, so they come first, in an epoch of their own in which the
        other sentences of a batch are the negatives. They have no say in the threshold.
        """
        pairs = as_pairs(X, self.language)
        labels = checked_labels(y, len(pairs))
        is_silver = silver_mask(silver, len(pairs))
        encoder, network = self.pretrained()
        self.prompt_, self.network_ = encoder.prompt, deepcopy(network).cpu()

        import torch
        from sentence_transformers.sentence_transformer.losses import CoSENTLoss, MultipleNegativesRankingLoss

        rated, mined = np.flatnonzero(~is_silver), np.flatnonzero(is_silver)
        targets = torch.tensor(labels if scores is None else scores, dtype=torch.float32)
        stages = [
            ("Fine-tuning on silver pairs", MultipleNegativesRankingLoss, list(self._batches(mined, 1))),
            ("Fine-tuning", CoSENTLoss, list(self._batches(rated, _EPOCHS))),
        ]
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)  # for the dropout
            for step, loss_class, batches in stages:
                loss = loss_class(self.network_)
                for done in self._descend(len(batches)):
                    progress(step, done, len(batches))
                    sides = zip(*pairs[batches[done]], strict=True)
                    inputs = [self.network_.preprocess(list(side), prompt=self.prompt_) for side in sides]
                    loss(inputs, targets[batches[done]]).backward()
        cosines = self.similarities(pairs[rated], progress)
        self.threshold_ = BestThreshold().fit(cosines[:, None], labels[rated]).threshold_
        return self

    def _batches(self, indexes: Ints, epochs: int) -> Iterator[Ints]:
        rng = np.random.default_rng(self.seed)
        for _ in range(epochs):
            yield from map(np.array, batched(rng.permutation(indexes), _BATCH_PAIRS))

    def _descend(self, steps: int) -> Iterator[int]:
        """Count the steps, and after each, move the weights along the gradient that the caller has computed."""
        import torch
        from transformers import get_linear_schedule_with_warmup

        # A small corpus lacks most words, whose vectors would be left behind. They are most of the weights, too.
        for module in self.network_.train().modules():
            if isinstance(module, torch.nn.Embedding):
                module.requires_grad_(False)
        weights = [each for each in self.network_.parameters() if each.requires_grad]
        optimizer = torch.optim.AdamW(weights, _LEARNING_RATE)
        schedule = get_linear_schedule_with_warmup(optimizer, round(_WARM_UP * steps), steps)
        for step in range(steps):
            yield step
            torch.nn.utils.clip_grad_norm_(weights, _MOST_GRADIENT_NORM)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()

    def similarities(self, X: Any, progress: Progress = silent) -> Matrix:
        """The cosine of each pair's embeddings."""
        return cosines_by(self.network_, self.prompt_, list(as_pairs(X, self.language)), progress)

    def decision_function(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self.similarities(X) - self.threshold_


FINETUNED_ENCODER = Family(
    pattern=f"{FINETUNED}(?::(?P<encoder>.+))?",
    build=lambda spec: Finetuned(spec.language, spec.seed, source_of(spec.name)),
    explain=lambda name: (
        f"Cosine of the embeddings of the neural encoder {source_of(name)}, fine-tuned on the training pairs for "
        f"{_EPOCHS} epochs with the CoSENT loss, and cut at a threshold."
    ),
)
