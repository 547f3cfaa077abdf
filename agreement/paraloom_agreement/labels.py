"""From a pair's scores to its labels, by the rule of the Turkish Paraphrase Corpus."""

from dataclasses import dataclass

from paraloom_core.records import LabelledPair, Pair
from paraloom_core.settings import LabelRule


@dataclass(frozen=True, slots=True)
class Verdict:
    score: float
    votes_yes: int
    votes_no: int
    label: int | None  # the owner's decision, or else the raters'; None if debatable


def verdict_on(pair: Pair, rule: LabelRule) -> Verdict:
    scores = pair.scores.values()
    yes = sum(score >= rule.yes_from for score in scores)
    no = len(scores) - yes
    label = {"yes": 1, "no": 0}.get(pair.decision) if pair.decision else rule.label(yes, no)
    return Verdict(sum(scores) / len(scores), yes, no, label)


def labelled(pair: Pair, rule: LabelRule) -> LabelledPair:
    verdict = verdict_on(pair, rule)
    return LabelledPair(pair.sentence1, pair.sentence2, verdict.label, pair.articles, verdict.score, pair.id)
