"""`select --strategy learned` replayed on labelled pools, beside random and best-first draws.

The budget is a fifth of the pool, in five batches. The first is random; a pair's label is revealed once it is drawn.
"""

import random
from pathlib import Path

import numpy as np
from common import DATA, measure

from paraloom.actions.classify import labelled_pairs
from paraloom.active_learning import lean_scorer
from paraloom_align.sampling.learned import compose_batch
from paraloom_core.text.languages import language_for
from paraloom_core.text.words import Tokenizer

POOLS = {
    "PIT-2015 dev": ("pit2015/dev.data", "en"),
    "Turkish STS-B train": ("stsb/stsb_tr_train.tsv", "tr"),
    "Turkish STS-B dev": ("stsb/stsb_tr_dev.tsv", "tr"),
}
BATCHES, SEEDS = 5, range(3)


def replayed(pool: list, overlaps: np.ndarray, tag: str, balance: float, seed: int) -> list[int]:
    rng, batch = random.Random(seed), len(pool) // 5 // BATCHES
    drawn = rng.sample(range(len(pool)), batch)
    for _ in range(BATCHES - 1):
        left = sorted(set(range(len(pool))) - set(drawn))
        scorer = lean_scorer([pool[at] for at in drawn], language_for(tag), seed)
        probabilities = scorer.predict([(pool[at].sentence1, pool[at].sentence2) for at in left])
        drawn += [
            left[at]
            for at in compose_batch(scorer, probabilities, overlaps[left], batch, balance, lambda at: True, rng)
        ]
    return drawn


def replay(work: Path) -> None:
    for name, (file, tag) in POOLS.items():
        pool, tokenizer = labelled_pairs(DATA / "corpora" / file, tag)[0], Tokenizer(language_for(tag))
        overlaps = np.array([tokenizer.overlap(pair.sentence1, pair.sentence2) for pair in pool])
        yes, no = (np.array([pair.label == label for pair in pool]) for label in (1, 0))
        hard, size = yes & (overlaps < np.median(overlaps)), len(pool) // 5 // BATCHES * BATCHES
        at_random, best = hard.mean() * size, hard[np.argsort(-overlaps)[:size]].sum()
        print(f"{name}: {size} of {len(pool):,}; low-overlap paraphrases: {at_random:.1f} at random, {best} best-first")
        for balance, seeds in ((0.5, SEEDS), (0.3, [0]), (0.7, [0])):
            runs = [replayed(pool, overlaps, tag, balance, seed) for seed in seeds]
            ratios = ", ".join(f"{hard[run].sum() / max(at_random, best):.2f}" for run in runs)
            later = np.concatenate([run[size // BATCHES :] for run in runs])
            share = yes[later].sum() / (yes | no)[later].sum()
            print(f"  balance {balance}: {ratios} times as many; paraphrases in the learned batches: {share:.0%}")


if __name__ == "__main__":
    measure(replay)
