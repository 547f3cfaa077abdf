"""Further questions: from the settings, through the page, to the store and back out."""

import pytest
import tomlkit
from openpyxl import load_workbook
from playwright.sync_api import expect

from paraloom import ParaloomError
from paraloom_core.questions import READY_QUESTIONS, Tally
from support.projects import add_gold, add_pairs, configure, exported, on_both_stores
from support.raters import callers
from support.visits import Visits, assert_accessible, finishes, pause, shows

KINDS = {"text": "What differs?", "choices": ["<b>Names</b>", "=1+1", "Time"], "multiple": True, "scores": [2, 3]}


def ask(project, **questions):
    file = project.folder / "paraloom.toml"
    document = tomlkit.parse(file.read_text("utf-8"))
    document.pop("questions", None)
    document["questions"] = questions
    file.write_text(tomlkit.dumps(document), "utf-8")


def side_of(word, pair):
    return "sentence1" if pair["sentence1"].startswith(word) else "sentence2"


def answers(project, *names):
    return [(row["score"], *(row[f"question_{name}"] for name in names)) for row in exported(project, "ratings")]


def test_a_majority_is_more_than_half_of_those_who_answered():
    question = READY_QUESTIONS["says_more"]
    counts = {"sentence1": 2, "sentence2": 0, "both": 1, "neither": 0}
    assert question.tally([["sentence1"], ["both"], ["sentence1"]]) == Tally(counts, 3, ("sentence1",))
    assert question.tally([["sentence1"], ["both"]]).majority == question.tally([]).majority == ()


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ({"says_mor": {}}, "needs a text and choices"),
        ({"My own": KINDS}, "a to z"),
        ({"kinds": KINDS | {"choices": ["Time", "time"]}}, "twice"),
        ({"kinds": KINDS | {"choices": ["a;b", "c"]}}, "separates"),
        ({"kinds": KINDS | {"choices": ["sentence1", "c"]}}, "both sentence1 and sentence2"),
        ({"kinds": KINDS | {"scores": [6]}}, "0 to 5"),
    ],
)
def test_a_question_that_cannot_be_asked_is_named(project, questions, message):
    ask(project, **questions)
    with pytest.raises(ParaloomError, match=f"paraloom.toml, line .*{message}"):
        project.status()


@on_both_stores
def test_an_answer_follows_its_sentence_through_shuffling_history_and_checks(project):
    ask(project, says_more={})
    configure(project, "rating", check_every=2)
    add_pairs(project, 8)
    add_gold(project, "checks", [3])
    (ada,) = callers(project, "Ada")
    sent, pair = {}, ada.client.get("/api/next").json["pair"]
    while pair:
        sent[pair["id"]] = {"says_more": [side_of("Second", pair)]}
        pair = ada.client.put(f"/api/ratings/{pair['id']}", json={"score": 3, "choices": sent[pair["id"]]}).json["pair"]
    assert len(sent) == 9 and len({str(sent[str(number)]) for number in range(8)}) == 2
    assert answers(project, "says_more") == [(3, "sentence2")] * 8
    ada.client.put("/api/skips/0")
    assert {each["pair"]["id"]: each["choices"] for each in ada.client.get("/api/history").json["answers"]} == sent


def test_answers_are_versioned_undone_and_checked_like_scores(project):
    ask(project, kinds=KINDS)
    add_pairs(project, 1)
    (ada,) = callers(project, "Ada")

    def put(version, score, chosen):
        body = {"score": score, "choices": chosen and {"kinds": chosen[0]}}
        return ada.client.put(f"/api/ratings/0?version={version}", json=body).status_code

    status = put(20, 3, [["Time", "=1+1"]])
    assert status == 200
    status = put(10, 3, [["Time"]])
    assert status == 409
    status = put(20, 3, [["=1+1", "Time"]])
    assert status == 200
    assert answers(project, "kinds") == [(3, "=1+1; Time")]
    statuses = [put(30, 5, [["Time"]]), put(30, 3, [["Place"]]), put(30, 3, ["Time"]), put(30, 3, [[[]]])]
    assert statuses == [400] * 4
    put(30, 3, [[]])
    ada.client.put("/api/flags/0?version=35", json={"reason": "other"})
    assert answers(project, "kinds") == [(3, "(none)")]
    put(40, 5, None)
    assert answers(project, "kinds") == [(5, None)]
    for version in (40, 30, 20):
        ada.client.delete(f"/api/answers/0?version={version}")
    assert answers(project, "kinds") == [(3, "Time")]
    assert [row["question_kinds"] for row in exported(project, "history")][:4] == ["=1+1; Time", "Time", "(none)", None]


