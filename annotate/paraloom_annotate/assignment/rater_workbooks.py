"""A workbook for someone who rates with no connection. It comes back through `import ratings`."""

import math
import time
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill, Protection
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from rich.cells import cell_len

from paraloom_annotate.assignment.eligibility import state_of
from paraloom_annotate.assignment.leasing import lease_for_workbook
from paraloom_annotate.raters.invitations import add_invitations
from paraloom_annotate.raters.wording import (
    Translation,
    choice_label,
    guidelines_html,
    in_text,
    question_text,
    read_translations,
)
from paraloom_annotate.study.consent import consent_of
from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.policy import RatingPolicy
from paraloom_core.questions import NONE_APPLIES, Question
from paraloom_core.remedies import Run
from paraloom_core.store.stored_policy import stored_policy
from paraloom_core.tables.writing import new_workbook, text_cell
from paraloom_core.workspace import Workspace

_WIDTHS = {"id": 17, "annotator": 12, "sentence1": 55, "sentence2": 55, "score": 9}
_MOST_DAYS = 366
_QUESTION_WIDTH = 26
_PAGE_WIDTH = 110
_LINE_POINTS = 16
_WRAPPING_SLACK = 1.2  # lines break between words, and so are not full
_SPARE_LINES = 0.5
_TALLEST_ROW = 409  # Excel's limit, in points
_LONGEST_PROMPT = 255  # Excel's limit
_TO_FILL = PatternFill("solid", fgColor="FFF4C2")


def export_workbook(workspace: Workspace, name: str, path: Path, most: int | None, days: float) -> int:
    """Write a workbook for one rater, and return its number of pairs. They are leased to the rater for `days`."""
    if path.suffix.lower() != ".xlsx":
        raise file_error(path, None, "end the name in .xlsx.")
    if path.exists():
        raise file_error(path, None, "this file exists, and may have been filled in. Choose another name.")
    most = limits.WORKBOOK_PAIRS if most is None else most
    if not (1 <= most <= limits.WORKBOOK_PAIRS and 0 <= days <= _MOST_DAYS):
        raise ParaloomError(f"A workbook holds 1 to {limits.WORKBOOK_PAIRS:,} pairs, for up to {_MOST_DAYS} days.")
    settings, guidelines = workspace.settings, _blocks(guidelines_html(workspace))
    with workspace.store.writing() as connection:
        # Their link is never shown, but having one is what makes a rater count as taking part.
        (rater_id,) = add_invitations(connection, [name], settings.rating.address, settings.rating.panels)
        rater = state_of(connection, rater_id)
        if rater.excluded:
            raise ParaloomError(f"{quoted(rater.name)} is excluded. ", Run("raters", "NAME", include=True))
        pairs = lease_for_workbook(connection, rater, most, settings, time.time(), days)
        if not pairs:
            raise ParaloomError(f"No pair needs a rating from {quoted(rater.name)}. ", Run("status"))
        policy = stored_policy(connection)
        with new_workbook(path) as book:
            if consent := consent_of(workspace):
                _add_guidelines(_sheet(book, "Consent", workspace), _blocks(consent.html))
            _add_guidelines(_sheet(book, "Guidelines", workspace), guidelines)
            sheet = _sheet(book, "Pairs", workspace)
            if policy.questions:
                _add_questions(_sheet(book, "Questions", workspace), sheet, policy, _words(workspace), len(pairs))
            _add_pairs(sheet, [pair | {"annotator": rater.name} for pair in pairs], policy)
    return len(pairs)


def _blocks(html: str) -> list[tuple[str, bool]]:
    """Split HTML into blocks of plain text, each with whether it is a heading."""
    page = BeautifulSoup(html, "html.parser")
    blocks = []
    for block in page.select("h1, h2, h3, h4, p, pre, tr, li"):
        if not block.find_parent("li"):
            separator = " — " if block.name == "tr" else " "
            lines = filter(None, block.get_text().splitlines())
            blocks.append((separator.join(lines), block.name.startswith("h")))
    return blocks


def _words(workspace: Workspace) -> Translation:
    """The translation in the corpus's language, or else English."""
    known, language = read_translations(workspace.translations_folder), workspace.language
    return known.get(language.tag) or known.get(language.code) or known["en"]


def _sheet(book: Workbook, title: str, workspace: Workspace) -> Any:
    sheet = book.create_sheet(title)
    sheet.sheet_view.rightToLeft = workspace.language.direction == "rtl"
    # In print, a pair and its score stay on one page.
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.orientation = "landscape"
    sheet.page_setup.fitToHeight = 0
    return sheet


