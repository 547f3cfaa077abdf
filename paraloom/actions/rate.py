"""The raters: inviting and changing them, their workbooks, and a study's sign-up, payments and erasure."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from paraloom.actions.declaring import (
    Done,
    OpenProject,
    Option,
    OptionError,
    Values,
    action,
    argument,
    as_status_advises,
    file_and_rows,
)
from paraloom_core.errors import quoted
from paraloom_core.files import AnyPath
from paraloom_core.remedies import Add, Message, Run, Set
from paraloom_core.reports.parts import Grid, Report

if TYPE_CHECKING:
    from paraloom_annotate.raters.invitations import Invitation
    from paraloom_annotate.raters.roster import RaterReport
    from paraloom_annotate.study.erasure import ErasedPerson, Erasure
    from paraloom_annotate.study.payments import Payment
    from paraloom_annotate.study.sign_up import SignUp

_BASE_URL = Option("Where the app is reached. Default: from the settings.", str, metavar="URL")
_NO_RATERS = Message("There are no raters yet. ", Run("invite", "NAME..."))


def _invitations_summary(done: Done[list[Invitation]]) -> Report:
    invitations = done.result
    report: Report = [f"{invitation.name}: {invitation.url}" for invitation in invitations]
    for invitation in invitations:
        if invitation.excluded:
            excluded = (
                f"{quoted(invitation.name)} is excluded, so this link gives no pairs. If this is another person, "
                "invite them by another name. To count this rater again, "
            )
            report.append(Message(excluded, Run("raters", "NAME", include=True)))
        elif invitation.known:
            report.append(f"{quoted(invitation.name)} is a rater already. This is one more link to the same work.")
    if invitations[0].is_local:
        local = "These links open on this computer only. For phones, "
        report.append(Message(local, Set("rating.public_url"), " and invite again."))
    return report


@action(
    "invite",
    _invitations_summary,
    {"names": argument("NAME...", list[str]), "base_url": _BASE_URL},
    next_step=as_status_advises,
)
def invite(project: OpenProject, *names: str, base_url: str | None = None) -> list[Invitation]:
    """Make a personal link for each rater.

    Inviting someone again gives another link to the same work.
    """
    from paraloom_annotate.raters.invitations import invite
    from paraloom_annotate.raters.local_network import shared_address

    rating = project.workspace.settings.rating
    address = base_url or shared_address(rating, rating.port) or rating.address
    return invite(project.workspace.store, names, address, rating.panels)


@action(
    "owner",
    lambda done: [done.result.url, "It works while paraloom serve is running."],
    {"base_url": _BASE_URL, "revoke_earlier": Option("Stop all earlier links to the dashboard.", flag="revoke")},
)
def owner_link(project: OpenProject, *, base_url: str | None = None, revoke_earlier: bool = False) -> Invitation:
    """Make a link to the owner's dashboard. Keep it to yourself."""
    from paraloom_annotate.raters.invitations import invite_owner

    workspace = project.workspace
    return invite_owner(workspace.store, base_url or workspace.settings.rating.address, revoke_earlier)


def raters(project: OpenProject) -> list[RaterReport]:
    """Give each rater's count, pace, bias and check results."""
    from paraloom_annotate.raters.roster import rater_reports

    with project.workspace.store.reading() as connection:
        return rater_reports(connection, project.workspace.settings.rating)


def _raters_summary(done: Done[None]) -> Report:
    rows = [
        [
            rater.name,
            f"{rater.ratings:,}",
            "" if rater.seconds is None else f"{rater.seconds:g}",
            "" if rater.bias is None else f"{rater.bias:+.2f}",
            *(_right_of(each.right, each.asked) for each in (rater.practice, rater.checks, rater.repeats)),
            _remarks(rater),
        ]
        for rater in raters(done.project)
    ]
    header = ["Rater", "Ratings", "Seconds", "Bias", "Practice", "Checks", "Repeats", ""]
    legend = "Seconds: the median for a pair. Bias: against the others' mean. The rest: how many were right."
    return [Grid(header, rows, figures=(1, 2, 3, 4, 5, 6)), legend] if rows else [_NO_RATERS]


def _right_of(right: int, asked: int) -> str:
    return f"{right}/{asked}" if asked else ""


def _remarks(rater: RaterReport) -> str:
    remarks = [rater.stopped] if rater.stopped else []
    if rater.excluded:
        remarks.append("excluded")
    if not rater.has_link:
        remarks.append("no link")
    if rater.panel:
        remarks.append(f"panel {rater.panel}")
    if rater.cap:
        remarks.append(f"cap {rater.cap}")
    if rater.not_counted:
        remarks.append(f"{rater.not_counted:,} not counted")
    return ", ".join(remarks)


