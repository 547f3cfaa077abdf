"""The pairing rules. The join, the funnel and `explain` all take them from here."""

import math
from typing import NamedTuple

import numpy as np

from paraloom_align.search.kernels import Ints, Longs, inlined, kernel
from paraloom_align.search.pool import UNKNOWN, Arrays
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.remedies import Message, SettingName
from paraloom_core.settings import PairingSettings

# Why two sentences with enough in common are no pair.
ALLOWED, SAME_ARTICLE, SAME_OUTLET, NEAR_COPY, FAR_APART = range(5)

# By how many words near copies differ, at most.
_NAME_WORDS = 4  # a name or two, of up to two words each
_UNMARKED_NAME_WORDS = 2  # where capitals do not show names
_SHARED_AN_UNMARKED_NAME_WORD = 4  # and there only one for so many shared words

_WORD_COUNTS = ("min_words", "max_words", "min_shared", "min_shared_content", "max_length_gap")

# What each set changes in the project's [pairing] settings. The last two follow section 5.5 of the thesis.
PRESETS: dict[str, dict[str, float]] = {
    "tupc": {},
    "wide": {},
    "msrpc": {
        "min_words": 5,
        "max_words": 40,
        "min_shared": 4,
        "min_shared_content": 0,
        "max_length_gap": 40,
        "min_length_ratio": 0.666,
        "min_jaccard": 0,
        "search_stories": False,
    },
    "twitter": {
        "min_words": 3,
        "max_words": 200,
        "min_shared": 1,
        "min_shared_content": 0,
        "max_length_gap": 200,
        "min_length_ratio": 0,
        "min_jaccard": 0.5,
        "search_stories": False,
    },
}


def rules_named(name: str, settings: PairingSettings, word_scale: float = 1) -> PairingSettings:
    """The bounds as they are applied. Those that count words are scaled for the language, and rounded up."""
    if name not in PRESETS:
        raise ParaloomError(f"There are no rules named {quoted(name)}. Choose from: {', '.join(PRESETS)}.")
    rules = settings.model_copy(update=PRESETS[name])
    scaled = {key: round(getattr(rules, key) * word_scale, 6) for key in _WORD_COUNTS}  # or 11.000001 would be 12
    return rules.model_copy(update={key: math.ceil(bound) for key, bound in scaled.items()})


def scale_notes(word_scale: float) -> list[str]:
    """A note that the bounds were scaled for the language, if they were."""
    if word_scale == 1:
        return []
    scaled = f"The bounds on words are {word_scale:g} times those in the settings, as "
    return [Message(scaled, SettingName("text.word_scale"), " says.")]


class Bounds(NamedTuple):
    """The settings as the kernels take them."""

    min_shared: int
    min_shared_content: int
    max_length_gap: int
    min_length_ratio: float
    min_jaccard: float
    window_days: int
    same_outlet: bool
    keep_all: bool


def bounds_of(rules: PairingSettings, keep_all: bool) -> Bounds:
    return Bounds(
        rules.min_shared,
        rules.min_shared_content,
        rules.max_length_gap,
        float(rules.min_length_ratio),
        float(rules.min_jaccard),
        rules.window_days,
        rules.same_outlet,
        keep_all,
    )


def length_rejection(rules: PairingSettings, length: int) -> str | None:
    """Why a sentence of this many words cannot pair, as the funnel names it."""
    if length < rules.min_words:
        return "too_short"
    return "too_long" if length > rules.max_words else None


@inlined
def length_checks(bounds: Bounds, shorter: int, longer: int) -> tuple[bool, bool]:
    """Whether the difference of two lengths passes, and their ratio."""
    return longer - shorter <= bounds.max_length_gap, shorter / longer >= bounds.min_length_ratio


@inlined
def lengths_fit(bounds: Bounds, shorter: int, longer: int) -> bool:
    gap_passes, ratio_passes = length_checks(bounds, shorter, longer)
    return gap_passes & ratio_passes


@inlined
def overlap_checks(bounds: Bounds, shared: int, content: int, union: int) -> tuple[bool, bool, bool]:
    """Whether the shared words pass, the shared content words, and the Jaccard similarity."""
    return shared >= bounds.min_shared, content >= bounds.min_shared_content, shared / union >= bounds.min_jaccard


@kernel
def rejection_by_origin(pool: Arrays, bounds: Bounds, i: int, j: int) -> int:
    """Why the dates, articles or outlets of two sentences keep them apart, or ALLOWED."""
    if pool.day[i] != UNKNOWN and pool.day[j] != UNKNOWN and abs(pool.day[i] - pool.day[j]) > bounds.window_days:
        return FAR_APART
    if pool.article[i] == pool.article[j]:
        return SAME_ARTICLE
    if not bounds.same_outlet and pool.outlet[i] == pool.outlet[j] != UNKNOWN:
        return SAME_OUTLET
    return ALLOWED


@kernel
def rejection(pool: Arrays, bounds: Bounds, i: int, j: int, shared: int) -> int:
    """Why two sentences with `shared` words in common are no pair, or ALLOWED."""
    by_origin = rejection_by_origin(pool, bounds, i, j)
    if by_origin != ALLOWED or bounds.keep_all:
        return by_origin
    first, second = pool.starts[i + 1] - pool.starts[i], pool.starts[j + 1] - pool.starts[j]
    differing = max(first, second) - shared
    if differing <= _NAME_WORDS and pool.template_key[i] == pool.template_key[j]:
        return NEAR_COPY
    # Where capitals do not show names, any word or two in a long enough sentence may be one.
    may_be_names = min(_UNMARKED_NAME_WORDS, shared // _SHARED_AN_UNMARKED_NAME_WORD)
    if not (pool.shows_names[i] and pool.shows_names[j]) and 0 < differing <= may_be_names:
        return NEAR_COPY
    return ALLOWED


@kernel
def rejections(pool: Arrays, bounds: Bounds, pairs: Longs, shared: Ints) -> Longs:
    reasons = np.empty(len(pairs), np.int64)
    for row in range(len(pairs)):
        reasons[row] = rejection(pool, bounds, pairs[row, 0], pairs[row, 1], shared[row])
    return reasons
