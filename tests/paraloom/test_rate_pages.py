"""The Rate step's pages: searching pairs, gold items made from them, progress, and editing texts."""

import html
import re
import time
from urllib.parse import urljoin

import pytest

from paraloom_annotate.review.overview import pace_of
from paraloom_core.store.schema import ratings
from support.projects import add_gold, add_pairs, add_ratings, configure, exported, on_both_stores
from support.raters import callers, owner_of

DAY = 86_400


def found(owner, **asked):
    page = owner.get("/owner/rate/pairs", query_string=asked).text
    return [int(id_) - 1 for id_ in re.findall(r'id="listed-(\d+)"', page)]


def use(owner, pair, kind, score=5, **more):
    return owner.post("/owner/rate/pairs", data={"pair": pair + 1, "kind": kind, "score": score, **more})


def stop_using(owner, kind):
    (name,) = re.findall(r'name="name" value="(\w+)"', owner.get(f"/owner/rate/pairs/{kind}").text)
    assert use(owner, 0, "none", name=name, tab=kind).location.endswith(kind)


def texts_given(rater):
    """Rates all that the rater gets, and gives the numbers in those pairs' sentences."""
    seen = []
    rater.rate_all(lambda pair: seen.append(int(re.search(r"\d+", pair["sentence1"])[0])) or 5)
    return seen


@on_both_stores
def test_pairs_are_found_by_folded_words_state_label_and_rater(new_project):
    project = new_project("tr", raters=2)
    texts = [
        ("IŞIK söndü.", "Lamba"),
        ("İstanbul", "ışıklar 100%"),
        ("ذَهَبَ الولد", "<b>isik</b>"),
        ("a", "b"),
        ("c", "d"),
    ]
    rows = [{"id": f"id-{n}", "sentence1": one, "sentence2": other} for n, (one, other) in enumerate(texts)]
    add_ratings(project, [[5, 4], [0, 1], [2, 3], [4], [2, 3]], rows)
    owner = owner_of(project)
    owner.post("/owner/adjudicate", data={"pair": 5, "decision": "yes"})
    by_words = {
        "ışık": [0, 1],
        "istanbul IŞIK": [1],
        "ذهب": [2],
        "%": [1],
        "_": [],
        "ID-3".lower(): [3],
        "\0": [*range(5)],
    }
    assert {words: found(owner, words=words) for words in by_words} == by_words
    kinds = {"yes": [0, 4], "no": [1], "debatable": [2], "unfinished": [3], "finished": [0, 1, 2, 4], "dropped": []}
    assert {which: found(owner, which=which) for which in kinds} == kinds
    assert (found(owner, rater="r1"), found(owner, rater="r1", which="yes", words="ışık")) == ([0, 1, 2, 4], [0])
    assert "&lt;b&gt;isik" in owner.get("/owner/rate/pairs").text


@on_both_stores
def test_a_check_made_from_a_pair_goes_only_to_those_who_never_met_it_and_costs_no_rating(new_project):
    project = new_project(raters=1)
    configure(project, "rating", check_every=1)
    add_pairs(project, 1)
    (ada, bo), owner = callers(project, "Ada", "Bo"), owner_of(project)
    assert use(owner, 0, "check").status_code == 409  # it still needs a rating
    texts_given(ada)
    before = exported(project, "ratings")
    assert [use(owner, 0, "check", score).status_code for score in (6, "", 0, 0)] == [409, 409, 303, 303]
    assert (exported(project, "ratings"), project.status().finished_pairs) == (before, 1)
    add_pairs(project, 2)
    assert texts_given(ada) == [1]
    add_pairs(project, 3)
    assert texts_given(bo) == [0, 2]
    assert "Right answers: 0 of 1" in owner.get("/owner/rate/pairs/check").text
    use(owner, 0, "check", 5)
    add_gold(project, "checks", [1])
    assert "Right answers: 1 of 1" in owner.get("/owner/rate/pairs/check").text
    (name,) = re.findall(r'name="name" value="(\w+)"', owner.get("/owner/rate/pairs").text)
    use(owner, 0, "none", name=name)
    assert "From a rated pair" not in owner.get("/owner/rate/pairs/check").text
    configure(project, "rating", raters=2, check_every=0)
    assert (texts_given(bo), project.raters()[1].checks.right) == ([1], 1)


