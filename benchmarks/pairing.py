"""Import, pair and the join beside the SciPy product, and how pair grows with the number of days.

python benchmarks/pairing.py [speed] [wide] [days] [recall] [choosing] [floods]
"""

import datetime
import gzip
import json
import shutil
import sys
import tarfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
from common import DATA, measure, paraloom, tool
from sklearn.metrics import roc_auc_score

from paraloom_align.search.join import join
from paraloom_align.search.pairing_rules import bounds_of
from paraloom_align.search.pool import Sentence, make_pool
from paraloom_core.settings import PairingSettings

ARTICLES_A_DAY = 400


def new_project(folder: Path, language: str, source: Path) -> Path:
    paraloom("init", folder, "--language", language)
    paraloom("-C", folder, "import", "articles", source)
    return folder


def turkish_files(work: Path) -> Path:
    if not (work / "files").exists():
        with tarfile.open(DATA / "news/tr-42k.tar.xz") as archive:
            archive.extractall(work / "files", filter="data")
    return work / "files"


def turkish_news(work: Path) -> Path:
    if not (work / "news").exists():
        new_project(work / "news", "tr", turkish_files(work))
    return work / "news"


def exported(project: Path, what: str) -> list[dict]:
    paraloom("-C", project, "export", what, project / "out.jsonl")
    return [json.loads(line) for line in (project / "out.jsonl").read_bytes().splitlines()]


def speed(work: Path) -> None:
    """From the files to candidates, and the join alone. The kernels are compiled first, as after any earlier run."""
    paraloom("-C", new_project(work / "warm-up", "en", DATA / "news/en-basil.jsonl.gz"), "pair")
    project = work / "timed"
    paraloom("init", project, "--language", "tr")
    imported = paraloom("-C", project, "import", "articles", turkish_files(work))
    paired = paraloom("-C", project, "pair")
    baseline, stop = tool("pairing_baseline"), set((project / "stopwords.txt").read_text("utf-8").split())
    kept = [row["words"] for row in exported(project, "sentences") if 5 <= len(row["words"]) <= 40]

    pool = make_pool((Sentence(n, " ".join(words), n) for n, words in enumerate(kept)), stop)
    timings = []
    for _ in range(3):
        began = time.perf_counter()
        ours = join(pool.arrays, bounds_of(PairingSettings(), keep_all=True)).pairs
        timings.append(time.perf_counter() - began)
    joining = float(np.median(timings))

    parts = baseline.incidence([set(s) - stop for s in kept]), baseline.incidence([set(s) & stop for s in kept])
    began = time.perf_counter()
    theirs = baseline.sparse_product(*parts, np.array([len(words) for words in kept]))
    product = time.perf_counter() - began
    if not np.array_equal(np.unique(np.sort(pool.ids[ours]), axis=0), np.unique(theirs, axis=0)):
        sys.exit("The join and the product found different pairs.")
    print(f"{len(kept):,} sentences, the same {len(ours):,} pairs from both")
    print(f"product {product:.1f} s, join {joining:.2f} s: {product / joining:.0f} times as fast")
    for name, run in {"import": imported, "pair": paired}.items():
        print(f"{name}: {run.seconds:.1f} s, {run.megabytes:.0f} MB")
    print(f"{paired.result['stories']:,} stories, {paired.result['candidates']:,} candidates")
    print(f"import and pair: {(imported.seconds + paired.seconds) / product:.2f} of the product")

    with gzip.open(DATA / "news/tr-summaries-2018.jsonl.gz") as file:
        more = [json.dumps({"text": json.loads(line)["text"]}) for line in islice(file, 140)]
    (work / "more.jsonl").write_text("\n".join(more))
    paraloom("-C", project, "import", "articles", work / "more.jsonl")
    again = paraloom("-C", project, "pair")
    print(f"pair after {len(more)} more undated articles: {again.seconds:.1f} s, {again.megabytes:.0f} MB")


