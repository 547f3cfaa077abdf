"""Training a system on a whole corpus, to keep."""

from dataclasses import dataclass
from pathlib import Path

from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress
from paraloom_core.remedies import Add
from paraloom_core.text.languages import Language
from paraloom_identify.evaluation.choosing import notes_on, runnable_system
from paraloom_identify.evaluation.fitting import encode_for, fitted, run_in_parallel
from paraloom_identify.evaluation.labelled_corpus import Corpus, signature
from paraloom_identify.evaluation.silver_training import dataset_with_silver
from paraloom_identify.evaluation.small_samples import training_notes
from paraloom_identify.models.model_file import check_replaceable, write_model
from paraloom_identify.models.predictions import Model
from paraloom_identify.systems.catalogue import normal_name
from paraloom_identify.systems.estimators import checked_labels, checked_seed
from paraloom_identify.systems.finetuning import Finetuned
from paraloom_identify.systems.lean import Lean
from paraloom_identify.text.sentence_pairs import UnlabelledText


@dataclass(frozen=True)
class Training:
    """What a saved model was trained on."""

    file: str
    system: str
    language: str
    pairs: int
    paraphrases: int
    debatable: int  # left out
    unscored: int  # likewise
    signature: str
    notes: list[str]


def train_model(
    corpus: Corpus,
    language: Language,
    name: str,
    file: Path,
    seed: int,
    text: UnlabelledText | None,
    progress: Progress,
) -> Training:
    """Fit the system of this name on all the corpus's labelled pairs, and save it as `file`."""
    check_replaceable(file)
    if not isinstance(name, str):
        raise ParaloomError("A model file holds only Paraloom's own systems. Give the name of one, such as lean.")
    name, scale = normal_name(name), corpus.policy.scale
    system = runnable_system(name, language, checked_seed(seed), text)
    if isinstance(system, Finetuned):
        raise ParaloomError("No model file can hold a fine-tuned network. Instead, ", Add(system="lean+encoder"))
    dataset, (train, _) = dataset_with_silver(corpus, language)
    rated = train[~dataset.is_silver[train]]
    paraphrases = int(checked_labels(dataset.labels[rated], len(rated)).sum())
    encoders = encode_for({name: system}, dataset, progress)
    (estimator,) = run_in_parallel([lambda: fitted(system, dataset, train)], f"Training {name}", progress)
    saved_name = f"{name.partition(':')[0]}:{encoders[0].pinned}" if encoders else name
    prompt = encoders[0].prompt if encoders else ""
    signed = signature(corpus, language, text, None, seed, encoders)
    write_model(file, Model(saved_name, language, dataset.pairs.format, signed, estimator), prompt)
    notes = notes_on({name: system}, language, len(train), text)
    if isinstance(estimator, Lean) and not len(estimator.score_weights_):
        notes.append(
            f"Not every pair has a graded label, so the model's score is its probability stretched from {scale}."
        )
    if encoders:
        notes.append(f"The file does not hold the encoder. To predict, it loads {encoders[0].pinned}.")
    notes += training_notes(len(rated))
    return Training(
        file=str(file),
        system=name,
        language=language.tag,
        pairs=len(rated),
        paraphrases=paraphrases,
        debatable=corpus.debatable,
        unscored=corpus.unscored,
        signature=signed,
        notes=[*corpus.warnings, *notes, *corpus.notes],
    )
