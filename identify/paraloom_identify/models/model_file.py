"""A model as a file of data: a zip of one JSON document and arrays of plain numbers. Nothing in it is ever run.

The file's format number says how the words were cut and folded when its arrays were learnt.
"""

import io
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

from paraloom_core import __version__, limits
from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.files import read_bytes, replacing, write_zip
from paraloom_core.remedies import Run
from paraloom_core.text.languages import Language, normal_tag
from paraloom_identify.models.predictions import Model
from paraloom_identify.systems.lean_model import LEAN, STS_RANGE, LeanModel
from paraloom_identify.systems.learning import Array, LearnsArrays
from paraloom_identify.text.model_formats import FORMATS
from paraloom_identify.text.resources import Unavailable

MODEL_BYTES = limits.FILE_BYTES  # after decompression

_HEADER = "model.json"
_HEADER_BYTES = limits.MIB
_CONTROL_PAIRS = [
    ("The mayor opened 2 new schools on Monday.", "On Monday, two schools were opened by the mayor."),
    ("It did not rain in May.", "Prices rose by 5% in May, the bank said."),
]
_MARGIN_TOLERANCE = 1e-4  # for the last digits, which differ between processors
_DAMAGE = (ValueError, LookupError, ArithmeticError, EOFError, RuntimeError, OSError, zipfile.BadZipFile, zlib.error)


class _Numbered(BaseModel):
    """The part of a header that every format has: its number."""

    paraloom_model: PositiveInt


class _SavedLanguage(BaseModel):
    """The rules that a model needs. Other settings of a language can come and go without a new format."""

    model_config = ConfigDict(extra="ignore", strict=True)

    tag: str
    code_page: str
    fold: dict[str, str]
    ignore: str


