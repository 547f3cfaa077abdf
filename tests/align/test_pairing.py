"""The rules, exactly, and pairing day after day."""

import json
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraloom_align.prepare import feature_cache, sentence_features, splitting
from paraloom_align.search import date_windows, kernels
from paraloom_align.search.join import PARTNERS, join
from paraloom_align.search.pairing_rules import bounds_of
from paraloom_align.search.pool import UNKNOWN, Sentence, make_pool
from paraloom_align.search.similarity import Similarity
from paraloom_align.search.vocabulary import Vocabulary
from paraloom_core import limits
from paraloom_core.remedies import Run
from paraloom_core.settings import PairingSettings
from paraloom_core.text.languages import language_for
from paraloom_core.text.normalizing import clean_line
from paraloom_core.text.words import Tokenizer
from support.commands import run_in
from support.projects import CLOSED, SHUT, WORRY, add_articles, configure, exported, read_jsonl
from support.sites import story

VOCABULARY = "ab cd ef gh ij kl mn op qr st uv wx".split()
OUTLETS = [None, "a", "b", "c"]
DAYS = [UNKNOWN, 10, 11, 14]

texts = st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=12)
origins = st.tuples(st.integers(0, 20), st.sampled_from(OUTLETS), st.sampled_from(DAYS))
seeds = st.integers(0, 10**6)
stop_lists = st.sets(st.sampled_from(VOCABULARY))
rule_sets = st.builds(
    PairingSettings,
    min_words=st.integers(1, 4),
    max_words=st.integers(6, 12),
    min_shared=st.integers(1, 6),
    min_shared_content=st.integers(0, 5),
    max_length_gap=st.integers(0, 8),
    min_length_ratio=st.sampled_from([0, 0, 0.5, 0.666]),
    min_jaccard=st.sampled_from([0, 0, 0.2, 1 / 3, 0.5, 1]),
    window_days=st.integers(0, 4),
    same_outlet=st.booleans(),
)


def random_texts(rng, fewest, most):
    """Lists of words. Hypothesis would take far longer to make them than the join takes to search them."""
    return [rng.choices(VOCABULARY, k=rng.randint(1, 12)) for _ in range(rng.randint(fewest, most))]


def passes(first, second, rules, stop):
    """The rules as they are written."""
    a, b = first.words.split(), second.words.split()
    shared, (shorter, longer) = set(a) & set(b), sorted((len(a), len(b)))
    return (
        len(shared) >= rules.min_shared
        and len(shared - stop) >= rules.min_shared_content
        and longer - shorter <= rules.max_length_gap
        and shorter / longer >= rules.min_length_ratio
        and len(shared) / len({*a, *b}) >= rules.min_jaccard
        and first.article != second.article
        and (rules.same_outlet or first.outlet is None or first.outlet != second.outlet)
        and (UNKNOWN in (first.day, second.day) or abs(first.day - second.day) <= rules.window_days)
    )


def joined(sentences, rules, stop, keep_all):
    pool = make_pool(sentences, stop)
    return sorted(map(tuple, np.sort(pool.ids[join(pool.arrays, bounds_of(rules, keep_all)).pairs]).tolist()))


def candidates(project):
    return {frozenset((row["sentence1"], row["sentence2"])) for row in exported(project, "candidates")}


def pairs(*couples):
    return set(map(frozenset, couples))


@settings(max_examples=400)
@given(seeds, rule_sets, stop_lists)
def test_the_join_equals_brute_force(seed, rules, stop):
    rng = random.Random(seed)
    sentences = [
        Sentence(
            id=n,
            words=" ".join(words),
            article=rng.randint(0, 20),
            outlet=rng.choice(OUTLETS),
            day=rng.choice(DAYS),
            is_new=rng.random() < 0.5,
        )
        for n, words in enumerate(random_texts(rng, 10, 40))
    ]
    assert joined(sentences, rules, stop, keep_all=True) == [
        (a.id, b.id) for a, b in combinations(sentences, 2) if (a.is_new or b.is_new) and passes(a, b, rules, stop)
    ]


