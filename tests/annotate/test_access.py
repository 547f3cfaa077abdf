"""Links, roles and the guards of the web app."""

import re

import pytest

from paraloom import ParaloomError
from paraloom_annotate.web import rater_pages
from paraloom_core import limits
from support.commands import run_in
from support.projects import add_gold, add_pairs, add_ratings, configure
from support.raters import Caller, callers

pytestmark = pytest.mark.usefixtures("no_jobs")  # every one of the owner's buttons is pressed


def routes(app):
    """All but those by which someone gets in."""
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in ("static", "follow_link", "joining.page", "joining.sign_up"):
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield method, re.sub(r"<(?:any\(['\"]?([\w.-]+))?.*?>", lambda part: part[1] or "0", rule.rule)


def with_cookie(app, token):
    client = app.test_client()
    page = client.get(f"/r/{token}").text
    return client, re.search(r'name="form_token" value="(\w+)"', page)[1]


def test_every_route_checks_the_role(project):
    add_pairs(project, 1)
    app = project.app()
    rater, owner = (Caller(app, link.token).client for link in (*project.invite("Ada"), project.owner_link()))
    table = list(routes(app))
    assert len(table) > 20
    for method, path in table:
        right, wrong = (owner, rater) if path.startswith("/owner") else (rater, owner)
        reply = app.test_client().open(path, method=method)
        assert reply.status_code == 401, path
        reply = Caller(app, "wrong").client.open(path, method=method)
        assert reply.status_code == 401, path
        reply = wrong.open(path, method=method)
        assert reply.status_code == 403, path
        reply = right.open(path, method=method)
        assert reply.status_code not in (401, 403, 500), path


