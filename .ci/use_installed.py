"""Use an installed Paraloom in the ways that need its data files: migrations, languages, demo and pages."""

import subprocess
import sys
from pathlib import Path

import paraloom

folder = Path(sys.argv[1])
assert Path(paraloom.__file__).is_relative_to(sys.prefix), "this is the checkout, not the installed package"
command = Path(sys.executable).with_name("paraloom")
subprocess.run([command, "demo", folder, "--no-serve"], check=True, stdout=subprocess.DEVNULL)
assert all((folder / name).stat().st_size for name in ("release/corpus.jsonl", "agreement.html"))

with paraloom.Project(folder) as project:
    browser = project.app().test_client()
    for path in (f"/r/{project.invite('check')[0].token}", "/static/rate.js", "/static/style.css"):
        assert browser.get(path).status_code == 200, path