def _wrapped(sheet: Any) -> Alignment:
    side, order = ("right", 2) if sheet.sheet_view.rightToLeft else ("left", 1)
    return Alignment(side, "top", wrap_text=True, readingOrder=order)


def _fit(sheet: Any, row: int, text: str, width: int) -> None:
    """Make a row tall enough for its text. Not every program does so by itself."""
    lines = math.ceil(_WRAPPING_SLACK * cell_len(text) / width)
    sheet.row_dimensions[row].height = min(_LINE_POINTS * (lines + _SPARE_LINES), _TALLEST_ROW)


def _add_guidelines(sheet: Any, blocks: list[tuple[str, bool]]) -> None:
    sheet.column_dimensions["A"].width = _PAGE_WIDTH
    for row, (text, is_heading) in enumerate(blocks, 1):
        _fit(sheet, row, text, _PAGE_WIDTH)
        cell = text_cell(sheet, text)
        cell.alignment, cell.font = _wrapped(sheet), Font(name="Calibri", bold=is_heading)
        sheet.append([cell])


def _add_questions(sheet: Any, pairs_sheet: Any, policy: RatingPolicy, words: Translation, pairs: int) -> None:
    """List each question above its choices, from which its column on the pairs' sheet takes its drop-down list."""
    rows: list[tuple[str, str, bool]] = []
    for column, question in enumerate(policy.questions, len(_WIDTHS) + 1):
        prompt = _prompt(question, words)
        rows.append((question.column, prompt, True))
        first = len(rows) + 1
        for choice in [*question.choices, *([NONE_APPLIES] if question.multiple else [])]:
            label = choice_label(question, choice, words)
            rows.append((choice, "" if label == choice else label, False))
        listed = DataValidation("list", f"Questions!$A${first}:$A${len(rows)}", allow_blank=True)
        listed.sqref, listed.showErrorMessage = _cells(column, pairs), not question.multiple
        listed.prompt, listed.showInputMessage = prompt[:_LONGEST_PROMPT], True
        pairs_sheet.data_validations.append(listed)
        rows.append(("", "", False))
    width = _PAGE_WIDTH // 2
    sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = width
    sheet.protection.sheet = True
    for row, (*texts, is_heading) in enumerate(rows, 1):
        _fit(sheet, row, max(texts, key=len), width)
        cells = [text_cell(sheet, text) for text in texts]
        for cell in cells:
            cell.alignment, cell.font = _wrapped(sheet), Font(name="Calibri", bold=is_heading)
        sheet.append(cells)


def _prompt(question: Question, words: Translation) -> str:
    lines = [question_text(question, words)]
    if question.multiple:
        lines.append(words("choices_in_a_cell", none=NONE_APPLIES))
    if question.scores:
        lines.append(words("choices_for_scores", scores=", ".join(in_text(score, words) for score in question.scores)))
    return " ".join(lines)


def _cells(column: int, pairs: int) -> str:
    """The range of a column's cells below the header, such as E2:E201."""
    return f"{get_column_letter(column)}2:{get_column_letter(column)}{pairs + 1}"


def _add_pairs(sheet: Any, pairs: list[dict[str, str]], policy: RatingPolicy) -> None:
    """Write the pairs. Only the answers can be typed in, and only scores that are on the scale."""
    widths = _WIDTHS | {question.column: _QUESTION_WIDTH for question in policy.questions}
    for column, width in enumerate(widths.values(), 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.freeze_panes = "A2"
    sheet.protection.sheet = True
    sheet.protection.formatColumns = sheet.protection.formatRows = False
    scores = list(map(str, policy.scale.scores))
    on_scale = DataValidation("whole", scores[0], scores[-1], showErrorMessage=True, allow_blank=True)
    on_scale.sqref, on_scale.error = _cells(len(_WIDTHS), len(pairs)), " ".join(scores)
    sheet.data_validations.append(on_scale)
    sheet.append(list(widths))
    for row, pair in enumerate(pairs, 2):
        _fit(sheet, row, max(pair["sentence1"], pair["sentence2"], key=len), _WIDTHS["sentence1"])
        texts = [text_cell(sheet, pair[column]) for column in _WIDTHS if column != "score"]
        for cell in texts:
            cell.alignment = _wrapped(sheet)
        answers = [WriteOnlyCell(sheet) for _ in range(len(widths) - len(texts))]
        for cell in answers:
            cell.fill = _TO_FILL
            cell.protection = Protection(locked=False)
        for cell in answers[1:]:
            cell.number_format = "@"  # or a choice such as 1-2 would become a date
        sheet.append([*texts, *answers])
