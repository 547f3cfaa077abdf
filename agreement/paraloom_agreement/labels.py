"""From a pair's scores to its labels, by the rule of the Turkish Paraphrase Corpus."""

from dataclasses import dataclass

from paraloom_core.records import LabelledPair, Pair


@dataclass(frozen=True, slots=True)
class Verdict:
    score: float
    votes_yes: int
    votes_no: int
    decision: str | None = None

    @property
    def label(self) -> int | None:
        """The owner's decision, or else the majority of the votes; None for a tie, which is debatable."""
        if self.decision:
            return {"yes": 1, "no": 0}.get(self.decision)
        return None if self.votes_yes == self.votes_no else int(self.votes_yes > self.votes_no)


def verdict_on(pair: Pair, yes_from: int) -> Verdict:
    scores = pair.scores.values()
    yes = sum(score >= yes_from for score in scores)
    return Verdict(sum(scores) / len(scores), yes, len(scores) - yes, pair.decision)


def labelled(pair: Pair, yes_from: int) -> LabelledPair:
    verdict = verdict_on(pair, yes_from)
    return LabelledPair(pair.sentence1, pair.sentence2, verdict.label, pair.articles, verdict.score, pair.id)
