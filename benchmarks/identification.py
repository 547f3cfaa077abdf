"""The classifiers beside their published figures, and their speed. The parts rewrite their tables in docs/figures.md.

python benchmarks/identification.py [published] [languages] [encoder] [models] [silver] [finetuned] [sharing] [scale]
"""

import json
import os
import random
import re
import statistics
import tarfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from common import DATA, measure, paraloom
from silver import rate_the_queue, write_rows

from paraloom import Project
from paraloom.actions.classify import labelled_pairs
from paraloom_core.records import LabelledPair, Pair
from paraloom_identify.evaluation.benchmark_report import p_text
from paraloom_identify.systems.encoders import load_encoder

PAGE = Path(__file__).resolve().parents[1] / "docs/figures.md"
CORPORA = DATA / "corpora"
SPLITS = {
    "MSRPC": [CORPORA / f"msrpc/msr_paraphrase_{part}.txt" for part in ("train", "test")],
    "PAN": [CORPORA / f"pan/pan-{part}.labels" for part in ("train", "test")],
    "PIT-2015": [CORPORA / f"pit2015/{part}.data" for part in ("dev", "test")],
}
STSB = CORPORA / "stsb"
RUNS = {
    "STS.news.sr, 10 folds": [DATA / "ratings/STS.news.sr.txt", "--language=sr"],
    "STS-B Turkish, test": [STSB / "stsb_tr_train.tsv", "--test", STSB / "stsb_tr_test.tsv", "--language=tr"],
    "STS-B Chinese, test": [STSB / "stsb-zh-train.csv", "--test", STSB / "stsb-zh-test.csv", "--language=zh"],
    "MSRPC, test": [SPLITS["MSRPC"][0], "--test", SPLITS["MSRPC"][1], "--language=en"],
}
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
NO_WIKIPEDIA = "training sentences in place of Wikipedia"
NO_TRAINING_FILE = "trained on dev: the training file was not to be had"
ON_DEV = "folds of dev; published: trained on the training file, scored on dev"

# For each corpus and protocol: a system, its published accuracy and F1, and what differs.
PUBLISHED = {
    ("MSRPC", "test"): [
        ("always-yes", 66.5, 79.9, ""),
        ("dice-w1", 73.2, 81.2, ""),
        ("jaccard-w1", 73.2, 81.3, ""),
        ("jaccard-gen-w1", 73.1, 80.9, ""),
        ("cosine-w1", 71.7, 81.2, ""),
        ("dice-c2", 73.1, 81.1, ""),
        ("jaccard-gen-c2", 74.1, 82.3, ""),
        ("cosine-c2", 72.1, 80.2, ""),
        ("dice-w1-stem", 73.2, 81.1, ""),
        ("dice-w1-lemma", 73.5, 81.7, ""),
        ("dice-w1-pos", 72.1, 79.9, ""),
        ("dice-w1-pos-all", 73.4, 81.3, ""),
        ("dice-w1-pos-major", 69.6, 78.7, ""),
        ("thesaurus-sum3", 70.3, 80.3, NO_WIKIPEDIA),
        ("thesaurus-max3", 70.1, 80.1, NO_WIKIPEDIA),
        ("ng2v", 73.1, 81.8, NO_WIKIPEDIA),
        ("ng2v-cos3un", 73.6, 82.4, NO_WIKIPEDIA),
        ("uribe-monotonic", 73.6, None, "published on a subset of 500 pairs"),
        ("uribe-bag", 74.6, None, "published on a subset of 500 pairs"),
        ("paradetect", 74.7, 81.8, ""),
        ("lean", 80.4, 85.9, "published: TF-KLD"),
    ],
    ("MSRPC", "10 folds"): [
        ("svm-linear-c2w1", 73.5, 81.9, ""),
        ("svm-rbf-c2w1", 74.2, 82.7, ""),
        ("svm-rbf-c12w12", 74.2, 82.7, ""),
    ],
    ("PAN", "test"): [("jaccard-w1", 88.9, 88.5, ""), ("lean", 92.3, 92.1, "published: eight translation metrics")],
    ("PAN", "10 folds"): [
        ("svm-linear-c2w1", 90.4, 90.2, ""),
        ("svm-rbf-c2w1", 92.4, 92.3, ""),
        ("svm-rbf-c12w12", 92.3, 92.3, ""),
    ],
    ("PIT-2015", "test"): [
        ("svm-linear-c2w1", 85.9, 67.4, NO_TRAINING_FILE),
        ("w2v-sg-400", 86.3, 65.9, NO_TRAINING_FILE),
        ("ng2v-cos123n", 86.9, 68.8, "trained on dev, and with no Wikipedia"),
        ("lean", 86.5, 67.4, "trained on dev; published: the winner of the task"),
    ],
    ("PIT-2015", "dev"): [
        ("boolean-and", 64.5, 16.0, ON_DEV),
        ("boolean-or", 63.2, 32.2, "the same"),
        ("boolean-xor", 61.5, 44.2, "the same"),
    ],
}


