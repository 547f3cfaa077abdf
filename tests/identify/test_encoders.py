"""Pretrained encoders, with a real small one."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import paraloom
from paraloom.demo.sites import stories
from paraloom_core.progress import silent
from paraloom_identify.models.model_file import read_model
from paraloom_identify.systems import encoders
from support.commands import run
from support.corpora import corpus
from support.projects import write_jsonl

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def small():
    """Its folder in the Hub's cache, and the network as its library loads it."""
    library = pytest.importorskip("sentence_transformers", reason="needs the extra neural, and downloads 90 MB")
    from huggingface_hub import hf_hub_download

    encoders.load_encoder.cache_clear()
    return Path(hf_hub_download(SMALL, "modules.json")).parent, library.SentenceTransformer(SMALL)


@pytest.fixture
def rows():
    """The demo's model-written and model-labelled pairs. Three of them come twice."""
    found = [row for story in stories()["story"][:6] for row in story["rows"]]
    return [{"sentence1": first, "sentence2": second, "score": score} for first, second, score in found + found[:3]]


@pytest.mark.slow
def test_an_encoder_from_the_hub_is_scored_saved_and_asked(small, rows, tmp_path, monkeypatch):
    (folder, network), file = small, write_jsonl(tmp_path / "corpus.jsonl", rows)
    first, second = (network.encode([row[side] for row in rows]) for side in ("sentence1", "sentence2"))
    cosines = network.similarity_pairwise(first, second).numpy()
    encoded, steps, encode = Counter(), set(), type(network).encode
    monkeypatch.setattr(
        type(network), "encode", lambda self, texts, **options: encoded.update(texts) or encode(self, texts, **options)
    )
    names = ["always-yes", f"Encoder:{SMALL}"]
    scored = paraloom.benchmark(file, systems=names, folds=2, progress=lambda step, *_: steps.add(step))
    always, alone, joined = scored.results
    assert (alone.system, joined.system) == (f"encoder:{SMALL}", f"lean+encoder:{SMALL}")
    assert alone.pearson == pytest.approx(stats.pearsonr(cosines, [row["score"] for row in rows])[0], abs=1e-4)
    assert min(alone.accuracy, joined.accuracy) > always.accuracy and scored.best_baseline == "always-yes"
    assert set(encoded.values()) == {1} and len(encoded) < 2 * len(rows) and "Encoding sentences" in steps
    assert f"|encoder:{SMALL}@{folder.name}|" in scored.signature and len(folder.name) == 40

    model = paraloom.train(file, tmp_path / "model", system="lean+encoder:all-MiniLM-L6-v2")
    assert f"it loads {SMALL}@{folder.name}." in " ".join(model.notes)
    # Only an encoder knows that the first of these says the same in other words.
    asked = [("A man is buying a car.", "Some guy purchases an automobile."), ("A man is buying a car.", "Rain fell.")]
    plain = paraloom.train(file, tmp_path / "plain")
    joined_gap, plain_gap = (
        np.subtract(*(answer.margin for answer in paraloom.predict(asked, each.file))) for each in (model, plain)
    )
    assert joined_gap > plain_gap + 1


@pytest.mark.slow
def test_a_folder_is_signed_by_its_files_and_its_own_code_never_runs(small, tmp_path, monkeypatch):
    import torch

    folder, file = shutil.copytree(small[0], tmp_path / "My-Model"), corpus(tmp_path, [0, 1] * 4)
    marker = tmp_path / "ran"
    (folder / "own.py").write_text(f"open({str(marker)!r}, 'w').close()\nclass Own: pass\n", "utf-8")

    def benchmark(status, name=None, **changes):
        before = (folder / name).read_text("utf-8") if name else ""
        if name:
            settings = json.loads(before)
            (settings[0] if isinstance(settings, list) else settings).update(changes)
            (folder / name).write_text(json.dumps(settings), "utf-8")
        encoders.load_encoder.cache_clear()
        done = run("benchmark", file, "--folds=2", f"--system=encoder:{folder}", status=status)
        if name:
            (folder / name).write_text(before, "utf-8")
        return done.stderr if status else done.stdout

    shown, changed = benchmark(0), benchmark(0, "sentence_bert_config.json", max_seq_length=100)
    signatures = [text.partition("Signature: ")[2] for text in (shown, changed)]
    assert "|encoder:My-Model@" in signatures[0] and signatures[0] != signatures[1]
    assert f"\nencoder: Cosine of the embeddings of the pretrained neural encoder {folder}," in shown
    own = {"AutoModel": "own.Own", "AutoConfig": "own.Own"}
    refusals = [
        benchmark(1, "modules.json", type="own.Own"),
        benchmark(1, "config.json", auto_map=own, model_type="own"),
        benchmark(1, "config.json", auto_map=own),
    ]
    assert all("never runs" in refusal for refusal in refusals), refusals

    class Pickled:
        def __reduce__(self):
            return Path.touch, (marker,)

    (folder / "model.safetensors").unlink()
    torch.save({"weight": Pickled()}, folder / "pytorch_model.bin")
    benchmark(1, "sentence_bert_config.json", model_args={"weights_only": False})
    assert not marker.exists()

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    offline, _ = encoders.load_encoder(SMALL)
    assert offline.revision == small[0].name
    for source, message in {"./absent": "no folder", tmp_path: "no modules.json", f"{SMALL}@v0": "Face Hub"}.items():
        refused = run("benchmark", file, "--folds=2", f"--system=encoder:{source}", status=1)
        assert message in refused.stderr


