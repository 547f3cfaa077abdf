"""The command line. Nearly every command is made from an action."""

import io
import sys
from pathlib import Path

import click

from paraloom.actions import classify, collect, maintain, pair, rate, results
from paraloom.actions.declaring import fewer_collections
from paraloom.actions.import_kinds import IMPORT_KINDS
from paraloom.cli import own_commands
from paraloom.cli.action_commands import AnyAction, command_for
from paraloom.cli.terminal import Terminal, printable
from paraloom_core import __version__
from paraloom_core.errors import RESUME, ParaloomError, system_faults
from paraloom_export.formats import STAGE_TABLES


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        try:
            with system_faults():
                return super().invoke(ctx)
        except ParaloomError as error:
            raise click.ClickException(printable(str(error))) from None
        except KeyboardInterrupt:
            click.echo(f"\nStopped. {RESUME}", err=True)
            ctx.exit(130)


def _commands(*actions: AnyAction) -> list[click.Command]:
    return [command_for(action) for action in actions]


_import = click.Group(
    "import",
    _commands(*(kind.action for kind in IMPORT_KINDS.values())),
    help="Start from articles, versions of a text, pairs or ratings that you have.",
)
_export = click.Group(
    "export",
    [
        *_commands(results.export_corpus, rate.export_workbook, rate.export_payments, rate.export_consents),
        *(command_for(results.export_table, name=table, fixed={"what": table}) for table in STAGE_TABLES),
    ],
    help="Write the corpus, or the table of any stage.",
)
_COMMANDS = [
    own_commands.start,
    own_commands.demo,
    own_commands.init,
    *_commands(maintain.status, collect.crawl, collect.sites, collect.preview, collect.reextract),
    _import,
    *_commands(collect.remove, pair.pair, pair.explain, pair.select, pair.rewrite, rate.invite, rate.sign_up),
    own_commands.serve,
    *_commands(rate.owner_link, rate.change_raters, rate.payments, rate.erase, rate.translate),
    command_for(results.agreement, results.file_agreement),
    command_for(results.mine),
    _export,
    command_for(results.rebuild),
    command_for(classify.benchmark, classify.file_benchmark),
    own_commands.train,
    own_commands.predict,
    *_commands(maintain.backup, maintain.restore, maintain.move),
]


@click.group(
    cls=_InOrderOfUse,
    commands=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "-C",
    "folder",
    type=click.Path(path_type=Path),
    default=".",
    metavar="PROJECT",
    help="The project's folder, if it is not the current one.",
)
@click.version_option(__version__, prog_name="paraloom")
@click.pass_context
def paraloom(context: click.Context, folder: Path) -> None:
    """Build a paraphrase corpus for any language.

    `paraloom start` does it all in the browser. In a project, `paraloom status` says what to run next.
    """
    context.obj = context.with_resource(Terminal(folder))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # a Windows pipe would not take every script
    with fewer_collections():  # as in every action, but also while libraries load and the app serves
        paraloom(prog_name="paraloom")
