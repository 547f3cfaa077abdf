"""Check that the same texts, ratings and seed give the same release, byte for byte, with two Pythons.

python same_release.py OTHER_PYTHON FOLDER. Given only a folder, it makes one release there.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

from paraloom import Project
from paraloom_core.store.pair_queue import rated_pairs
from paraloom_export.formats import FORMATS
from paraloom_export.publishing import pack

NEWS = Path(__file__).absolute().parents[2] / "shared/data/news/tr-summaries-2018.jsonl.gz"


def make_release(folder):
    with Project.init(folder / "project", "tr", raters=3) as project:
        project.import_articles(NEWS)
        project.pair()
        project.select(60, seed=1)
        with project._workspace.store.reading() as connection:
            queue = rated_pairs(connection)
        chance, rows = random.Random(1), []
        for pair in queue:
            lowest = chance.randrange(5)
            rows += [{"id": pair.id, "annotator": rater, "score": lowest + chance.randrange(2)} for rater in "abc"]
        (ratings := folder / "ratings.json").write_text(json.dumps(rows), "utf-8")
        project.import_ratings(ratings, simulated=True)
        project.export_corpus(folder / "made/release", formats=list(FORMATS))
    pack(folder / "made/release", folder / "made/release.zip")


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def compare(other_python, folder):
    with subprocess.Popen([other_python, "-I", __file__, folder / "there"]) as other:
        make_release(folder / "here")
    assert other.returncode == 0
    here, there = contents(folder / "here/made"), contents(folder / "there/made")
    different = sorted(name for name in here | there if here.get(name) != there.get(name))
    assert "release/graded/train.xlsx" in here and not different, different
    print(f"Both made the same {len(here)} files.")


if __name__ == "__main__":
    *other_python, folder = sys.argv[1:]
    if other_python:
        compare(*other_python, Path(folder))
    else:
        make_release(Path(folder))
