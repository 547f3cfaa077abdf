"""Pretrained sentence encoders, with the extra `neural`: their cosine cut at a threshold, or joined to `lean`.

An encoder is a sentence-transformers model from the Hugging Face Hub or a folder. Only its weights and settings are
used, and never its code.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from paraloom_core.errors import how_to_install, quoted
from paraloom_core.progress import Progress, batched, silent
from paraloom_core.remedies import Add, Message
from paraloom_core.text.languages import Language
from paraloom_identify.systems.classifiers import BestThreshold
from paraloom_identify.systems.estimators import Family, Features, Name, features_of, pipeline
from paraloom_identify.systems.lean import MOST_PAIRS, Lean
from paraloom_identify.systems.lean_model import LEAN, STS_RANGE
from paraloom_identify.text.resources import Unavailable
from paraloom_identify.text.sentence_pairs import Matrix, Pairs, by_pair

ENCODER = "encoder"
RECOMMENDED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_MODULES = "modules.json"  # every sentence-transformers model has it
_OWN_CODE = Message(
    "needs code of its own, which Paraloom never runs. Run it yourself, save its answers, and ", Add(predictions="FILE")
)
# A model's settings could otherwise ask for a full unpickling, or for compiled kernels from the Hub.
_NO_CODE = {"weights_only": True, "use_kernels": False, "attn_implementation": None, "experts_implementation": None}

# The names under which a model's settings have its prompt for sentences that mean the same.
_SIMILARITY_PROMPTS = ("STS", "sts", "SentenceSimilarity", "sts_query", "text-matching")
# The E5 models ask for theirs only on their pages. By a pattern for the model's name; the first that fits counts.
_PROMPTS_BY_NAME = {
    r"\be5-.*instruct": "Instruct: Retrieve semantically similar text.\nQuery: ",
    r"\be5-(small|base|large)": "query: ",
}

_SENTENCES_AT_ONCE = 32
_COPIES = 16  # of the cosine among `lean`'s columns: one alone would be penalised like any of a hundred weak ones


@dataclass(frozen=True)
class Encoder:
    """Which pretrained model, and in which state."""

    name: str
    revision: str  # the Hub's commit, or a digest of the folder's files
    pinned: str  # what loads this very model again, from any working directory
    prompt: str  # that it asks for before each sentence, if any

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}" + (f" {self.prompt!r}" if self.prompt else "")


def _need_extra() -> None:
    if not find_spec("sentence_transformers"):
        raise Unavailable("The extra `neural` is not installed. " + how_to_install("neural"))


@lru_cache(maxsize=1)
def load_encoder(source: str, marker: str = _MODULES) -> tuple[Encoder, Any]:
    """The encoder and its network. `source` is a folder, or a name on the Hub with an optional @REVISION.

    A model must have the file `marker`.
    """
    _need_extra()
    folder = Path(source).expanduser().absolute()
    if folder.is_dir():
        if not (folder / marker).is_file():
            raise Unavailable(f"{source} holds no sentence-transformers model: it has no {marker}.")
        name, network = folder.resolve().name, _loaded(str(folder), None)
        return Encoder(name, _digest(folder), str(folder), _prompt(name, network)), network
    if source.startswith((".", "~")) or Path(source).is_absolute():
        raise Unavailable(f"There is no folder {source}. Name the encoder's folder, or a model on the Hub.")
    name, _, revision = source.partition("@")
    name = name if "/" in name else f"sentence-transformers/{name}"
    commit = _commit(name, revision or None, marker)
    network = _loaded(name, commit)
    return Encoder(name, commit, f"{name}@{commit}", _prompt(name, network)), network


def _prompt(name: str, network: Any) -> str:
    """The prompt that a model asks for when two sentences are compared, or an empty one."""
    in_settings = (network.prompts.get(key) for key in (*_SIMILARITY_PROMPTS, network.default_prompt_name))
    by_name = (prompt for pattern, prompt in _PROMPTS_BY_NAME.items() if re.search(pattern, name, re.IGNORECASE))
    return next(filter(None, [*in_settings, *by_name]), "")


def _commit(name: str, revision: str | None, marker: str) -> str:
    """The Hub's commit for this revision. Its cache keeps each in a folder of that name, so this works offline too."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, marker, revision=revision)).parent.name
    except Exception as error:  # noqa: BLE001 - its errors share no base class
        raise Unavailable(
            f"{quoted(name, 100)} is no folder, and no sentence-transformers model of that name could be fetched from "
            f"the Hugging Face Hub ({_first_line(error)}). Check the name and the connection."
        ) from None


