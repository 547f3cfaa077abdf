"""Real server processes: many raters at once, crashes, backups and the move to PostgreSQL."""

import shutil
import socket
import sqlite3
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import requests

from paraloom import ParaloomError, Project
from paraloom_annotate.web.server import Server, address_of, listen
from paraloom_core import limits
from paraloom_core.settings_file import set_database
from support.commands import KILL, run, run_in, serving
from support.projects import (
    add_articles,
    add_gold,
    add_pairs,
    add_ratings,
    exported,
    numbered_pairs,
    on_both_stores,
    write_jsonl,
)
from support.raters import callers
from support.servers import free_port
from support.sites import crawl, story


def served(project, **options):
    return serving("-C", project.folder, "serve", "--port", 0, **options)


def rate_on(url, invitation, answers, stop=None, pause=0):
    """Note the status of each rating in `answers`, until nothing is left."""
    with requests.Session() as session:
        session.get(f"{url}/r/{invitation.token}").raise_for_status()
        pair = session.get(f"{url}/api/next").json()["pair"]
        while pair and not (stop and stop.wait(pause)):
            answer = session.put(f"{url}/api/ratings/{pair['id']}", json={"score": 3})
            answers.append((pair["id"], invitation.name, answer.status_code))
            pair = answer.json()["pair"]


@contextmanager
def busy_raters(url, invitations, answers, may_fail=(), pause=0):
    """They have begun when this is entered."""
    stop, before = threading.Event(), len(answers)
    with ThreadPoolExecutor(len(invitations)) as threads:
        running = [threads.submit(rate_on, url, invitation, answers, stop, pause) for invitation in invitations]
        try:
            while len(answers) < before + 20 and not any(each.done() for each in running):
                stop.wait(0.01)
            yield
        finally:
            stop.set()
    for each in running:
        with suppress(*may_fail):
            each.result()


def stored(project):
    return {(row["id"], row["annotator"], 200) for row in exported(project, "ratings")}


@pytest.mark.slow
@on_both_stores
def test_raters_who_start_together_on_several_processes_waste_nothing(new_project, stack):
    project, answers = new_project(raters=3), []
    add_pairs(project, 60)
    urls = [stack.enter_context(served(project)) for _ in range(3)]
    with ThreadPoolExecutor(12) as threads:
        list(threads.map(rate_on, urls * 4, project.invite(*"abcdefghijkl"), [answers] * 12))
    assert Counter(answers) == Counter(stored(project))
    assert Counter(id_ for id_, _, _ in answers) == {str(number): 3 for number in range(60)}


@on_both_stores
def test_a_killed_server_loses_nothing_and_logs_nobody_out(project):
    add_pairs(project, 500)
    invitations, answers, browser = project.invite(*"abcdef"), [], requests.Session()
    for round_ in range(2):
        with ExitStack() as server:
            url = server.enter_context(served(project, stop=KILL))
            browser.get(f"{url}/" if round_ else f"{url}/r/{project.invite('g')[0].token}").raise_for_status()
            with busy_raters(url, invitations, answers, may_fail=[requests.RequestException]):
                server.close()
    assert set(answers) <= stored(project)
    assert len(set(answers)) == len(answers) >= 40
    assert len(exported(project, "history")) == project.status().ratings


@on_both_stores
def test_rating_goes_on_beside_other_commands(project, site, tmp_path):
    add_pairs(project, 500)
    site.publish(10)
    answers = []
    with served(project) as url, busy_raters(url, project.invite("Ada", "Bo"), answers, pause=0.05):
        crawl(project, site)
        add_articles(project, *("\n".join(story(number)) for number in range(30)))
        (project.folder / "stopwords.txt").write_text("the")
        project.pair()
        project.select(5, keep_junk=True)
        project.import_pairs(write_jsonl(tmp_path / "more.jsonl", numbered_pairs(2000)))
        before = set(answers)
        run_in(project, "backup", tmp_path / "copy")
    assert set(answers) == stored(project)
    with Project(tmp_path / "copy") as copy:
        assert before <= stored(copy) <= set(answers)
        assert sum(copy.status().raters.values()) + copy.status().ratings_needed == 4 * copy.status().pairs
        assert exported(copy, "sentences") == exported(project, "sentences")
    assert "postgresql://tester" not in (tmp_path / "copy/paraloom.toml").read_text("utf-8")
    result = run_in(project, "backup", tmp_path / "copy", status=1)
    assert "in use" in result.stderr


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_project_moves_whole_and_a_server_left_running_stores_nothing(project, new_database):
    add_articles(project, *(story(number, 1)[0] for number in range(20)))
    project.pair()
    project.select(3, keep_junk=True)
    add_ratings(project, [[1, 2], [3, 4]])
    add_gold(project, "checks", [5])
    (ada,) = callers(project, "Ada")
    ada.put("0", 5)
    tables = ("articles", "sentences", "candidates", "ratings", "history")
    before, url = [exported(project, what) for what in tables], new_database()
    run_in(project, "move", url)
    reply = ada.put("1", 5)
    assert reply.status_code == 503
    with Project(project.folder) as moved:
        assert [exported(moved, what) for what in tables] == before
        ada.client.application = moved.app()
        reply = ada.put("1", 5)
        assert reply.status_code == 200
        add_pairs(moved, 5)
        given = callers(moved, "Bo")[0].rate_all()
        assert len(given) >= 8
    result = run_in(project, "move", url, status=1)
    assert "already" in result.stderr
    set_database(project.folder / "paraloom.toml", "")
    result = run_in(project, "status", status=1)
    assert "moved to PostgreSQL" in result.stderr


