"""Which pairs make up the corpus."""

from paraloom_agreement.labels import labelled
from paraloom_core.records import LabelledPair
from paraloom_core.store.rated import finished_pairs, simulation_notes
from paraloom_core.workspace import Workspace


def labelled_corpus(workspace: Workspace) -> tuple[list[LabelledPair], list[str]]:
    """The pairs that a release would hold, and the warnings that must go with any figure from them."""
    settings = workspace.settings
    with workspace.store.reading() as connection:
        finished, warnings = finished_pairs(connection, settings.rating.raters), simulation_notes(connection)
    return [labelled(pair, settings.export.yes_from) for pair in finished], warnings