def _loaded(location: str, revision: str | None) -> Any:
    """The network, loaded without running any code that comes with it."""
    from sentence_transformers import SentenceTransformer

    try:
        model = SentenceTransformer(location, revision=revision, trust_remote_code=False, model_kwargs=dict(_NO_CODE))
    except MemoryError:
        raise
    except Exception as error:  # noqa: BLE001 - each of its file formats fails in its own way
        problem = _OWN_CODE if "trust_remote_code" in str(error) else f"cannot be loaded ({_first_line(error)})."
        raise Unavailable(f"The encoder {location} ", problem) from None
    # A standard network would stand in for its own one unasked, and the figures would not be this model's.
    if any(getattr(getattr(module, "config", None), "auto_map", None) for module in model.modules()):
        raise Unavailable(f"The encoder {location} ", _OWN_CODE)
    return model


def _digest(folder: Path) -> str:
    """A digest of the contents of the folder's files, hidden ones aside."""
    digest = hashlib.sha256()
    for name in sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()):
        if not name.startswith("."):
            with (folder / name).open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__


class EncoderCosine(Features):
    """One column: the cosine of the two sentences' embeddings."""

    prompt: str | None = None  # a saved model's; None for the one that the encoder asks for

    def __init__(self, language: str | Language = "und", encoder: str = RECOMMENDED) -> None:
        self.language, self.encoder = language, encoder

    def check(self, language: Language) -> None:
        _need_extra()

    def measure(self, pairs: Pairs) -> Matrix:
        return cosines(pairs, self.encoder, self.prompt)


class LeanWithEncoder(Lean):
    """`lean`, with the cosine of the embeddings among its measures."""

    prompt: str | None = None  # as for `EncoderCosine`

    def __init__(
        self,
        language: str | Language = "und",
        seed: int = 0,
        most_pairs: int = MOST_PAIRS,
        scale: tuple[float, float] = STS_RANGE,
        encoder: str = RECOMMENDED,
    ) -> None:
        super().__init__(language, seed, most_pairs, scale)
        self.encoder = encoder

    def dense(self, pairs: Pairs) -> Matrix:
        return np.hstack([super().dense(pairs), np.tile(cosines(pairs, self.encoder, self.prompt), _COPIES)])


def cosines(pairs: Pairs, encoder: str, prompt: str | None = None, progress: Progress = silent) -> Matrix:
    """The cosine of each pair's embeddings, as a column. The first call encodes the sentences of all folds."""
    return pairs.cached_rows(_all_cosines, encoder, prompt, progress=progress)


def _all_cosines(pairs: Pairs, source: str, prompt: str | None, progress: Progress) -> Matrix:
    encoder, network = load_encoder(source)
    texts = list(by_pair(pairs.sentences))
    return cosines_by(network, encoder.prompt if prompt is None else prompt, texts, progress).reshape(-1, 1)


def cosines_by(network: Any, prompt: str, texts: list[tuple[str, str]], progress: Progress) -> Matrix:
    """The cosine of each pair's embeddings by this network."""
    # Sentences of one length need no padding. The text breaks ties, so that the order of the pairs changes no digit.
    distinct = sorted({text for pair in texts for text in pair}, key=lambda text: (-len(text), text))
    vectors: dict[str, Any] = {}
    for batch in batched(distinct, _SENTENCES_AT_ONCE):
        progress("Encoding sentences", len(vectors), len(distinct))
        encoded = network.encode(
            batch, prompt=prompt or None, batch_size=len(batch), normalize_embeddings=True, show_progress_bar=False
        )
        vectors.update(zip(batch, encoded.astype(np.float32), strict=True))
    found = np.array([vectors[first] @ vectors[second] for first, second in texts], np.float64)
    if not np.isfinite(found).all():
        raise Unavailable("The encoder gives vectors that are not numbers. Try another.")
    return found.round(6)


def encoder_of(system: Any) -> str | None:
    """The name or folder of the pretrained model that a system uses, if any."""
    return getattr(features_of(system) or system, "encoder", None)


def source_of(name: Name) -> str:
    return name["encoder"] or RECOMMENDED


ENCODER_ALONE = Family(
    pattern=f"{ENCODER}(?::(?P<encoder>.+))?",
    build=lambda spec: pipeline(EncoderCosine(spec.language, source_of(spec.name)), BestThreshold()),
    explain=lambda name: (
        f"Cosine of the embeddings of the pretrained neural encoder {source_of(name)}, cut at a threshold."
    ),
)
LEAN_WITH_ENCODER = Family(
    pattern=rf"{LEAN}\+{ENCODER_ALONE.pattern}",
    build=lambda spec: LeanWithEncoder(spec.language, spec.seed, encoder=source_of(spec.name)),
    explain=lambda name: f"The system lean, with the cosine of the encoder {source_of(name)} among its features.",
)