@pytest.mark.parametrize("backend", ["sqlite"])
def test_the_setting_alone_switches_only_a_project_with_no_work(new_project, new_database, tmp_path):
    empty, begun, url = new_project(name="empty"), new_project(name="begun"), new_database()
    add_pairs(begun, 1)
    set_database(empty.folder / "paraloom.toml", url)
    run_in(empty, "invite", "Ada")
    with pytest.raises(ParaloomError, match="has changed"):
        empty.raters()  # this one is still open on the file
    set_database(empty.folder / "paraloom.toml", "")
    assert not empty.raters()
    result = run_in(begun, "move", url, status=1)
    assert "in use" in result.stderr
    set_database(begun.folder / "paraloom.toml", new_database())
    result = run("-C", begun.folder, "status", status=1)
    assert "paraloom move" in result.stderr


@pytest.mark.parametrize("backend", ["sqlite"])
@pytest.mark.parametrize("url", ["mysql://u:secret@127.0.0.1/x", "nonsense", "postgresql://u:secret@127.0.0.1:{}/x"])
def test_a_bad_address_moves_nothing(project, url):
    add_pairs(project, 1)
    message = run_in(project, "move", url.format(free_port()), status=1).stderr
    assert "address" in message and "secret" not in message
    assert project.status().pairs == 1


def put_back(how, backup, folder):
    """In another process, as a person would."""
    script = {
        "folder deleted": 'rm -r "$2" && cp -r "$1" "$2"',
        "folder renamed": 'mv "$2" "$2.old" && cp -r "$1" "$2"',
        "store deleted": 'rm "$2/paraloom.sqlite" && cp "$1/paraloom.sqlite" "$2"',
        "store overwritten": 'cp -p "$1/paraloom.sqlite" "$2"',
    }
    subprocess.run(["sh", "-ec", script[how], "sh", backup, folder], check=True)


@pytest.mark.parametrize("backend", ["sqlite"])
@pytest.mark.parametrize("stopped_first", [True, False])
@pytest.mark.parametrize("how", ["folder deleted", "folder renamed", "store deleted", "store overwritten"])
@pytest.mark.posix
def test_no_rating_is_acknowledged_once_a_backup_has_taken_the_stores_place(project, tmp_path, how, stopped_first):
    add_pairs(project, 4)
    (ada,) = callers(project, "Ada")
    ada.put("0", 3)
    project.backup(tmp_path / "copy")
    ada.put("1", 3)
    put_back(how, tmp_path / "copy", project.folder)
    reply = ada.put("2", 3)
    assert reply.status_code == 503
    if stopped_first:
        project.close()
    with Project(project.folder) as restored:
        assert stored(restored) == {("0", "Ada", 200)}
        ada.client.application = restored.app()
        reply = ada.put("2", 3)
        assert reply.status_code == 200
        project.close()
    with Project(project.folder) as restored, closing(sqlite3.connect(project.folder / "paraloom.sqlite")) as file:
        assert stored(restored) == {("0", "Ada", 200), ("2", "Ada", 200)}
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("backend", ["postgresql"])
def test_a_backup_in_place_of_a_project_on_postgresql(project, tmp_path):
    add_pairs(project, 1)
    (ada,) = callers(project, "Ada")
    project.backup(tmp_path / "copy")
    shutil.copytree(tmp_path / "copy", project.folder, dirs_exist_ok=True)
    reply = ada.put("0", 3)
    assert reply.status_code == 503


@pytest.mark.parametrize("backend", ["sqlite"])
def test_idle_and_half_sent_connections_shut_out_no_rater(project, stack):
    add_pairs(project, 3)
    url = stack.enter_context(served(project))
    address = ("127.0.0.1", urlsplit(url).port)
    headers = {"Authorization": f"Bearer {project.invite('Ada')[0].token}"}
    starts = [b"", b"GET / HTTP/1.1\r\nHost: ", b"PUT /api/ratings/0 HTTP/1.1\r\nContent-Length: 999\r\n\r\n{"]
    for pair, start in enumerate(starts):
        with ExitStack() as crowd:
            for _ in range(limits.CONNECTIONS + 20):
                crowd.enter_context(socket.create_connection(address)).sendall(start)
            reply = requests.put(f"{url}/api/ratings/{pair}", json={"score": 3}, headers=headers, timeout=60)
            assert reply.ok
    assert len(stored(project)) == 3

    # Of a rater's idle connection and older requests that trickle on, the requests make room.
    slow = [stack.enter_context(socket.create_connection(address)) for _ in range(limits.CONNECTIONS - 2)]
    rater = stack.enter_context(closing(HTTPConnection(*address, timeout=60)))
    for connection in slow:
        connection.sendall(b"G")
    rater.request("GET", "/api/next", headers=headers)
    rater.getresponse().read()
    for connection in slow:
        connection.sendall(b"E")
    for _ in range(5):
        stack.enter_context(socket.create_connection(address))
    assert requests.get(f"{url}/api/next", headers=headers, timeout=60).ok
    rater.request("GET", "/api/next", headers=headers)
    assert rater.getresponse().status == 200


def test_another_thread_can_stop_the_server(project):
    server = Server(project.app(), listener := listen("127.0.0.1", 0))
    url = address_of(listener)
    running = threading.Thread(target=server.run, daemon=True)
    running.start()
    with requests.Session() as session:  # its connection stays open
        reply = session.get(f"{url}/api/next", timeout=60)
        server.stop()
        running.join(60)
    assert reply.status_code == 401 and not running.is_alive()
    with pytest.raises(requests.ConnectionError):
        requests.get(url, timeout=60)