def _check_changes(options: Values) -> None:
    has_values = any(options[name] is not None for name in ("excluded", "cap", "panel", "rename", "paused"))
    if not options["names"] and (has_values or options["revoke"] or options["admit"]):
        raise OptionError("Name the raters to change.")


@action(
    "raters",
    _raters_summary,
    {
        "names": argument("[NAME]...", list[str]),
        "revoke": Option("Stop their links. Their ratings still count."),
        "excluded": Option("Stop counting their ratings, or count them again.", flag="exclude/include"),
        "admit": Option("Let them rate without passing the practice."),
        "cap": Option("The most pairs that each of them rates. 0: no cap.", int, "Cap"),
        "panel": Option("Move them to this panel.", int, "Panel"),
        "rename": Option(
            "Give one rater a new name. Their links and ratings stay theirs.", str, "New name", metavar="NEW"
        ),
        "paused": Option("Give them no more pairs for now, or let them go on.", flag="pause/resume"),
    },
    check=_check_changes,
    json=lambda done: raters(done.project),
)
def change_raters(
    project: OpenProject,
    *names: str,
    revoke: bool = False,
    excluded: bool | None = None,
    admit: bool = False,
    cap: int | None = None,
    panel: int | None = None,
    rename: str | None = None,
    paused: bool | None = None,
) -> None:
    """Change the raters who are named. The command then shows how each rater is doing."""
    from paraloom_annotate.raters.roster import change_raters

    with project.workspace.store.writing() as connection:
        change_raters(
            connection,
            names,
            project.workspace.settings.rating,
            revoke=revoke,
            excluded=excluded,
            admit=admit,
            cap=cap,
            panel=panel,
            rename=rename,
            paused=paused,
        )


def _workbook_summary(done: Done[int]) -> Report:
    rater, days = done.options["rater"], done.options["days"]
    return [
        f"Pairs in the workbook: {done.result:,}. They are kept for {rater} for {days:g} days.",
        Message("When it comes back, ", Run("import ratings", "FILE")),
    ]


@action(
    "export workbook",
    _workbook_summary,
    {
        "rater": argument("RATER", label="Rater"),
        "file": argument("FILE.xlsx", Path, is_output=True),
        "count": Option("At most this many. Default: all that need the rater.", int, "Pairs"),
        "days": Option("How long the pairs are kept for them.", float, "Days"),
    },
    json=file_and_rows,
)
def export_workbook(
    project: OpenProject, rater: str, file: AnyPath, *, count: int | None = None, days: float = 14
) -> int:
    """Write pairs for a rater to fill in with no connection."""
    from paraloom_annotate.assignment.rater_workbooks import export_workbook

    return export_workbook(project.workspace, rater, Path(file), count, days)


@action(
    "translate",
    lambda done: [f"Translate the lines of {done.result}, and start paraloom serve again."],
    {"language": argument("TAG")},
    json=lambda done: {"file": done.result},
)
def translate(project: OpenProject, language: str) -> Path:
    """Write the words of the raters' pages to a file in the project, to be translated."""
    from paraloom_annotate.raters.wording import start_translation

    return start_translation(project.workspace.translations_folder, language)


def sign_up_standing(link: SignUp) -> str:
    state = "closed" if not link.is_open else "full" if link.joined >= link.limit else "open"
    cap = f"Pairs for each: {link.cap:,}." if link.cap else "There is no cap."
    return f"Sign-up is {state}. Joined: {link.joined:,} of {link.limit:,}. {cap}"


@action(
    "signup",
    lambda done: [done.result.url, sign_up_standing(done.result), *done.result.notes],
    {
        "limit": Option("How many people may join in all. Needed the first time.", int, "Places"),
        "cap": Option("The pairs that each newcomer rates. Default: the project's cap.", int, "Cap"),
        "is_open": Option("Let people join, or not. Those who have joined go on.", flag="open/close"),
        "new_link": Option("Make another link, and stop the present one."),
        "base_url": _BASE_URL,
    },
)
def sign_up(
    project: OpenProject,
    *,
    limit: int | None = None,
    cap: int | None = None,
    is_open: bool | None = None,
    new_link: bool = False,
    base_url: str | None = None,
) -> SignUp:
    """Show the link that makes a new rater of each visitor, after any change."""
    from paraloom_annotate.study.sign_up import change_sign_up

    workspace = project.workspace
    return change_sign_up(workspace, base_url or workspace.settings.rating.address, limit, cap, is_open, new_link)


PAYMENT_LEGEND = (
    "Ratings: all that they gave, counted or not. Minutes: the time on each answer, up to two minutes. "
    "Checks and practice: right of answered."
)


