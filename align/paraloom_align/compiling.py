"""Compiling the kernels before they are needed: python -m paraloom_align.compiling

Numba compiles a kernel at its first call, and keeps it on disk. So this searches two made-up articles, with no store.
"""

from paraloom_align.prepare.feature_cache import FeatureCache
from paraloom_align.prepare.story_clustering import Opening, article_neighbours
from paraloom_align.search.date_windows import Origin, PackedArticle
from paraloom_align.search.pool import UNKNOWN
from paraloom_align.search.renewal import one_partner_each
from paraloom_align.search.shards import PairingTask, Shard
from paraloom_align.versions.alignment import align
from paraloom_core.settings import PairingSettings
from paraloom_core.text.languages import language_for
from paraloom_core.text.words import Tokenizer

_TEXTS = ("the council shut the old bridge on monday", "on monday the old bridge was closed for repairs")


def compile_kernels() -> None:
    FeatureCache(Tokenizer(language_for("en"))).marked(_TEXTS)
    articles, openings = [], []
    for number, text in enumerate(_TEXTS, 1):
        origin = Origin(number, None, UNKNOWN, is_new=True, story=1, is_story_given=True)
        columns = (number, len(text.split()), number, 0, 0)  # as `shard_reader` gives them
        articles.append(PackedArticle(origin, list(map(str, columns)), text.encode()))
        openings.append(Opening(number, None, UNKNOWN, is_new=True, words=text.encode()))
    article_neighbours(openings, days=0)
    found, _ = PairingTask("tupc", PairingSettings(), keep_all=False, stop_words=frozenset())(Shard(articles))
    one_partner_each(found)
    align(_TEXTS, _TEXTS)


if __name__ == "__main__":
    compile_kernels()
