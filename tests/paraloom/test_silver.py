"""Mining silver pairs, auditing them and releasing them. The news is made-up words, and its ratings follow a rule."""

import random
import shutil
from collections import Counter
from dataclasses import asdict
from string import ascii_lowercase

import numpy as np
import pytest
from scipy.stats import hypergeom
from sqlalchemy import select

import paraloom
from paraloom import ParaloomError, Project
from paraloom.web.wording import for_pages
from paraloom_align.filters.linked_stories import would_link_splits
from paraloom_align.mining import cut_size
from paraloom_core.records import Pair
from paraloom_core.store.pair_queue import rated_pairs
from paraloom_core.store.schema import articles, candidates, pairs, sentences, silver_pairs
from paraloom_export.silver import project_silver
from paraloom_export.silver_audit import Audit, precision_interval
from support.jobs import finished
from support.owning import form_on, text_of
from support.projects import add_articles, add_ratings, configure, read_jsonl
from support.raters import owner_of
from support.sites import page, warc

STORIES, FACTS, WORDS = 60, 6, 12
AUDITED = 20
OUTLETS = ("a.example", "b.example", "c.example")


def made_up_news():
    """Three outlets tell each story. They reword half of its facts a little, and the others a lot."""
    rng, articles = random.Random(0), []

    def words(count):
        return ["".join(rng.choices(ascii_lowercase, k=6)) for _ in range(count)]

    for story in range(STORIES):
        facts = [words(WORDS) for _ in range(FACTS)]
        for outlet in OUTLETS:
            kept = (10 if number % 2 else 6 for number in range(FACTS))
            told = [fact[:size] + words(WORDS - size) for fact, size in zip(facts, kept, strict=True)]
            told = [told_fact[:-1] + words(1) for told_fact in (rng.sample(each, WORDS) for each in told)]
            text = "\n".join(" ".join(each).capitalize() + "." for each in told)
            articles.append({"text": text, "outlet": outlet, "story": f"s{story}", "url": f"https://{outlet}/{story}"})
    return articles


NEWS = made_up_news()
ARTICLE_OF = {sentence: article for article in NEWS for sentence in article["text"].split("\n")}


def true_score(pair):
    first, second = (set(text.lower().strip(".").split()) for text in (pair.sentence1, pair.sentence2))
    return 4 if len(first & second) > 6 else 1


def queue_of(project, *conditions):
    with project._workspace.store.reading() as connection:
        return rated_pairs(connection, *conditions)


def rate(project, score=true_score):
    waiting = queue_of(project, pairs.c.rated == 0)
    rows = [{"id": pair.id, "sentence1": pair.sentence1, "sentence2": pair.sentence2} for pair in waiting]
    add_ratings(project, [[score(pair)] for pair in waiting], rows)


def silver_of(project):
    return {(pair.sentence1, pair.sentence2) for pair in project_silver(project._workspace)}


def stories_in(rows):
    return {ARTICLE_OF[row[side]]["story"] for row in rows for side in ("sentence1", "sentence2")}


@pytest.fixture(scope="module")
def mined_once(tmp_path_factory):
    """A project whose audit waits, with a backup from before the mining."""
    folder = tmp_path_factory.mktemp("silver")
    with Project.init(folder / "project", "en", raters=1) as project:
        add_articles(project, *NEWS)
        (project.folder / "stopwords.txt").write_text("the\n")
        project.pair()
        project.select(120, strategy="random")
        rate(project)
        project.select(10, strategy="random", seed=1)
        project.backup(folder / "before")
        project.mine(audit=AUDITED)
    return folder


@pytest.fixture
def mined(mined_once, tmp_path):
    shutil.copytree(mined_once, tmp_path, dirs_exist_ok=True)
    with Project(tmp_path / "project") as project:
        yield project


def test_the_cut_is_the_largest_whose_mean_is_above_the_precision():
    sizes = [cut_size([0.99, 0.95, 0.85, 0.6], precision) for precision in (0.5, 0.9, 0.93, 0.99)]
    assert sizes == [4, 3, 2, 0]


@pytest.mark.parametrize("size", [400, 5000])
def test_the_interval_holds_the_precision_of_the_unrated_pairs(size):
    paraphrases = round(0.88 * size)
    held = 0
    for in_sample in range(155, 196):
        low, high = precision_interval(in_sample, 200, 200, size - 200)
        held += hypergeom.pmf(in_sample, size, paraphrases, 200) * (
            low <= (paraphrases - in_sample) / (size - 200) <= high
        )
    assert 0.95 <= held < 0.99


def test_the_interval_assumes_the_worst_of_pairs_that_are_unjudged_or_were_picked_out():
    low, high = precision_interval(170, 200, 200, 1000)
    with_unjudged = precision_interval(170, 190, 200, 1000)
    with_picked = precision_interval(170, 200, 200, 900, chosen_later=100)
    assert with_unjudged[0] == low and with_unjudged[1] > high + 0.03
    assert with_picked == pytest.approx(((1000 * low - 100) / 900, 1))