def _standing_of(payment: Payment) -> str:
    standing = payment.status
    if payment.completion not in (None, payment.status):
        standing = f"{payment.completion}, then {payment.status}"
    return f"{standing}, excluded" if payment.excluded and payment.status != "to erase" else standing


def payment_grid(payments: Sequence[Payment]) -> Grid:
    any_rewrites = any(each.rewrites for each in payments)
    rows = [
        [
            each.rater,
            each.participant_id or "",
            _standing_of(each),
            f"{each.ratings:,}",
            *([f"{each.rewrites:,}"] if any_rewrites else []),
            f"{each.active_minutes:,.1f}",
            _right_of(each.checks_right, each.checks_answered),
            _right_of(each.practice_right, each.practice_answered),
        ]
        for each in payments
    ]
    figures = ["Ratings", *(["Rewrites"] if any_rewrites else []), "Minutes", "Checks", "Practice"]
    return Grid(["Rater", "Participant id", "Status", *figures], rows, tuple(range(3, 3 + len(figures))))


def _payments_summary(done: Done[list[Payment]]) -> Report:
    if not done.result:
        return [_NO_RATERS]
    spreadsheet = Message("For a spreadsheet, ", Run("export payments", "payments.xlsx"))
    return [payment_grid(done.result), PAYMENT_LEGEND, spreadsheet]


@action("payments", _payments_summary)
def payments(project: OpenProject) -> list[Payment]:
    """Show each person's ratings, active time and check results."""
    from paraloom_annotate.study.payments import payments_of

    with project.workspace.store.reading() as connection:
        return payments_of(connection, project.workspace.settings)


_TABLE = {"file": argument("FILE", Path, is_output=True)}


@action("export payments", lambda done: [f"Rows of payments: {done.result:,}."], _TABLE, json=file_and_rows)
def export_payments(project: OpenProject, file: AnyPath) -> int:
    """Write what each person has done. In .xlsx, ids such as 007 stay text."""
    from paraloom_annotate.study.payments import write_payments

    return write_payments(payments(project), Path(file))


@action("export consents", lambda done: [f"Rows of consents: {done.result:,}."], _TABLE, json=file_and_rows)
def export_consents(project: OpenProject, file: AnyPath) -> int:
    """Write who accepted which consent text, and when."""
    from paraloom_annotate.study.consent import export_consents

    return export_consents(project.workspace, Path(file))


def _erasure_summary(done: Done[Erasure]) -> Report:
    people = done.result.people
    report: Report = [*map(_erased_in_words, people)] or ["The store's files are written anew."]
    if done.result.dry_run and (mentions := [mention for person in people for mention in person.mentions]):
        rows = [[each.key, each.note, each.blanked if each.is_blanked else "(stays)"] for each in mentions]
        report.append(Grid(["Key", "A note that may name them", "Becomes"], rows))
        report.append(Message("To blank the name in a note that stays, ", Add(blank="KEY")))
        report.append(Message("To leave a note as it is, ", Add(spare="KEY")))
    return [*report, *done.result.notes]


def _erased_in_words(person: ErasedPerson) -> str:
    who = quoted(person.name) + (f" ({person.participant_id})" if person.participant_id else "")
    kept = "with no name" if person.new_name is None else f"under the name {person.new_name}"
    parts = [
        f"{'Erased' if person.new_name else 'To erase'}: the name and free text of {who}.",
        f"Ratings {'erased too' if person.with_ratings else f'kept {kept}'}: {person.ratings:,}.",
    ]
    if person.rewrites:
        parts.append(f"Rewrites, whose pairs leave the corpus: {person.rewrites:,}.")
    return " ".join(parts)


@action(
    "erase",
    _erasure_summary,
    {
        "names": argument("[NAME]...", list[str]),
        "with_ratings": Option("Erase their ratings too. Those pairs go to other raters."),
        "blank": Option("Blank the name in this note too. A dry run lists the notes.", list[str], metavar="KEY"),
        "spare": Option("Leave this note as it is.", list[str], metavar="KEY"),
        "dry_run": Option("Only show what would be erased."),
    },
    question=lambda options: "This cannot be undone. Erase?" if options["names"] and not options["dry_run"] else None,
)
def erase(
    project: OpenProject,
    *names: str,
    with_ratings: bool = False,
    blank: Sequence[str] = (),
    spare: Sequence[str] = (),
    dry_run: bool = False,
) -> Erasure:
    """Erase people's names, participant ids and all that they wrote, for good.

    A name may be a participant id. With no name, this finishes an erasure that was cut short.
    """
    from paraloom.backups.erasing import erase_everywhere

    chosen = dict.fromkeys(blank, True) | dict.fromkeys(spare, False)
    return erase_everywhere(project.workspace, names, with_ratings, chosen, dry_run)
