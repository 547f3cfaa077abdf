"""Mining on a pool whose labels are all known: the size of the set, its true precision, and the audit's interval.

`replay` reads and filters the pool once, and for each seed fits, cuts and audits with the functions of `mine`. Its
rated pairs are drawn at random, and six in ten are in train. `whole` runs the commands themselves, with the default
draw. In both, one rater gives each pair its published score, rounded down.
"""

import json
import random
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from common import DATA, measure

from paraloom import Project
from paraloom.actions.classify import labelled_pairs
from paraloom_align.filters.candidate_pairs import all_candidates
from paraloom_align.filters.silver_filters import MOST_OVERLAP, SilverFilters
from paraloom_align.filters.word_statistics import read_word_statistics
from paraloom_align.mining import LEAST_PROBABILITY, Doubt, cut_size
from paraloom_align.prepare.sentence_features import ensure_key_indexes
from paraloom_align.sampling.estimate import Numbers
from paraloom_align.sampling.fitting import Fit, Reader, reading_of
from paraloom_core.policy import RatingPolicy
from paraloom_core.records import LabelledPair, Pair
from paraloom_core.store.pair_queue import rated_pairs
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace
from paraloom_export.silver import project_silver
from paraloom_export.silver_audit import precision_interval

POOL = DATA / "corpora/stsb/stsb_tr_train.tsv"
RATED, IN_TRAIN, AUDITED, PRECISION, SEEDS = 400, 240, 200, 0.85, range(20)


def key_of(first: str, second: str) -> int:
    return Pair(None, first, second).text_key


def write_rows(file: Path, rows: list[dict]) -> Path:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return file


def imported_pool(work: Path) -> dict[int, LabelledPair]:
    """Import the pool into work/pool as candidates, and give its rated pairs by their text keys."""
    pool = labelled_pairs(POOL, "tr")[0]
    if not (work / "pool").exists():
        with Project.init(work / "pool", "tr", raters=1) as project:
            rows = [{"sentence1": pair.sentence1, "sentence2": pair.sentence2} for pair in pool]
            project.import_candidates(write_rows(work / "pool.jsonl", rows))
    rated = (replace(pair, score=int(pair.score), label=int(pair.score >= 3)) for pair in pool)
    return {key_of(pair.sentence1, pair.sentence2): pair for pair in rated}


def replay(work: Path) -> None:
    by_key, workspace = imported_pool(work), Workspace(work / "pool")
    ensure_key_indexes(workspace.store)
    with workspace.store.reading() as connection:
        pool, statistics = all_candidates(connection), read_word_statistics(connection)
        reading = Reader(connection, Tokenizer(workspace.language), statistics).read(pool)
        filters = SilverFilters(connection, workspace.language, pool, statistics)
        passing = {
            index
            for index, (each, text) in enumerate(zip(pool, reading.texts, strict=True))
            if each.overlap <= MOST_OVERLAP and not filters.is_copied(each, text) and not filters.fault(each, text)
        }
    known = [by_key[key_of(*(side.text for side in text.sides))] for text in reading.texts]

    def fitted_to(rated: list[int]) -> Numbers:
        theirs = reading_of([pool[at] for at in rated], [reading.texts[at] for at in rated], statistics)
        return Fit(theirs, [known[at] for at in rated], RatingPolicy()).estimate(reading).paraphrase

    sizes, truths, held = [], [], 0
    for seed in SEEDS:
        rng = random.Random(seed)
        rated = rng.sample(range(len(pool)), RATED)
        doubt = Doubt([known[at] for at in rated], Tokenizer(workspace.language))
        by_train, by_all = fitted_to(rated[:IN_TRAIN]), doubt.discounted(fitted_to(rated), reading)
        likely = [at for at in sorted(passing - set(rated)) if by_train[at] >= LEAST_PROBABILITY]
        likely.sort(key=by_train.__getitem__, reverse=True)
        labels = [known[at].label for at in likely[: cut_size([by_all[at] for at in likely], PRECISION)]]
        rng.shuffle(labels)
        sample, rest = labels[:AUDITED], labels[AUDITED:]
        low, high = precision_interval(sum(sample), AUDITED, AUDITED, len(rest))
        print(f"seed {seed}: {len(rest):,} pairs, precision {fmean(rest):.3f}, interval {low:.3f} to {high:.3f}")
        sizes.append(len(rest))
        truths.append(fmean(rest))
        held += low <= fmean(rest) <= high
    print(f"Pairs: {fmean(sizes):,.0f} on average, from {min(sizes):,} to {max(sizes):,}.")
    print(f"True precision: {fmean(truths):.3f} on average, from {min(truths):.3f} to {max(truths):.3f}.")
    print(f"The interval holds it in {held} of {len(SEEDS)} seeds.")


def rate_the_queue(project: Project, by_key: dict[int, LabelledPair]) -> None:
    with Workspace(project.folder).store.reading() as connection:
        queue = [pair for pair in rated_pairs(connection) if not pair.scores]
    rows = [
        {"id": pair.id, "sentence1": pair.sentence1, "sentence2": pair.sentence2}
        | {"annotator": "published", "score": by_key[pair.text_key].score}
        for pair in queue
    ]
    project.import_ratings(write_rows(project.folder / "ratings.jsonl", rows))


def whole(work: Path) -> None:
    by_key = imported_pool(work)
    with Project(shutil.copytree(work / "pool", work / "whole")) as project:
        project.select(RATED)
        rate_the_queue(project, by_key)
        project.mine(precision=PRECISION)
        rate_the_queue(project, by_key)
        print(*project.mine().notes, sep="\n")
        silver = project_silver(Workspace(project.folder))
    print(f"True precision: {fmean(by_key[key_of(pair.sentence1, pair.sentence2)].label for pair in silver):.3f}")


if __name__ == "__main__":
    measure(replay, whole)