@pytest.mark.slow
@settings(max_examples=20)
@given(
    days=st.lists(
        st.lists(st.tuples(st.lists(texts, min_size=1, max_size=4), origins), min_size=3), min_size=1, max_size=3
    ),
    rules=rule_sets,
    stop=stop_lists,
)
def test_daily_runs_with_keep_all_equal_brute_force(new_project, monkeypatch, tmp_path, days, rules, stop):
    monkeypatch.setattr(date_windows, "WINDOW_SENTENCES", 3)
    project = new_project(name=f"project{len(list(tmp_path.iterdir()))}")
    configure(project, "pairing", **rules.model_dump())
    (project.folder / "stopwords.txt").write_text("\n".join(stop), "utf-8")
    for articles in days:
        rows = [
            {
                "text": " ".join(" ".join(words).capitalize() + "!" for words in body),
                "outlet": outlet,
                "date": None if day == UNKNOWN else f"2018-06-{day}",
            }
            for body, (_, outlet, day) in articles
        ]
        add_articles(project, *rows)
        report = project.pair(keep_all=True)
        assert min(value for value in vars(report).values() if isinstance(value, int)) >= 0
    origin = {
        a["id"]: (a["outlet"], int(a["date"][-2:]) if a["date"] else UNKNOWN) for a in exported(project, "articles")
    }
    sentences = [
        Sentence(row["id"], " ".join(row["words"]), row["article"], *origin[row["article"]])
        for row in exported(project, "sentences")
        if rules.min_words <= len(row["words"]) <= rules.max_words
    ]
    assert [(row["sentence1_id"], row["sentence2_id"]) for row in exported(project, "candidates")] == [
        (a.id, b.id) for a, b in combinations(sentences, 2) if passes(a, b, rules, stop)
    ]


@given(seeds, rule_sets)
def test_each_sentence_keeps_its_best_partners_on_any_number_of_cores(monkeypatch, seed, rules):
    rows = random_texts(random.Random(seed), 25, 40)
    sentences = [Sentence(n, " ".join(words), n, template_key=n) for n, words in enumerate(rows)]
    found = []
    for cores in (1, 3):
        monkeypatch.setattr(kernels, "core_count", lambda cores=cores: cores)
        found.append(joined(sentences, rules, set(), keep_all=False))
    every = joined(sentences, rules, set(), keep_all=True)

    def best(number, among):
        sets = [(set(rows[a]), set(rows[b])) for a, b in among if number in (a, b)]
        return sorted(len(a & b) / len(a | b) for a, b in sets)[-PARTNERS:]

    assert found[0] == found[1]
    assert len(found[0]) <= PARTNERS * len(rows)
    assert all(best(number, found[0]) == best(number, every) for number in range(len(rows)))


def test_the_funnel_accounts_for_every_sentence_and_pair(project):
    add_articles(
        project,
        {"text": f"{SHUT} Too short. {'Long ' * 41}one.", "outlet": "A"},
        {"text": f"{CLOSED} {WORRY}", "outlet": "B"},
        {"text": SHUT.replace("Monday", "Friday"), "outlet": "b"},
        {"text": f"{SHUT.upper()} Nothing else is like this.", "outlet": "C"},
    )
    report = project.pair()
    assert (report.sentences, report.too_short, report.too_long, report.repeated) == (8, 1, 1, 1)
    assert (report.possible_pairs, report.lengths_differ, report.too_few_shared) == (10, 1, 3)
    assert (report.same_article, report.same_outlet, report.near_copies, report.has_better_partner) == (1, 2, 1, 1)
    assert candidates(project) == pairs((SHUT, CLOSED))


@pytest.mark.parametrize(
    ("tag", "text", "twin"),
    [
        ("en", SHUT, SHUT.replace(" because", ", because").lower()),
        ("en", "Police held 12 men near Lower Mill after the match.", "Police held 30 men near Upton after the match."),
        ("ar", "قال الوزير إن الجسر القديم في جدة سيغلق غدا.", "قال الوزير إن الجسر القديم في الرياض سيغلق غدا."),
    ],
)
def test_near_copies_go_unless_all_is_kept(new_project, tag, text, twin):
    project = new_project(tag)
    add_articles(project, text, twin)
    usual = project.pair()
    all_kept = project.pair(keep_all=True)
    assert (usual.candidates, all_kept.candidates) == (0, 1)
    assert not project.explain(text, twin).passes


