"""`mine` on a pool whose labels are all known: the size of the set, its true precision, and the audit's interval.

Each seed draws the rated pairs, and one rater gives each its published score, rounded down.
"""

import json
import shutil
from pathlib import Path
from statistics import fmean

from common import DATA, measure

from paraloom import Project
from paraloom.actions.classify import labelled_pairs
from paraloom_core.records import Pair
from paraloom_core.store.pair_queue import rated_pairs
from paraloom_export.silver import project_silver

POOL = DATA / "corpora/stsb/stsb_tr_train.tsv"
RATED, PRECISION, SEEDS = 400, 0.85, range(20)


def write_rows(file: Path, rows: list[dict]) -> Path:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return file


def rate_the_queue(project: Project, scores: dict[int, int]) -> None:
    with project._workspace.store.reading() as connection:
        queue = [pair for pair in rated_pairs(connection) if not pair.scores]
    rows = [
        {"id": pair.id, "sentence1": pair.sentence1, "sentence2": pair.sentence2, "annotator": "published"}
        | {"score": scores[pair.text_key]}
        for pair in queue
    ]
    project.import_ratings(write_rows(project.folder / "ratings.jsonl", rows))


def turkish(work: Path) -> None:
    pool = labelled_pairs(POOL, "tr")[0]
    scores = {Pair(None, pair.sentence1, pair.sentence2).text_key: int(pair.score) for pair in pool}
    with Project.init(work / "pool", "tr", raters=1) as project:
        rows = [{"sentence1": pair.sentence1, "sentence2": pair.sentence2} for pair in pool]
        project.import_candidates(write_rows(work / "pool.jsonl", rows))
    sizes, truths, held = [], [], 0
    for seed in SEEDS:
        with Project(shutil.copytree(work / "pool", work / str(seed))) as project:
            project.select(RATED, seed=seed)
            rate_the_queue(project, scores)
            project.mine(precision=PRECISION)
            rate_the_queue(project, scores)
            report = project.mine()
            silver = project_silver(project._workspace)
        truth = fmean(scores[Pair(None, pair.sentence1, pair.sentence2).text_key] >= 3 for pair in silver)
        low, high = report.audit.interval
        print(f"seed {seed}: {len(silver):,} pairs, precision {truth:.3f}, audit {low:.3f} to {high:.3f}", flush=True)
        sizes.append(len(silver))
        truths.append(truth)
        held += low <= truth <= high
    print(f"Pairs: {min(sizes):,} to {max(sizes):,}, {fmean(sizes):,.0f} on average.")
    print(f"True precision: {min(truths):.3f} to {max(truths):.3f}, {fmean(truths):.3f} on average.")
    print(f"The interval holds it in {held} of {len(SEEDS)} seeds.")


if __name__ == "__main__":
    measure(turkish)
