"""Projects and models that each format of Paraloom wrote still open, whole."""

import json
import shutil

import pytest

from keep_format import ASKED, FIXTURES, contents_of
from keep_models import NEED_NLTK, SYSTEMS, answers_of
from paraloom import Project, predict
from paraloom_core.store.database import FORMAT_VERSIONS
from paraloom_identify.text.model_formats import FORMATS
from support.projects import on_both_stores
from support.raters import Caller


@on_both_stores
@pytest.mark.parametrize("version", FORMAT_VERSIONS)
def test_a_kept_project_opens_whole_and_its_campaign_goes_on(tmp_path, version, backend, request):
    shutil.unpack_archive(FIXTURES / f"format-{version}.zip", tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text("utf-8"))
    with Project(tmp_path) as project:
        if backend == "postgresql":
            project.move(request.getfixturevalue("new_database")())
        for name, rows in contents_of(project).items():
            earlier = expected["tables"][name]
            assert earlier and [{key: row[key] for key in earlier[0]} for row in rows] == earlier, name
        before = project.status().ratings
        rated = Caller(project.app(), expected["tokens"][-1]).rate_all()
        assert rated and project.status().ratings > before
    if "probabilities" in expected:  # the first format had no models
        answers = predict(ASKED, tmp_path / "model.paraloom")
        assert [answer.probability for answer in answers] == pytest.approx(expected["probabilities"], abs=1e-6)


@pytest.mark.parametrize("version", FORMATS)
@pytest.mark.parametrize("system", SYSTEMS + NEED_NLTK)
def test_a_kept_model_of_each_family_gives_the_answers_that_it_gave(tmp_path, version, system, request):
    if system in NEED_NLTK:
        request.getfixturevalue("nltk_data")
    shutil.unpack_archive(FIXTURES / f"models-{version}.zip", tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text("utf-8"))[system]
    assert answers_of(tmp_path / f"{system}.paraloom") == [pytest.approx(answer, abs=1e-5) for answer in expected]
