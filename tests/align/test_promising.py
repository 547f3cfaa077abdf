"""The default draw, and the estimate that it goes by. The news here is model-written."""

import json
import random
from itertools import islice

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from paraloom_align.filters.candidate_pairs import Candidate, PairText, Side
from paraloom_align.filters.pair_filters import quality_fault
from paraloom_align.filters.word_statistics import WordStatistics, read_word_statistics
from paraloom_align.sampling.estimate import WEIGHTS, Estimate, all_features, coverages, estimate
from paraloom_align.sampling.promising import sample_promising
from paraloom_align.sampling.selecting import next_candidates
from paraloom_align.sampling.shortlist import Estimated
from paraloom_align.sampling.utility import Traits, utilities
from paraloom_core.text.languages import language_for
from paraloom_core.text.words import Tokenizer
from support.commands import run_in
from support.projects import add_articles, exported
from support.sites import story

TOKENIZER = Tokenizer(language_for("und"))


def candidate(number=0, overlap=0.3, article_cosine=0.4):
    sides = (2 * number, 2 * number + 1)
    return Candidate(sides, sides, (-1 - number,) * 2, (None, None), overlap, 0.5, article_cosine, False)


def pair_text(*texts):
    return PairText(*(Side(text, TOKENIZER.words(text), TOKENIZER.words(text), False) for text in texts))


def statistics_of(articles):
    """Each article is a list of sentences, and a story of its own."""
    return WordStatistics(
        (number, number, " ".join(TOKENIZER.words(text))) for number, texts in enumerate(articles) for text in texts
    )


@pytest.fixture(scope="module")
def statistics():
    """Of news in which every article ends alike, and every other one opens with a dateline."""
    endings = ["A spokesman for the firm declined to comment on the matter.", "目前事故的原因仍在进一步调查之中。"]
    openings = [["山城日报消息河水昨夜漫过了堤岸。"], []]
    return statistics_of([*openings[n % 2], *story(n, 12), *endings] for n in range(30))


@pytest.mark.parametrize(
    ("first", "second", "weakness"),
    [
        (
            "Zeller's spokesman declined on Friday to comment.",
            "Reached in Oslo, a spokesman for Brandt declined all comment.",
            "stock sentence",
        ),
        ("目前火灾原因还在进一步调查。", "塌方的原因警方目前正进一步展开调查。", "stock sentence"),
        (
            "“We will rebuild every single lighthouse,” Okafor told sailors gathered beneath dripping awnings.",
            "Okafor, visiting Tarn harbour after its gale, promised: “We will rebuild every single lighthouse.”",
            "same quotation",
        ),
        (
            "Okafor promised Tarn sailors a rebuilt lighthouse by spring.",
            "Unbowed, Okafor promised Tarn sailors a rebuilt lighthouse.",
            "mostly copied",
        ),
        ("Okafor was right.", "Okafor, it seems, had been right all along.", "says too little"),
        ("山城日报消息青石镇的古桥周一因裂缝封闭。", "由于出现裂缝，青石镇周一封闭了古桥。", "dateline"),
        ("青石镇的古桥周一因裂缝被封闭。", "由于出现裂缝，青石镇周一封闭了古桥。", None),
        (
            "Okafor promised Tarn sailors a rebuilt lighthouse by spring.",
            "Tarn's lighthouse will stand again next spring, Okafor assured sailors.",
            None,
        ),
    ],
)
def test_weak_pairs_are_told_from_the_text_alone(statistics, first, second, weakness):
    assert quality_fault(candidate(), pair_text(first, second), statistics) == weakness


def test_a_sentence_is_stock_only_where_other_stories_have_it():
    pair = pair_text(
        "Zeller's spokesman declined on Friday to comment.", "A spokesman for Brandt declined all comment."
    )
    assert quality_fault(candidate(), pair, statistics_of(story(n) for n in range(30))) is None


def test_sharing_a_long_title_is_not_saying_the_same():
    title = "Deputy Harbour Safety Commissioner Ines Okafor"
    statistics = statistics_of([*story(n), f"{title} spoke."] for n in range(20))
    first = f"{title} promised sailors a rebuilt lighthouse."
    pairs = [
        pair_text(first, f"{title} resigned amid rumours yesterday."),
        pair_text(first, "Okafor promises to rebuild the sailors' lighthouse."),
    ]
    features = all_features([candidate()] * 2, pairs, [coverages(pair, statistics) for pair in pairs])
    same_title, reworded = estimate(features, WEIGHTS).paraphrase
    assert same_title < 0.5 < reworded


