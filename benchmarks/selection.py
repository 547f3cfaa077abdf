"""The default `select` on real news: what its queue is worth, its weights, and its speed.

    queue     the shares that shared/tools/judge_queue.py gives; JUDGE_PYTHON names a Python with sentence-transformers
    weights   fits the weights of sampling/estimate.py to the labelled pairs, and checks them on each language left out
    speed     against `--strategy balanced`, on the candidates of 42,000 Turkish articles

selection_labels.tsv has every label behind the weights: the news set, the `fingerprint` of each sentence in
hexadecimal, and a model-labelled score from 0 to 5. It has no text, since that is the publishers'.
"""

import csv
import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from common import DATA, SHARED, measure, paraloom
from pairing import new_project, turkish_files, turkish_news
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from paraloom_align.filters.candidate_pairs import all_candidates, read_pair_texts
from paraloom_align.filters.word_statistics import read_word_statistics
from paraloom_align.sampling.estimate import ROUGH_WEIGHTS, WEIGHTS, all_features, coverages, estimate
from paraloom_core.store.schema import sentences
from paraloom_core.text.normalizing import ZERO_WIDTH_SPACE, fingerprint
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

JUDGED = ("en-2020", "en-basil", "tr-summaries-2018", "ar-2015")
RULES = ("tupc", "wide")
REGULARISATION = 0.1  # scikit-learn's C, on features of unit variance


def paired(work: Path, news: str, rules: str) -> Path:
    if not (work / news).exists():
        source = turkish_files(work) if news == "tr-42k" else DATA / "news" / f"{news}.jsonl.gz"
        new_project(work / news, news[:2], source)
    if not (project := work / f"{news}-{rules}").exists():
        paraloom("-C", shutil.copytree(work / news, project), "pair", "--rules", rules)
    return project


def queue(work: Path) -> None:
    for news in JUDGED:
        for rules in RULES:
            project = shutil.copytree(paired(work, news, rules), work / f"{news}-{rules}-selected")
            expected = paraloom("-C", project, "select", "--count", 100).result["expected"]
            paraloom("-C", project, "export", "candidates", project / "out.jsonl")
            judge = [
                os.environ.get("JUDGE_PYTHON", sys.executable),
                SHARED / "tools/judge_queue.py",
                project / "out.jsonl",
            ]
            shares = subprocess.run(judge, capture_output=True, text=True, check=True).stdout.strip()
            print(f"{news}, {rules}: {shares}; expected {expected}", flush=True)


def model_scores() -> dict[frozenset[int], int]:
    """The labels, by the fingerprints of each pair's sentences."""
    with (Path(__file__).parent / "selection_labels.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {frozenset(int(row[f"fingerprint{side}"], 16) for side in "12"): int(row["score"]) for row in rows}


def labelled(project: Path, scores: dict[frozenset[int], int]) -> dict[frozenset[int], np.ndarray]:
    """The features of each candidate that has a score, by its sentences' fingerprints."""
    workspace = Workspace(project)
    with workspace.store.reading() as connection:
        stored = connection.execute(sa.select(sentences.c.id, sentences.c.text))
        prints = {id_: fingerprint(text.replace(ZERO_WIDTH_SPACE, "")) for id_, text in stored}
        pool = {frozenset(prints[id_] for id_ in each.sentences): each for each in all_candidates(connection)}
        found = {key: candidate for key, candidate in pool.items() if key in scores}
        texts = read_pair_texts(connection, list(found.values()), Tokenizer(workspace.language))
        statistics = read_word_statistics(connection)
    features = all_features(list(found.values()), texts, [coverages(text, statistics) for text in texts])
    return dict(zip(found, features, strict=True))


def fitted(names: dict, features: np.ndarray, scores: np.ndarray) -> dict:
    features = features[:, 1 : len(names)]
    spread, columns = features.std(axis=0), []
    for least, among in ((2, scores >= 0), (3, scores >= 2)):
        model = LogisticRegression(C=REGULARISATION, max_iter=1000).fit(
            features[among] / spread, scores[among] >= least
        )
        columns.append([model.intercept_[0], *(model.coef_[0] / spread)])
    return dict(zip(names, map(tuple, np.transpose(columns).round(2).tolist()), strict=True))


def weights(work: Path) -> None:
    known = model_scores()
    pairings = [*product((*JUDGED, "zh-cec"), RULES), ("tr-42k", "tupc")]
    rows = {
        key: (news[:2], features, known[key])
        for news, rules in pairings
        for key, features in labelled(paired(work, news, rules), known).items()
    }
    print(f"Labelled pairs that were found: {len(rows):,} of {len(known):,}")
    languages, features, scores = map(np.array, zip(*rows.values(), strict=True))
    for language in sorted(set(languages)):
        held_out = languages == language
        learnt = fitted(WEIGHTS, features[~held_out], scores[~held_out])
        expected, yes = estimate(features[held_out], learnt).paraphrase, scores[held_out] >= 3
        print(
            f"{language}, left out, {len(yes)} pairs: ROC area {roc_auc_score(yes, expected):.2f} "
            f"(word overlap {roc_auc_score(yes, features[held_out, 1]):.2f}); "
            f"paraphrases {yes.mean():.0%}, expected {expected.mean():.0%}"
        )
    print("ROUGH_WEIGHTS =", fitted(ROUGH_WEIGHTS, features, scores))
    print("WEIGHTS =", fitted(WEIGHTS, features, scores))


def speed(work: Path) -> None:
    project = turkish_news(work)
    candidates = paraloom("-C", project, "pair", "--rules", "wide").result["candidates"]
    seconds = {}
    for strategy in ("balanced", "promising"):
        copy = shutil.copytree(project, work / strategy)
        seconds[strategy] = paraloom("-C", copy, "select", "--count", 200, "--strategy", strategy).seconds
    ratio = seconds["promising"] / seconds["balanced"]
    print(f"200 of {candidates:,} candidates: {seconds['promising']:.1f} s, {ratio:.2f} of balanced")


if __name__ == "__main__":
    measure(queue, weights, speed)