class _Header(_Numbered):
    """The contents of model.json."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    written_by: str
    system: str
    language: _SavedLanguage
    signature: str
    shapes: dict[str, list[NonNegativeInt]]
    probe_margins: list[float]  # its answers to two fixed pairs, which must be the same after loading
    scale: tuple[float, float] = STS_RANGE  # of `lean`'s score; written only if it is another
    transliteration: str = ""  # not in `language`, where a release that lacks it would pass over it
    prompt: str = ""  # that an encoder got before each sentence


def check_replaceable(path: Path) -> None:
    """Refuse a path that holds anything but a model, so that a slip of the hand cannot replace a corpus."""
    if path.exists():
        with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
            archive.getinfo(_HEADER)
            return
        raise file_error(path, None, "this exists and is not a model. Give the model another name, or remove this.")


def write_model(path: Path, model: Model, prompt: str = "") -> None:
    """Save a model, with any `prompt` of its encoder. The same model gives the same bytes."""
    arrays = {
        name: np.asarray(getattr(estimator, array.attribute), _stored_type(array))
        for name, (estimator, array) in _arrays_of(model).items()
    }
    if sum(values.nbytes for values in arrays.values()) > MODEL_BYTES - _HEADER_BYTES:
        raise file_error(path, None, f"the model would hold over {MODEL_BYTES // limits.MIB} MB. Learn from less text.")
    header = _Header(
        paraloom_model=model.format.number,
        written_by=__version__,
        system=model.system,
        language=_SavedLanguage(**model.language.model_dump()),
        signature=model.signature,
        shapes={name: list(values.shape) for name, values in arrays.items()},
        probe_margins=_control_margins(model),
        scale=getattr(model.estimator, "scale", STS_RANGE),
        transliteration=model.language.transliteration,
        prompt=prompt,
    )
    members = {_HEADER: header.model_dump_json(indent=1, exclude_defaults=True).encode()}
    members.update((name, values.tobytes()) for name, values in arrays.items())
    with replacing(path) as draft:
        write_zip(draft, members.items())


def read_model(path: Path) -> Model:
    """Load a model, and check that it still answers the control pairs as it did when it was saved."""
    if not path.exists():
        raise file_error(path, None, "there is no such model. Check its name or, to make one, ", Run("train"))
    data = read_bytes(path, MODEL_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, np.errstate(divide="raise", over="raise", invalid="raise"):
            if sum(member.file_size for member in archive.infolist()) > MODEL_BYTES:
                raise file_error(path, None, f"a model may hold {MODEL_BYTES // limits.MIB} MB, and this holds more.")
            document = _member(archive, _HEADER, _HEADER_BYTES)
            number = _Numbered.model_validate_json(document).paraloom_model
            if number not in FORMATS:
                raise file_error(path, None, f"this model has format {number}, which is newer. Upgrade Paraloom.")
            header = _Header.model_validate_json(document)
            model = _unfitted(header)
            _load_arrays(model, header.shapes, archive)
            margins = _control_margins(model)
    except Unavailable as missing:
        raise file_error(path, None, "this model cannot run. ", missing.message) from None
    except _DAMAGE:
        raise file_error(path, None, "this is not a whole model file. To make one, ", Run("train")) from None
    if len(margins) != len(header.probe_margins) or not np.allclose(
        margins, header.probe_margins, atol=_MARGIN_TOLERANCE
    ):
        raise file_error(path, None, "this model no longer answers as it did when it was saved. Train it again.")
    return model


def _unfitted(header: _Header) -> Model:
    """The model that a header describes, without its arrays."""
    language = Language(**header.language.model_dump(), transliteration=header.transliteration)
    try:
        normal_tag(language.tag)
        estimator = LeanModel(language) if header.system == LEAN else _from_catalogue(header, language)
    except ParaloomError as error:
        raise ValueError(error) from None
    if header.scale[0] >= header.scale[1]:
        raise ValueError("the scale is empty")
    if isinstance(estimator, LeanModel):
        estimator.scale = header.scale
    return Model(header.system, language, FORMATS[header.paraloom_model], header.signature, estimator)


def _from_catalogue(header: _Header, language: Language) -> Any:
    """The unfitted estimator of a system that needs scikit-learn to answer."""
    from paraloom_identify.systems.catalogue import system_named
    from paraloom_identify.systems.encoders import encoder_of
    from paraloom_identify.systems.estimators import features_of
    from paraloom_identify.systems.finetuning import Finetuned

    estimator = system_named(header.system, language)
    if isinstance(estimator, Finetuned):
        raise ValueError("no file holds such a model")
    if encoder_of(estimator):
        (features_of(estimator) or estimator).prompt = header.prompt
    return estimator


def _load_arrays(model: Model, shapes: dict[str, list[int]], archive: zipfile.ZipFile) -> None:
    """Set the model's arrays from the archive. Raises ValueError if their shapes or numbers are impossible."""
    lengths: dict[tuple[LearnsArrays, str], int] = {}
    for name, (estimator, array) in _arrays_of(model).items():
        shape = shapes[name]
        for axis, length in zip(array.axes, shape, strict=True):
            expected = axis if isinstance(axis, int) else lengths.setdefault((estimator, axis), length)
            if length != expected:
                raise ValueError(f"{name} has the wrong shape")
        values = np.frombuffer(_member(archive, name, MODEL_BYTES), _stored_type(array)).reshape(shape)
        if not _is_possible(values):
            raise ValueError(f"{name} has impossible numbers")
        setattr(estimator, array.attribute, values.copy() if shape else values.item())


def _is_possible(values: NDArray[Any]) -> bool:
    if values.dtype.kind == "u":  # the keys of words and n-grams, which are sorted
        return bool((values[1:] > values[:-1]).all())
    return bool(np.isfinite(values).all())


def _member(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    """The bytes of a file in the archive, of which there may be `most`."""
    member = archive.getinfo(name)
    if member.file_size > most or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not as it was written")
    with archive.open(member) as stream:
        return stream.read(member.file_size)


def _arrays_of(model: Model) -> dict[str, tuple[LearnsArrays, Array]]:
    """The model's arrays, by their names in the file, each with the estimator that learns it."""
    system = model.estimator
    parts = {"lean": system} if isinstance(system, LeanModel) else {"features": system[0], "classifier": system[1]}
    return {
        f"{folder}/{name}": (estimator, array)
        for folder, estimator in parts.items()
        for name, array in estimator.learnt.items()
    }


def _stored_type(array: Array) -> np.dtype[Any]:
    return np.dtype(array.dtype).newbyteorder("<")


def _control_margins(model: Model) -> list[float]:
    margins: list[float] = model.answers(_CONTROL_PAIRS)[0].round(6).tolist()
    return margins
