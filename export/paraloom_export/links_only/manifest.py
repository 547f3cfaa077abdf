"""links.json, which describes a links-only release, and reading such a release as a stranger's input."""

import datetime
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.files import read_bytes
from paraloom_core.scale import parse_scale
from paraloom_core.settings import Selectors, Settings
from paraloom_core.tables.writing import Row
from paraloom_core.text.languages import normal_tag
from paraloom_crawler.urls import absolute, site_of
from paraloom_export.columns import (
    PAIR_COLUMNS,
    RATING_COLUMNS,
    SENTENCES,
    SIDES,
    SILVER_COLUMNS,
    SPLITS,
    ArrowType,
    Column,
    Tables,
    keyed_column,
    types_of,
)
from paraloom_export.formats import SILVER_FILE
from paraloom_export.links_only.fingerprints import DIGITS
from paraloom_export.links_only.withholding import LINK_COLUMNS
from paraloom_export.publishing import MANIFEST
from paraloom_export.source_tracing import is_of

_FORMAT = 1
# What a cell must be: by its column's type, or more narrowly by its column's name.
_TYPES: dict[str, Any] = {
    "string": str,
    "int64": Annotated[int, Field(ge=-(2**63), lt=2**63)],
    "float64": Annotated[float, Field(allow_inf_nan=False)],
    "bool": bool,
    "date32": datetime.date,
}
_NARROWER: dict[str, Any] = {
    "split": Literal[SPLITS],
    "label": Literal[0, 1] | None,
    **{f"fingerprint{side}": Annotated[str, Field(pattern=f"^[0-9a-f]{{{DIGITS}}}$")] for side in SIDES},
    **{f"length{side}": Annotated[int, Field(ge=1, le=limits.ARTICLE_CHARACTERS)] for side in SIDES},
}
_NEVER_EMPTY = ("id", "score", "votes_yes", "votes_no", "story", "annotator", "probability")
# What a rebuild reads. A column that a later release adds is not asked of an earlier one.
_LINKS = tuple(name + side for side in SIDES for name in ("url", "fingerprint", "length", "unlinked"))
_NEEDED_OF_PAIRS = ("id", "score", "votes_yes", "votes_no", "story", "label", "split", "date1", *_LINKS)
_NEEDED_OF_RATINGS = ("id", "annotator", "score")
_AGAIN = "Download the release again."


class Manifest(BaseModel):
    """The contents of links.json."""

    format: int
    title: str
    version: str  # the release number
    language: str
    scale: str
    selectors: dict[str, Selectors]  # with which the project read these sites
    columns: dict[str, ArrowType]
    rating_columns: dict[str, ArrowType]
    silver_columns: dict[str, ArrowType] = {}  # if it has silver pairs
    needs_texts: bool = False  # some sentences are in versions of a text, which have no address


def manifest_text(title: str, number: str, settings: Settings, tables: Tables) -> str:
    """The text of links.json for these links-only tables."""
    sides = [(row, side) for row in (*tables.pairs, *tables.silver) for side in SIDES]
    addresses = {absolute(row[f"url{side}"] or "") for row, side in sides}
    sites = {site_of(url) for url in addresses if url}
    selectors = settings.crawl.selectors
    manifest = Manifest(
        format=_FORMAT,
        title=title,
        version=number,
        language=settings.language,
        scale=str(tables.scale),
        selectors={site: own for site, own in selectors.items() if any(is_of(each, site) for each in sites)},
        columns=types_of(tables.pair_columns),
        rating_columns=types_of(tables.rating_columns),
        silver_columns=types_of(tables.silver_columns) if tables.silver else {},
        needs_texts=any(not row[f"url{side}"] and not row[f"unlinked{side}"] for row, side in sides),
    )
    return manifest.model_dump_json(indent=2) + "\n"