def test_a_verb_shows_that_a_sentence_without_a_stop_is_whole(project):
    endings = [f"Kurul {n} numaralı sokağı dün trafiğe kapattı." for n in range(5)]
    add_articles(project, *endings[:2], *(f"Hava {n} gündür soğuk. {text}" for n, text in enumerate(endings[2:])))
    add_articles(project, "Belediye derin çatlaklar yüzünden eski köprüyü pazartesi kapattı")
    add_articles(project, "Pazartesi günü eski köprüyü belediye derin çatlaklar nedeniyle ulaşıma kapattı.")
    (project.folder / "stopwords.txt").write_text("ve")
    project.pair()
    batch = project.select(9, strategy="best")
    assert batch.left_out["no final stop"] == 1
    batch = project.select(9)
    assert batch.selected == 1


class Pool:
    """Simulated candidates, whose word overlap tells the label well. Every tenth is weak."""

    def __init__(self, size, balance=0.7):
        rng = np.random.default_rng(0)
        overlap = rng.uniform(0.1, 0.6, size)
        paraphrase = 1 / (1 + np.exp(-(12 * (overlap - 0.35) + rng.normal(0, 1.5, size))))
        traits = Traits(
            Estimate(paraphrase, np.zeros(size)), overlap, np.full(size, 0.5), np.ones(size), np.zeros(size)
        )
        self.pairs = [
            Estimated(candidate(n, overlap[n]), paraphrase[n], 0, merit, None if n % 10 else "stock sentence")
            for n, merit in enumerate(utilities(traits, balance).T.tolist())
        ]

    def read_for(self, tried):
        return [] if tried else self.pairs

    def draw(self, count, balance):
        return list(islice(sample_promising(self, [], balance, lambda _: True, random.Random(0)), count))


def overlap_roc_area(pairs):
    probabilities = np.array([pair.paraphrase for pair in pairs])
    overlaps = [pair.candidate.overlap for pair in pairs]
    return roc_auc_score(
        np.repeat([1, 0], len(pairs)), overlaps * 2, sample_weight=[*probabilities, *1 - probabilities]
    )


@pytest.mark.parametrize("balance", [0.2, 0.5, 0.7, 0.9])
def test_a_batch_meets_the_balance_and_overlap_does_not_give_it_away(balance):
    pool = Pool(2000, balance)
    drawn = pool.draw(100, balance)
    assert np.mean([pair.paraphrase for pair in drawn]) == pytest.approx(balance, abs=0.05)
    assert overlap_roc_area(drawn) < 0.72 < 0.79 < overlap_roc_area(pool.pairs)


def test_weak_pairs_fill_the_count_but_come_last():
    assert [bool(pair.fault) for pair in Pool(100).draw(200, 0.7)] == [False] * 90 + [True] * 10


@pytest.fixture
def paired(project):
    add_articles(project, *("\n".join(story(seed)) for seed in range(12)))
    (project.folder / "stopwords.txt").write_text("the\n")
    project.pair()
    return project


def test_select_says_what_it_expects_and_what_would_bring_more(paired):
    result = json.loads(run_in(paired, "select", "--count", 10, "--balance", 0.4, "--json").stdout)
    assert (result["strategy"], result["selected"]) == ("promising", 10)
    assert sum(result["expected"].values()) == pytest.approx(1, abs=0.01)
    expected, weak, advice = result["notes"][:2] + result["notes"][-1:]
    assert f"{result['expected']['paraphrases']:.0%} paraphrases (the aim was 40%)" in expected
    assert f"Weak pairs in this batch: {sum(result['weak'].values())} " in weak and "--rules wide" in advice
    refused = run_in(paired, "select", "--count", 1, "--strategy", "best", "--balance", 0.5, status=2)
    assert "--balance" in refused.stderr


def test_curate_sees_what_select_draws_but_the_queue_hides_its_order(paired, tmp_path):
    workspace = paired._workspace
    with workspace.store.reading() as connection:
        coming = [each.sentences for each in next_candidates(workspace, connection, 20)][:12]
    paired.select(12)
    with workspace.store.reading() as connection:
        queue = connection.exec_driver_sql("SELECT sentence1_id, sentence2_id FROM pairs ORDER BY place").all()
    assert len(coming) == 12 and sorted(queue) == sorted(coming) and queue != coming
    assert sum(row["selected"] for row in exported(paired, "candidates")) == 12


def test_learned_starts_from_the_estimate_before_any_rating(paired):
    report = paired.select(5, strategy="learned")
    assert report.selected == 5 and "from the text alone" in report.notes[0] and "the aim was 50%" in report.notes[0]
    assert "This is a guess" in report.notes[0]


def test_a_small_sample_of_a_few_long_texts_is_not_empty(project):
    add_articles(project, *("\n".join(story(number, 8)) for number in range(2)))
    project.pair()
    with project._workspace.store.reading() as connection:
        statistics = read_word_statistics(connection, sample_sentences=3)
    known, unknown = statistics.weights([TOKENIZER.words(story(0, 8)[0])[0], "unheard"])
    assert known < unknown
