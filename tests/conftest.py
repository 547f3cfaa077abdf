import inspect
import os
import re
import shutil
import signal
import sys
import tarfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from paraloom import Project
from paraloom_core.store.database import Store
from paraloom_core.workspace import STORE_FILE
from support.caches import share_between_apps, share_between_stores
from support.jobs import jobs_here, no_jobs  # noqa: F401
from support.servers import postgresql
from support.sites import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# How the text of a test shows that it deals with files, processes, dates or the store.
OF_THE_SYSTEM = re.compile(
    r"tmp_path|\.folder|subprocess|serv(ing|ed)\(|started\(|Job|(\b|_)(date|dates|datetime|stores?|Store|jobs?)(\b|_)"
)
# These stages reach files only through core. Under Wine, the demo and the compared release run them.
COMPUTING = ("align", "agreement", "identify")


def pytest_addoption(parser):
    parser.addoption("--backend", choices=["sqlite", "postgresql"], default="sqlite", help="the store of test projects")


def pytest_configure():
    share_between_apps()
    share_between_stores()
    # A background job ignores Ctrl-C, and so would the servers that the tests stop with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)


source_of = cache(inspect.getsource)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    elsewhere = "posix" if sys.platform == "win32" else "windows"
    items[:] = [item for item in items if not item.get_closest_marker(elsewhere)]
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if {"browser", "new_database"} & set(item.fixturenames) or parameters.get("backend") == "postgresql":
            item.add_marker(pytest.mark.slow)
        is_of_the_system = item.path.parent.name not in COMPUTING and OF_THE_SYSTEM.search(source_of(item.function))
        if item.get_closest_marker("windows") or is_of_the_system:
            item.add_marker(pytest.mark.system)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the test data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def nltk_data(shared, tmp_path_factory):
    import nltk

    folder = tmp_path_factory.getbasetemp() / "nltk_data"
    if not folder.is_dir():
        with tarfile.open(shared / "nltk_data.tar.xz") as archive:
            archive.extractall(folder.parent, filter="data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nltk.data, "path", [str(folder)])
        yield


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def backend(request):
    """Tests of the store and of assignment override this with both."""
    return request.config.getoption("--backend")


@pytest.fixture(scope="session")
def new_database():
    with postgresql() as make:
        yield make


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """Running the migrations for each test would take minutes in all."""
    Store.create(file := tmp_path_factory.mktemp("empty") / STORE_FILE)
    return file


@pytest.fixture
def new_project(tmp_path, stack, backend, request, empty_store):
    def make(language="en", name="project", **options):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
        shutil.copy(empty_store, tmp_path / name)
        project = stack.enter_context(Project.init(tmp_path / name, language, **options))
        if backend == "postgresql":
            project.move(request.getfixturevalue("new_database")())
        return project

    return make


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture
def new_site(stack):
    return lambda **options: stack.enter_context(Site(**options))


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def open_link(browser, project, stack):
    from support.visits import Visits

    yield (visits := Visits(browser, project, stack))
    assert not visits.errors
