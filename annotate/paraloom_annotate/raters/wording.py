"""What raters read: the words of their pages in each language, the labels of scores and questions, the guidelines."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.files import read_text, write_text
from paraloom_core.questions import READY_QUESTIONS, Question
from paraloom_core.scale import NAMED_SCALES, RatingScale
from paraloom_core.text.languages import language_for, normal_tag
from paraloom_core.text.normalizing import clean_text
from paraloom_core.workspace import Workspace

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_SHIPPED = Path(__file__).parents[1] / "translations"
_BLANK = re.compile(r"\{\w+\}")
_USED_BY_SCRIPTS = (
    *("count", "context_", "flag_", "history_", "revising", "undone", "replaced", "moved_on", "share_done"),
    *("offline", "unsent", "keep_open", "no_connection", "look_again", "crossed", "guidelines_changed"),
)


@dataclass(frozen=True)
class Translation:
    """The words of the raters' pages in one language. Calling it with a key fills in that line's {blanks}."""

    tag: str
    direction: str
    words: dict[str, str]

    def __call__(self, key: str, **values: object) -> str:
        return _BLANK.sub(lambda blank: str(values.get(blank[0][1:-1], blank[0])), self.words[key])

    def for_scripts(self, *prefixes: str) -> dict[str, str]:
        """The lines that a page's scripts need: those with these prefixes, or else the rating page's."""
        return {key: text for key, text in self.words.items() if key.startswith(prefixes or _USED_BY_SCRIPTS)}


def read_translations(own_folder: Path) -> dict[str, Translation]:
    """Read all translations, by language tag. A project's file goes over the shipped one, and English fills gaps."""
    shipped = _shipped_files()
    english = shipped[_SHIPPED / "en.toml"]
    found: dict[str, Translation] = {}
    for path in [*shipped, *sorted(own_folder.glob("*.toml"))]:
        try:
            tag = normal_tag(path.stem)
        except ParaloomError:
            raise file_error(path, None, "its name must be a language tag, such as sw.toml. Rename it.") from None
        words = shipped.get(path) or _read(path)
        for key, text in words.items():
            if key not in english or not isinstance(text, str):
                raise file_error(
                    path, None, f'{quoted(key)} is not a known line, written as name = "text". Correct it.'
                )
            if unknown := set(_BLANK.findall(text)) - set(_BLANK.findall(english[key])):
                raise file_error(path, None, f"{key} has {min(unknown)}. Leave the words in braces in English.")
        base = found[tag].words if tag in found else english | {"language_name": tag}
        filled_in = {key: text for key, text in words.items() if text}
        found[tag] = Translation(tag, language_for(tag).direction, base | filled_in)
    return found


def start_translation(own_folder: Path, tag: str) -> Path:
    """Copy the shipped file for a language, or else the English one, for the owner to edit."""
    path, shipped = own_folder / f"{normal_tag(tag)}.toml", _SHIPPED / f"{normal_tag(tag)}.toml"
    if path.exists():
        raise file_error(path, None, "it is there already. Edit it.")
    write_text(path, read_text(shipped if shipped.exists() else _SHIPPED / "en.toml"))
    return path


@cache
def _shipped_files() -> dict[Path, dict[str, str]]:
    return {path: _read(path) for path in sorted(_SHIPPED.glob("*.toml"))}


def _read(path: Path) -> dict[str, str]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise file_error(path, None, f'{error}. Write each line as name = "text", with straight quotes.') from None


def score_label(scale: RatingScale, score: int, words: Translation) -> str:
    """A score's label: the owner's, or else the shipped one. An own scale with no labels gets them at its ends."""
    if scale == NAMED_SCALES.get(scale.name):
        prefix = "score" if scale.name == "sts" else scale.name
        return words(f"{prefix}_{score}".replace("-", "minus_"))
    if scale.labels:
        return scale.labels[score - scale.lowest]
    return {scale.lowest: words("binary_0"), scale.highest: words("binary_1")}.get(score, "")


def in_text(score: int, words: Translation) -> str:
    """Write a score for running text. In right-to-left text, a bare minus would stand on the wrong side."""
    return f"\N{LEFT-TO-RIGHT MARK}{score}" if score < 0 and words.direction == "rtl" else str(score)


def question_text(question: Question, words: Translation) -> str:
    """A question's text, translated if it is a ready-made one that the owner has not reworded."""
    ready = READY_QUESTIONS.get(question.name)
    return words(question.name) if ready and ready.text == question.text else question.text


def choice_label(question: Question, choice: str, words: Translation) -> str:
    """A choice's label. The words for the two sentences, both and neither are translated in any question about them."""
    if question.name in READY_QUESTIONS and f"{question.name}_{choice}" in words.words:
        return words(f"{question.name}_{choice}")
    is_shipped = "sentence1" in question.choices and choice in ("sentence1", "sentence2", "both", "neither")
    return words(f"choice_{choice}") if is_shipped else choice


def guidelines_html(workspace: Workspace) -> str:
    return markdown_html(read_text(workspace.guidelines_file, workspace.language.code_pages))


def markdown_html(text: str) -> str:
    """Turn Markdown into HTML. Any HTML in it is escaped."""
    html: str = _markdown().render(clean_text(text))
    return html


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default")
