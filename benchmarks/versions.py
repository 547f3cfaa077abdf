"""Versions of one text: recall on Swedish subtitles, tables of verses, and time and memory on two books.

python benchmarks/versions.py [recall] [verses] [hidden] [books]
"""

import csv
import gzip
import json
import random
import re
import shutil
from collections import defaultdict
from pathlib import Path

from common import DATA, measure, paraloom, tool

from paraloom_align.versions.beads import likely_beads, worth_rating
from paraloom_core.text.languages import Language
from paraloom_core.text.sentences import Splitter, SplitterModel
from paraloom_core.text.words import Tokenizer

_TABLES = ("en", "hi", "bs")
_MISSING = range(10_000, 18_000)


def _candidates(project: Path) -> Path:
    paraloom("-C", project, "export", "candidates", project / "candidates.jsonl")
    return project / "candidates.jsonl"


def recall(folder: Path) -> None:
    scorer, project = tool("version_recall"), folder / "subtitles"
    paraloom("init", project, "--language", "sv")
    paraloom("-C", project, "import", "versions", DATA / "versions/sv")
    paraloom("-C", project, "pair")
    gold, found = scorer.pairs(DATA / "versions/sv-gold.jsonl"), scorer.pairs(_candidates(project))
    found_both_ways = found + [pair[::-1] for pair in found]
    hits = sum(any(scorer.same(a, x) and scorer.same(b, y) for x, y in found_both_ways) for a, b in gold)
    print(f"Recall {hits / len(gold):.3f}, with {len(found) / len(gold):.2f} candidates for each known pair")


def _table(language: str, folder: Path) -> Path:
    table = folder / f"{language}.csv"
    table.write_bytes(gzip.decompress((DATA / f"verses/{language}.csv.gz").read_bytes()))
    return table


def verses(folder: Path) -> None:
    """Hold a queue of 100 from each table against its rows, with three seeds."""
    for language in _TABLES:
        table, project = _table(language, folder), folder / language
        paraloom("init", project, "--language", language)
        paraloom("-C", project, "import", "versions", table)
        paraloom("-C", project, "pair")
        for seed in ("0", "1", "2"):
            copy = Path(shutil.copytree(project, folder / f"{language}-{seed}"))
            paraloom("-C", copy, "select", "--count", "100", "--seed", seed)
            rows = list(map(json.loads, _candidates(copy).read_text("utf-8").splitlines()))
            print(language, seed, tool("verse_queue").measure(table, rows))


def hidden(folder: Path) -> None:
    """Align each chapter's sentences without their rows. A bead is right if all its sentences are from one row."""
    for language in _TABLES:
        rules = Language(tag=language)
        splitter, tokenizer = Splitter(rules, SplitterModel()), Tokenizer(rules)
        chapters: defaultdict[str, tuple[list[tuple[str, str]], ...]] = defaultdict(lambda: ([], []))
        _, *rows = csv.reader(_table(language, folder).read_text("utf-8").splitlines())
        for chapter, verse, *cells in rows:
            for version, cell in zip(chapters[chapter], cells, strict=True):
                version += [(verse, " ".join(tokenizer.words(text))) for text in splitter.split(cell)]
        beads = []
        for first, second in chapters.values():
            words = [own for _, own in first], [own for _, own in second]
            for bead in worth_rating(likely_beads(*words), *words):
                beads.append({first[row][0] for row in bead.first} | {second[row][0] for row in bead.second})
        right = [own for own in beads if len(own) == 1]
        recall = len(set().union(*right)) / len(rows)
        print(f"{language}: precision {len(right) / len(beads):.3f}, and a right bead for {recall:.3f} of the rows")


def _sentences() -> list[str]:
    with gzip.open(DATA / "news/en-2020.jsonl.gz", "rt", encoding="utf-8") as lines:
        text = "\n".join(json.loads(line)["text"] for line in lines)
    return list(dict.fromkeys(re.findall(r"(?:^|(?<=\. ))[A-Z][\w ,'’-]{30,250}[a-z]{4} ?\.", text, re.MULTILINE)))


def _reworded(sentence: str, words: list[str], rng: random.Random) -> str:
    """With a third of its inner words replaced at random."""
    first, *inner, last = sentence.split()
    return " ".join([first, *(rng.choice(words) if rng.random() < 1 / 3 else word for word in inner), last])


def books(folder: Path) -> None:
    """The first book is English news, and the second is made from it. The first run is only to compile."""
    sentences, rng = _sentences(), random.Random(0)
    words = [word for sentence in sentences[:5000] for word in sentence.split() if word.isalpha() and word.islower()]
    seconds = {}
    for size, missing in ((100, range(0)), (3000, range(0)), (30_000, range(0)), (30_000, _MISSING)):
        known = {text: _reworded(text, words, rng) for at, text in enumerate(sentences[:size]) if at not in missing}
        project = folder / f"books-{size}-{len(missing)}"
        paraloom("init", project, "--language", "en")
        (project / "a.txt").write_text("\n".join(sentences[:size]), "utf-8")
        (project / "b.txt").write_text("\n".join(known.values()), "utf-8")
        runs = [
            paraloom("-C", project, "import", "versions", project / "a.txt", project / "b.txt"),
            paraloom("-C", project, "pair"),
        ]
        seconds[size] = sum(run.own_seconds for run in runs)
        rows = map(json.loads, _candidates(project).read_text("utf-8").splitlines())
        right = sum(known.get(row["sentence1"]) == row["sentence2"] for row in rows)
        if size >= 3000:
            print(
                f"{len(sentences[:size]):,} sentences, {len(missing):,} missing from one: {seconds[size]:.1f} CPU s "
                f"({seconds[size] / seconds[3000]:.1f} times), {max(run.megabytes for run in runs):.0f} MB, "
                f"recall {right / sum(first != second for first, second in known.items()):.3f}"
            )


if __name__ == "__main__":
    measure(recall, verses, hidden, books)