def test_a_changed_question_never_takes_the_answers_to_the_old_one(project):
    ask(project, says_more={}, kinds=KINDS)
    add_pairs(project, 2)
    (ada,) = callers(project, "Ada")
    old_page = ada.client.get("/api/next?page=active").json["scheme"]
    reworded = KINDS | {"text": "What is the same?"}
    ask(project, says_more={}, kinds=reworded)
    choices = {"says_more": ["both"], "kinds": ["Time"]}
    ada.client.put("/api/ratings/0", json={"score": 3, "choices": choices, "scheme": old_page})
    ada.client.put("/api/ratings/1", json={"score": 3, "choices": choices})
    kept = [(3, "both", None), (3, "both", "Time")]
    assert answers(project, "says_more", "kinds") == kept

    ask(project)
    assert "question_kinds" not in exported(project, "ratings")[0]
    ask(project, kinds=KINDS)
    with pytest.raises(ParaloomError, match=r"kinds cannot be changed.*another name"):
        project.status()
    ask(project, says_more={}, kinds=reworded | {"choices": KINDS["choices"][::-1]})
    assert answers(project, "says_more", "kinds") == kept


def test_a_workbook_asks_the_questions_and_brings_back_the_answers(project, tmp_path):
    ask(project, says_more={}, kinds=KINDS)
    add_pairs(project, 6)
    project.export_workbook("Ada", file := tmp_path / "ada.xlsx")
    book = load_workbook(file)
    assert [(cell.value, cell.data_type) for cell in book["Questions"]["A"][7:9]] == [
        ("<b>Names</b>", "s"),
        ("=1+1", "s"),
    ]
    lists = {str(each.sqref): each.formula1 for each in book["Pairs"].data_validations.dataValidation}
    assert lists == {"E2:E7": "0", "F2:F7": "Questions!$A$2:$A$5", "G2:G7": "Questions!$A$8:$A$11"}
    for _, _, first, _, score, says_more, kinds in book["Pairs"].iter_rows(min_row=2):
        score.value, says_more.value, kinds.value = 2, side_of("Second", {"sentence1": first.value}), "time;=1+1"
    assert {cell.value for cell in book["Pairs"]["F"][1:]} == {"sentence2"}  # the owner's choices stop the shuffle
    book.save(file)
    project.import_ratings(file)
    assert answers(project, "says_more", "kinds") == [(2, "sentence2", "=1+1; Time")] * 6


def test_a_rater_answers_on_a_small_phone_with_eleven_points_offline_and_by_keys(project, open_link):
    configure(project, "rating", scale="-5 to 5")
    ask(project, says_more={"scores": [2, 3]}, kinds=KINDS)
    add_pairs(project, 3)
    open_link.serve_here()
    page = open_link("Ada", viewport={"width": 320, "height": 568}, has_touch=True, is_mobile=True)
    for button in page.locator("[data-score]").all():
        expect(button).to_be_in_viewport(ratio=1)
    page.keyboard.type("-4")
    shows(page, 1)

    side = side_of("Second", {"sentence1": page.inner_text("#sentence1")})
    page.dblclick("[data-score='2']", delay=60)
    expect(page.get_by_text("Which sentence says more?")).to_be_visible()
    page.keyboard.press("Backspace")
    page.keyboard.press("3")
    page.tap(f"[data-choice={side}]")
    pause(page)
    page.get_by_text("<b>Names</b>").tap()
    page.reload()
    expect(page.locator("[data-question=kinds] .chosen")).to_have_text("1<b>Names</b>")
    assert_accessible(page)
    open_link.is_cut_off = True
    page.keyboard.press("3")
    page.keyboard.press("Enter")
    shows(page, 2)
    page.keyboard.type("2s")
    page.keyboard.press("Enter")
    open_link.is_cut_off = False
    finishes(page)
    assert answers(project, "says_more", "kinds") == [
        (-4, None, None),
        (3, "sentence2", "<b>Names</b>; Time"),
        (2, None, "(none)"),
    ]

    page.click("#history")
    page.locator("#history-list button", has_text="<b>Names</b> · Time").click()
    page.keyboard.press("2")
    expect(page.locator("[data-question=says_more] .chosen")).to_have_attribute("data-choice", side)
    ask(project, says_more={"scores": [2, 3]})
    with page.expect_navigation():
        page.keyboard.type("4s")
    expect(page.locator("[data-question]")).to_have_count(1)
    assert answers(project, "says_more")[1] == (2, "neither")


def test_ten_is_typed_as_two_digits_and_one_after_a_pause(new_project, browser, stack):
    project = new_project(scale="0-10")
    add_pairs(project, 4)
    open_link = Visits(browser, project, stack)
    open_link.serve_here()
    page = open_link("Ada")
    page.keyboard.type("10")
    page.keyboard.type("1\n")
    shows(page, 2)
    page.keyboard.press("1")
    shows(page, 3)
    pause(page)
    page.keyboard.press("0")
    finishes(page)
    assert [row["score"] for row in exported(project, "ratings")] == [10, 1, 1, 0] and not open_link.errors