@pytest.mark.parametrize("rules", ["tupc", "wide"])
def test_a_better_partner_replaces_a_candidate_but_never_a_selected_pair(new_project, rules):
    for selected, expected in [(False, (SHUT, CLOSED)), (True, (SHUT, WORRY))]:
        project = new_project(name=str(selected))
        add_articles(project, SHUT, WORRY)
        project.pair(rules=rules)
        if selected:
            batch = project.select(1)
            assert batch.selected == 1
        add_articles(project, CLOSED)
        report = project.pair(rules=rules)
        assert (report.articles, report.sentences) == (1, 1)
        assert candidates(project) == pairs(expected)
    configure(project, "pairing", min_shared=30)
    configure(project, "text", abbreviations="x")
    project.pair()
    assert candidates(project) == pairs((SHUT, WORRY))


@pytest.mark.parametrize(
    ("rules", "first", "second"),
    [
        ("msrpc", "The red boat sank near home.", "Their red boat sank near here at dawn."),
        ("twitter", "red boat sank", "the red boat sank today"),
    ],
)
def test_presets(project, rules, first, second):
    add_articles(project, first, second)
    usual = project.pair(rules="tupc")
    preset = project.pair(rules=rules)
    assert (usual.candidates, preset.candidates) == (0, 1)
    assert [project.explain(first, second, rules=name).passes for name in ("tupc", rules)] == [False, True]


def test_a_run_renews_only_the_candidates_of_its_own_sources(project):
    configure(project, "pairing", min_shared=10)
    add_articles(project, SHUT, CLOSED)
    project.pair(rules="wide")
    add_articles(project, "The choir won the gold prize.", "Gold prizes went to their choirs.")
    assert project.status().next == "paraloom pair --rules wide"
    configure(project, "pairing", max_length_gap=6)
    kept = project.pair().notes[1]
    assert "wide rules were kept" in kept
    assert Run("pair", rules="wide") in kept.pieces
    assert candidates(project) == pairs((SHUT, CLOSED))
    paired = project.pair(rules="wide")
    assert paired.candidates == 2
    paired = project.pair(keep_all=True)
    assert paired.candidates == 0


def test_a_source_catches_up_on_the_articles_that_it_missed(project):
    configure(project, "pairing", rules="wide", min_shared=10)
    add_articles(project, SHUT, CLOSED)
    paired = project.pair()
    assert paired.candidates == 1
    add_articles(project, "The choir won the gold prize.", "Gold prizes went to their choirs.")
    assert project.status().next == "paraloom pair"
    paired = project.pair(rules="tupc")
    assert paired.candidates == 1
    report = project.pair()
    assert (report.rules, report.articles, report.candidates) == ("wide", 2, 2)


def test_the_stop_list_is_derived_and_then_the_owners(project):
    add_articles(project, SHUT, CLOSED, *(f"{story(n, 1)[0]} It is not 7 in Upton." for n in range(30)))
    project.pair()
    file = project.folder / "stopwords.txt"
    derived = file.read_text("utf-8").split()
    assert "the" in derived
    assert {"not", "7", "upton", "cracks"}.isdisjoint(derived)
    assert pairs((SHUT, CLOSED)) <= candidates(project)
    file.write_text(edited := "The\r\n\r\nCOUNCIL\r\nold, bridge on monday  # mine\r\n", "utf-16", newline="")
    paired = project.pair()
    assert "made anew" in paired.notes[0]
    assert not pairs((SHUT, CLOSED)) <= candidates(project)
    assert file.read_bytes().decode("utf-16") == edited