def test_without_the_extra_an_encoder_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "find_spec", lambda name: None)
    for command in ("benchmark", "--folds=2", "--system=encoder"), ("train", "--system=lean+encoder:a/b"):
        refused = run(*command, corpus(tmp_path, [0, 1] * 4), status=1)
        assert "--extra neural" in refused.stderr


def test_a_run_loads_no_library_that_it_does_not_need(tmp_path):
    code = "import paraloom, sys; paraloom.benchmark(sys.argv[1], systems=['lean'], folds=2); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, corpus(tmp_path, [0, 1] * 4)], capture_output=True, text=True)
    assert {"sklearn", "torch", "huggingface_hub", "statsmodels"} & set(done.stdout.split()) == {"sklearn"}


@pytest.mark.slow
def test_fine_tuning_learns_shows_its_progress_and_repeats_itself(small, rows, monkeypatch):
    monkeypatch.setattr("paraloom_identify.systems.finetuning._EPOCHS", 3)
    pairs = [(row["sentence1"][:30], row["sentence2"][:30]) for row in rows[:8]]
    before = encoders.cosines_by(small[1], "", pairs, silent)
    labels = (before < np.median(before[:6])).astype(int)  # against what the encoder believes
    is_silver, steps = np.arange(8) >= 6, []

    def tuned(seed):
        system = paraloom.system(f"finetuned:{SMALL}", seed=seed)
        system.fit(pairs, labels, silver=is_silver, progress=lambda *step: steps.append(step))
        return system.similarities(pairs)

    first, again, other = tuned(0), tuned(0), tuned(1)
    gain = (first - before)[:6]
    assert gain[labels[:6] == 1].mean() > gain[labels[:6] == 0].mean()
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert steps[:2] == [("Fine-tuning on silver pairs", 0, 1), ("Fine-tuning", 0, 3)]


@pytest.mark.slow
def test_an_encoder_gets_its_prompt_and_a_saved_model_keeps_the_one_that_it_had(small, tmp_path, monkeypatch):
    folder = shutil.copytree(small[0], tmp_path / "e5-small-mine")
    file, asked = corpus(tmp_path, [0, 1] * 2), [("A man sings.", "Rain fell.")]
    prompted = paraloom.train(file, tmp_path / "prompted", system=f"encoder:{folder}")
    with monkeypatch.context() as earlier:
        earlier.setattr(encoders, "_PROMPTS_BY_NAME", {})
        encoders.load_encoder.cache_clear()
        plain = paraloom.train(file, tmp_path / "plain", system=f"encoder:{folder}")
    encoders.load_encoder.cache_clear()
    for trained, prompt in (prompted, "query: "), (plain, ""):
        model = read_model(Path(trained.file))
        cosine = model.answers(asked)[0][0] + model.estimator["classifier"].threshold_
        first, second = small[1].encode([prompt + text for text in asked[0]])
        assert cosine == pytest.approx(first @ second, abs=1e-5)
    assert "'query: '" in prompted.signature and "query" not in plain.signature


@pytest.mark.parametrize(
    ("name", "prompts", "expected"),
    [
        ("intfloat/multilingual-e5-large", {}, "query: "),
        ("intfloat/multilingual-e5-large-instruct", {}, "Instruct: Retrieve semantically similar text.\nQuery: "),
        ("some/model", {"query": "search: ", "STS": "compare: "}, "compare: "),
        ("some/retriever", {"query": "search: ", "document": ""}, ""),
    ],
)
def test_the_prompt_is_the_one_for_comparing_sentences(name, prompts, expected):
    assert encoders._prompt(name, SimpleNamespace(prompts=prompts, default_prompt_name=None)) == expected
