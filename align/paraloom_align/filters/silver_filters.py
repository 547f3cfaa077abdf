"""What keeps a likely paraphrase out of the silver set. A precise set of trivial pairs would be worth nothing.

Where selection only puts a weak pair last, mining leaves it out.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from paraloom_align.filters.admission import JunkCheck, read_sides
from paraloom_align.filters.candidate_pairs import Candidate, PairText
from paraloom_align.filters.pair_filters import MostlyCopied, SameQuotation, SaysLittle, quality_fault
from paraloom_align.filters.sentence_filters import MID_SENTENCE, NO_FINAL_STOP
from paraloom_align.filters.word_statistics import WordStatistics
from paraloom_core.text.languages import Language

MOST_OVERLAP = 0.75  # of words; a pair with more is a copy with a word changed or moved

# Imported candidates were not cut from articles, and may be captions or headlines: short, and with no stop or capital.
_FILTERS_FOR_IMPORTED = (SameQuotation(), SaysLittle(fewest_words=4, least_information=0))
_SPARED_IF_IMPORTED = (NO_FINAL_STOP, MID_SENTENCE)
_FEWEST_COPIED_IF_IMPORTED = 8  # words; two short sentences on one thing share fewer by chance


class SilverFilters:
    """The filters for one mining of a pool. Call `ensure_key_indexes` first."""

    def __init__(
        self, connection: sa.Connection, language: Language, pool: Sequence[Candidate], statistics: WordStatistics
    ) -> None:
        self._connection, self._statistics = connection, statistics
        self._junk = JunkCheck(connection, language, pool, statistics)
        self._passed: set[frozenset[int]] = set()  # the templates of each pair
        self.waived = self._junk.waived

    def is_copied(self, candidate: Candidate, text: PairText) -> bool:
        """Whether much of the pair is the same word for word. This is quick, so ask it before anything else."""
        is_by_chance = candidate.is_imported and text.copied_share * len(text.shorter) < _FEWEST_COPIED_IF_IMPORTED
        return MostlyCopied().rejects(candidate, text, self._statistics) and not is_by_chance

    def fault(self, candidate: Candidate, text: PairText) -> str | None:
        """Why a pair that is not copied stays out. One that passes keeps out its near copies from now on."""
        if candidate.is_imported:
            rejecting = (each for each in _FILTERS_FOR_IMPORTED if each.rejects(candidate, text, self._statistics))
            weakness = next((each.reason for each in rejecting), None)
        else:
            weakness = quality_fault(candidate, text, self._statistics)
        if weakness:
            return weakness
        sides = read_sides(self._connection, candidate)
        if fault := self._junk.fault(candidate, sides, _SPARED_IF_IMPORTED if candidate.is_imported else ()):
            return fault
        templates = frozenset(side.template_key for side in sides)
        if templates in self._passed:
            return "near copy of a mined pair"
        self._passed.add(templates)
        return None
