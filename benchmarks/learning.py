"""`select` on labelled pools that are given through `import candidates`. A drawn pair gets its published score.

    balance   five batches of 100 by the default strategy: the share of paraphrases in each, beside its forecast
    learned   a fifth of the pool in five batches, the first at random: the paraphrases with few shared words

POOLS, BALANCES and SEEDS in the environment narrow a run, as in POOLS=pit,msrpc BALANCES=0.5 SEEDS=0,1.
"""

import json
import os
import shutil
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from common import DATA, measure

from paraloom import Project
from paraloom.actions.classify import labelled_pairs
from paraloom_core.records import Pair
from paraloom_core.store.schema import pairs
from paraloom_core.text.languages import language_for
from paraloom_core.text.normalizing import clean_sentence
from paraloom_core.text.words import Tokenizer

FILES = {
    "pit": ("corpora/pit2015/dev.data", "en"),
    "stsb-tr": ("corpora/stsb/stsb_tr_train.tsv", "tr"),
    "stsb-zh": ("corpora/stsb/stsb-zh-train.csv", "zh"),
    "msrpc": ("corpora/msrpc/msr_paraphrase_train.txt", "en"),
    "serbian": ("ratings/STS.news.sr.txt", "sr"),
}
POOLS = os.environ.get("POOLS", ",".join(FILES)).split(",")
BALANCES = list(map(float, os.environ.get("BALANCES", "0.3,0.5,0.7").split(",")))
SEEDS = list(map(int, os.environ.get("SEEDS", "0,1,2").split(",")))
BATCHES = 5
YES = 3


def published(name: str) -> Iterator[tuple[str, str, float]]:
    """Each pair with a score from 0 to 5. In PIT-2015 that is its yes votes, and in MSRPC 4 for yes and 2 for no."""
    file, tag = FILES[name]
    if name in ("pit", "serbian"):
        for cells in (line.split("\t") for line in (DATA / file).read_text("utf-8-sig").splitlines()):
            yield (cells[2], cells[3], int(cells[4][1])) if name == "pit" else (cells[6], cells[7], float(cells[0]))
    else:
        for pair in labelled_pairs(DATA / file, tag)[0]:
            yield pair.sentence1, pair.sentence2, 2 + 2 * pair.label if name == "msrpc" else pair.score


def write(file: Path, rows: list[dict]) -> Path:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return file


class Replay:
    """A fresh project with a pool's pairs as its candidates."""

    def __init__(self, work: Path, name: str) -> None:
        scored = [(Pair(None, *map(clean_sentence, texts)), int(score)) for *texts, score in published(name)]
        self.truth = {pair.text_key: (pair, score) for pair, score in scored}
        if not (work / name).exists():
            rows = [{"sentence1": pair.sentence1, "sentence2": pair.sentence2} for pair, _ in scored]
            with Project.init(work / name, FILES[name][1], raters=1) as project:
                project.import_candidates(write(work / "pool.jsonl", rows))
        shutil.rmtree(work / "replay", ignore_errors=True)
        self.project = Project(shutil.copytree(work / name, work / "replay"))

    def rate(self) -> dict[int, int]:
        """Rate the pairs that wait, and give their scores by text key."""
        query = sa.select(pairs.c.text_key, pairs.c.sentence1, pairs.c.sentence2).where(pairs.c.rated == 0)
        with self.project._workspace.store.reading() as connection:
            waiting = connection.execute(query).all()
        rows = [
            {"sentence1": first, "sentence2": second, "rater": "published", "score": self.truth[key][1]}
            for key, first, second in waiting
        ]
        self.project.import_ratings(write(self.project.folder / "ratings.jsonl", rows))
        return {key: self.truth[key][1] for key, *_ in waiting}


def balance(work: Path) -> None:
    for name, aim, seed in product(POOLS, BALANCES, SEEDS):
        replay, batches = Replay(work, name), []
        with replay.project as project:
            for _ in range(BATCHES):
                report = project.select(100, balance=aim, seed=seed)
                found = np.mean([score >= YES for score in replay.rate().values()])
                batches.append(f"{100 * found:.0f} ({100 * report.expected.paraphrases:.0f}, {report.weak.total()})")
        print(f"{name}, balance {aim}, seed {seed}; found (forecast, weak): {'  '.join(batches)}", flush=True)


def learned(work: Path) -> None:
    for name, seed in product(POOLS, SEEDS):
        replay, tokenizer = Replay(work, name), Tokenizer(language_for(FILES[name][1]))
        overlaps = {key: tokenizer.overlap(pair.sentence1, pair.sentence2) for key, (pair, _) in replay.truth.items()}
        median = np.median(list(overlaps.values()))
        hard = {key for key, (_, score) in replay.truth.items() if score >= YES and overlaps[key] < median}
        batches = []
        with replay.project as project:
            for strategy in ["random", *["learned"] * (BATCHES - 1)]:
                project.select(len(overlaps) // 5 // BATCHES, strategy=strategy, seed=seed, keep_junk=True)
                batches.append(replay.rate())
        drawn = set().union(*batches)
        times = len(drawn & hard) / (len(drawn) * len(hard) / len(overlaps))
        share = np.mean([score >= YES for batch in batches[1:] for score in batch.values()])
        print(f"{name}, seed {seed}: {times:.2f} times as many as at random; paraphrases {share:.0%}", flush=True)


if __name__ == "__main__":
    measure(balance, learned)