def publish(name: str, header: list[str], rows: list[list[str]]) -> None:
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
    print(table, end="\n\n")
    marked = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    PAGE.write_text(marked.sub(lambda _: f"{table}\n", PAGE.read_text("utf-8"), count=1), "utf-8")


@cache
def unpack_nltk_data(scratch: Path) -> None:
    with tarfile.open(DATA / "nltk_data.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
    os.environ["NLTK_DATA"] = str(scratch / "nltk_data")


def write_corpus(file: Path, pairs: list[LabelledPair]) -> Path:
    rows = ({"sentence1": pair.sentence1, "sentence2": pair.sentence2, "label": pair.label} for pair in pairs)
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return file


def all_pairs(corpus: str) -> list[LabelledPair]:
    return [pair for file in SPLITS[corpus] for pair in labelled_pairs(file, "en")[0]]


def accuracy_and_f1(result: dict[str, Any]) -> str:
    return f"{100 * result['accuracy']:.1f} / {100 * result['f1']:.1f}"


def published(scratch: Path) -> None:
    unpack_nltk_data(scratch)
    rows = []
    for (corpus, protocol), systems in PUBLISHED.items():
        train, test = SPLITS[corpus]
        if protocol == "10 folds":
            train = write_corpus(scratch / "whole.jsonl", all_pairs(corpus))
        options = ["--language=en", *(f"--system={name}" for name, *_ in systems)]
        run = paraloom("benchmark", train, *(["--test", test] if protocol == "test" else []), *options)
        for (name, accuracy, f1, remark), ours in zip(systems, run.result["results"], strict=True):
            rows.append(
                [f"{corpus}, {protocol}", f"`{name}`", f"{accuracy} / {f1 or '–'}", accuracy_and_f1(ours), remark]
            )
    publish("published", ["Corpus", "System", "Published", "Ours", "Difference in method"], rows)


def languages(scratch: Path) -> None:
    rows = []
    for name in ("STS.news.sr, 10 folds", "STS-B Turkish, test", "STS-B Chinese, test"):
        *others, lean = paraloom("benchmark", *RUNS[name], "--system=all").result["results"]
        best = max(others, key=lambda result: result["accuracy"])
        highest = {figure: max(result[figure] or 0 for result in others) for figure in ("f1", "pearson")}
        rows.append(
            [
                name,
                accuracy_and_f1(lean),
                f"{100 * best['accuracy']:.1f} (`{best['system']}`) / {100 * highest['f1']:.1f}",
                p_text(lean["p_value"]),
                f"{lean['pearson']:.3f}",
                f"{highest['pearson']:.3f}",
            ]
        )
    publish("languages", ["Corpus", "`lean`", "Best of the others", "p", "Pearson, `lean`", "Best other Pearson"], rows)


def encoder(scratch: Path) -> None:
    """It needs the extra `neural`, and downloads the model."""
    rows = []
    for name in ("STS.news.sr, 10 folds", "STS-B Turkish, test", "MSRPC, test"):
        run = paraloom("benchmark", *RUNS[name], f"--system=encoder:{ENCODER}")
        print(f"{name}: {run.own_seconds:.0f} s of CPU, {run.megabytes:,.0f} MB")
        for result in run.result["results"]:
            pearson = "–" if result["pearson"] is None else f"{result['pearson']:.3f}"
            system = result["system"].partition(":")[0]
            rows.append([name, f"`{system}`", accuracy_and_f1(result), f"{100 * result['macro_f1']:.1f}", pearson])
    publish("encoder", ["Corpus", "System", "Accuracy / F1", "Macro-F1", "Pearson"], rows)


def models(scratch: Path) -> None:
    """The choice of an encoder, on pairs that are in no test set. It downloads 3.5 GB."""
    pairs, rows = labelled_pairs(STSB / "stsb_tr_dev.tsv", "tr")[0][::3], []
    scores = [pair.score for pair in pairs if pair.score is not None]
    for name in (ENCODER, "paraphrase-multilingual-mpnet-base-v2", "LaBSE"):
        encoder, model = load_encoder(name)
        first, second = (
            model.encode([getattr(pair, side) for pair in pairs], normalize_embeddings=True)
            for side in ("sentence1", "sentence2")
        )
        pearson = statistics.correlation((first * second).sum(axis=1).tolist(), scores)
        millions = sum(weights.numel() for weights in model.parameters()) / 1e6
        rows.append([encoder.name.partition("/")[2], encoder.revision[:7], f"{millions:.0f}", f"{pearson:.2f}"])
    publish("models", ["Model", "Commit", "Million parameters", "Pearson"], rows)


@cache
def release_with_silver(scratch: Path) -> Path:
    """600 pairs of the English STS-B training file with their published scores, and silver mined from the others."""
    pool = labelled_pairs(STSB / "stsb-en-train.csv", "en")[0]
    by_key = {
        Pair(None, pair.sentence1, pair.sentence2).text_key: replace(pair, score=int(pair.score)) for pair in pool
    }
    with Project.init(scratch / "project", "en", raters=1) as project:
        rows = [{"sentence1": pair.sentence1, "sentence2": pair.sentence2} for pair in pool]
        project.import_candidates(write_rows(scratch / "pool.jsonl", rows))
        project.select(600)
        rate_the_queue(project, by_key)
        project.mine(precision=0.85, audit=0)
        return project.export_corpus(scratch / "release").folder


def compare_silver(scratch: Path, table: str, *systems: str) -> None:
    options = ["--silver", "--language=en", *(f"--system={name}" for name in systems)]
    run = paraloom("benchmark", release_with_silver(scratch), *options).result
    figures = {result["system"]: accuracy_and_f1(result) for result in run["results"]}
    rows = [
        [f"`{name}`", str(run["pairs"]), str(run["silver"]), figures[name], figures[f"{name}+silver"], p_text(p_value)]
        for name, p_value in run["silver_p_values"].items()
    ]
    publish(table, ["System", "Test pairs", "Silver pairs", "Without", "With", "p"], rows)


def silver(scratch: Path) -> None:
    compare_silver(scratch, "silver", "lean", "svm-rbf-c2w1", "boolean-xor")


def finetuned(scratch: Path) -> None:
    """It needs the extra `neural`, and downloads 90 MB."""
    compare_silver(scratch, "finetuned", "encoder:all-MiniLM-L6-v2", "finetuned:all-MiniLM-L6-v2")


def sharing(scratch: Path) -> None:
    unpack_nltk_data(scratch)
    command = ["benchmark", *RUNS["MSRPC, test"]]
    together = paraloom(*command, "--system=all")
    results = together.result["results"]
    alone = [paraloom(*command, "--system", result["system"]) for result in results]
    if [accuracy_and_f1(run.result["results"][0]) for run in alone] != list(map(accuracy_and_f1, results)):
        raise SystemExit("A system gave other figures alone.")
    total = sum(run.seconds for run in alone)
    print(f"{len(results)} systems: {together.seconds:.0f} s together, {total:.0f} s in one command each")


def scale(scratch: Path) -> None:
    """MSRPC again and again, each time with another word changed. It serves for timing only."""
    unpack_nltk_data(scratch)
    rng, pairs = random.Random(0), all_pairs("MSRPC")
    words = [word for pair in pairs for word in pair.sentence1.split()]

    def varied(sentence: str) -> str:
        own = sentence.split()
        own[rng.randrange(len(own))] = " ".join(rng.choices(words, k=2))
        return " ".join(own)

    many = [LabelledPair(varied(p.sentence1), varied(p.sentence2), p.label) for p in rng.choices(pairs, k=100_000)]
    file, few = write_corpus(scratch / "many.jsonl", many), write_corpus(scratch / "few.jsonl", many[:5000])
    model = scratch / "model"
    baseline = paraloom("benchmark", file, "--system=dice-w1")
    runs = {
        "`benchmark --system dice-w1`": baseline,
        "`benchmark --system all`, in 10 folds": paraloom("benchmark", file, "--language=en", "--system=all"),
        "`train` on 5,000 of them": paraloom("train", few, "--model", model),
        "`predict`": paraloom("predict", file, "--model", model, "--output", scratch / "answers.jsonl"),
    }
    rows = [
        [name, f"{run.seconds:.0f}", f"{run.seconds / baseline.seconds:.1f}", f"{run.megabytes:,.0f}"]
        for name, run in runs.items()
    ]
    publish("scale", ["100,000 pairs", "Seconds", "Ratio", "MB"], rows)


if __name__ == "__main__":
    measure(published, languages, encoder, models, silver, finetuned, sharing, scale)