def test_keeping_all_of_endless_boilerplate_is_refused(project, monkeypatch):
    monkeypatch.setattr(limits, "KEEP_ALL_PAIRS", 1000)
    add_articles(project, *(f"Follow all our news on channel {n}." for n in range(300)))
    (project.folder / "stopwords.txt").write_text("")
    ran = run_in(project, "pair", "--keep-all", status=1)
    assert "too many to keep" in ran.stderr
    report = project.pair()
    assert (report.repeated, report.near_copies, report.candidates) == (100, 200 * 199 // 2, 0)


def test_a_run_that_stops_while_splitting_is_finished_by_the_next(project, new_project, monkeypatch):
    monkeypatch.setattr(splitting, "_BATCH", 5)
    monkeypatch.setattr(splitting, "_ARTICLES_FOR_PROCESSES", 20)
    whole = new_project(name="whole")
    for each in (project, whole):
        add_articles(each, *(story(n, 1)[0] for n in range(20)))

    def stop(step, done, total):
        if done == 10:
            raise KeyboardInterrupt

    with type(project)(project.folder, progress=stop) as interrupted, pytest.raises(KeyboardInterrupt):
        interrupted.pair()
    assert 0 < project.status().sentences < 60
    resumed = project.pair()
    unbroken = whole.pair()
    assert resumed == unbroken
    assert exported(project, "candidates") == exported(whole, "candidates")
    with closing(sqlite3.connect(project.folder / "paraloom.sqlite")) as store:
        assert len(store.execute("PRAGMA index_list(sentences)").fetchall()) == 3


@pytest.mark.parametrize(
    ("tag", "first", "second", "other"),
    [
        (
            "tr",
            "Belediye çatlaklar nedeniyle eski köprüyü trafiğe kapattı.",
            "Eski köprüdeki çatlak yüzünden trafik belediyece kapatıldı.",
            "Koro bu yıl şenlikte birincilik ödülünü kazandı.",
        ),
        ("zh", "市政府星期一关闭了旧桥。", "旧桥已被市政府下令关闭。", "合唱团在音乐节上获得冠军。"),
    ],
)
def test_wide_finds_pairs_with_few_shared_words(new_project, tag, first, second, other):
    project = new_project(tag)
    configure(project, "pairing", min_shared=7)
    add_articles(project, first, second, other)
    paired = project.pair()
    assert paired.candidates == 0
    ran = run_in(project, "pair", "--rules", "wide")
    assert "alike in spelling" in ran.stdout
    (row,) = exported(project, "candidates")
    assert (row["sentence1"], row["sentence2"], row["route"]) == (first, second, "neighbours")


@pytest.mark.parametrize(
    ("first", "second", "found"),
    [
        ({"outlet": "A"}, {"outlet": "A"}, 0),
        ({"date": "2018-06-01"}, {"date": "2018-06-05"}, 0),
        ({"date": "2018-06-01", "outlet": "A"}, {"date": "2018-06-04", "outlet": "B"}, 1),
        ({"date": "2018-06-01"}, {}, 1),
    ],
)
def test_wide_keeps_to_outlets_and_days(project, first, second, found):
    add_articles(project, {"text": SHUT, **first}, {"text": CLOSED, **second}, "Short.")
    project.pair(rules="wide")
    assert [row["route"] for row in exported(project, "candidates")] == ["rules"] * found


@pytest.mark.parametrize("rules", ["tupc", "wide"])
def test_articles_with_no_usable_sentence(project, rules):
    add_articles(project, "Short.", "…")
    paired = project.pair(rules=rules)
    assert paired.too_short == 2


@given(st.lists(st.lists(st.text("abç中", min_size=1, max_size=5), min_size=1, max_size=5), min_size=2, max_size=8))
def test_the_ngram_cosine_equals_its_definition(rows):
    pool = make_pool([Sentence(n, " ".join(words), n) for n, words in enumerate(rows)], ())
    grams = [
        {f" {word} "[at : at + n] for word in rows[id_] for n in (2, 3, 4) for at in range(len(word) + 3 - n)}
        for id_ in pool.ids
    ]

    def weight(some):
        return sum(1 + np.log((1 + len(rows)) / (1 + sum(gram in other for other in grams))) for gram in some)

    couples = list(combinations(range(len(rows)), 2))
    expected = [weight(grams[a] & grams[b]) / (weight(grams[a]) * weight(grams[b])) ** 0.5 for a, b in couples]
    assert Similarity(pool).ngram_cosine(np.array(couples)) == pytest.approx(expected, abs=1e-5)


@given(
    st.sampled_from(["tr", "ja", "th", "uz", "zh"]),
    st.lists(st.text("aİB1٢ .,'’-中の\u0301\u200dก") | st.text(), max_size=5),
)
def test_features_are_the_same_from_the_cache(monkeypatch, tag, texts):
    monkeypatch.setattr(feature_cache, "_REMEMBERED_CHUNKS", 5)
    tokenizer, lines = Tokenizer(language_for(tag)), list(map(clean_line, texts))
    cache = feature_cache.FeatureCache(tokenizer)
    expected = [sentence_features.features_of(line, tokenizer) for line in lines]
    first, again = cache.features(lines), cache.features(lines)
    assert [each.words for each in expected] == list(map(tokenizer.words, lines))
    assert first == again == expected


def test_words_are_numbered_in_order_of_first_use():
    words = [f"ç{number % 3000}" for number in range(7000)]
    numbered = Vocabulary().number([" ".join(words[:5]).encode(), b"", "  ".join(words[5:]).encode()])
    assert (numbered.words, numbered.lengths.tolist()) == (words[:3000], [5, 0, 6995])
    assert numbered.tokens.tolist() == [number % 3000 for number in range(7000)]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (blocked := tmp_path / "__pycache__").write_text("A file stands where each folder would be made.")
    script = tmp_path / "install.py"
    script.write_text("from paraloom_align.search.kernels import kernel\nprint(kernel(lambda x: 2 * x)(21))")
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "NUMBA_CACHE_DIR"], str(blocked))
    output = subprocess.check_output([sys.executable, script], env=os.environ | folders, text=True)
    assert output == "42\n"


