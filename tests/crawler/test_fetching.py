"""Polite and bounded downloads, against servers on loopback."""

import gzip
import json
import socket
import ssl
import subprocess
import sys
import time
import zlib
from email.utils import formatdate
from itertools import pairwise

import pytest

from paraloom_core import limits
from paraloom_crawler.fetch import downloads
from paraloom_crawler.fetch.downloads import parse_robots
from support.projects import configure, exported
from support.sites import CODINGS, Reply, crawl, links, page, story


def redirect(target, status=302):
    return Reply(status=status, headers={"Location": target})


def in_turn(*replies):
    """The last reply stays."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def endless(head, pieces, pause=0.0):
    def reply(handler):
        handler.wfile.write(head)
        for piece in pieces:
            handler.wfile.write(piece)
            time.sleep(pause)

    return reply


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.requests)]


@pytest.mark.parametrize(
    ("rules", "allowed", "forbidden"),
    [
        ("\ufeffUser-agent: *\nDisallow: /private", "/news", "/private/1"),
        ("User-agent: *\nDisallow: /\nAllow: /news", "/news/1", "/sport"),
        ("User-agent: *\nDisallow: /*.pdf$\nDisallow: /*?print", "/a.pdf.html", "/a/b?print=1"),
        ("User-agent: Para\nDisallow: /\n\nUser-agent: *\nDisallow: /x", "/news", "/x"),
        ("User-agent: ParaloomX\nAllow: /x\n\nUser-agent: *\nDisallow: /x", "/news", "/x"),
        ("User-agent: *\nDisallow: /\n\nUser-agent: PARALOOM/2\nDisallow: /x", "/news", "/x"),
        ("User-agent: a\nUser-agent: paraloom\nDisallow: /x\n\nUser-agent: paraloom\nDisallow: /y", "/news", "/y"),
        ("User-agent: *\rDisallow: /g%C3%BCndem # old\r", "/gundem", "/gündem/1"),
        ("User-agent: *\nDisallow: /a\nAllow: /a\nDisallow: /a/b", "/a", "/a/b"),
    ],
)
def test_robots_rules(rules, allowed, forbidden):
    robots = parse_robots(rules.encode())
    assert robots.allows(f"http://news.example{allowed}")
    assert not robots.allows(f"http://news.example{forbidden}")


def test_published_robots_files(shared):
    found = {file.stem: parse_robots(file.read_bytes()) for file in (shared / "web/robots").iterdir()}
    assert found["www.theguardian.com"].allows("https://www.theguardian.com/world/2020/jan/01/a-story")
    assert not found["www.theguardian.com"].allows("https://www.theguardian.com/search?q=a")
    assert len(found["edition.cnn.com"].sitemaps) == 6


@pytest.mark.parametrize(("status", "stored"), [(204, 2), (404, 2), (403, 2), (500, 0), (503, 0)])
def test_an_absent_robots_file_allows_and_a_failing_one_forbids(project, site, status, stored):
    site.publish(2)
    site.routes["/robots.txt"] = Reply(status=status)
    report = crawl(project, site)
    assert report.stored == stored
    assert ("/" in site.paths) == bool(stored)


def test_no_answer_for_robots_forbids(project, site):
    site.publish(2)
    site.routes["/robots.txt"] = lambda _: None
    report = crawl(project, site)
    assert set(site.paths) == {"/robots.txt"}
    assert "robots.txt could not be read" in next(iter(report.failed))


def test_robots_and_scope_hold_at_every_hop(project, site, new_site):
    other = new_site()
    other.publish(1)
    first, second, third = site.publish(3)
    site.routes |= {
        "/robots.txt": redirect("/rules.txt", 301),
        "/rules.txt": "User-agent: *\nDisallow: /private",
        first: redirect("/hop"),
        "/hop": redirect("/private/1"),
        second: redirect(f"{other.url}/news/1000"),
        third: redirect("/moved/1"),
        "/moved/1": page("Moved"),
    }
    report = crawl(project, site)
    assert report.skipped == {"disallowed by robots.txt": 1, f"outside the listed sites ({other.name})": 1}
    assert "/private/1" not in site.paths
    assert not other.requests
    assert [article["url"] for article in exported(project, "articles")] == [f"{site.url}/moved/1"]


def test_no_listing_leads_outside(project, site, new_site):
    other = new_site()
    disguised = f"http://{site.name}@{other.name}/news/1003"
    site.routes = {
        "/robots.txt": f"Sitemap: {other.url}/map.xml\nSitemap: {site.url}/map.xml",
        "/map.xml": f"<urlset><url><loc>{other.url}/news/1000</loc></url><url><loc>file:///news/1</loc></url></urlset>",
        "/": links(
            f"{other.url}/news/1001",
            disguised,
            head=f'<link rel="alternate" type="application/rss+xml" href="{other.url}/feed">',
        ),
    }
    report = crawl(project, site)
    assert "another host" in report.hint
    assert not other.requests


def test_a_subdomain_that_is_private_is_not_reached(project, new_site, monkeypatch):
    site = new_site(host="localhost")
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **options: look_up("127.0.0.1", *rest, **options))
    site.publish(1)
    site.routes["/"] = links(f"http://intranet.{site.name}/news/1001", "/news/1000")
    report = crawl(project, site)
    assert (report.stored, report.skipped) == (1, {"leads to a private address": 1})
    assert {request.headers["Host"] for request in site.requests} == {site.name}


def test_redirects_that_are_odd_or_endless(project, site):
    odd, loop, empty = site.publish(3)
    site.routes |= {
        odd: redirect("/g\xfcndem/1"),
        "/g%FCndem/1": page("Odd"),
        loop: redirect(loop),
        empty: redirect(""),
    }
    report = crawl(project, site)
    assert (report.stored, report.failed) == (1, {"too many redirects": 1, "broken redirect": 1})


@pytest.mark.parametrize("head", [b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 200 OK\r\nX-Slow: "])
def test_a_dripping_server_meets_the_deadline(project, site, head):
    configure(project, "crawl", timeout=1)
    slow, _ = site.publish(2)
    site.routes[slow] = endless(head, iter(lambda: b"x", None), pause=0.05)
    report = crawl(project, site)
    assert (report.stored, report.failed) == (1, {"too slow": 1})


def test_the_size_cap_holds_after_decompression(project, site):
    packer, block = zlib.compressobj(wbits=31), b" " * limits.MIB
    packed = iter(lambda: packer.compress(block) + packer.flush(zlib.Z_SYNC_FLUSH), None)
    plain, encoded, file, fine = site.publish(4)
    site.routes |= {
        plain: endless(b"HTTP/1.1 200 OK\r\n\r\n", iter(lambda: block, None)),
        encoded: endless(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n", packed),
        file: gzip.compress(block * 11),
        fine: Reply(gzip.compress(page("Packed").encode()), headers={"Content-Encoding": "gzip"}),
    }
    report = crawl(project, site)
    assert (report.stored, report.failed) == (1, {"too large": 3})


def test_half_a_page_is_not_stored(project, site):
    (path,) = site.publish(1)
    site.routes[path] = endless(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n", [page("Half").encode()])
    report = crawl(project, site)
    assert (report.stored, report.failed) == (0, {"broken answer": 1})


@pytest.mark.parametrize(("delay", "rules"), [(0.3, ""), (0, "User-agent: *\nCrawl-delay: 0.3")])
def test_requests_keep_their_distance(project, site, delay, rules):
    site.publish(2)
    site.routes["/robots.txt"] = rules
    report = crawl(project, site, delay=delay)
    assert report.stored == 2
    assert sum(gaps(site)) > 0.28 * len(gaps(site))


@pytest.mark.parametrize(("status", "when"), [(429, lambda: "1"), (503, lambda: formatdate(time.time() + 2.2))])
def test_retry_after_is_waited_for(project, site, status, when):
    (path,) = site.publish(1)
    story = site.routes[path]
    site.routes[path] = lambda _: (
        story if site.paths.count(path) > 1 else Reply(status=status, headers={"Retry-After": when()})
    )
    report = crawl(project, site)
    assert report.stored == 1
    assert gaps(site)[-1] >= 1


def test_a_long_pause_ends_the_visit_and_holds_for_the_next_run(project, site):
    first, *_ = site.publish(3)
    site.routes[first] = Reply(status=429, headers={"Retry-After": "3600"})
    report = crawl(project, site)
    assert report.failed == {"it asks for a pause of 60 minutes": 1}
    assert site.paths[-1] == first
    site.requests.clear()
    report = crawl(project, site)
    assert "pause" in next(iter(report.failed))
    assert not site.requests


def test_retries_are_bounded_and_a_failure_is_tried_on_later_days(project, site, monkeypatch):
    monkeypatch.setattr(downloads, "_SHORTEST_BACK_OFF", 0)
    broken, flaky = site.publish(2)
    site.routes |= {broken: Reply(status=500), flaky: in_turn(Reply(status=404), page("Back"))}
    reports = [crawl(project, site) for _ in range(4)]
    assert [report.stored for report in reports] == [0, 1, 0, 0]
    assert site.paths.count(broken) == (1 + limits.RETRIES) * limits.FAILED_RUNS_PER_PAGE


def test_a_failing_site_is_left_alone(project, site):
    paths = site.publish(20)
    site.routes |= dict.fromkeys(paths, Reply(status=503, headers={"Retry-After": "0"}))
    report = crawl(project, site)
    assert "try again later" in report.hint
    assert len(set(site.paths) & set(paths)) == limits.FAILURES_IN_A_ROW


def test_a_stuck_site_holds_up_no_other(project, site, new_site):
    stuck, last = new_site(), site.publish(5)[-1]
    stuck.publish(1)

    def once_the_other_is_done(_):
        while last not in site.paths:
            time.sleep(0.01)
        return ""

    stuck.routes["/robots.txt"] = once_the_other_is_done
    crawled = project.crawl(stuck.url, site.url, delay=0)
    assert [report.stored for report in crawled.sites] == [1, 5]


def test_the_user_agent_is_honest(project, site):
    site.publish(1)
    crawled = project.crawl(site.url, delay=0)
    assert "contact" in crawled.notes[0]
    configure(project, "crawl", contact="ş@lab.example\r\nX-Evil: 1")
    crawled = project.crawl(delay=0)
    assert not crawled.notes
    assert site.requests[-1].headers["User-Agent"].startswith("Paraloom/")
    assert "@lab.example" in site.requests[-1].headers["User-Agent"]
    assert "X-Evil" not in site.requests[-1].headers


def test_an_unchanged_listing_is_not_sent_again_yet_its_links_are_used(project, site):
    site.publish(3)
    home, stamps = site.routes["/"], {"ETag": '"v1"', "Last-Modified": formatdate(0, usegmt=True)}
    site.routes["/"] = lambda handler: (
        Reply(status=304) if handler.headers["If-None-Match"] == '"v1"' else Reply(home, headers=stamps)
    )
    reports = [crawl(project, site, max_pages=2) for _ in range(3)]
    assert [report.stored for report in reports] == [2, 1, 0]
    asked = [request.headers.get("If-Modified-Since") for request in site.requests if request.path == "/"]
    assert asked == [None, stamps["Last-Modified"], stamps["Last-Modified"]]


@pytest.mark.parametrize(("coding", "pack"), CODINGS.items())
def test_a_page_is_unpacked_within_the_size_cap(project, site, coding, pack):
    fine, huge = site.publish(2)
    site.routes |= {
        fine: Reply(pack(page("Packed").encode()), headers={"Content-Encoding": coding}),
        huge: Reply(pack(b" " * (limits.PAGE_BYTES + 1)), headers={"Content-Encoding": coding}),
    }
    report = crawl(project, site)
    assert report.failed == {"too large": 1}
    assert [article["title"] for article in exported(project, "articles")] == ["Packed"]


def test_what_cannot_be_unpacked_is_not_stored(project, site):
    unknown, damaged, undeclared, mislabelled = site.publish(4)
    packed = CODINGS["br"](page("Packed", story(1, 30)).encode())
    site.routes |= {
        unknown: Reply(packed, headers={"Content-Encoding": "dcb"}),
        damaged: Reply(packed, headers={"Content-Encoding": "zstd", "Retry-After": "0"}),
        undeclared: packed,
        mislabelled: Reply(page("Plain"), headers={"Content-Encoding": "UTF-8"}),
    }
    report = crawl(project, site)
    assert (report.failed, report.skipped) == ({"unreadable content coding": 2}, {"not a web page": 1})
    assert [article["title"] for article in exported(project, "articles")] == ["Plain"]


def test_robots_rules_on_another_host_hold_for_the_site(project, site, new_site):
    other = new_site()
    allowed, forbidden = site.publish(2)
    site.routes["/robots.txt"] = redirect(f"{other.url}/hop", 301)
    other.routes = {"/hop": redirect("/rules"), "/rules": f"User-agent: *\nDisallow: {forbidden}"}
    report = crawl(project, site)
    assert (report.stored, report.skipped) == (1, {"disallowed by robots.txt": 1})
    assert allowed in site.paths
    assert other.paths == ["/hop", "/rules"]


def test_a_robots_file_cannot_lead_to_a_private_address(project, site, new_site):
    private = new_site(host="localhost")
    site.publish(1)
    site.routes["/robots.txt"] = redirect(f"{private.url}/robots.txt")
    report = crawl(project, site)
    assert report.failed == {"robots.txt could not be read (it leads to a private address)": 1}
    assert (site.paths, private.paths) == (["/robots.txt"], [])


@pytest.mark.posix
def test_a_certificate_is_good_if_the_system_trusts_it(project, new_site, tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=Test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    site = new_site()
    site.socket = context.wrap_socket(site.socket, server_side=True)
    site.publish(1)

    def visit(host):
        (report,) = project.crawl(f"https://{host}:{site.server_port}/", delay=0).sites
        return report.stored or next(iter(report.failed))

    untrusted = visit("127.0.0.1")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))  # where OpenSSL looks for the system's
    misnamed, trusted = visit("localhost"), visit("127.0.0.1")
    assert "bad certificate" in untrusted
    assert "bad certificate" in misnamed
    assert trusted == 1


@pytest.mark.posix
def test_300_sites_need_under_256_open_files(project, site):
    """One server stands for all, under names that the command resolves to it."""
    script = """if True:
        import resource, socket
        from paraloom.cli import main
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        look_up = socket.getaddrinfo
        socket.getaddrinfo = lambda _, *rest, **options: look_up("127.0.0.1", *rest, **options)
        main()
    """
    site.socket.listen(300)
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /"
    urls = [f"http://localhost{number}.test:{site.server_port}/" for number in range(300)]
    command = [sys.executable, "-c", script, "-C", project.folder, "crawl", *urls, "--delay", "0", "--json"]
    done = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert [report["skipped"] for report in done["sites"]] == [{"disallowed by robots.txt": 1}] * 300
