"""The pairs within stories that pairing gave up, because it gives each sentence one partner."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import sqlalchemy as sa

from paraloom_align.filters.candidate_pairs import Candidate, candidates_of
from paraloom_align.prepare.stop_list import read_stop_list
from paraloom_align.search.candidate_sources import STORY
from paraloom_align.search.date_windows import DateWindow
from paraloom_align.search.shards import PairingTask, Shard, shard_reader
from paraloom_core.progress import Progress
from paraloom_core.store.pairing_runs import read_pairing_state
from paraloom_core.store.queries import rows_with
from paraloom_core.store.schema import articles
from paraloom_core.store.stored_texts import story_of
from paraloom_core.workspace import Workspace

_ARTICLES_A_SEARCH = 5000


def further_partners(
    workspace: Workspace, connection: sa.Connection, among: Collection[int], progress: Progress
) -> list[Candidate]:
    """Search these articles again, story by story and under the last run's rules. Nothing is stored."""
    run = read_pairing_state(connection).last_run
    if not run or run.keep_all:
        return []
    task = PairingTask(run.rules, run.settings, False, read_stop_list(workspace), sources=[STORY])
    reader = shard_reader(workspace.store, False, run.settings.parts)
    found: list[tuple[int, int, float, float, float]] = []
    done = 0
    for ids in _whole_stories(connection, among):
        progress("Finding further partners", done, len(among))
        theirs = articles.c.id.in_(sa.bindparam("ids", ids, literal_execute=True))
        rows, _ = task(Shard(reader.read(DateWindow(sa.true(), theirs, len(ids)))))
        found += rows[["sentence1_id", "sentence2_id", "overlap", "ngram_cosine", "article_cosine"]].tolist()
        done += len(ids)
    return candidates_of(connection, found)


def _whole_stories(connection: sa.Connection, among: Collection[int]) -> Iterator[list[int]]:
    """Those of the articles that were paired, in batches that part no story."""
    query = sa.select(articles.c.id, story_of()).where(articles.c.stage.concat("") == "paired")
    by_story = defaultdict(list)
    for article, story in rows_with(connection, query, articles.c.id, among):
        by_story[story].append(article)
    batch: list[int] = []
    for story in sorted(by_story):
        batch += by_story[story]
        if len(batch) >= _ARTICLES_A_SEARCH:
            yield batch
            batch = []
    if batch:
        yield batch
