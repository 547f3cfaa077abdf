"""The commands that take more than their action gives: those that serve, and those with a folder or model to find."""

import os
import subprocess
import sys
import threading
import webbrowser
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click

from paraloom.actions import classify, maintain, rate
from paraloom.actions.declaring import OpenProject
from paraloom.cli.action_commands import PATH, for_file_or_project, given_options, parameters_of, perform
from paraloom.cli.terminal import Terminal
from paraloom_core.remedies import Run

_port = click.option(
    "--port", type=int, metavar="P", help="The port to serve on, or 0 for any. Default: from the settings."
)


@click.command()
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@_port
@click.option("--allow-private", is_flag=True, help="Let the pages crawl sites on this computer or a private network.")
@click.pass_obj
def start(terminal: Terminal, folder: Path, no_browser: bool, port: int | None, allow_private: bool) -> None:
    """Do the whole project in the browser.

    With no project in DIR, the first page makes one. Run it again for a new link, even while the app is running.
    """
    from paraloom.web import starting
    from paraloom.web.tasks import ALLOW_PRIVATE

    def show(link: str, state: str = "Paraloom runs until you press Ctrl-C or close this window.") -> None:
        terminal.say(f"{state} Your pages are at this link. Keep it to yourself.\n\n    {link}\n")
        if not no_browser:  # a browser may not return until it is closed
            threading.Thread(target=webbrowser.open, args=(link,)).start()

    terminal.folder /= folder
    if link := starting.link_to_running_app(terminal.folder):
        unheeded = " To change its options, stop it first." if port is not None or allow_private else ""
        show(link, f"Paraloom is running already.{unheeded}")
        return
    if allow_private:
        os.environ[ALLOW_PRIVATE] = "1"
    # While the owner collects articles, so that the first search for pairs need not wait for the compiler.
    command = [sys.executable, "-P", "-m", "paraloom_align.compiling"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as compiling:
        try:
            starting.start(terminal.folder, port, show)
        finally:
            compiling.terminate()


@click.command()
@click.argument("folder", metavar="[DIR]", type=PATH, default="paraloom-demo")
@click.option("--no-serve", is_flag=True, help="Exit when the corpus is built.")
@click.option("--port", type=int, default=0, help="The port to serve on. Default: any that is free.")
@click.pass_obj
def demo(terminal: Terminal, folder: Path, no_serve: bool, port: int) -> None:
    """Build a small corpus from made-up news, with no network.

    It crawls sites on this computer, adds simulated ratings, and writes the reports and the release. Then it serves
    the last pairs for you to rate.
    """
    from paraloom.demo.build import VISITOR, build_demo, pairs_left
    from paraloom.web import starting
    from paraloom_annotate.web.server import listen

    if not no_serve:
        listen("127.0.0.1", port).close()
    terminal.folder /= folder
    build_demo(terminal.folder, lambda number, step: terminal.say(f"\n{number}. {step}"), terminal.say)
    terminal.say(f"\nThe project is in {terminal.folder}. See agreement.html, benchmark.md and release/ there.")

    def welcome(url: str) -> None:
        if left := pairs_left(terminal.project.workspace):
            (visitor,) = rate.invite(terminal.project, VISITOR, base_url=url)
            terminal.say(f"\nPairs left for you to rate: {left}. Ctrl-C stops the app.\n\n    {visitor.url}\n")
            terminal.say("Afterwards, run the demo again to bring your ratings into those files.\n")
        else:
            terminal.say("\nNo pair is left for you to rate. Ctrl-C stops the app.\n")
        terminal.say(f"The owner's dashboard:\n\n    {rate.owner_link(terminal.project, base_url=url).url}\n")

    if not no_serve:
        starting.serve(terminal.project.workspace, "127.0.0.1", port, welcome)


@click.command(params=parameters_of(maintain.init), help=maintain.init.work.__doc__)
@click.pass_obj
def init(terminal: Terminal, /, folder: Path, as_json: bool, **typed: Any) -> None:
    terminal.folder /= folder
    done = perform(terminal, maintain.init, {**given_options(typed), "folder": terminal.folder})
    terminal.show(replace(done, open_project=terminal.project), as_json)


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets in the local network.",
)
@_port
@click.pass_obj
def serve(terminal: Terminal, host: str, port: int | None) -> None:
    """Run the rating app until Ctrl-C."""
    from paraloom.web import starting

    def announce(url: str) -> None:
        terminal.say(*_addresses(terminal.project, url, port))
        status = maintain.status(terminal.project)
        if status.step.action != "serve":
            terminal.say(status.why, terminal.next_step(status.step))

    starting.serve(terminal.project.workspace, host, port, announce)


