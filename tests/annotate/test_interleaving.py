"""Tabs, devices, lost replies, clocks, a shared computer, the owner and restores, in a seeded random order.

What is stored in the end is checked against a model of what the raters meant.
"""

import random
import re
import time
from collections import Counter, defaultdict

import pytest
from playwright.sync_api import expect

from paraloom.actions.maintain import restore
from support.projects import add_pairs, configure, exported
from support.raters import callers, owner_of
from support.visits import pause

STEPS = 55
MOVES = {"rate": 9, "skip": 1, "flag": 2, "undo": 4, "revise": 3, "line": 4, "reload": 1, "other": 2, "owner": 3}
MOVES |= {"clock": 3, "share": 2, "restore": 2}
STEP_OF_CLOCK_MS = (-86_400_000, -90_000, 90_000, 86_400_000)

# One script, so that no reply can change the pair between reading it and the press. None if the press was dropped.
PRESS = """(selector) => {
    const button = document.querySelector(selector), before = sentence1.textContent;
    let isTaken = false;
    button.addEventListener("click", () => { isTaken = true; }, {once: true});
    const isChoice = selector === "#skip" && notice.textContent.includes("on two devices:");
    if (!button.closest("[hidden]") && !isChoice) button.click();
    return isTaken ? before : null;
}"""
WRONG_CLOCK = "{ const now = Date.now; Date.now = () => now() + Number(localStorage.wrongBy ?? 0); }"


def number_in(sentence):
    return re.search(r"pair (\d+)", sentence)[1]


class Device:
    def __init__(self, visit):
        self.line = "up"
        self.context = visit.stack.enter_context(visit.browser.new_context())
        self.context.add_init_script(WRONG_CLOCK)
        self.context.route("**/api/**", self._carry)

    def _carry(self, route):
        if self.line == "up":
            return route.continue_()
        if self.line == "loses replies":
            route.fetch()
        return route.abort()


class Scene:
    """`meant` lists Ada's answers to each pair as she gave them, without those that she undid."""

    def __init__(self, project, visit, rng):
        self.project, self.rng, self.pairs = project, rng, 14
        configure(project, "rating", raters=2)
        add_pairs(project, self.pairs)
        visit.serve_here()
        self.others, self.the_owner = callers(project, "Bo", "Cy"), owner_of(project)
        self.devices = [Device(visit), Device(visit)]
        self.tabs = [visit("Ada", self.devices[number].context) for number in (0, 0, 1)]
        self.meant, self.undoable = defaultdict(list), defaultdict(list)
        self.visit, self.meant_by_di = visit, {}
        self.back_up()

    def back_up(self):
        self.backup = self.project.folder.parent / f"backup-of-{self.pairs}"
        self.project.backup(self.backup)

    def answer(self, tab, selector, **answer):
        pause(tab)
        if sentence := tab.evaluate(PRESS, selector):
            self.meant[number_in(sentence)].append(answer)
            self.undoable[tab].append((number_in(sentence), answer))

    def rate(self, tab):
        score = self.rng.randrange(6)
        self.answer(tab, f"[data-score='{score}']", score=score)

    def skip(self, tab):  # where two answers are on offer, a skip would be a choice, so PRESS leaves it out
        self.answer(tab, "#skip")

    def flag(self, tab):
        comment = f"Note {self.rng.random()}"
        if tab.evaluate(PRESS, "#flag"):
            tab.fill("textarea", comment)
            self.answer(tab, "#flag-form .primary", comment=comment)
            tab.keyboard.press("Escape")

    def undo(self, tab):
        pause(tab)
        if tab.evaluate(PRESS, "#undo"):
            pair, answer = self.undoable[tab].pop()
            self.meant[pair] = [each for each in self.meant[pair] if each is not answer]

    def revise(self, tab):
        if tab.evaluate(PRESS, "#history") is not None:
            pause(tab)
            if tab.locator(".scored").count():
                tab.evaluate("document.querySelector('.scored:last-child')?.click()")
            tab.keyboard.press("Escape")
        self.rate(tab)

    def line(self, tab):
        self.rng.choice(self.devices).line = self.rng.choice(["up", "up", "down", "loses replies"])

    def reload(self, tab):
        tab.reload()
        self.undoable[tab].clear()

    def clock(self, tab):
        tab.evaluate("(ms) => { localStorage.wrongBy = ms; }", self.rng.choice(STEP_OF_CLOCK_MS))

    def share(self, tab):
        """Di rates a pair in Ada's browser, and tries Ada's tab too. Then Ada comes back."""
        di, ada = self.project.invite("Di", "Ada", base_url=self.visit.url)
        turn = self.visit.open(di.url, tab.context)
        if turn.locator("[value=guidelines]").count():
            turn.click("[value=guidelines]")
        expect(turn.locator("#loading")).to_be_hidden()
        turn.wait_for_selector("#desk")
        pause(turn)
        if sentence := turn.evaluate(PRESS, "[data-score='1']"):
            self.meant_by_di[number_in(sentence)] = 1
        in_adas_tab = tab.evaluate(PRESS, "[data-score='1']")
        assert in_adas_tab is None
        turn.close()
        tab.goto(ada.url)
        self.undoable[tab].clear()
        for each in self.tabs:
            expect(each.locator("#locked")).to_be_hidden()

    def restore(self, tab):
        restore(self.project.folder, self.backup)

    def other(self, tab):
        if pair := (rater := self.rng.choice(self.others)).next():
            rater.put(pair, 3)

    def owner(self, tab):
        match self.rng.randrange(4):
            case 0:
                self.project.change_raters(self.rng.choice(["Ada", "Bo"]), excluded=self.rng.random() < 0.4)
            case 1:
                self.pairs += 2
                add_pairs(self.project, self.pairs)
                self.back_up()
            case 2:
                configure(self.project, "rating", stop_early=self.rng.random() < 0.5)
            case 3:
                form = {"pair": self.rng.randint(1, self.pairs), "decision": self.rng.choice(["drop", ""])}
                reply = self.the_owner.post("/owner/adjudicate", data=form)
                assert reply.status_code == 303

    def latest(self, what):
        return {pair: each[what] for pair, answers in self.meant.items() for each in answers if what in each}

    def choose_the_latest(self, ada):
        """Settle what crossed. The answer that Ada really gave last must be among those on offer."""
        for crossing in ada.client.get("/api/next?page=idle").json["crossings"]:
            pair, offered = crossing["pair"]["id"], [crossing["standing"], *crossing["others"]]
            if len({each["score"] for each in offered}) > 1:
                score = self.latest("score")[pair]
                assert score in [each["score"] for each in offered]
                ada.put(pair, score)
            if len({each["comment"] for each in offered}) > 1:
                comment = self.latest("comment")[pair]
                assert comment in [each["comment"] for each in offered]
                ada.client.put(f"/api/flags/{pair}", json={"reason": "broken", "comment": comment})