def test_whoever_practised_on_a_pair_never_rates_it_and_practice_can_be_undone(new_project):
    project = new_project(raters=1, scale="ternary")
    add_ratings(project, [[-1]])
    add_pairs(project, 2)
    (ada, bo), owner = callers(project, "Ada", "Bo"), owner_of(project)
    assert use(owner, 0, "practice", -1, comment="Other facts.").status_code == 303
    assert (ada.next(), bo.next()) == (None, None)
    ada.client.post("/start")
    name = re.search(r'name="name" value="([\w-]+)"', ada.client.get("/").text)[1]
    ada.client.post("/practice", data={"name": name, "score": -1})
    assert "Other facts." in ada.client.get(f"/?answered={name}").text
    assert "Right answers: 1 of 1" in owner.get("/owner/rate/pairs/practice").text
    stop_using(owner, "practice")
    configure(project, "rating", raters=3)
    ada_rated = ada.rate_all(1)
    bo_rated = bo.rate_all(1)
    assert (ada_rated, bo_rated) == (["1"], ["0", "1"])


@on_both_stores
def test_the_forecast_goes_by_the_last_week_in_the_app(new_project):
    project = new_project(raters=1)
    add_ratings(project, [[3]] * 50)
    add_pairs(project, 400)
    (ada,), owner, store, now = callers(project, "Ada"), owner_of(project), project._opened.store, time.time()
    assert "Too early to say" in owner.get("/owner/rate/progress").text
    for pair in range(50, 80):
        ada.put(pair, 3)
    assert "Within an hour" in owner.get("/owner/rate/progress").text
    with store.writing() as connection:
        connection.execute(ratings.update().values(at=now - 3 * DAY))
        connection.execute(ratings.update().where(ratings.c.pair_id <= 60).values(at=now - 20 * DAY))
        pace = pace_of(connection, now, is_finished=False)
    assert [(day, each.ratings) for day, each in enumerate(pace.periods) if each.ratings] == [(0, 10), (17, 20)]
    assert (pace.unit, len(pace.periods), pace.seconds_for(320)) == ("day", 21, 112 * DAY)
    assert time.strftime("%B %Y", time.localtime(now + 112 * DAY)) in owner.get("/owner/rate/progress").text
    configure(project, "rating", raters=3)
    assert "Not with these raters" in owner.get("/owner/rate/progress").text


@pytest.mark.parametrize(
    ("path", "file"),
    [
        ("rate/guidelines", "guidelines.md"),
        ("rate/guidelines/consent", "consent.md"),
        ("pair/stop-list", "stopwords.txt"),
    ],
)
def test_no_edit_is_lost_to_a_second_tab(project, path, file):
    owner, path, file = owner_of(project), f"/owner/{path}", project.folder / file

    def version_in(page):
        return re.search(r'name="version" value="(\w+)"', page.text)[1]

    old, first, second = version_in(owner.get(path)), "# أولاً\r\n\r\n<script>", "</textarea>Second"
    statuses = [owner.post(path, data={"text": first, "version": old}).status_code for _ in "12"]
    assert statuses == [303, 303]
    refused = owner.post(path, data={"text": second, "version": old})
    boxes = [html.unescape(box) for box in re.findall(r"<textarea.*?>\n(.*?)</textarea>", refused.text, re.DOTALL)]
    assert (refused.status_code, boxes) == (409, [second, "# أولاً\n\n<script>"])
    assert file.read_text("utf-8") == "# أولاً\n\n<script>\n" and "<script>" not in owner.get(path).text
    response = owner.post(path, data={"text": second, "version": version_in(refused)})
    assert response.status_code == 303
    response = owner.post(path)
    assert (response.status_code, file.read_text("utf-8")) == (400, f"{second}\n")


def test_a_keen_rater_who_is_through_does_not_speed_up_the_forecast(new_project):
    project = new_project(raters=2)
    add_pairs(project, 25)
    ada, bo = callers(project, "Ada", "Bo")
    ada.rate_all()
    bo.put(bo.next(), 3)
    assert "who have pairs left: 1." in owner_of(project).get("/owner/rate/progress").text


@pytest.mark.parametrize("path", ["/owner", "/owner/rate"])
def test_a_crowd_is_listed_a_page_at_a_time_and_a_change_leads_back_to_its_page(new_project, path):
    project = new_project()
    project.invite(*(f"Rater {number:02}" for number in range(45)))
    owner = owner_of(project)

    def listed(address):
        return re.findall(r'aria-label="Change Rater (\d+)"', owner.get(address).text)

    form = {"name": "Rater 41", "cap": 7, "q": "", "start": 40, "back": "rate" if path != "/owner" else ""}
    back = urljoin("/owner/rater", owner.post("/owner/rater", data=form).location)

    assert len(listed(path)) == 20
    assert back == f"{path}?start=40#raters"
    assert listed(back) == ["40", "41", "42", "43", "44"]
    assert listed(f"{path}?q=rater+33") == ["33"]
    assert "No rater has that name" in owner.get(f"{path}?q=nobody").text


def test_replacing_the_sign_up_link_asks_first(new_project):
    project = new_project()
    project.sign_up(limit=5)

    page = owner_of(project).get("/owner/rate/study").text

    assert re.search(r'<button[^>]* data-confirm="[^"]+"[^>]*>Replace the link<', page)