def read_links_only(folder: Path) -> tuple[Manifest, Tables]:
    """Read a links-only release, and check every cell of it."""
    manifest = _read_manifest(folder)
    try:
        scale = parse_scale(manifest.scale)
        manifest.language = normal_tag(manifest.language)
    except ParaloomError as error:
        raise file_error(folder / MANIFEST, None, error.message) from None
    pairs: dict[str, Row] = {}
    for line, row in _rows(folder / "corpus.jsonl", manifest.columns):
        if pairs.setdefault(row["id"], row) is not row:
            raise file_error(folder / "corpus.jsonl", line, f"the id {quoted(row['id'])} is there twice. {_AGAIN}")
    if not pairs:
        raise file_error(folder / "corpus.jsonl", None, f"it holds no pair. {_AGAIN}")
    ratings = [row for _, row in _rows(folder / "ratings.jsonl", manifest.rating_columns)]
    of_pairs, of_ratings = _columns(manifest.columns), _columns(manifest.rating_columns)
    mined = _rows(folder / SILVER_FILE, manifest.silver_columns) if manifest.silver_columns else ()
    silver = [{**row, "id": f"line {line}", "split": "silver"} for line, row in mined]  # as missing.tsv names them
    return manifest, Tables(list(pairs.values()), ratings, of_pairs, of_ratings, scale, silver)


def _columns(types: Mapping[str, ArrowType]) -> list[Column[Row]]:
    """The columns that a manifest names. It gives only their types."""
    return [keyed_column(name, kind) for name, kind in types.items()]


def _read_manifest(folder: Path) -> Manifest:
    """Read links.json, and check that it names the columns that a rebuild needs."""
    file = folder / MANIFEST
    if not file.is_file():
        advice = "Unpack it first." if folder.suffix == ".zip" else f"Name the folder that holds {MANIFEST}."
        raise file_error(folder, None, f"this is not a links-only release. {advice}")
    try:
        manifest = Manifest.model_validate_json(read_bytes(file, limits.MIB).removeprefix(BOM_UTF8))
    except ValidationError as error:
        raise file_error(file, None, f"{_problem(error)}. {_AGAIN}") from None
    if manifest.format > _FORMAT:
        raise file_error(file, None, "a newer Paraloom wrote it. Upgrade Paraloom.")
    of_pairs = types_of([*PAIR_COLUMNS, *LINK_COLUMNS, *SILVER_COLUMNS])
    for given, ours, needed in (
        (manifest.columns, of_pairs, _NEEDED_OF_PAIRS),
        (manifest.silver_columns, of_pairs, ("probability", *_LINKS) if manifest.silver_columns else ()),
        (manifest.rating_columns, types_of(RATING_COLUMNS), _NEEDED_OF_RATINGS),
    ):
        if wrong := [name for name in needed if given.get(name) != ours[name]]:
            raise file_error(file, None, f"the column {wrong[0]} is missing, or of another type. {_AGAIN}")
    return manifest


def _rows(file: Path, kinds: Mapping[str, str]) -> Iterator[tuple[int, Row]]:
    """Yield each row of a table after its line number. Only the columns that the manifest names are read."""
    readers = {name: _cell_reader(name, kind) for name, kind in kinds.items() if name not in SENTENCES}
    lines = read_bytes(file).removeprefix(BOM_UTF8).split(b"\n")
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            cells = from_json(line)
        except ValueError:
            cells = None
        if not isinstance(cells, dict):
            raise file_error(file, number, f"this is not a JSON object. {_AGAIN}")
        row = {}
        for name, reader in readers.items():
            try:
                row[name] = reader.validate_python(cells.get(name))
            except ValidationError as error:
                raise file_error(file, number, f"{quoted(name)} is not valid: {_problem(error)}. {_AGAIN}") from None
        yield number, row


def _cell_reader(name: str, kind: str) -> TypeAdapter[Any]:
    if name in _NARROWER:
        return TypeAdapter(_NARROWER[name])
    return TypeAdapter(_TYPES[kind] if name in _NEVER_EMPTY else _TYPES[kind] | None)


def _problem(error: ValidationError) -> str:
    """The first fault that pydantic found, worded to end a sentence of ours."""
    first = error.errors()[0]
    return ": ".join([*map(str, first["loc"]), first["msg"].replace("Input should", "it should")])
