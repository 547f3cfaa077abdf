"""Commands of the rating campaign."""

import click

from paraloom.cli.terminal import Terminal, json_option


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--base-url", metavar="URL", help="Where raters reach the app. Default: from paraloom.toml.")
@json_option
@click.pass_obj
def invite(terminal: Terminal, names: tuple[str, ...], base_url: str | None, as_json: bool) -> None:
    """Make a personal link for each rater.

    Inviting someone again gives another link to the same work.
    """
    invitations = terminal.project.invite(*names, base_url=base_url)
    lines = [f"{invitation.name}: {invitation.url}" for invitation in invitations]
    if "//127.0.0.1" in invitations[0].url:
        lines.append(
            "These links open on this computer only. For phones, set public_url in paraloom.toml and invite again."
        )
    terminal.show(invitations, as_json, [*lines], then_next=True)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets in the local network.")
@click.option("--port", type=int, metavar="P", help="Default: from paraloom.toml. 0 takes any that is free.")
@click.pass_obj
def serve(terminal: Terminal, host: str, port: int | None) -> None:
    """Run the rating app until Ctrl-C."""

    def announce(url: str) -> None:
        terminal.say(f"Serving on {url} until Ctrl-C. Raters open their personal links.")
        if port is not None:
            terminal.say("A link that names another port works once you change the port in it to this one.")
        status = terminal.project.status()
        if not status.next.endswith("serve"):
            terminal.say(status.why, terminal.next_step(status.next))

    terminal.project.serve(host=host, port=port, on_ready=announce)
