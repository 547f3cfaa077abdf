"""Use an installed Paraloom in the ways that need its data files and its libraries."""

import importlib
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

import paraloom

folder = Path(sys.argv[1])
assert Path(paraloom.__file__).is_relative_to(sys.prefix), "this is the checkout, not the installed package"
# Under Wine, the wheel was unpacked from Linux, which made no paraloom.exe.
command = [sys.executable, "-I", "-m", "paraloom"] if os.name == "nt" else [Path(sys.executable).with_name("paraloom")]
subprocess.run([*command, "demo", folder, "--no-serve"], check=True, stdout=subprocess.DEVNULL)
assert all((folder / name).stat().st_size for name in ("release/corpus.jsonl", "agreement.html"))

for package in Path(paraloom.__file__).parents[1].glob("paraloom*/__init__.py"):
    for module in pkgutil.walk_packages([str(package.parent)], f"{package.parent.name}."):
        if module.name != "paraloom.__main__":
            importlib.import_module(module.name)

with paraloom.Project(folder) as project:
    browser = project.app().test_client()
    for path in (f"/r/{project.invite('check')[0].token}", "/static/rate.js", "/static/style.css"):
        assert browser.get(path).status_code == 200, path

    for name in ("ratings.xlsx", "ratings.parquet"):
        written = project.export("ratings", folder / name)
        assert paraloom.agreement(folder / name).ratings == written, name

    project.pair(rules="wide")
    project.train()
    assert len(paraloom.predict([("The bridge is shut.", "They closed the bridge.")], folder / "model.paraloom")) == 1