def wide(work: Path) -> None:
    run = paraloom("-C", shutil.copytree(turkish_news(work), work / "wide"), "pair", "--rules", "wide")
    print(f"pair --rules wide: {run.seconds:.1f} s, {run.megabytes:.0f} MB, {run.result['candidates']:,} candidates")


def days(work: Path) -> None:
    """The articles are dealt out over made-up days."""
    articles, runs = exported(turkish_news(work), "articles"), []
    np.random.default_rng(0).shuffle(articles)
    for span in (10, 100):
        with (work / "dated.jsonl").open("w") as file:
            for number, article in enumerate(articles[: span * ARTICLES_A_DAY]):
                day = datetime.date(2018, 1, 1) + datetime.timedelta(number // ARTICLES_A_DAY)
                print(json.dumps({"title": article["title"], "text": article["text"], "date": str(day)}), file=file)
        runs.append(paraloom("-C", new_project(work / str(span), "tr", work / "dated.jsonl"), "pair"))
        print(f"{span} days: {runs[-1].seconds:.1f} s, {runs[-1].megabytes:.0f} MB")
    print(f"ratios: time {runs[1].seconds / runs[0].seconds:.1f}, memory {runs[1].megabytes / runs[0].megabytes:.2f}")


def recall(work: Path) -> None:
    scorer = tool("planted_recall")
    for language in ("sr", "tr"):
        project = new_project(work / language, language, DATA / f"planted/{language}-articles.jsonl.gz")
        gold = set(scorer.read_pairs(DATA / f"planted/{language}-gold.jsonl"))
        for rules in ("tupc", "wide"):
            paraloom("-C", project, "pair", "--rules", rules)
            exported(project, "candidates")
            found = scorer.read_pairs(project / "out.jsonl")
            uses = Counter(sentence for pair in found for sentence in pair)
            hits = {pair for pair in found if all(uses[sentence] == 1 for sentence in pair)} & gold
            print(f"{language} {rules}: recall {len(hits) / len(gold):.3f} with {len(found):,} candidates")


def choosing(work: Path) -> None:
    """How far word overlap gives the label away. A pair counts as a paraphrase if it is a planted one."""
    scorer = tool("planted_recall")
    for language in ("sr", "tr"):
        project = new_project(work / f"{language}-all", language, DATA / f"planted/{language}-articles.jsonl.gz")
        paraloom("-C", project, "pair", "--rules", "wide")
        gold = set(scorer.read_pairs(DATA / f"planted/{language}-gold.jsonl"))
        for strategy in ("random", "best", "balanced"):
            copy = shutil.copytree(project, work / f"{language}-{strategy}")
            paraloom("-C", copy, "select", "--count", 200, "--strategy", strategy)
            rows = [row for row in exported(copy, "candidates") if row["selected"]]
            labels = [frozenset(scorer.key(row[side]) for side in ("sentence1", "sentence2")) in gold for row in rows]
            area = roc_auc_score(labels, [row["similarity"] for row in rows])
            print(f"{language} {strategy}: {np.mean(labels):.0%} paraphrases, ROC area of overlap {area:.2f}")


def floods(work: Path) -> None:
    """What would exhaust the memory of a join that kept every pair."""
    with (work / "flood.jsonl").open("w") as file:
        for number in range(50_000):
            text = f"Follow our coverage of item {number} on every channel. Subscribe now to get all our news."
            print(json.dumps({"text": text}), file=file)
    projects = {
        "50,000 times one line": new_project(work / "flood", "en", work / "flood.jsonl"),
        "tr-42k": shutil.copytree(turkish_news(work), work / "no-stop-words"),
    }
    for name, project in projects.items():
        (project / "stopwords.txt").write_text("")
        run = paraloom("-C", project, "pair")
        passing = sum(run.result[key] for key in ("near_copies", "has_better_partner", "added"))
        print(f"{name}, no stop words: {passing:,} pairs pass, {run.seconds:.0f} s, {run.megabytes:.0f} MB")


if __name__ == "__main__":
    measure(speed, wide, days, recall, choosing, floods)
