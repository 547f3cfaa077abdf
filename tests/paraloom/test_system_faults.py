"""A full disk, a folder that may not be written, and too little memory."""

import gzip
import os
import random
import subprocess

import pytest

from support.commands import COMMAND
from support.projects import add_articles, write_jsonl
from support.servers import program
from support.sites import story

pytestmark = pytest.mark.posix


def refusal(project, *arguments, limit=None, prefix=()):
    """The message of a command that fails, with nothing around it."""
    import resource

    done = subprocess.run(
        [*prefix, *COMMAND, *map(str, arguments)],
        cwd=project.folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=limit and (lambda: resource.setrlimit(getattr(resource, limit[0]), (limit[1], limit[1]))),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.mark.parametrize("command", ["import articles more.jsonl", "export articles out.xlsx"])
def test_a_disk_that_takes_no_more(project, command):
    add_articles(project, *("\n".join(story(number)) for number in range(100)))
    write_jsonl(project.folder / "more.jsonl", [{"text": "\n".join(story(number))} for number in range(100, 200)])
    before = project.status(), set(project.folder.iterdir())
    assert "File too large" in refusal(project, *command.split(), limit=("RLIMIT_FSIZE", 50_000))
    assert (project.status(), set(project.folder.iterdir())) == before


def test_a_folder_that_may_not_be_written(project, stack):
    add_articles(project, *story(1))
    project.folder.chmod(0o555)
    stack.callback(project.folder.chmod, 0o755)
    bound_by_rights = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert "Check its permissions" in refusal(project, "pair", prefix=bound_by_rights)


@pytest.mark.parametrize(("megabytes", "message"), [(600, "memory"), (1100, "over 1024 MB")])
def test_a_gzip_that_outgrows_memory(project, megabytes, message):
    megabyte = random.Random(0).randbytes(2**13).hex().encode().ljust(2**20, b"a")  # packs no tighter than is allowed
    (project.folder / "big.csv.gz").write_bytes(gzip.compress(megabyte) * megabytes)
    said = refusal(project, "import", "pairs", "big.csv.gz", limit=("RLIMIT_AS", 500 * 2**20))
    assert "big.csv.gz" in said and message in said
