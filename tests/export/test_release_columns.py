"""Everything about a column follows from its record."""

import subprocess
import sys

import pyarrow.parquet as pq
import pytest
import yaml

from paraloom import ParaloomError
from paraloom_export import columns
from paraloom_export.columns import Column
from support.projects import CLOSED, SHUT, add_ratings, configure, read_jsonl


@pytest.fixture
def rated(new_project):
    project = new_project(raters=1)
    add_ratings(project, [[4]], [{"id": "a", "sentence1": SHUT, "sentence2": CLOSED}])
    return project


@pytest.fixture
def add_column(monkeypatch):
    return lambda column: monkeypatch.setattr(columns, "PAIR_COLUMNS", [*columns.PAIR_COLUMNS, column])


def test_a_new_column_reaches_the_rows_the_card_and_the_schemas(rated, add_column, tmp_path):
    add_column(Column("doubled", "float64", "Twice the ratings.", lambda pair: 2 * pair.ratings))
    for links_only in (False, True):
        rated.export_corpus(tmp_path / "r", formats=["parquet"], links_only=links_only)
        _, header, card = (tmp_path / "r/README.md").read_text("utf-8").split("---\n", 2)
        [parquet] = (tmp_path / "r/graded").glob("*.parquet")
        assert read_jsonl(tmp_path / "r/corpus.jsonl")[0]["doubled"] == 2
        assert "| doubled | Twice the ratings. |" in card
        assert {"name": "doubled", "dtype": "float64"} in yaml.safe_load(header)["dataset_info"][0]["features"]
        assert pq.read_schema(parquet).field("doubled").type == "double"


def test_a_column_that_quotes_is_withheld_and_one_that_names_a_rater_gives_the_pseudonym(rated, add_column, tmp_path):
    add_column(Column("echo", "string", "", lambda pair: pair.queued.pair.sentence1, quotes="freely"))
    add_column(Column("first", "string", "", lambda pair: min(pair.queued.pair.scores), personal="pseudonym"))
    rated.export_corpus(tmp_path / "full")
    rated.export_corpus(tmp_path / "links", links_only=True)
    [full], [links] = (read_jsonl(tmp_path / name / "corpus.jsonl") for name in ("full", "links"))
    assert (full["echo"], full["first"]) == (SHUT, "rater-001")
    assert "echo" not in links and links["first"] == "rater-001"


def test_a_cell_that_quotes_by_accident_is_refused_until_its_column_is_left_out(rated, tmp_path):
    pair = {"id": "b", "sentence1": CLOSED, "sentence2": "Another.", "outlet2": CLOSED}
    add_ratings(rated, [[1]], [pair])
    with pytest.raises(ParaloomError, match=r"The outlet2 of the pair .b. holds one of its sentences\. Name outlet2"):
        rated.export_corpus(tmp_path / "r", links_only=True)
    configure(rated, "export", leave_out=["outlet2"])
    rated.export_corpus(tmp_path / "r", links_only=True)
    assert [row["outlet2"] for row in read_jsonl(tmp_path / "r/corpus.jsonl")] == [None, None]


def test_the_names_of_formats_and_tables_and_the_summary_load_no_heavy_library():
    code = "import sys, paraloom_export.formats, paraloom_export.release_summary; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sqlalchemy", "numpy", "pydantic", "regex", "openpyxl", "pyarrow"} & set(loaded)
