"""The campaign's agreement figures, with what only the store knows of each rater."""

from collections import defaultdict
from dataclasses import replace

import sqlalchemy as sa

from paraloom_agreement.diagnostics import Records
from paraloom_agreement.measure import Agreement, measure_agreement
from paraloom_annotate.people import seconds_taken
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress
from paraloom_core.stopping import SAMPLE_NOTE
from paraloom_core.store.rated import rated_pairs, simulation_notes
from paraloom_core.store.schema import pairs, probes, raters
from paraloom_core.workspace import Workspace


def project_agreement(workspace: Workspace, progress: Progress) -> Agreement:
    settings, repeats = workspace.settings, defaultdict(list)
    with workspace.store.reading() as connection:
        rated, warnings = rated_pairs(connection, pairs.c.rated > 0, pairs.c.in_sample), simulation_notes(connection)
        everyone, seconds = connection.execute(sa.select(raters)).all(), seconds_taken(connection)
        again = sa.select(raters.c.name, probes.c.expected, probes.c.score).join_from(probes, raters)
        for name, *answers in connection.execute(again.where(probes.c.kind == "repeat", probes.c.score.is_not(None))):
            repeats[name].append(tuple(answers))
    if settings.rating.stop_early:
        warnings.append(SAMPLE_NOTE)
        if not any(len(pair.scores) > 1 for pair in rated):
            raise ParaloomError(f"{SAMPLE_NOTE} None of them has two ratings yet. Add more ratings.")
    panels = {rater.name: rater.panel for rater in everyone if rater.panel and settings.rating.panels > 1}
    records = Records({rater.name: seconds[rater.id] for rater in everyone}, repeats, panels)
    measured = measure_agreement(rated, settings.export.yes_from, settings.seed, records=records, progress=progress)
    return replace(measured, notes=warnings + measured.notes)
