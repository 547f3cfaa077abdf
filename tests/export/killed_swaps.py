"""Publish small files into copies of a release, and kill each swap one step later than the last.

python killed_swaps.py RELEASE FILES COPIES. FILES is a folder of the new files; a fork spares each run the imports.
"""

import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

from paraloom_export.publishing import drafting


def publish(files, release):
    with drafting(release) as draft:
        shutil.copytree(files, draft.new, copy_function=lambda old, new: Path(new).write_bytes(Path(old).read_bytes()))
        draft.prepare()
        draft.publish()


def kill_at(step):
    steps = count()

    def watch(event, arguments):
        if event in ("os.rename", "os.remove", "shutil.copyfile") and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


if __name__ == "__main__":
    original, files, copies = map(Path, sys.argv[1:])
    for step in count():
        copy = shutil.copytree(original, copies / f"step-{step:03}")
        if not os.fork():
            kill_at(step)
            publish(files, copy)
            os._exit(0)
        _, status = os.wait()
        if not os.WIFSIGNALED(status):
            break
