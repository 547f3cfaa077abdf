"""JSON, JSON Lines and Parquet, as rows of text. A value inside a cell has a dotted path, such as labels.binary."""

import datetime
import json
import math
import re
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import accumulate, repeat
from pathlib import Path
from typing import Any

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.files import check_unpacked, read_bytes
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.label_studio import flat_records

_GAP = re.compile(r"\s*")
# Numbers stay as written, so that an id of 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_PARQUET_ROWS = 1000
_CELL_BYTES = 8  # what even an empty cell takes in a row
_ROW_BYTES = 32
_DEEPEST_LISTED = 4  # keys in a path


class Nested(str):
    """Stands for a list or object. It is an error only in a column that is read."""

    value: Any


def read_json(path: Path, text: str) -> tuple[list[str], list[Record]]:
    return flat_rows(path, _items(path, text))


def flat_rows(path: Path, items: Iterable[tuple[int, Any]]) -> tuple[list[str], list[Record]]:
    """The keys of all objects, and each object's values under them."""
    indexes: dict[str, int] = {}
    records = []
    for line, item in items:
        if not isinstance(item, dict):
            raise file_error(path, line, 'each record must be an object, such as {"text": "..."}.')
        for record in flat_records(item):
            cells = list(map(cell_text, record.values()))
            # Most records have all keys, in the same order.
            if len(record) != len(indexes) or list(record) != list(indexes):
                places = [indexes.setdefault(key.strip(), len(indexes)) for key in record]
                placed = dict(zip(places, cells, strict=True))
                cells = list(map(placed.get, range(max(placed, default=0) + 1), repeat("")))
            if len(indexes) > limits.COLUMNS:
                raise file_error(path, line, f"the records have over {limits.COLUMNS:,} different keys.")
            if any(cells):
                records.append((line, cells))
    return list(indexes), records


def _items(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    """Each value at the top, or in a list at the top, with the line it starts on."""
    position = _skip(text, 0)
    in_list = text.startswith("[", position)
    if in_list:
        position = _skip(text, position + 1)
    line = 1
    counted_to = 0
    while position < len(text):
        line += text.count("\n", counted_to, position)
        counted_to = position
        if in_list and text[position] == "]" and _skip(text, position + 1) == len(text):
            return
        try:
            item, end = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            at = error.lineno if in_list else line
            raise file_error(path, at, f"this is not valid JSON ({error.msg}). Mend or remove it.") from None
        except RecursionError:
            raise file_error(path, line, "this JSON is nested too deeply. Give flat records.") from None
        yield line, item
        position = _skip(text, end)
        if in_list and text.startswith(",", position):
            position = _skip(text, position + 1)
    if in_list:
        raise file_error(path, line, "the list never closes, so the file may be cut off. Copy it again.")


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def require_parquet() -> None:
    """Refuse Parquet where its library cannot be installed."""
    if not find_spec("pyarrow"):
        raise ParaloomError("Parquet needs pyarrow, which Windows on ARM lacks. Use JSON Lines or CSV.")


def read_parquet(path: Path) -> tuple[list[str], list[Record]]:
    """Read the names of the columns, and the rows. A row's number stands in for its line."""
    require_parquet()
    import pyarrow as pa
    import pyarrow.parquet as pq

    records: list[Record] = []
    try:
        data = read_bytes(path)
        for size in accumulate(_unpacked_sizes(data)):
            check_unpacked(path, size, len(data))
        file = pq.ParquetFile(pa.BufferReader(data))
        size = 0
        for done, batch in enumerate(file.iter_batches(_PARQUET_ROWS)):
            size += batch.nbytes
            check_unpacked(path, size, len(data))
            rows = zip(*(map(cell_text, column.to_pylist()) for column in batch.columns), strict=True)
            records += [(line, list(row)) for line, row in enumerate(rows, done * _PARQUET_ROWS + 1) if any(row)]
    except MemoryError:  # which Arrow counts among its own errors
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise file_error(path, None, "this is not a whole Parquet file. Copy or download it again.") from None
    return file.schema_arrow.names, records


def _unpacked_sizes(data: bytes) -> Iterator[int]:
    """Measure a Parquet file part by part, without unpacking it: its cells, and then the texts that it repeats."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(pa.BufferReader(data))
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    yield _ROW_BYTES * metadata.num_rows
    yield sum(max(chunk.total_uncompressed_size, _CELL_BYTES * chunk.num_values) for chunk in chunks)
    texts = {
        chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page
    }
    if texts:
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts)
        for group in range(metadata.num_row_groups):
            columns = file.read_row_group(group, columns=sorted(texts)).columns
            yield sum(_repeated_bytes(array) for column in columns for array in column.chunks)


def _repeated_bytes(array: Any) -> int:
    """The size that a dictionary's texts take again, when each is written out wherever it is used."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(array.type):
        lengths = pc.binary_length(array.dictionary)
        return max(int(pc.sum(lengths.take(array.indices), min_count=0).as_py() - array.dictionary.nbytes), 0)
    if pa.types.is_struct(array.type):
        return sum(map(_repeated_bytes, array.flatten()))
    return _repeated_bytes(array.values) if pa.types.is_nested(array.type) else 0


def cell_text(value: Any) -> str:
    """Turn a value of JSON, Parquet or a workbook into a cell."""
    if type(value) is str:
        return value
    if isinstance(value, list | dict):
        cell = Nested("…")
        cell.value = value
        return cell
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float):  # a column of whole numbers with gaps is stored as floats
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode()
    return "" if value is None else str(value)


def cell_at(cell: str, keys: list[str]) -> str:
    """The value under these keys of a cell. A path through a list gives a value from each of its items."""
    value = cell.value if isinstance(cell, Nested) else None
    for key in keys:
        value = [_under(item, key) for item in value] if isinstance(value, list) else _under(value, key)
    return cell_text(value)


def _under(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def paths_in(name: str, value: Any, in_list: bool = False) -> Iterator[tuple[str, bool]]:
    """The path of each plain value, and whether it leads to a list."""
    if isinstance(value, list) and not in_list:
        yield from paths_in(name, value[0] if value else None, in_list=True)
    elif isinstance(value, dict) and name.count(".") < _DEEPEST_LISTED:
        for key, inner in value.items():
            yield from paths_in(f"{name}.{key}", inner, in_list)
    else:
        yield name, in_list
