"""Closing a pair when its label is very unlikely to change. All ratings here are simulated."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraloom import Project
from paraloom_core.policy import RatingPolicy
from paraloom_core.risk import closing_scores, expected_changes, held_out_cost
from support.commands import run
from support.projects import add_pairs, configure, numbered_pairs, on_both_stores, read_jsonl, write_jsonl
from support.raters import callers

POLICY = RatingPolicy(raters=4, stop_early=True, risk=0.005)


def simulated(count, scatter=0.5, raters=4, seed=0):
    rng = random.Random(seed)
    centres = [rng.uniform(0, 5) for _ in range(count)]
    return [[min(max(round(rng.gauss(centre, scatter)), 0), 5) for _ in range(raters)] for centre in centres]


def in_order(scores):
    return [tuple(sorted(each)) for each in scores]


def import_sample(project, scores, **options):
    """Only the pairs of the sample get their ratings."""
    rows = [
        pair | (dict(zip("wxyz", own, strict=True)) if POLICY.in_sample(index + 1) else {})
        for index, (pair, own) in enumerate(zip(numbered_pairs(len(scores)), scores, strict=True))
    ]
    add_pairs(project, len(rows))
    project.import_ratings(write_jsonl(project.folder / "sample.jsonl", [row for row in rows if "w" in row]), **options)


@pytest.fixture
def risky(new_project):
    project = new_project(stop_early=True)
    configure(project, "rating", risk=POLICY.risk)
    return project


@settings(max_examples=8)
@given(st.floats(0.3, 1.5), st.integers(2, 5), st.sampled_from([0.005, 0.02]), st.sampled_from([0.5, 0.75]))
def test_about_the_stated_share_of_labels_changes_on_unseen_pairs(scatter, raters, risk, majority):
    policy = RatingPolicy(raters, majority=majority, stop_early=True, risk=risk)
    closing = closing_scores(in_order(simulated(400, scatter, raters)), policy)
    changed = 0
    for scores in simulated(2000, scatter, raters, seed=1):
        stop = next((size for size in range(raters) if tuple(sorted(scores[:size])) in closing), raters)
        changed += policy.labels(scores[:stop]).label != policy.labels(scores).label
    assert changed / 2000 <= 2 * risk


def test_a_careless_rater_in_the_sample_keeps_one_score_from_closing_a_pair():
    careful, rng = simulated(200), random.Random(0)
    careless = [[rng.randrange(6), *scores[1:]] for scores in careful]
    assert (5,) in closing_scores(in_order(careful), POLICY)
    assert min(map(len, closing_scores(in_order(careless), POLICY)), default=2) >= 2


def test_the_cost_is_measured_on_pairs_that_the_rule_has_not_seen():
    # A rule that had seen the odd pair would be as wrong about it, so the share is known exactly.
    cost = held_out_cost([(5, 5, 5, 5)] * 150 + [(0, 0, 0, 0)] * 149 + [(0, 0, 5, 5)], POLICY)
    assert (cost.labels_changed, cost.score_moved) == pytest.approx((1 / 300, 2.5 / 300))


def test_the_estimate_from_stopped_pairs_follows_the_true_share():
    """The rule comes from careful raters, and the pairs that it closes are rated by careless ones."""
    closing, stopped, changed = closing_scores(in_order(simulated(200)), POLICY), [], 0
    for scores in simulated(4000, scatter=1.1, seed=1):
        stop = next((size for size in range(4) if tuple(sorted(scores[:size])) in closing), 4)
        stopped.append(scores[:stop])
        changed += POLICY.labels(scores[:stop]).label != POLICY.labels(scores).label
    assert changed > 5 * POLICY.risk * 4000
    assert expected_changes(in_order(stopped), in_order(stopped), POLICY) == pytest.approx(changed, rel=0.3)


def test_the_sample_goes_first_and_until_it_says_enough_only_certainty_closes_a_pair(risky):
    add_pairs(risky, 40)
    rated = [rater.rate_all(5) for rater in callers(risky, *"abcd")]
    assert [len(own) for own in rated] == [40, 40, 40, 4] and rated[0][:4] == rated[3]
    assert "50 pairs of the sample" in risky.status().notes[-1] and "have rated 4" in risky.status().notes[-1]


@on_both_stores
def test_clear_pairs_close_sooner_and_the_card_says_what_that_costs(risky):
    import_sample(risky, simulated(600))
    a, b = callers(risky, "a", "b")
    clear, doubtful = a.client.get("/api/next?ahead=1").json["pair"]["id"], b.next()
    assert clear != doubtful  # one rating may be enough, so a pair goes to one rater at a time
    reply = a.put(clear, 5)
    assert reply.status_code == 200
    reply = b.put(doubtful, 3)
    assert reply.status_code == 200
    risky.export_corpus(risky.folder / "r")
    rows = {row["id"]: row for row in read_jsonl(risky.folder / "r/corpus.jsonl")}
    assert (rows[clear]["label"], rows[clear]["ratings"]) == (1, 1) and doubtful not in rows
    card = (risky.folder / "r/README.md").read_text("utf-8")
    assert "one rating only: 1." in card
    assert "the 2 ratings that the rule was not fitted on" in card
    assert "each of the 60 fully rated pairs" in card and "mean score moves by 0." in card


@pytest.mark.parametrize("reopening", ["no risk", "exclude"])
def test_a_pair_opens_again_when_the_rule_that_closed_it_goes(risky, reopening):
    import_sample(risky, simulated(600))
    (rater,) = callers(risky, "a")
    rater.put(rater.next(), 5)
    assert risky.status().finished_pairs == 61
    if reopening == "exclude":
        risky.change_raters("w", excluded=True)
    else:
        configure(risky, "rating", risk=0)
    assert risky.status().finished_pairs == (0 if reopening == "exclude" else 60)


def test_pairs_that_were_handed_out_before_the_rule_was_learnt_still_count(risky):
    add_pairs(risky, 600)
    raters = callers(risky, *"abc")
    configure(risky, "rating", risk=0)
    import_sample(risky, simulated(600))
    (pair,) = {rater.next() for rater in raters}
    configure(risky, "rating", risk=POLICY.risk)
    statuses = [rater.put(pair, 5).status_code for rater in raters]
    assert statuses == [200] * 3


def test_simulated_ratings_teach_nothing(risky):
    import_sample(risky, simulated(600), simulated=True)
    assert "have rated 0" in risky.status().notes[-1]


def test_init_takes_the_risk_and_refuses_one_that_cannot_be_kept(tmp_path):
    run("init", tmp_path / "p", "--language", "en", "--risk", 0.01)
    with Project(tmp_path / "p") as project:
        assert "Stopping by risk starts" in project.status().notes[-1]
    result = run("init", tmp_path / "q", "--language", "en", "--risk", 5, status=1)
    assert "risk is not valid" in result.output
    result = run("init", tmp_path / "q", "--language", "en", "--risk", 0.01, "--raters", 11, status=1)
    assert "10 raters" in result.output
    assert not (tmp_path / "q").exists()