def test_no_change_can_be_forged_from_another_site(project):
    add_pairs(project, 1)
    app = project.app()
    sessions = [with_cookie(app, link.token) for link in (*project.invite("Ada"), project.owner_link())]
    for method, path in routes(app):
        (client, token), (_, others) = sessions[:: -1 if path.startswith("/owner") else 1]
        if method == "POST":
            statuses = [client.post(path, data=form).status_code for form in ({}, {"form_token": others})]
            assert statuses == [403, 403]
            reply = client.post(path, data={"form_token": token})
            assert reply.status_code != 403
        elif method != "GET":
            for headers in ({"Origin": "http://localhost:81"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
                reply = client.open(path, method=method, json={"score": 1}, headers=headers)
                assert reply.status_code == 403
            assert "Access-Control-Allow-Origin" not in client.options(path).headers
    assert project.status().ratings == 0


def test_a_link_preview_uses_nothing_up_and_pages_allow_only_our_own_code(project):
    app, token = project.app(), project.invite("Ada")[0].token
    for _ in range(2):
        answer = app.test_client().get(f"/r/{token}", headers={"X-Forwarded-Proto": "https"})
        assert answer.status_code == 200 and "Welcome" in answer.text and token not in answer.text
    assert all(word in answer.headers["Set-Cookie"] for word in ("HttpOnly", "Secure", "SameSite=Lax"))
    assert set(re.findall("'.*?'", answer.headers["Content-Security-Policy"])) == {"'self'", "'none'"}


def test_a_rater_sees_no_score_but_their_own(project):
    add_ratings(project, [[5], [5]])
    (ada,) = callers(project, "Ada")
    reply = ada.put(ada.next(), 1)
    assert set(reply.json["pair"]) == {"id", "sentence1", "sentence2"}
    assert [answer["score"] for answer in ada.client.get("/api/history").json["answers"]] == [1]


def test_a_second_invitation_is_the_same_rater_and_revoking_stops_both(project):
    add_pairs(project, 1)
    app, tokens = project.app(), [project.invite(name)[0].token for name in ("İpek", "ipek")]
    for score, token in enumerate(tokens):
        Caller(app, token).put("0", score)
    stored = b"".join(file.read_bytes() for file in project.folder.iterdir())
    assert not any(token.encode() in stored for token in tokens)
    run_in(project, "raters", "IPEK", "--revoke")
    statuses = [Caller(app, token).put("0", 5).status_code for token in tokens]
    assert statuses == [401, 401]
    assert project.status().raters == {"İpek": 1}
    old, new = project.owner_link(), project.owner_link(revoke_earlier=True)
    assert [app.test_client().get(f"/r/{link.token}").status_code for link in (old, new)] == [404, 200]


def test_a_link_that_is_revoked_while_in_use_opens_no_route(project):
    add_pairs(project, 1)
    (ada,) = callers(project, "Ada")
    ada.next()
    project.change_raters("Ada", revoke=True)
    for method, path in routes(ada.client.application):
        reply = ada.client.open(path, method=method, json={"score": 1, "reason": "other"})
        assert reply.status_code == 401, path
    assert project.status().ratings == 0


def test_guessing_is_slowed_without_shutting_out_those_at_work(project):
    app, (ada, bo) = project.app(), project.invite("Ada", "Bo")
    client = app.test_client()
    client.get(f"/r/{ada.token}")
    statuses = [client.get(f"/r/wrong{n}").status_code for n in range(limits.FAILED_LOGINS_A_MINUTE + 1)]
    assert statuses == [404] * limits.FAILED_LOGINS_A_MINUTE + [429]
    assert client.get(f"/r/{bo.token}").headers["Retry-After"] == "60"
    assert client.get("/api/next").status_code == 200
    assert client.get(f"/r/{bo.token}", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 200


def test_large_or_odd_requests_are_refused(project):
    add_pairs(project, 1)
    (ada,) = callers(project, "Ada")
    reply = ada.client.put("/api/ratings/0", json={"score": 1, "x": "x" * limits.REQUEST_BYTES})
    assert reply.status_code == 413
    reply = ada.client.put("/api/ratings/0", data="[" * 9000, content_type="application/json")
    assert reply.status_code == 400
    for body in ({"reason": []}, {"reason": "skip"}, {"reason": "other", "comment": "x" * 1001}):
        reply = ada.client.put("/api/flags/0", json=body)
        assert reply.status_code == 400
    assert ada.client.get("/api/history?start=" + "9" * 30).status_code == 400


def test_a_failure_puts_no_token_in_the_log(project, monkeypatch, caplog):
    app, token = project.app(), project.invite("Ada")[0].token
    monkeypatch.setattr(rater_pages, "state_of", None)
    assert app.test_client().get(f"/r/{token}").status_code == 500
    assert "TypeError" in caplog.text and token not in caplog.text


def test_practice_must_be_passed_or_waived(project):
    configure(project, "rating", practice_tries=1)
    add_pairs(project, 2)
    add_gold(project, "practice", [5])
    (ada,) = callers(project, "Ada")
    assert ada.next() is None
    reply = ada.put("0", 3)
    assert reply.status_code == 409
    ada.client.post("/start")
    page = ada.client.get("/").text
    name = re.search(r'name="name" value="(.*?)"', page)[1]
    assert "Why." not in page + ada.client.get(f"/?answered={name}").text
    for score in (0, 5):  # the second answer comes after the right one was shown
        ada.client.post("/practice", data={"name": name, "score": score})
        assert "Not quite" in ada.client.get(f"/?answered={name}").text
    assert "write to the organiser" in ada.client.get("/").text and ada.next() is None
    run_in(project, "raters", "Ada", "--admit")
    assert ada.next() == "1"


def test_a_bad_file_of_gold_items_keeps_the_earlier_ones(project, tmp_path):
    add_pairs(project, 1)
    add_gold(project, "checks", [5])
    for row, message in [("a,b,7", "line 2"), ("a,b,", "empty"), ("First of pair 0.,Second of pair 0.,3", "twice")]:
        (tmp_path / "gold.csv").write_text(f"sentence1,sentence2,score\n{row}\n", "utf-8")
        result = run_in(project, "import", "checks", tmp_path / "gold.csv", status=1)
        assert message in result.stderr
    configure(project, "rating", check_every=1)
    given = callers(project, "Ada")[0].rate_all()
    assert len(given) == 2


@pytest.mark.parametrize("name", ["absent.png", "paraloom.sqlite", "../outside.png"])
def test_the_warm_up_must_be_a_picture_or_clip_in_the_project(project, name):
    (project.folder.parent / "outside.png").write_bytes(b"")
    configure(project, "rating", warm_up=name)
    with pytest.raises(ParaloomError, match="warm_up"):
        project.app()
