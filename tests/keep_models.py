"""Save a model of each system family into fixtures/, with its answers and features, for later versions to match.

Run it once for each new model format, with NLTK's data at hand: .venv/bin/python tests/keep_models.py
The pairs are the demo's, which are model-written and model-labelled.
"""

import json
import shutil
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
from scipy import sparse

from paraloom import predict, system, train
from paraloom.demo.sites import stories
from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import fingerprint
from paraloom_identify.models.model_file import read_model
from paraloom_identify.text.model_formats import newest_format
from paraloom_identify.text.sentence_pairs import as_pairs
from support.projects import CLOSED, SHUT, WORRY, write_jsonl

FIXTURES = Path(__file__).with_name("fixtures")
SYSTEMS = [
    *("always-yes", "dice-w1", "jaccard-gen-c2", "cosine-w1-stem", "thesaurus-sum3", "boolean-xor"),
    *("svm-linear-c2", "svm-rbf-c2w1-minmax", "w2v", "ng2v-linear", "cossim-raw", "lean"),
]
NEED_NLTK = ["dice-w1-lemma", "cossim-prep", "uribe-monotonic", "uribe-bag", "paradetect"]
ASKED = [
    (SHUT, CLOSED),
    (SHUT, WORRY),
    ("The mayor’s office didn't sell 1,200 tickets.", "Only ١٢ tickets were sold by the mayor's o\u200bffice."),
    ("İSTANBUL'da köprü kapandı.", "پل بسته می\u200cشود."),
]
# Their features learn nothing, and no kept model has them.
UNSAVED = ["svm-rbf-c1234w12", "dice-w1-pos", "dice-w1-pos-all", "dice-w1-pos-major", "cossim-tok-swr"]
SPELLINGS = [
    "The mayor’s office didnʼt sell 1,200.50 tickets (in 2018'de) — “no” e-mail…",
    "Straße IŞIK İstanbul ΟΔΟΣ; Ｆｕｌｌ３．５ ﬁne cafe\u0301 oʻzbek g‘isht soft\u00adhyphen o\u200bffice",
    "می\u200cشود كتاب کتاب علي علی ۱۲۳ ١٢٣ كَتَبَ مـــد، צה״ל",
    "हिन्दी क्\u200dष १२३। தமிழ் বাংলা Բարեւ: ሰላም፡ነው፡፡ 𞤀𞤣𞤤 𞥑𞥒 Việt Nam 한국어 😀",
]
PROBES = [
    *ASKED,
    *zip(SPELLINGS, [text.upper() for text in SPELLINGS[:2]] + SPELLINGS[:1:-1], strict=True),
    ("On Monday, Ada Kaya bought 3 cars, and the day was hot.", "The day was not cold as Ada Kaya purchased 4 autos."),
    (SHUT, SHUT),
    ("?!", "Yes"),
]


def answers_of(model):
    return [[each.label, each.margin, each.probability, each.score] for each in predict(ASKED, model)]


def folding_of(model_format):
    """The words of some sentences, and a digest of how each block of 256 characters is folded."""
    tokenizer = model_format.tokenizer(Language(tag="en", fold={"I": "ı"}, ignore="ـ"))
    folding = {text: [tokenizer.word(token) or token for token in tokenizer.tokens(text)] for text in SPELLINGS}
    for start in range(0, 0x10000, 256):
        # Every Python agrees on the characters of Unicode 3.2.
        block = map(chr, range(start, start + 256))
        characters = [each for each in block if unicodedata.ucd_3_2_0.category(each) not in ("Cn", "Co", "Cs")]
        folded = [tokenizer.fold(character) for character in characters]
        if folded != characters:
            folding[f"U+{start:04X}"] = fingerprint(*folded)
    return folding


def features_of(name, folder, model_format):
    """A checksum of each column of a system's features. `folder` holds the kept models."""
    if name in UNSAVED:
        estimator, language = system(name), Language(tag="en")
    else:
        model = read_model(folder / f"{name}.paraloom")
        estimator, language = model.estimator, model.language
    pairs = as_pairs(PROBES, language, model_format)
    blocks = [estimator.dense(pairs), *estimator.lexical(pairs)] if name == "lean" else [estimator[0].transform(pairs)]
    features = sparse.hstack([sparse.csr_matrix(block) for block in blocks])
    return (np.sqrt(np.arange(1, len(PROBES) + 1)) @ features).round(6).tolist()


def keep_features(folder, model_format):
    features = {name: features_of(name, folder, model_format) for name in SYSTEMS + NEED_NLTK + UNSAVED}
    document = json.dumps({"folding": folding_of(model_format), **features})
    (FIXTURES / f"features-{model_format.number}.json").write_text(document + "\n", "utf-8")


if __name__ == "__main__":
    target = FIXTURES / f"models-{newest_format().number}"
    if target.with_suffix(".zip").exists():
        raise SystemExit("This format has its fixture, which must never change.")
    rows = [row for story in stories()["story"][:4] for row in story["rows"]]
    with tempfile.TemporaryDirectory() as folder:
        pairs = [{"sentence1": first, "sentence2": second, "score": score} for first, second, score in rows]
        corpus, kept = write_jsonl(Path(folder, "corpus.jsonl"), pairs), Path(folder, "kept")
        answers = {
            name: answers_of(train(corpus, kept / f"{name}.paraloom", system=name, language="en").file)
            for name in SYSTEMS + NEED_NLTK
        }
        (kept / "expected.json").write_text(json.dumps(answers), "utf-8")
        shutil.make_archive(str(target), "zip", kept)
        keep_features(kept, newest_format())