def scores_of(rater):
    history = rater.client.get("/api/history").json["answers"]
    return {each["pair"]["id"]: each["score"] for each in history if each["score"] is not None}


@pytest.mark.parametrize("seed", [0, 1])
def test_every_page_ends_up_agreeing_with_the_store_and_the_store_with_the_rater(project, open_link, seed):
    rng = random.Random(seed)
    scene = Scene(project, open_link, rng)
    for move in rng.choices(list(MOVES), MOVES.values(), k=STEPS):
        getattr(scene, move)(rng.choice(scene.tabs))

    for name in ("Ada", "Bo"):
        project.change_raters(name, excluded=False)
    for device in scene.devices:
        device.line = "up"
    for tab in scene.tabs:
        tab.wait_for_function("() => !Object.keys(localStorage).some((key) => key.includes(':'))")
    ada, di = callers(project, "Ada", "Di")
    scene.choose_the_latest(ada)
    scores = scores_of(ada)
    assert scores_of(di) == scene.meant_by_di
    assert scores == scene.latest("score") and len(scores) >= 4
    flags = [row for row in exported(project, "flags") if row["reason"] != "skip"]
    assert {row["id"]: row["comment"] for row in flags} == scene.latest("comment")
    assert max(Counter(row["id"] for row in exported(project, "ratings")).values()) <= 2

    # With no further touch, each page must come to show the store's count, and its score for the pair on the screen.
    on_screen = "() => [pair.hidden ? null : sentence1.textContent, document.querySelector('.chosen')?.dataset.score]"
    for tab in scene.tabs:
        expect(tab.locator("#count")).to_have_text(re.compile(f"^{len(scores)} "))
        deadline = time.monotonic() + 30
        while (shown := tab.evaluate(on_screen))[0] and str(scores.get(number_in(shown[0]))) != str(shown[1]):
            assert time.monotonic() < deadline, shown
            pause(tab)
    for device in scene.devices:
        device.context.unroute_all(behavior="ignoreErrors")