def _addresses(project: OpenProject, listening: str, port: int | None) -> list[str]:
    """Say where the app is reached."""
    from paraloom.web.serving import address_for_browser

    public_url = project.workspace.settings.rating.public_url
    local = address_for_browser(listening)
    lines = [f"Serving on {local} until Ctrl-C. Raters open their personal links."]
    if local != listening:
        advice = "" if public_url else " For links that open there, set public_url in paraloom.toml and invite."
        lines.append(f"The app is open to this computer's network too.{advice}")
    if port is not None:
        lines.append("A link that names another port works once you change the port in it to this one.")
    if not sys.stdout.isatty():  # it may be a log, which must hold no token
        return [*lines, "Your dashboard: run paraloom owner"]
    link = rate.owner_link(project, base_url=public_url or local)
    lines.append(f"Your dashboard: {link.url}")
    if public_url:
        lines.append(f"On this computer it is also at: {local}/r/{link.token}")
    return lines


@click.command(params=parameters_of(classify.train, classify.file_train), help=classify.train.work.__doc__)
@click.pass_obj
def train(terminal: Terminal, /, as_json: bool, **typed: Any) -> None:
    given = given_options(typed)
    chosen = for_file_or_project(classify.train, classify.file_train, given)
    done = perform(terminal, chosen, {"model": terminal.folder / classify.MODEL_FILE, **given})
    named = {"model": given["model"]} if "model" in given else {}
    asking = Run("predict", '"One sentence."', '"Another sentence."', **named)
    terminal.show(done, as_json, [terminal.next_step(asking)])


@click.command(
    params=[click.Argument(["given"], nargs=-1, metavar="FILE | SENTENCE1 SENTENCE2"), *parameters_of(classify.predict)]
)
@click.option("--output", type=PATH, metavar="FILE", help="Write the answers as .csv, .tsv, .xlsx, .jsonl or .json.")
@click.pass_obj
def predict(terminal: Terminal, /, given: tuple[str, ...], output: Path | None, as_json: bool, **typed: Any) -> None:
    """Ask a saved classifier about two sentences, or about a FILE of pairs."""
    from paraloom_core.tables.writing import write_table
    from paraloom_identify.models.predictions import Prediction

    if len(given) not in (1, 2):
        raise click.UsageError("Give a file of pairs, or two sentences, each in quotation marks.")
    if len(given) == 2 and all(map(os.path.isfile, given)):
        raise click.UsageError("These are two files. Give one file of pairs, and name the model with --model.")
    file = Path(given[0]) if len(given) == 1 else None
    if typed["columns"] and not file:
        raise click.UsageError("--column goes with FILE.")
    if file and output and file.resolve() == output.resolve():
        raise click.UsageError("--output would replace the file of pairs. Give it another name.")
    options = {"pairs": file or [given], "model": terminal.folder / classify.MODEL_FILE, **given_options(typed)}
    done = perform(terminal, classify.predict, options)
    if not output:
        terminal.show(done, as_json)
        return
    rows = write_table(output, [field.name for field in fields(Prediction)], map(vars, done.result))
    if as_json:
        terminal.say_as_json({"file": output, "rows": rows})
    else:
        terminal.say(f"{classify.answers_counted(done.result)} Wrote the answers to {output}.")