AFTER_COMPILING_AHEAD = """
import sys
from numba.core.dispatcher import Dispatcher
from paraloom import Project
from paraloom_align.compiling import compile_kernels

def signatures():
    modules = [module for name, module in sys.modules.items() if name.startswith("paraloom_align")]
    values = [value for module in modules for value in vars(module).values()]
    return {value.__name__: len(value.signatures) for value in values if isinstance(value, Dispatcher)}

compile_kernels()
ahead = signatures()
with Project(sys.argv[1]) as project:
    report = project.pair(rules="wide")
print(report.stories, [name for name, number in signatures().items() if number != ahead.get(name)])
"""


@pytest.mark.slow  # a new Python, since this one has called the kernels already
def test_pairing_needs_no_kernel_that_was_not_compiled_ahead(project):
    add_articles(project, f"{SHUT} {WORRY}", f"{CLOSED} Drivers worry about the old bridge.", *story(1, 1))
    output = subprocess.check_output([sys.executable, "-c", AFTER_COMPILING_AHEAD, project.folder], text=True)
    assert output == "1 []\n"


@pytest.mark.slow  # a published figure
def test_the_floor_of_recall_on_planted_pairs(shared, new_project):
    project = new_project("sr")
    project.import_articles(shared / "planted/sr-articles.jsonl.gz")
    project.pair(rules="wide")

    def letters(couples):
        return {frozenset("".join(filter(str.isalnum, text)) for text in couple) for couple in couples}

    gold = letters(row.values() for row in read_jsonl(shared / "planted/sr-gold.jsonl"))
    assert len(gold & letters(candidates(project))) >= 0.975 * len(gold)


def test_explain_shows_each_verdict(project):
    (project.folder / "stopwords.txt").write_text("the\nold\n")
    shown = json.loads(run_in(project, "explain", SHUT, "The old bridge shut...", "--json").stdout)
    assert (shown["shared_content_words"], shown["shared_stop_words"]) == (["shut", "bridge"], ["the", "old"])
    assert [(verdict["found"], verdict["passes"]) for verdict in shown["verdicts"]] == [
        ("12 and 4", False),
        ("8", False),
        ("4", False),
        ("2", False),
        ("no", True),
    ]
    assert "cut off" in shown["junk"]
    assert "tell one story" in project.explain(SHUT, "Cracks forced them to close the bridge.").notes[0]
    ran = run_in(project, "explain", SHUT, CLOSED)
    assert "passes the rules" in ran.stdout
    ran = run_in(project, "explain", SHUT, "?!", status=1)
    assert "needs a word" in ran.stderr
