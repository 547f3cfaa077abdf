"""Explaining what the rules and filters make of two sentences."""

from dataclasses import dataclass

from paraloom_align.filters.pair_filters import pair_faults
from paraloom_align.filters.sentence_filters import sentence_faults
from paraloom_align.prepare.sentence_features import SentenceFeatures, features_of
from paraloom_align.prepare.stop_list import read_stop_list
from paraloom_align.search.pairing_rules import (
    NEAR_COPY,
    Bounds,
    bounds_of,
    length_checks,
    length_rejection,
    overlap_checks,
    rejection,
    rules_named,
    scale_notes,
)
from paraloom_align.search.pool import Sentence, make_pool
from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.remedies import Message, Run
from paraloom_core.settings import PairingSettings
from paraloom_core.text.normalizing import clean_sentence
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace


@dataclass(frozen=True)
class RuleCheck:
    rule: str
    needs: str
    found: str
    passes: bool


@dataclass(frozen=True)
class Explanation:
    words1: list[str]
    words2: list[str]
    shared_content_words: list[str]
    shared_stop_words: list[str]
    similarity: float
    verdicts: list[RuleCheck]
    passes: bool
    junk: list[str]  # why select would leave the pair out, as far as the two sentences show
    notes: list[str]


def explain(workspace: Workspace, texts: tuple[str, str], name: str | None) -> Explanation:
    """Check two sentences against each rule of the set `name`, or of the set in the settings."""
    settings = workspace.settings.pairing
    rules = rules_named(name or settings.rules, settings, workspace.language.word_scale)
    tokenizer = Tokenizer(workspace.language)
    if max(map(len, texts)) > limits.SENTENCE_CHARACTERS:
        raise ParaloomError(f"A sentence may have up to {limits.SENTENCE_CHARACTERS:,} characters.")
    lines = list(map(clean_sentence, texts))
    first, second = sides = [features_of(line, tokenizer) for line in lines]
    if not (first.words and second.words):
        raise ParaloomError("Each sentence needs a word.")
    stop_words = read_stop_list(workspace)
    shared = [word for word in dict.fromkeys(first.words) if word in set(second.words)]
    content = [word for word in shared if word not in stop_words]
    similarity = len(shared) / len({*first.words, *second.words})
    checks = _checks(rules, sides, len(shared), len(content))
    faults = [
        fault
        for line, side in zip(lines, sides, strict=True)
        for fault in sentence_faults(line, len(side.words), is_title=False)
    ]
    notes = scale_notes(workspace.language.word_scale)
    if not stop_words:
        none_yet = "There are no stop words yet, so every word counts as content. To derive them, "
        notes.append(Message(none_yet, Run("pair")))
    lengths, *word_rules, near_copies = checks
    fails_only_word_rules = lengths.passes and near_copies.passes and not all(each.passes for each in word_rules)
    if rules.search_stories and fails_only_word_rules:
        notes.append("If their articles tell one story, pairing may still take the two as alike in spelling.")
    return Explanation(
        first.words,
        second.words,
        content,
        [word for word in shared if word in stop_words],
        round(similarity, 4),
        checks,
        all(check.passes for check in checks),
        list(dict.fromkeys([*faults, *pair_faults(first, second)])),
        notes,
    )


def _checks(rules: PairingSettings, sides: list[SentenceFeatures], shared: int, content: int) -> list[RuleCheck]:
    """The verdicts: lengths first, near copies last, and between them the word rules that are in force."""
    bounds = bounds_of(rules, keep_all=False)
    first, second = (len(side.words) for side in sides)
    shorter, longer = sorted((first, second))
    union = len({*sides[0].words, *sides[1].words})
    in_range = not (length_rejection(rules, first) or length_rejection(rules, second))
    gap_passes, ratio_passes = length_checks(bounds, shorter, longer)
    shared_passes, content_passes, jaccard_passes = overlap_checks(bounds, shared, content, union)
    checks = [
        RuleCheck("Words in each", f"{rules.min_words} to {rules.max_words}", f"{first} and {second}", in_range),
        RuleCheck("Difference in length", f"at most {rules.max_length_gap}", str(longer - shorter), gap_passes),
    ]
    for rule, least, found, passes in [
        ("Shared words", rules.min_shared, shared, shared_passes),
        ("Shared content words", rules.min_shared_content, content, content_passes),
        ("Shorter length over longer", rules.min_length_ratio, shorter / longer, ratio_passes),
        ("Shared words over all words", rules.min_jaccard, shared / union, jaccard_passes),
    ]:
        if least:
            checks.append(RuleCheck(rule, f"at least {least:g}", f"{found:.3g}", passes))
    is_copy = _is_near_copy(bounds, sides, shared)
    return [*checks, RuleCheck("Near copies", "no", "yes" if is_copy else "no", not is_copy)]


def _is_near_copy(bounds: Bounds, sides: list[SentenceFeatures], shared: int) -> bool:
    sentences = [
        Sentence(number, " ".join(side.words), number, template_key=side.template_key, shows_names=side.shows_names)
        for number, side in enumerate(sides)
    ]
    pool = make_pool(sentences, ()).arrays
    return sides[0].words == sides[1].words or rejection(pool, bounds, 0, 1, shared) == NEAR_COPY
