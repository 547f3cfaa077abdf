"""Write a small project of the present format into fixtures/, for later versions to open.

Run it once for each new format: .venv/bin/python tests/keep_format.py
The news is the demo's, which is model-written, and the ratings are simulated.
"""

import json
import shutil
import tempfile
from pathlib import Path

from paraloom import Project, predict
from paraloom.demo.sites import demo_sites
from paraloom_core.store.database import FORMAT_VERSIONS
from support.projects import CLOSED, SHUT, WORRY, add_gold, configure, exported, read_jsonl, write_jsonl
from support.raters import Caller, owner_of

FIXTURES = Path(__file__).with_name("fixtures")
TABLES = ("articles", "sentences", "candidates", "ratings", "history", "flags")
ASKED = [(SHUT, CLOSED), (SHUT, WORRY)]
NAMES = [f"simulated-{number}" for number in range(1, 5)]


def contents_of(project):
    project.export_corpus(project.folder / "release", include_flagged=True)
    tables = {what: exported(project, what) for what in TABLES}
    return tables | {"corpus": read_jsonl(project.folder / "release/corpus.jsonl")}


def fill(project):
    """Something of everything that a campaign stores. Returns the raters' tokens."""
    configure(project, "rating", raters=4, stop_early=True, check_every=5, repeat_every=3)
    with demo_sites() as urls:
        project.crawl(*urls, delay=0)
    project.sites(forget=urls)
    project.pair()
    project.select(20)
    row = {"id": "007", "sentence1": "=Köprü kapandı.", "sentence2": "أغلق الجسر.", **dict.fromkeys(NAMES, 0)}
    project.import_ratings(write_jsonl(project.folder / "input.jsonl", [row]), simulated=True)
    add_gold(project, "checks", [5, 0])
    tokens = [each.token for each in project.invite(*NAMES)]
    first, second, third, last = (Caller(project.app(), token) for token in tokens)
    done = first.rate_all(lambda pair: len(pair["id"] + min(pair["sentence1"], pair["sentence2"])) % 6)
    first.put(done[1], 5)
    second.client.put(f"/api/flags/{second.next()}", json={"reason": "broken", "comment": "Cut off."})
    second.rate_all(lambda pair: len(max(pair["sentence1"], pair["sentence2"])) % 6)
    third.rate_all(lambda pair: len(pair["sentence1"] + pair["sentence2"]) % 6)
    for _ in range(8):
        last.put(last.next(), 4)
    owner_of(project).post("/owner/adjudicate", data={"pair": 2, "decision": "no", "comment": "Other dates."})
    add_gold(project, "practice", [4])
    return tokens


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Project.init(Path(folder, "draft"), "en") as project:
        expected = {"tokens": fill(project), "tables": contents_of(project)}
        project.backup(kept := Path(folder, "kept"))
        answers = predict(ASKED, project.train(kept / "model.paraloom").file)
        expected["probabilities"] = [answer.probability for answer in answers]
        (kept / "expected.json").write_text(json.dumps(expected, ensure_ascii=False), "utf-8")
        target = FIXTURES / f"format-{FORMAT_VERSIONS[-1]}"
        if target.with_suffix(".zip").exists():
            raise SystemExit("This format has its fixture, which must never change.")
        shutil.make_archive(str(target), "zip", kept)
