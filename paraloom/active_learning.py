"""Handing `lean` to the selection, which as a sibling stage cannot import it."""

from collections import Counter
from collections.abc import Sequence

from paraloom_align.sampling.learned import FEWEST_OF_A_KIND, Scorer
from paraloom_core.progress import Progress
from paraloom_core.records import LabelledPair
from paraloom_core.scale import DEFAULT_SCALE, RatingScale
from paraloom_core.store.pair_queue import OPEN_FLAGS, rated_pairs
from paraloom_core.store.schema import pairs
from paraloom_core.store.stored_policy import stored_policy
from paraloom_core.text.languages import Language
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace
from paraloom_identify.systems.lean import Lean


def project_scorer(workspace: Workspace, seed: int, progress: Progress) -> Scorer | None:
    """Learnt from every rating so far, those of unfinished pairs too. None while there are too few."""
    with workspace.store.reading() as connection:
        rated = rated_pairs(connection, pairs.c.rated > 0, pairs.c.id.not_in(OPEN_FLAGS))
        policy = stored_policy(connection)
    progress("Learning from the ratings", 0, None)
    return lean_scorer(list(map(policy.labelled, rated)), workspace.language, seed, policy.scale)


def lean_scorer(
    rated: Sequence[LabelledPair], language: Language, seed: int, scale: RatingScale = DEFAULT_SCALE
) -> Scorer | None:
    known = [pair for pair in rated if pair.label is not None]
    sizes = Counter(pair.label for pair in known)
    if min(sizes[0], sizes[1]) < FEWEST_OF_A_KIND:
        return None
    model, tokenizer = Lean(language, seed, scale=(scale.lowest, scale.highest)), Tokenizer(language)
    model.fit(
        [(pair.sentence1, pair.sentence2) for pair in known],
        [pair.label for pair in known],
        scores=[pair.score for pair in known],
        groups=[pair.stories[:1] or index for index, pair in enumerate(known)],
    )
    overlaps = [tokenizer.overlap(pair.sentence1, pair.sentence2) for pair in known if pair.label]
    return Scorer(lambda texts: model.predict_proba(texts)[:, 1], overlaps, len(known))
