"""A fresh start of the splits, the account of the selection, the unit of the counts, and the sample for agreement."""

import pytest

from paraloom_align.sampling.curator import Curator
from paraloom_core.store.schema import pairs
from paraloom_core.text.languages import TextSettings, language_for
from paraloom_export.documents.phrasing import unit_of
from support.jobs import finished
from support.owning import form_on
from support.projects import CLOSED, SHUT, add_ratings, configure, exported, numbered_pairs, read_jsonl, write_jsonl
from support.raters import callers, owner_of

FORM = 'form[action$="results/release"]'


def released(project, **options):
    done = project.export_corpus(project.folder / "release", **options)
    return done, (done.folder / "README.md").read_text("utf-8")


def test_the_splits_can_be_started_afresh_and_every_later_card_says_so(new_project):
    project = new_project(raters=1)
    add_ratings(project, [[number % 2 * 5] for number in range(20)])
    _, first = released(project, fresh_splits=True)
    assert "afresh" not in first
    configure(project, "export", train=0.2, dev=0.4, test=0.4)
    bound, _ = released(project)
    assert bound.splits == {"train": 12, "test": 8} and "--fresh-splits" in " ".join(bound.notes)
    fresh, _ = released(project, fresh_splits=True)
    assert (fresh.version, fresh.splits) == ("2", {"train": 4, "dev": 8, "test": 8})
    before = {row["id"]: row["split"] for row in read_jsonl(fresh.folder / "corpus.jsonl")}
    add_ratings(project, [[4]] * 5, numbered_pairs(25)[20:])
    later, card = released(project)
    after = {row["id"]: row["split"] for row in read_jsonl(later.folder / "corpus.jsonl")}
    assert before.items() < after.items() and "started afresh in version 2" in card


def test_the_release_page_never_repeats_a_fresh_start_by_itself(new_project, jobs_here):
    project = new_project(raters=1)
    add_ratings(project, [[4], [1]])
    owner = owner_of(project)
    finished(owner, owner.post("/owner/results/release", data={"fresh_splits": "on"}))
    page = owner.get("/owner/results/release").text
    assert "Start the splits afresh" in page and "fresh_splits" not in form_on(page, FORM)


def test_the_methods_tell_of_the_filters_the_dropped_pairs_and_the_weights(new_project):
    project = new_project(raters=1)
    texts = [
        (SHUT, CLOSED),
        ("The ferry will not sail until the storm has passed.", "No ferry leaves before this storm is over."),
        ("Bakers raised the price of bread again this winter.", "This winter bread has once more become dearer."),
    ]
    rows = [{"sentence1": first, "sentence2": second} for first, second in texts]
    project.import_candidates(write_jsonl(project.folder / "made.jsonl", rows))
    curator = Curator(project._opened)
    curator.drop([sentence.id for sentence in curator.batch()[0]])
    project.select(1)
    project.select(1, strategy="random", keep_junk=True)
    callers(project, "ada")[0].rate_all()
    _, card = released(project)
    assert "1 pair was drawn after filters had removed junk, such as copies of one agency text" in card
    assert "1 pair was drawn with the junk filters turned off." in card
    assert "1 candidate was dropped by hand" in card and "pairs that a language model labelled" in card


@pytest.mark.parametrize(
    ("tag", "scale", "sentence", "unit"),
    [
        ("en", 1, SHUT, "word"),
        ("ko", 1, "시의회가 월요일에 다리를 폐쇄했다.", "word"),
        ("vi", 1, "Hội đồng đóng cây cầu cũ.", "syllable"),
        ("lbj", 1, "ཟམ་པ་རྙིང་པ།", "syllable"),
        ("zh", 1, "Eastwick 市议会关闭了旧桥。", "token"),
        ("ja", 1, "市はふるいはしを閉めた。", "token"),
        ("und", 1, "สภาปิดสะพานเก่า", "token"),
        ("x-own", 2, "ka ti mo ru", "token"),
    ],
)
def test_only_words_are_called_words(tag, scale, sentence, unit):
    assert unit_of(language_for(tag, TextSettings(word_scale=scale)), [sentence]).name == unit


def test_a_vietnamese_card_counts_syllables(new_project):
    project = new_project("vi", raters=1)
    pairs = [{"sentence1": f"Cây cầu số {n} đã đóng.", "sentence2": f"Họ đóng cầu {n}."} for n in range(2)]
    add_ratings(project, [[5], [0]], pairs)
    _, card = released(project)
    assert "Sentence length in syllables" in card and "Syllable overlap by label" in card
    assert "Words (tokens)" not in card and "word overlap" not in card.lower()


def test_files_of_ratings_mark_the_sample_if_pairs_could_stop_early(new_project):
    project = new_project(raters=3, stop_early=True)
    add_ratings(project, [[4, 4, 5]] * 30)
    done, _ = released(project)
    of_pairs = {row["id"]: row["in_sample"] for row in read_jsonl(done.folder / "corpus.jsonl")}
    assert set(of_pairs.values()) == {True, False}
    for ratings in (read_jsonl(done.folder / "ratings.jsonl"), exported(project, "ratings")):
        assert {row["id"]: row["in_sample"] for row in ratings} == of_pairs


def test_the_methods_say_when_the_ratings_guided_the_selection(new_project):
    project = new_project(raters=1)
    project.import_candidates(write_jsonl(project.folder / "made.jsonl", [{"sentence1": SHUT, "sentence2": CLOSED}]))
    project.select(1)
    callers(project, "ada")[0].rate_all()
    _, unguided = released(project)
    with project._opened.store.writing() as connection:
        connection.execute(pairs.update().values(drawn_by="learned-balance"))
    _, guided = released(project)
    blended = "corrected by a classifier trained on the ratings so far"
    assert blended in guided and blended not in unguided
