"""STS.news.sr's five raters replayed at once through the real server, with stopping early."""

import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests
from common import DATA, measure, paraloom

SOURCE = DATA / "ratings/STS.news.sr.txt"


def replay(work: Path) -> None:
    rows = [line.split("\t") for line in SOURCE.read_text("utf-8-sig").splitlines()]
    pairs = (json.dumps({"id": n, "sentence1": row[6], "sentence2": row[7]}) for n, row in enumerate(rows))
    (work / "pairs.jsonl").write_text("\n".join(pairs))
    paraloom("init", work, "--language", "sr", "--raters", 5, "--stop-early")
    paraloom("-C", work, "import", "pairs", work / "pairs.jsonl")
    invitations = paraloom("-C", work, "invite", *(f"rater{n}" for n in range(1, 6))).result

    def rate(column: int) -> int:
        session, given = requests.Session(), 0
        session.headers["Authorization"] = f"Bearer {invitations[column - 1]['token']}"
        while (offer := session.get(f"{url}/api/next?ahead=4").json())["pair"] or offer.get("waiting"):
            if pair := offer["pair"]:
                score = int(rows[int(pair["id"])][column])
                session.put(f"{url}/api/ratings/{pair['id']}", json={"score": score}).raise_for_status()
                given += 1
            else:
                time.sleep(0.05)
        return given

    command = [sys.executable, "-m", "paraloom", "-C", work, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(5) as raters:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            given = sum(raters.map(rate, range(1, 6)))
        finally:
            server.terminate()
    paraloom("-C", work, "export", "corpus", work / "release")
    corpus = list(map(json.loads, (work / "release/corpus.jsonl").read_bytes().splitlines()))
    kept = sum(row["label"] == (sum(int(score) >= 3 for score in rows[int(row["id"])][1:6]) > 2) for row in corpus)
    error = sum(abs(row["score"] - float(rows[int(row["id"])][0])) for row in corpus) / len(corpus)
    agreement = paraloom("-C", work, "agreement").result
    print(f"labels kept: {kept:,} of {len(rows):,}; ratings: {given:,}, {1 - given / (5 * len(rows)):.1%} fewer")
    print(f"the mean score moves by {error:.2f}; kappa on {agreement['pairs']} pairs: {agreement['binary']['fleiss']}")


if __name__ == "__main__":
    measure(replay)
