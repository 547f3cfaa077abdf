"""From ratings to a training set: mining silver pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paraloom.actions.declaring import OpenProject, Option, OptionError, Values, action, as_status_advises
from paraloom_core.remedies import OptionName

if TYPE_CHECKING:
    from paraloom.mining import MineReport


def _check(options: Values) -> None:
    asks_for_a_set = options["precision"] or options["audit"] or options["anew"] or options["dry_run"]
    if options["discard"] and asks_for_a_set:
        raise OptionError(OptionName("discard"), " goes with no other option.")


@action(
    "mine",
    lambda done: list(done.result.notes),
    {
        "precision": Option(
            "The share of paraphrases to aim at. Default: 90%, or that of the present set. Another mines a new set.",
            float,
            "Precision",
            metavar="0.5..0.99",
            least=0.5,
            most=0.99,
            is_share=True,
        ),
        "audit": Option("How many of the pairs to queue for rating. Default: 200.", int, "Pairs to audit", least=0),
        "anew": Option("Mine a new set even if there is one for this precision.", label="Mine anew"),
        "dry_run": Option("Only say how many pairs there would be."),
        "discard": Option("Let go of the silver set."),
    },
    check=_check,
    next_step=as_status_advises,
)
def mine(
    project: OpenProject,
    *,
    precision: float | None = None,
    audit: int | None = None,
    anew: bool = False,
    dry_run: bool = False,
    discard: bool = False,
) -> MineReport:
    """Choose silver pairs for training, and queue a sample of them to measure their precision.

    Run it again to see what the raters have found.
    """
    from paraloom import mining

    if discard:
        return mining.discard(project.workspace)
    return mining.mine(project.workspace, precision, audit, anew, dry_run, project.progress)
