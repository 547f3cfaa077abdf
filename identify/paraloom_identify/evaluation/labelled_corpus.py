"""The labelled pairs that a benchmark or a model rests on, from files or a project, and their signature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from paraloom_core import __version__
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.policy import RatingPolicy
from paraloom_core.records import LabelledPair
from paraloom_core.remedies import LeaveOut, Message
from paraloom_core.scale import DEFAULT_SCALE
from paraloom_core.simulation import simulation_notes
from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import fingerprint
from paraloom_identify.evaluation.corpus_files import CorpusFile
from paraloom_identify.systems.encoders import Encoder
from paraloom_identify.text.dataset import stories_of
from paraloom_identify.text.sentence_pairs import UnlabelledText

TESTED_SPLITS = ("test", "dev")

_DIGEST_DIGITS = 10
_LEARNED = "learned"  # begins the `drawn_by` of that strategy's pairs
_AUDIT = "audit"  # the `drawn_by` of a silver set's sample


@dataclass(frozen=True)
class Corpus:
    """Labelled pairs to cross-validate on, or to train on beside pairs to test."""

    pairs: Sequence[LabelledPair]
    policy: RatingPolicy  # has their scale, and the rule that labelled them
    test_pairs: Sequence[LabelledPair] | None = None  # None to cross-validate
    split: str | None = None  # that the test pairs are, if they have no file of their own
    left_out: Sequence[LabelledPair] = ()  # neither trained on nor tested
    silver: Sequence[LabelledPair] = ()  # to train on as well
    is_simulated: bool = False  # whether any of the ratings are
    warnings: Sequence[str] = ()  # that must go with any figure from it
    notes: Sequence[str] = ()  # on how it was read

    @property
    def files(self) -> list[Sequence[LabelledPair]]:
        """The pairs, and then the test pairs if there are any."""
        return [self.pairs] if self.test_pairs is None else [self.pairs, self.test_pairs]

    @property
    def all_pairs(self) -> list[LabelledPair]:
        return [pair for file in self.files for pair in file]

    @property
    def debatable(self) -> int:
        return sum(pair.label is None and not pair.unscored for pair in self.all_pairs)

    @property
    def unscored(self) -> int:
        return sum(pair.unscored for pair in (*self.all_pairs, *self.left_out))


def corpus_of_files(files: Sequence[CorpusFile]) -> Corpus:
    """The corpus of one file, or of a training file and a test file."""
    graded = [file.policy for file in files if any(pair.score is not None for pair in file.pairs)]
    if len({policy.scale.scores for policy in graded}) > 1:
        raise ParaloomError(
            f"The training file's scores are from {graded[0].scale}, and the test file's from {graded[1].scale}. "
            "Put both on one scale."
        )
    parts, unrated = [], []
    for file in files:
        pairs = _with_ids(file.pairs, "" if file is files[-1] else "train-")
        # In other files an unscored row stays to be put in a fold, so that quoted figures can be repeated.
        has_ratings = any(pair.ratings for pair in pairs)
        parts.append([pair for pair in pairs if not (has_ratings and pair.unscored)])
        unrated += [pair for pair in pairs if has_ratings and pair.unscored]
    simulated = sum(file.simulated for file in files)
    notes = [note for file in files for note in (*_cut_notes(file), *file.notes, file.understood)]
    return Corpus(
        pairs=parts[0],
        policy=graded[-1] if graded else files[0].policy,
        test_pairs=parts[1] if len(parts) > 1 else None,
        left_out=unrated,
        is_simulated=bool(simulated),
        warnings=simulation_notes(simulated),
        notes=list(dict.fromkeys(notes)),
    )


def _cut_notes(file: CorpusFile) -> list[str]:
    """A note of where a paraphrase begins, if the file's labels come from an unusual scale or cut."""
    policy, usual = file.policy, RatingPolicy()
    is_usual = (policy.scale.scores, policy.yes_from) == (usual.scale.scores, usual.yes_from)
    graded = [(pair, pair.score) for pair in file.pairs if pair.score is not None]
    follows_cut = all(pair.ratings or pair.label == policy.is_yes(score) for pair, score in graded)
    if is_usual or not graded or not follows_cut:
        return []
    return [f"Scores are from {policy.scale}, and {policy.yes_from:g} or more is a yes."]