def test_a_stricter_aim_is_offered_only_after_a_shortfall():
    offers = [Audit(200, 200, round(200 * found), found, (0, 1), 0).stricter_aim(0.9) for found in (0.9, 0.895, 0.8, 0)]
    assert offers == [None, 0.91, 0.95, 0.99]


def test_too_few_ratings_are_counted(project):
    with pytest.raises(ParaloomError, match="Have at least 100 more pairs rated"):
        project.mine()


def waiting_ways(project):
    query = pairs.select().with_only_columns(pairs.c.drawn_by).filter_by(rated=0).order_by("place")
    with project._workspace.store.reading() as connection:
        return connection.scalars(query).all()


def test_the_set_is_frozen_and_its_sample_is_mixed_into_the_queue(mined):
    silver = silver_of(mined)
    again = mined.mine()
    in_order = waiting_ways(mined)
    partners = Counter(sentence for pair in silver for sentence in pair)
    assert silver_of(mined) == silver and again.audit == Audit(AUDITED, 0, 0, None, None, 0)
    assert Counter(in_order) == {"audit": AUDITED, "random": 10} and "audit" in in_order[:10]
    assert max(partners.values()) > 1
    assert np.mean([true_score(Pair(None, *pair)) > 3 for pair in silver]) >= 0.85


def test_a_larger_audit_takes_no_pair_that_is_left_out_and_is_mixed_with_a_later_batch(mined):
    rate(mined)
    configure(mined, "export", leave_out_outlets=[OUTLETS[0]])
    larger = mined.mine(audit=3 * AUDITED)
    added = queue_of(mined, pairs.c.rated == 0)
    mined.select(len(added), strategy="random", seed=2)
    outlets = {ARTICLE_OF[text]["outlet"] for pair in added for text in (pair.sentence1, pair.sentence2)}
    assert outlets == set(OUTLETS[1:]) and "a long run of paraphrases" in " ".join(larger.notes)
    assert set(waiting_ways(mined)[: len(added)]) == {"audit", "random"}


def test_a_release_counts_the_silver_pairs_from_reserved_pages(mined, tmp_path):
    configure(mined, "export", leave_out_reserved=False)
    with mined._workspace.store.writing() as connection:
        connection.execute(articles.update().filter_by(outlet=OUTLETS[0]).values(reserved="noai"))
    release = mined.export_corpus(tmp_path / "release")
    reserved = sum(OUTLETS[0] in {ARTICLE_OF[text]["outlet"] for text in pair} for pair in silver_of(mined))
    told = [(release.folder / name).read_text("utf-8") for name in ("README.md", "paper/report.md")]
    for text in (*told, " ".join(release.notes)):
        assert f"Silver pairs from pages that reserve text-mining rights: {reserved}." in text


def test_no_later_pair_may_link_a_story_of_silver_with_one_of_the_test(mined):
    def would_link(*stories):
        texts = [next(text for text in ARTICLE_OF if ARTICLE_OF[text]["story"] == story) for story in stories]
        with mined._workspace.store.reading() as connection:
            ids = [row.id for row in connection.execute(sentences.select().where(sentences.c.text.in_(texts)))]
            return would_link_splits(connection, ids)

    of_silver = {ARTICLE_OF[first]["story"] for first, _ in silver_of(mined)}
    audited = stories_in(map(asdict, queue_of(mined, pairs.c.drawn_by == "audit")))
    tested = next(pair for pair in queue_of(mined) if stories_in([asdict(pair)]).isdisjoint(of_silver | audited))
    with mined._workspace.store.writing() as connection:
        connection.execute(pairs.update().filter_by(name=tested.id).values(split="test"))
    stories = min(of_silver - audited), ARTICLE_OF[tested.sentence1]["story"]
    with_silver = would_link(*stories)
    mined.mine(discard=True)
    assert with_silver and not would_link(*stories)


def test_silver_stays_apart_from_the_test_after_later_ratings_and_another_set(mined, tmp_path):
    mined.export_corpus(tmp_path / "first")
    first = read_jsonl(tmp_path / "first/silver/train.jsonl")
    assert "not yet audited" in (tmp_path / "first/README.md").read_text("utf-8")
    assert list(first[0]) == ["sentence1", "sentence2", "probability"]

    rate(mined)
    mined.mine(precision=0.95, audit=4)
    mined.select(150, strategy="random", seed=2)
    rate(mined)
    release = mined.export_corpus(tmp_path / "second")
    second, rated = (read_jsonl(tmp_path / "second" / name) for name in ("silver/train.jsonl", "corpus.jsonl"))
    tested = [row for row in rated if row["split"] != "train"]
    keys = [{Pair(None, row["sentence1"], row["sentence2"]).text_key for row in rows} for rows in (second, rated)]
    assert tested and second and release.silver == len(second)
    assert not stories_in(tested) & stories_in(first + second) and not keys[0] & keys[1]
    assert Counter(row["split"] for row in rated if row["drawn_by"] == "audit") == {"train": AUDITED + 4}
    assert "of 4 pairs that were drawn at random" in (tmp_path / "second/README.md").read_text("utf-8")


