"""Five million dated sentences, and WARC files, on this computer's processes and on a Dask cluster on loopback.

python benchmarks/archive.py [warcs] [sentences] [busy_days]
"""

import datetime
import gzip
import hashlib
import io
import json
import random
import re
import shutil
import sys
import tarfile
from collections import Counter
from pathlib import Path

from common import DATA, measure, paraloom
from warcio import StatusAndHeaders, WARCWriter

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.servers import Cluster

OUTLETS = 20
LETTERS = "abcçdefgğhjklmnoöprsştuüvyz"
WORD = re.compile(r"[^\W\d]+")


def dated_news(folder: Path, copies: int, articles_a_day: int) -> Path:
    """Each copy of the Turkish news has its letters shifted, but for the common words, so that none repeats another."""
    with tarfile.open(DATA / "news/tr-42k.tar.xz") as archive:
        texts = [archive.extractfile(member).read().decode(errors="ignore") for member in archive if member.isfile()]
    random.Random(0).shuffle(texts)
    common = {word for word, _ in Counter(WORD.findall(" ".join(texts[:3000]))).most_common(500)}
    folder.mkdir()
    for copy in range(copies):
        shifted = LETTERS[copy:] + LETTERS[:copy]
        table = str.maketrans(LETTERS + LETTERS.upper(), shifted + shifted.upper())
        with (folder / f"{copy}.jsonl").open("w", encoding="utf-8") as file:
            for number, text in enumerate(texts, copy * len(texts)):
                changed = WORD.sub(
                    lambda word, table=table: word[0] if word[0] in common else word[0].translate(table), text
                )
                title, _, body = changed.strip().partition("\n")
                day = datetime.date(2018, 1, 1) + datetime.timedelta(number // articles_a_day)
                row = {"title": title, "text": body, "date": str(day), "outlet": str(number % OUTLETS)}
                print(json.dumps(row, ensure_ascii=False), file=file)
    return folder


def digest(project: Path, what: str) -> str:
    paraloom("-C", project, "export", what, project / "out.jsonl")
    with (project / "out.jsonl").open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def here_and_on_a_cluster(project: Path, what: str, *command: object) -> dict:
    twin = shutil.copytree(project, project.with_name(f"{project.name}-twin"))
    here = paraloom("-C", project, *command)
    print(f"  local processes: {here.seconds:.0f} s, {here.megabytes:.0f} MB", flush=True)
    with Cluster(project) as cluster:
        cluster.fill_to(2)
        there = paraloom("-C", twin, *command, "--scheduler", cluster.address)
    print(f"  two Dask workers: {there.seconds:.0f} s")
    print(f"  of which the command itself: {there.own_seconds:.0f} s of CPU, {there.megabytes:.0f} MB")
    if here.result != there.result or digest(project, what) != digest(twin, what):
        sys.exit("The results differ.")
    print(f"  the same {what}; the store takes {(project / 'paraloom.sqlite').stat().st_size / 2**20:,.0f} MB")
    return here.result


def sentences(work: Path) -> None:
    paraloom("init", work / "archive", "--language", "tr")
    run = paraloom("-C", work / "archive", "import", "articles", dated_news(work / "news", 7, 1000))
    print(f"import of {run.result['added']:,} articles: {run.seconds:.0f} s, {run.megabytes:.0f} MB; pair:", flush=True)
    result = here_and_on_a_cluster(work / "archive", "candidates", "pair")
    print(f"  {result['sentences']:,} sentences, {result['candidates']:,} candidates")


def busy_days(work: Path) -> None:
    paraloom("init", work / "busy", "--language", "tr")
    added = paraloom("-C", work / "busy", "import", "articles", dated_news(work / "busy-news", 3, 5000)).result["added"]
    run = paraloom("-C", work / "busy", "pair")
    print(f"5,000 articles a day: {added:,} articles, {run.result['sentences']:,} sentences")
    print(f"  pair: {run.seconds:.0f} s, {run.megabytes:.0f} MB, of which the command itself {run.own_seconds:.0f} s")


def warcs(work: Path) -> None:
    pages = [gzip.decompress(file.read_bytes()) for file in sorted((DATA / "web/pages").iterdir())]
    (work / "warcs").mkdir()
    for copy in range(20):
        with (work / f"warcs/{copy}.warc.gz").open("wb") as file:
            writer = WARCWriter(file)
            for number, page in enumerate(pages):
                headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
                url = f"https://outlet{copy}.example/news/{1000 + number}"
                writer.write_record(writer.create_warc_record(url, "response", io.BytesIO(page), http_headers=headers))
    size = sum(file.stat().st_size for file in (work / "warcs").iterdir()) / 2**20
    print(f"import of {20 * len(pages):,} pages in {size:.0f} MB of WARC files:")
    paraloom("init", work / "pages", "--language", "en")
    here_and_on_a_cluster(work / "pages", "articles", "import", "articles", work / "warcs")


if __name__ == "__main__":
    measure(warcs, sentences, busy_days)
