"""The stop list: derived from the project's text, and the owner's to edit."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
import sqlalchemy as sa

from paraloom_align.prepare.feature_cache import FeatureCache
from paraloom_align.prepare.sentence_features import CAPITALISED
from paraloom_align.search.vocabulary import Vocabulary
from paraloom_core.files import read_text, write_text
from paraloom_core.grouping import distinct
from paraloom_core.store.queries import count, recall, remember
from paraloom_core.store.schema import IS_ARTICLE, articles, sentences
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

_SAMPLE_ARTICLES = 3000
_FEWEST_ARTICLES = 10  # in a small collection, the words of one story would top the list
_GROWTH = 4  # a list is derived again when there are this many times the articles
_NAME_SHARE = 0.9  # of the articles with a word; if so many have it only capitalised, it is a name
_IS_NEWS = IS_ARTICLE & ~articles.c.is_version  # versions are paired without a stop list


def derive_stop_list(texts: Iterable[str], tokenizer: Tokenizer, size: int, content_words: str) -> list[str]:
    """The words found in most articles, except numbers, negations and names. Each text is an article on one line."""
    tokens, lengths, forms = Vocabulary().number(FeatureCache(tokenizer).marked(texts).split(b"\n"))
    words, word_of = np.unique(np.array([form.lstrip() for form in forms], object), return_inverse=True)
    is_capitalised = np.array([form.startswith(CAPITALISED) for form in forms], bool)
    uses = np.repeat(np.arange(len(lengths)), lengths) * len(words) + word_of[tokens]  # an article and a word
    spread = np.bincount(distinct(uses) % len(words), minlength=len(words))
    uncapitalised = np.bincount(distinct(uses[~is_capitalised[tokens]]) % len(words), minlength=len(words))
    is_name = spread - uncapitalised >= _NAME_SHARE * spread
    never = set(map(tokenizer.fold, content_words.split()))
    commonest = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread >= _FEWEST_ARTICLES)]
    return [
        word
        for word, may_be_name in zip(words[commonest], is_name[commonest], strict=True)
        if word not in never and not re.search(r"\d", word) and (len(word) == 1 or not may_be_name)
    ][:size]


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


def _sample(connection: sa.Connection) -> Iterator[str]:
    """Some original articles, each on one line. Their keys are hashes, so the first by key are a random sample."""
    originals = sa.select(articles.c.id).where(articles.c.copy_of.is_(None), _IS_NEWS)
    sample = originals.order_by(articles.c.key).limit(_SAMPLE_ARTICLES)
    query = sa.select(sentences.c.article_id, sentences.c.text).where(sentences.c.article_id.in_(sample))
    rows = connection.execute(query.order_by(sentences.c.article_id))
    for _, article in groupby(rows, lambda row: row.article_id):
        yield " ".join(row.text for row in article)
