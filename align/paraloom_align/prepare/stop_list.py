"""The stop list: derived from the project's text, and the owner's to edit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

import sqlalchemy as sa

from paraloom_align.prepare.sentence_features import CAPITALISED, FeatureCache
from paraloom_core.files import read_text, write_text
from paraloom_core.store.queries import count, recall, remember
from paraloom_core.store.schema import IS_ARTICLE, articles, sentences
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

_SAMPLE_ARTICLES = 3000
_FEWEST_ARTICLES = 10  # in a small collection, the words of one story would top the list
_GROWTH = 4  # a list is derived again when there are this many times the articles
_NAME_SHARE = 0.9  # of the articles with a word; if so many have it only capitalised, it is a name
_IS_NEWS = IS_ARTICLE & ~articles.c.is_version  # versions are paired without a stop list


def derive_stop_list(texts: Iterable[Iterable[str]], tokenizer: Tokenizer, size: int, content_words: str) -> list[str]:
    """The words found in most articles, except numbers, negations and names. An article is its sentences."""
    spread: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    feature_cache, capital = FeatureCache(tokenizer), CAPITALISED.decode()
    for article in texts:
        marked = set(b"".join(feature_cache.marked(article)).decode().split(" "))
        words = set(map(str.lstrip, marked))
        spread.update(words)
        capitalised.update(words - {word.lstrip() for word in marked if not word.startswith(capital)})
    never = {"", *map(tokenizer.fold, content_words.split())}
    common = [
        word
        for word, times in spread.items()
        if times >= _FEWEST_ARTICLES
        and word not in never
        and not re.search(r"\d", word)
        and (capitalised[word] < _NAME_SHARE * times or len(word) == 1)
    ]
    return sorted(common, key=lambda word: (-spread[word], word))[:size]


def read_stop_list(workspace: Workspace) -> frozenset[str]:
    """The folded words of the project's stop list, or none if it has no such file."""
    if not workspace.stop_list_file.exists():
        return frozenset()
    text = read_text(workspace.stop_list_file, workspace.language.code_pages)
    without_comments = re.sub("#.*", "", text)
    words = re.findall(r"[^\s,;]+", without_comments)
    return frozenset(map(Tokenizer(workspace.language).fold, words))


def refresh_stop_list(workspace: Workspace) -> bool:
    """Derive the list if there is none, or if it is unedited and out of date. Says whether it did."""
    language, size = workspace.language, workspace.settings.pairing.stop_words
    cache_key = [size, language.rules({"tag", "fold", "ignore", "content_words", "transliteration"})]
    with workspace.store.reading() as connection:
        total = count(connection, articles, _IS_NEWS)
        if workspace.stop_list_file.exists():
            earlier = recall(connection, "stop_list")
            if not earlier or _is_edited(workspace, earlier["words"]):
                return False
            has_grown = earlier["articles"] < _SAMPLE_ARTICLES and total >= _GROWTH * earlier["articles"]
            if earlier["basis"] == cache_key and not has_grown:
                return False
        words = derive_stop_list(_sample(connection), Tokenizer(language), size, language.content_words)
    write_text(workspace.stop_list_file, "".join(f"{word}\n" for word in words))
    derived = {"words": sorted(read_stop_list(workspace)), "articles": total, "basis": cache_key}
    with workspace.store.writing() as connection:
        remember(connection, "stop_list", derived)
    return True


def _is_edited(workspace: Workspace, derived: list[str]) -> bool:
    fold = Tokenizer(workspace.language).fold  # which may have changed since
    return read_stop_list(workspace) != set(map(fold, derived))


def _sample(connection: sa.Connection) -> Iterator[Iterator[str]]:
    """The sentences of some original articles. Their keys are hashes, so the first by key are a random sample."""
    originals = sa.select(articles.c.id).where(articles.c.copy_of.is_(None), _IS_NEWS)
    sample = originals.order_by(articles.c.key).limit(_SAMPLE_ARTICLES)
    query = sa.select(sentences.c.article_id, sentences.c.text).where(sentences.c.article_id.in_(sample))
    rows = connection.execute(query.order_by(sentences.c.article_id))
    for _, article in groupby(rows, lambda row: row.article_id):
        yield (row.text for row in article)
