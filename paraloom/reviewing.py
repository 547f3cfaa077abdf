"""The owner's review of rated pairs: finding them, making gold items of them, and adjudicating."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_annotate.assignment import control_items
from paraloom_annotate.review import decisions
from paraloom_annotate.review.pair_search import ListedPair, find_pairs, listed_pairs
from paraloom_core.policy import RatingPolicy
from paraloom_core.store.queries import Row, count
from paraloom_core.store.schema import gold_items, pairs, raters
from paraloom_core.store.stored_policy import stored_policy
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace


@dataclass(frozen=True)
class Tabs:
    """The head of the page of rated pairs."""

    sizes: dict[str, int]  # of the pairs, and of each kind of gold item
    policy: RatingPolicy
    raters: list[str]


def tabs(workspace: Workspace) -> Tabs:
    with workspace.store.reading() as connection:
        sizes = {kind: count(connection, gold_items, gold_items.c.kind == kind) for kind in control_items.GOLD_KINDS}
        names = list(connection.scalars(sa.select(raters.c.name).order_by(raters.c.id)))
        return Tabs(sizes | {"pairs": count(connection, pairs)}, stored_policy(connection), names)


def search_pairs(workspace: Workspace, words: str, which: str, rater: str) -> list[int]:
    with workspace.store.reading() as connection:
        return find_pairs(connection, Tokenizer(workspace.language).fold, words=words, which=which, rater=rater)


def pairs_with_ratings(workspace: Workspace, ids: list[int]) -> list[ListedPair]:
    with workspace.store.reading() as connection:
        return listed_pairs(connection, ids)


def gold_of_kind(workspace: Workspace, kind: str) -> list[Row]:
    with workspace.store.reading() as connection:
        return list(control_items.listed_gold(connection, kind))


def make_gold(workspace: Workspace, pair: int, kind: str, score: int | None, comment: str) -> None:
    with workspace.store.writing() as connection:
        control_items.make_gold(connection, pair, kind, score, comment)


def remove_gold(workspace: Workspace, name: str) -> None:
    with workspace.store.writing() as connection:
        control_items.remove_gold(connection, name)


@dataclass(frozen=True)
class Cases:
    lists: dict[str, list[int]]  # the pairs that are waiting, and those that are decided
    shown: list[decisions.Case]
    policy: RatingPolicy


def cases(workspace: Workspace, choose: Callable[[dict[str, list[int]]], Sequence[int]]) -> Cases:
    """List the pairs to adjudicate, and read in full those that `choose` picks from the lists."""
    with workspace.store.reading() as connection:
        lists = {"waiting": decisions.waiting_cases(connection), "decided": decisions.decided_cases(connection)}
        shown = [decisions.case_of(connection, pair) for pair in choose(lists)]
        return Cases(lists, shown, stored_policy(connection))


def decide(workspace: Workspace, pair: int, decision: str, comment: str, edit_token: str | None) -> None:
    """Store one of `DECISIONS`. "withdraw" takes the last one back, and "" leaves the pair to the raters."""
    with workspace.store.writing() as connection:
        if decision == "withdraw":
            decisions.withdraw(connection, pair, edit_token)
        elif decision:
            decisions.decide(connection, pair, decision, comment, edit_token)
        else:
            decisions.clear_decision(connection, pair, comment, edit_token)