def selection_notes(corpus: Corpus) -> list[str]:
    """Say so if a classifier chose pairs for rating, since it is then scored on its own choice."""
    pairs = corpus.all_pairs
    if not (learned := sum(pair.drawn_by.startswith(_LEARNED) for pair in pairs)):
        return []
    return [
        f"The strategy {_LEARNED} drew {learned:,} of the {len(pairs):,} pairs, guided by a classifier like lean and "
        "towards pairs that word overlap gets wrong. That favours lean over the baselines, so say it beside these "
        "figures."
    ]


def without_audit_in_folds(corpus: Corpus) -> Corpus:
    """Keep the audit of a silver set out of cross-validation. Its pairs were picked for being easy to call."""
    audited = [pair for pair in corpus.pairs if pair.drawn_by == _AUDIT]
    if corpus.test_pairs is not None or not audited:
        return corpus
    return replace(
        corpus,
        pairs=[pair for pair in corpus.pairs if pair.drawn_by != _AUDIT],
        left_out=[*corpus.left_out, *audited],
        notes=[f"Pairs from the audit of a silver set, which no fold takes: {len(audited):,}.", *corpus.notes],
    )


def _with_ids(pairs: Sequence[LabelledPair], prefix: str) -> list[LabelledPair]:
    """The pairs, numbered from 1 unless each has an id of its own."""
    if len({pair.id for pair in pairs} - {None}) == len(pairs):
        return list(pairs)
    return [replace(pair, id=f"{prefix}{count}") for count, pair in enumerate(pairs, 1)]


def in_split(corpus: Corpus, split: str, advice: str) -> Corpus:
    """The corpus arranged to train on the split `train` and test on this one. `advice` says how pairs get a split."""
    if split not in TESTED_SPLITS:
        raise ParaloomError(f"There is no split {quoted(str(split))} to score on. Choose test or dev.")
    parts = {name: [pair for pair in corpus.pairs if pair.split == name] for name in ("train", split)}
    if not any(pair.split for pair in corpus.pairs):
        raise ParaloomError("No pair has a split. ", advice)
    for name, part in parts.items():
        if all(pair.label is None for pair in part):
            raise ParaloomError(f"No labelled pair is in the split {name}. To cross-validate, ", LeaveOut("split"))
    others = [pair for pair in corpus.pairs if pair.split not in parts]
    warnings = list(corpus.warnings)
    if unsplit := sum(not pair.split for pair in others):
        warnings.append(Message(f"Pairs with no split, left out: {unsplit:,}. ", advice))
    return replace(
        corpus,
        pairs=parts["train"],
        test_pairs=parts[split],
        split=split,
        left_out=[*corpus.left_out, *others],
        warnings=warnings,
    )


def signature(
    corpus: Corpus,
    language: Language,
    text: UnlabelledText | None,
    folds: int | None,
    seed: int,
    encoders: Sequence[Encoder],
) -> str:
    """What a figure or a model came from. Runs can be compared if their signatures are equal."""
    scale = corpus.policy.scale
    parts = {
        "data": _of_pairs(corpus.pairs),
        "test": _of_pairs(corpus.test_pairs) if corpus.test_pairs else None,
        "silver": _of_pairs(corpus.silver) if corpus.silver else None,
        "folds": folds,
        "scale": None if scale.scores == DEFAULT_SCALE.scores else f"{scale.lowest}..{scale.highest}",
        "language": language.tag,
        "folding": _digest(repr(sorted(language.fold.items())), language.ignore),
        "transliteration": language.transliteration or None,
        "text": _digest(*text.lines) if text else None,
        "encoder": ",".join(map(str, encoders)) or None,
        "seed": seed,
        "paraloom": __version__,
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items() if value is not None)


def _digest(*parts: str) -> str:
    return f"{fingerprint(*parts):016x}"[-_DIGEST_DIGITS:]


def _of_pairs(pairs: Sequence[LabelledPair]) -> str:
    """A digest of the pairs' texts, labels, scores and stories."""
    facts = zip(pairs, stories_of(pairs).tolist(), strict=True)
    return _digest(*(f"{p.sentence1}\0{p.sentence2}\0{p.label} {p.score} {story}" for p, story in facts))
