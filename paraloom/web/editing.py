"""Editing a text file of the project. A form carries an edit token, so that none erases another's change."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from flask import abort

from paraloom_annotate.web.campaign import campaign
from paraloom_core import limits
from paraloom_core.errors import system_faults
from paraloom_core.files import delete, read_text, write_text
from paraloom_core.text.normalizing import fingerprint

_MOST_CHARACTERS = limits.CONSENT_CHARACTERS  # ample for the other texts too
_CHANGED = (
    "This text has been changed elsewhere since you opened it, so yours is not saved yet. "
    "Take what you need from the saved text below, and save again."
)


@dataclass(frozen=True)
class Edit:
    text: str
    edit_token: str  # of the saved text
    problem: str = ""  # why `text` is not saved
    saved: str | None = None  # the text in the file, if it is not the one that the form began from


@dataclass(frozen=True)
class TextFile:
    path: Path

    def opened(self) -> Edit:
        text = _tidy(read_text(self.path, campaign().workspace.language.code_pages)) if self.path.is_file() else ""
        return Edit(text, f"{fingerprint(text):x}")

    def save(self, form: Mapping[str, str], remove: bool = False) -> Edit | None:
        """Save the form's text, or give it back with the reason why not. Safe to repeat."""
        if "text" not in form:
            abort(400, "The form has no text.")
        text, token = _tidy(form["text"]), form.get("version", "")
        if len(text) > _MOST_CHARACTERS:
            return Edit(text, token, f"This text may have up to {_MOST_CHARACTERS:,} characters.")
        with campaign().workspace.alone("editing", wait=True), system_faults():
            now = self.opened()
            if now.edit_token != token and now.text != ("" if remove else text):
                return Edit(text, now.edit_token, _CHANGED, now.text)
            if remove:
                delete(self.path)
            else:
                write_text(self.path, f"{text}\n" if text else "")
        return None


def _tidy(text: str) -> str:
    """Put a text as a browser's text box holds it."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").rstrip()