def test_a_short_audit_is_told_and_outlasts_a_restore(mined, tmp_path):
    failing = {pair.id for pair in queue_of(mined, pairs.c.drawn_by == "audit")[:5]}
    rate(mined, lambda pair: 1 if pair.id in failing else 4)
    before, silver = mined.mine(), silver_of(mined)
    mined.restore(tmp_path / "before")
    after = mined.mine()
    notes = " ".join(map(for_pages, after.notes))
    assert after.audit == before.audit and after.audit.precision == 0.75 and silver_of(mined) == silver
    assert "falls short of the aim of 90%" in notes and "set “Precision” to 96%" in notes


def test_removing_the_article_of_a_poor_pair_does_not_flatter_the_audit(mined):
    poor = queue_of(mined, pairs.c.drawn_by == "audit")[0]
    rate(mined, lambda pair: 1 if pair.id == poor.id else 4)
    mined.remove(containing=poor.sentence1)
    with_article_removed = mined.mine().audit
    mined.remove(outlets=[ARTICLE_OF[poor.sentence1]["outlet"]])
    with_outlet_removed = mined.mine().audit
    assert (with_article_removed.judged, with_article_removed.precision) == (AUDITED, 0.95)
    assert with_outlet_removed.judged < AUDITED and with_outlet_removed.precision == 1


def test_cross_validation_scores_no_pair_of_the_audit(mined):
    rate(mined)
    scored = mined.benchmark(systems=["dice-w1"], folds=2)
    assert scored.pairs == len(queue_of(mined)) - AUDITED and f"no fold takes: {AUDITED}." in " ".join(scored.notes)


def test_a_later_pair_that_joins_the_test_takes_its_story_out_of_silver(mined):
    silver = silver_of(mined)
    sentence = min(silver)[0]
    add_ratings(mined, [[1]], [{"sentence1": sentence, "sentence2": "Quite another thing.", "split": "test"}])
    with_link = silver_of(mined)
    assert sentence not in {text for pair in with_link for text in pair} and with_link < silver


def test_removed_articles_and_a_discarded_set_leave_nothing(mined):
    mined.remove(outlets=[OUTLETS[0]])
    outlets = {ARTICLE_OF[text]["outlet"] for pair in silver_of(mined) for text in pair}
    mined.mine(discard=True)
    assert outlets == set(OUTLETS[1:]) and not silver_of(mined)


def test_candidates_that_ran_out_are_there_again_once_the_silver_set_is_discarded(mined):
    with mined._workspace.store.writing() as connection:
        connection.execute(
            candidates.delete().where(candidates.c.sentence1_id.not_in(select(silver_pairs.c.sentence1_id)))
        )
    mined.select(1000, strategy="random")
    barred = mined.status().next_batch
    mined.mine(discard=True)
    freed = mined.status().next_batch
    assert barred == 0 < freed


@pytest.mark.slow
def test_a_links_only_release_leaves_outlets_out_and_is_rebuilt_with_its_silver(mined, tmp_path, monkeypatch):
    import datasets

    expected = {pair for pair in silver_of(mined) if OUTLETS[0] not in {ARTICLE_OF[text]["outlet"] for text in pair}}
    mined.export_corpus(tmp_path / "links", links_only=True, leave_out_outlets=[OUTLETS[0]])
    written = "".join(file.read_text("utf-8") for file in (tmp_path / "links").rglob("*.*"))
    pages = {article["url"]: ("200 OK", page("News", article["text"].split("\n"))) for article in NEWS}
    (tmp_path / "news.warc").write_bytes(warc(pages))
    paraloom.rebuild(tmp_path / "links", tmp_path / "out", warc=tmp_path / "news.warc")
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    loaded = datasets.load_dataset(str(tmp_path / "out"), "silver", split="train", cache_dir=str(tmp_path / "cache"))
    assert not any(sentence in written for sentence in ARTICLE_OF)
    assert expected and {(row["sentence1"], row["sentence2"]) for row in loaded} == expected


def test_the_page_shows_the_set_and_a_sample_of_another(mined, jobs_here):
    owner, silver = owner_of(mined), silver_of(mined)
    before = owner.get("/owner/results/silver").text
    sent = owner.post("/owner/results/silver", data=form_on(before, "form.card", precision="80", sample=""))
    after = text_of(finished(owner, sent))
    assert f"Silver pairs: {len(silver)}, mined for a precision of 90%" in text_of(before)
    assert "Pairs that would be mined" in after and silver_of(mined) == silver


def test_a_benchmark_with_silver_is_on_the_released_split_and_leaves_the_paper_with_its_set(mined):
    release = mined.export_corpus(mined.folder / "r")
    scored = mined.benchmark(systems=["boolean-xor"], silver=True)
    of_files = paraloom.benchmark(release.folder, systems=["boolean-xor"], silver=True, language="en")
    mined.export_corpus(release.folder)
    report = (release.folder / "paper/report.md").read_text("utf-8")
    mined.mine(discard=True)
    later = mined.export_corpus(release.folder)
    assert (scored.split, scored.silver, of_files.silver) == ("test", release.silver, release.silver)
    assert "| boolean-xor+silver |" in report
    assert "set “Scored on” to “The released test split”" in " ".join(map(for_pages, later.notes))
