"""Body, lead, title and date of real pages, beside trafilatura alone.

python benchmarks/extraction.py [--worst N]
"""

import argparse
import gzip
import json
import time
from statistics import fmean

import trafilatura
from common import DATA, tool

from paraloom_crawler.extract.page_reading import ReadingOptions, read_page

scorer = tool("score_extraction")


def ours(page: bytes, gold: dict) -> tuple[str, str | None, str]:
    article = read_page(page, None, gold["url"], ReadingOptions(gold["language"], any_language=True)).article
    return (article.text, article.title, str(article.date)) if article else ("", None, "")


def peer(page: bytes, gold: dict) -> tuple[str, str | None, str]:
    found = trafilatura.bare_extraction(
        page, gold["url"], favor_precision=True, include_comments=False, with_metadata=True
    )
    return (found.text, found.title, found.date) if found else ("", None, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worst", type=int, default=0)
    worst = parser.parse_args().worst
    golds = [json.loads(line) for line in (DATA / "web/gold.jsonl").read_bytes().splitlines()]
    pages = [gzip.decompress((DATA / f"web/pages/{gold['id']}.html.gz").read_bytes()) for gold in golds]
    print(f"{len(golds)} pages")
    for name, extract in (("trafilatura", peer), ("paraloom", ours)):
        began = time.process_time()
        found = list(zip(golds, map(extract, pages, golds), strict=True))
        seconds = time.process_time() - began
        bodies = {gold["id"]: scorer.score_page(gold["body"], text) for gold, (text, _, _) in found}
        leads = [scorer.score_page(gold["summary"], text)[1] >= 0.9 for gold, (text, _, _) in found if gold["summary"]]
        titles = [
            scorer.tokens(gold["title"]) == scorer.tokens(title) for gold, (_, title, _) in found if gold["title"]
        ]
        dates = [gold["date"][:10] == date for gold, (_, _, date) in found if gold["date"]]
        precision, recall, f1 = scorer.mean(list(bodies.values()))
        shares = ", ".join(
            f"{what} {fmean(right):.1%} of {len(right)}"
            for what, right in (("lead", leads), ("title", titles), ("date", dates))
        )
        print(f"{name:12} body F1 {f1:.3f} (P {precision:.3f}, R {recall:.3f}), {shares}, {seconds:.1f} s")
    for page in sorted(bodies, key=lambda page: bodies[page][2])[:worst]:
        print("{}  P {:.2f}  R {:.2f}".format(page, *bodies[page][:2]))


if __name__ == "__main__":
    main()
