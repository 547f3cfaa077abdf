"""What reaches the raters."""

import random
from collections import Counter
from itertools import islice

import pytest

from paraloom_align.filters.candidate_pairs import Candidate
from paraloom_align.filters.sentence_filters import sentence_faults
from paraloom_align.sampling.simple_strategies import SIMPLE_STRATEGIES, balanced, band_of
from paraloom_core.remedies import Add, pieces_of
from support.commands import run_in
from support.projects import add_articles, exported
from support.sites import story


def candidate(number, overlap, article_cosine=0.2, articles=None, stories=None):
    sides = (2 * number, 2 * number + 1)
    return Candidate(
        sides,
        articles or sides,
        stories or sides,
        (None, None),
        overlap,
        overlap + 0.2,
        article_cosine,
        False,
    )


def draw(strategy, pool, count, seed=0, admit=lambda _: True):
    return list(islice(strategy(pool, admit, random.Random(seed)), count))


def selected(project):
    return [(row["sentence1"], row["sentence2"]) for row in exported(project, "candidates") if row["selected"]]


def test_balanced_fills_the_bands_alike_however_uneven_they_are():
    pool = [candidate(n, 0.1 if n > 100 else [0.25, 0.35, 0.45, 0.55, 1.0][n % 5]) for n in range(3000)]
    assert Counter(band_of(each.overlap) for each in draw(balanced, pool, 60)) == dict.fromkeys(range(6), 10)


def test_balanced_seeks_out_pairs_whose_overlap_misleads():
    one_story_few_words = [candidate(n, 0.15, article_cosine=0.5) for n in range(10)]
    two_stories_many_words = [candidate(n, 0.7, article_cosine=0.05) for n in range(10, 20)]
    plain = [candidate(n, 0.15, 0.05) if n % 2 else candidate(n, 0.7, 0.5) for n in range(20, 2000)]
    drawn = set(draw(balanced, plain + one_story_few_words + two_stories_many_words, 40))
    assert drawn > {*one_story_few_words, *two_stories_many_words}


def test_one_big_story_does_not_fill_the_queue():
    big = [candidate(n, 0.5, articles=(-1, -2 - n % 5), stories=(-1, -1)) for n in range(200)]
    small = [candidate(n, 0.5) for n in range(200, 240)]
    assert len(set(draw(balanced, big + small, 30)) & set(big)) <= 5


@pytest.mark.parametrize("strategy", SIMPLE_STRATEGIES.values())
def test_every_strategy_draws_each_admitted_candidate_once(strategy):
    pool = [candidate(n, n / 100) for n in range(100)]
    drawn = draw(strategy, pool, 1000, admit=lambda each: each.sentences[0] % 3)
    assert Counter(drawn) == Counter(each for each in pool if each.sentences[0] % 3)


def test_select_is_seeded_and_goes_on_where_it_stopped(new_project):
    projects = [new_project(name=name) for name in "abcd"]
    for project in projects:
        add_articles(project, *(story(n, 1)[0] for n in range(40)))
        (project.folder / "stopwords.txt").write_text("the")
        project.pair()
    for project, seed in zip(projects, (1, 1, 2), strict=False):
        ran = run_in(project, "select", "--count", 10, "--seed", seed, "--keep-junk")
        assert "█" in ran.stdout
    assert selected(projects[0]) == selected(projects[1]) != selected(projects[2])
    rest = projects[0].select(10_000, keep_junk=True)
    assert rest.queue == rest.selected + 10 == projects[0].status().candidates
    projects[3].select(5, strategy="best", keep_junk=True)
    rows = sorted(exported(projects[3], "candidates"), key=lambda row: (-row["similarity"], -row["selected"]))
    assert all(row["selected"] for row in rows[:5])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("The council shut the old bridge because…", "cut off"),
        ("The council shut the bridge, see www.news.example for more.", "link or markup"),
        ("UPTON (Agency) - The council shut the old bridge.", "dateline or credit"),
        ("Upton (ABC) Ines Okafor shut the old bridge.", "dateline or credit"),
        ("山城晚报讯（记者王小明）古桥周一被封闭。", "dateline or credit"),
        ("【山城通信】古い橋は月曜日に閉鎖された。", "dateline or credit"),
        ("عام / المجلس يغلق الجسر القديم.", "section label"),
        ("The council shut these bridges on Monday:", "cut off"),
        ("A man crosses the old bridge in Upton, March 4, 2020.", "photo caption"),
        ("Dolar güne 3,8365 seviyesinde başladı.", "a price line"),
        ("The index closed up 1.56% on the day.", "a price line"),
        ("Upton 3, Lower Mill 1; Eastport 2, Harbour 2.", "mostly figures"),
        ("2 - The member for the harbour district.", "a list"),
        ("“The bridge is shut and will stay so.", "part of a quotation"),
        ("Is the bridge shut?' they asked the town's mayor.", "end of a quotation"),
        ("and the council shut the old bridge.", "starts in mid-sentence"),
        ("The council shut the old", "no final stop"),
        ("Bridge shutLocal people shut the old bridge.", "sentences run together"),
        ("KÃ¶prÃ¼ pazartesi kapandı.", "broken characters"),
        ("“It is shut,” said Dr. McKay, 54, on YouTube at 10.30 on Monday evening.", None),
        ("Köprü, 12 Mart 2018'de yüzde 3,5 zamla açıldı.", None),
        ("市政府星期一关闭了旧桥。", None),
    ],
)
def test_sentence_faults(text, fault):
    found = list(sentence_faults(text, len(text.split()) + 6, is_title=False))
    assert fault in found if fault else not found


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("Click here to see the old bridge today.", "To see the old bridge now, click here.", "templated line"),
        ("The old bridge is shut.", "Sadly the old bridge is shut to all of us now.", "one repeats the other"),
        (
            "Upton beat Eastport by 12 points in the final at home.",
            "Millby beat Harbour by 30 points in the big final at home.",
            "templated line",
        ),
    ],
)
def test_junk_stays_out_unless_asked_for(project, first, second, reason):
    add_articles(project, first, second)
    project.pair()
    refused = project.select(1)
    assert refused.left_out == {reason: 1}
    assert any(Add(keep_junk=True) in pieces_of(note) for note in refused.notes)
    batch = project.select(1, keep_junk=True)
    assert batch.selected == 1


def test_an_edited_sentence_of_a_wire_copy_stays_out(project):
    wire = "\n".join(story(1, 8))
    add_articles(
        project,
        f"{wire}\nZebras quickly fled from their flooded zoo.",
        f"{wire}\nFrom their flooded zoo zebras escaped.",
    )
    project.pair()
    report = project.select(100)
    assert report.left_out["wire copy"] or any("wire copy" in note for note in report.notes)
    assert not selected(project)
