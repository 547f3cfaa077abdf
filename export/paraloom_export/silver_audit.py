"""What raters found in the audit sample of the silver set, and so the precision of the pairs that no one rated."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_core.records import Pair
from paraloom_core.simulation import simulation_notes
from paraloom_core.store.pair_queue import rated_pairs
from paraloom_core.store.schema import IS_ARTICLE, articles, pairs, raters, sentences, silver_pairs
from paraloom_core.store.stored_policy import FINISHED, stored_policy

_ENOUGH_JUDGED = 0.9  # of the sample, for a figure. The pairs that finish first are those that raters agree on.
_STRICTEST = 0.99


@dataclass(frozen=True)
class Audit:
    """The audit as it stands. A debatable pair is no paraphrase, and neither is one that the owner dropped."""

    drawn: int
    judged: int
    paraphrases: int
    precision: float | None  # None until it is audited
    interval: tuple[float, float] | None  # at 95%
    simulated: int  # ratings

    def in_words(self, aim: float) -> list[str]:
        """State the precision, and whether it falls short of the aim."""
        if self.precision is None or self.interval is None:
            so_far = f" Rated so far: {self.judged:,} of {self.drawn:,} in its random sample." if self.drawn else ""
            return [f"The set is not yet audited, so its precision is unknown.{so_far}"]
        low, high = self.interval
        words = [
            f"The set's precision is {self.precision:.1%} (95% interval {low:.1%} to {high:.1%}): of {self.judged:,} "
            f"pairs that were drawn at random once it was frozen, {self.paraphrases:,} were rated as paraphrases. A "
            "debatable or dropped pair counts against it."
        ]
        if unjudged := self.drawn - self.judged:
            words.append(
                f"The interval allows for any outcome of the drawn pairs that are not yet rated: {unjudged:,}."
            )
        if self.precision < aim:
            doubt = ", though the interval includes that" if high >= aim else ""
            words.append(f"The audit falls short of the aim of {aim:.0%}{doubt}.")
        return [" ".join(words), *simulation_notes(self.simulated)]

    def stricter_aim(self, aim: float) -> float | None:
        """An aim that makes up for the audit's shortfall, in log odds. None if there is none, or no higher aim."""
        if self.precision is None or self.precision >= aim or aim >= _STRICTEST:
            return None
        for_it, against = aim**2 * (1 - self.precision), (1 - aim) ** 2 * self.precision
        return round(min(max(for_it / (for_it + against), aim + 0.01), _STRICTEST), 2)


def audit_of(connection: sa.Connection, sample: Collection[int], unrated: int, chosen_later: int) -> Audit:
    """Read the audit of the pairs with these text keys. The counts are as in `precision_interval`."""
    policy, drawn = stored_policy(connection), set(sample)
    is_mined = pairs.c.text_key.in_(sa.select(silver_pairs.c.text_key))
    dropped = drawn.intersection(connection.scalars(sa.select(pairs.c.text_key).filter_by(decision="drop")))
    is_closed = (FINISHED & ~pairs.c.set_aside) | pairs.c.decision.is_not(None)
    closed: dict[int, Pair] = {}
    for pair in rated_pairs(connection, is_mined, is_closed, pairs.c.rated > 0):
        if pair.text_key in drawn and pair.text_key not in dropped:
            closed.setdefault(pair.text_key, pair)
    judged = len(closed) + len(dropped)
    paraphrases = sum(policy.labelled(pair).label == 1 for pair in closed.values())
    simulated_raters = set(connection.scalars(sa.select(raters.c.name).where(raters.c.simulated)))
    simulated = sum(len(simulated_raters.intersection(pair.scores)) for pair in closed.values())
    if not (judged and unrated) or judged < _ENOUGH_JUDGED * len(drawn):
        return Audit(len(drawn), judged, paraphrases, None, None, simulated)
    interval = precision_interval(paraphrases, judged, len(drawn), unrated, chosen_later)
    return Audit(len(drawn), judged, paraphrases, paraphrases / judged, interval, simulated)


def removed_since_drawn(connection: sa.Connection, drawn: int) -> list[int]:
    """The text keys of the audit's pairs that have lost an article, though not its whole outlet.

    They stay in the sample: a poor pair is a reason to remove its article, which would flatter the rest.
    """
    own, outlet = silver_pairs.c, articles.c.outlet
    is_singled_out = outlet.is_(None) | outlet.in_(sa.select(outlet).where(IS_ARTICLE).correlate(None))
    query = sa.select(own.text_key).where(own.turn < drawn, own.text_key.in_(sa.select(pairs.c.text_key)))
    query = query.join(sentences, sentences.c.id.in_([own.sentence1_id, own.sentence2_id])).join(articles)
    return list(connection.scalars(query.where(articles.c.stage == "removed", is_singled_out)))


def precision_interval(
    paraphrases: int, judged: int, drawn: int, unrated: int, chosen_later: int = 0
) -> tuple[float, float]:
    """A 95% interval for the share of paraphrases among the `unrated` pairs, from a random sample of `drawn` others.

    It is Clopper and Pearson's. The sample and the rest both vary around the whole set's share, with variances in
    1/n and 1/m, so the sample counts as one of 1 / (1/n + 1/m). Each end assumes the worst of the drawn pairs that
    are not judged, and of the pairs that were `chosen_later`, which left the set but not at random.
    """
    from statsmodels.stats.proportion import proportion_confint

    rest = unrated + chosen_later
    weight = rest / (drawn + rest)
    low, _ = proportion_confint(weight * paraphrases, weight * drawn, method="beta")
    _, high = proportion_confint(weight * (paraphrases + drawn - judged), weight * drawn, method="beta")
    return max(float(low * rest - chosen_later) / unrated, 0), min(float(high * rest) / unrated, 1)
