"""A language is a few lines of data over neutral defaults."""

import codecs
import re
import tomllib
from functools import cache
from importlib import resources
from typing import Any, Literal, get_args

from babel import Locale
from babel.core import get_global
from pydantic import BaseModel, ConfigDict, Field, field_validator

from paraloom_core.errors import ParaloomError, quoted

_TAG = re.compile(r"([a-z]{2,3}|x(?=-))(-[a-z0-9]{1,8})*", re.IGNORECASE | re.ASCII)
_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}
_SCRIPT_LETTERS, _REGION_LETTERS = 4, 2  # in a subtag
_SAME_DATA = {"nb": "no", "nn": "no", "hyw": "hy", "arz": "ar", "ary": "ar"}

Calendar = Literal["gregorian", "bikram-sambat", "buddhist", "ethiopic", "hebrew", "islamic", "minguo", "persian"]


class TextSettings(BaseModel):
    """How the language is written. Remove a # to change what Paraloom assumes."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    direction: Literal["ltr", "rtl"] = Field("ltr", description='Left to right, "ltr", or right to left, "rtl".')
    code_page: str = Field("cp1252", description="The encoding of files that are not Unicode. Unset, it is detected.")
    fold: dict[str, str] = Field(
        {},
        description="Letters that are replaced, to compare words. One letter is replaced before lower-casing, and two\n"
        "after it. Fold a letter to itself to keep the usual rules from it.",
    )
    ignore: str = Field("", description="Marks that do not count when words are compared, such as stress marks.")
    abbreviations: str = Field(
        "", description="A full stop after these words ends no sentence. Write one in capitals if it is used that way."
    )
    sentence_ends: str = Field("", description='Further marks that end a sentence, with spaces between, as in "| ::".')
    never_ends: str = Field(
        "", description="Marks that end no sentence, with spaces between, whatever Unicode assumes."
    )
    ordinals: bool = Field(False, description='Whether "2." can mean "second".')
    speech_verbs: str = Field("", description='Words that carry a sentence on after a closing quote, such as "dedi".')
    split_by_line: bool = Field(False, description="For writing that has no sentence punctuation.")
    word_scale: float = Field(
        1.0,
        ge=0.1,
        le=10,
        description="Multiplies the word counts of the pairing rules, as where spaces part syllables.",
    )
    content_words: str = Field("", description="Negations and numbers: never put on the stop list.")
    junk_phrases: list[str] = Field([], description="A sentence with one of these is never selected.")
    calendars: list[Calendar] = Field(
        ["gregorian"],
        description=f"The calendars of dates, the likeliest first. Known:\n{', '.join(get_args(Calendar))}.",
    )

    @field_validator("code_page")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            codecs.lookup(name)
        except LookupError:
            raise ValueError('it must name an encoding, such as "cp1254"') from None
        return name

    @field_validator("fold")
    @classmethod
    def _short_keys(cls, fold: dict[str, str]) -> dict[str, str]:
        if any(len(letters) not in (1, 2) for letters in fold):
            raise ValueError("each key must be one letter, or two")
        return fold


class Language(TextSettings):
    """A language's tag with its text settings: the shipped ones, under the project's own."""

    tag: str
    code_pages: tuple[str, ...] = Field(("cp1252",), exclude=True)  # the owner's alone, or those to choose from
    transliteration: str = ""  # the name of the one that folds its two scripts into one

    @property
    def code(self) -> str:
        """The language without script or region: `sr` for `sr-Latn-RS`."""
        return self.tag.partition("-")[0]

    def rules(self, names: set[str]) -> dict[str, Any]:
        """These settings, to be stored with what was made by them. Having no transliteration is not written down."""
        return self.model_dump(include=names, exclude=None if self.transliteration else {"transliteration"})


def normal_tag(tag: str) -> str:
    """Spell a BCP 47 tag the usual way: `pt-BR` for `PT_br`."""
    spelled = tag.strip().replace("_", "-")
    if not _TAG.fullmatch(spelled):
        raise ParaloomError(
            f"{quoted(tag)} is not a language tag. Give a BCP 47 tag, such as tr, ar, pt-BR or sr-Latn."
        )
    first, *rest = spelled.lower().split("-")
    if "x" not in (first, *rest):
        rest = [_cased(subtag) for subtag in rest]
    return "-".join([first, *rest])


def _cased(subtag: str) -> str:
    if len(subtag) == _SCRIPT_LETTERS:
        return subtag.title()
    return subtag.upper() if len(subtag) == _REGION_LETTERS else subtag


def language_for(tag: str, overrides: TextSettings | None = None) -> Language:
    tag = normal_tag(tag)
    code, script = _code_and_script(tag)
    direction = "rtl" if script in _RIGHT_TO_LEFT_SCRIPTS else "ltr"
    own = overrides.model_dump(exclude_unset=True) if overrides else {}
    code = _SAME_DATA.get(code, code)
    shipped = _shipped().get(code, {}) | _shipped().get(f"{code}-{script}", {})
    code_pages = (own["code_page"],) if "code_page" in own else _code_pages(code, script)
    assumed = {"direction": direction, "code_page": code_pages[0], **shipped}
    return Language(tag=tag, code_pages=code_pages, **(assumed | own))


def _code_pages(code: str, script: str) -> tuple[str, ...]:
    """The encodings in which a language's files are saved, besides Unicode. The usual one is first."""
    table = _shipped()["code-pages"]
    for wanted in ({code, f"{code}-{script}"}, {script}):
        used = [names for names, tags in table.items() if wanted & set(tags.split())]
        if used and code != "und":
            return tuple(dict.fromkeys(" ".join(used).split()))
    return tuple(dict.fromkeys(" ".join(["cp1252", *table]).split()))


def look_alikes() -> dict[str, list[str]]:
    """By Unicode script, the marks that are typed in place of its sentence ends."""
    return {script: marks.split() for script, marks in _shipped()["look-alikes"].items()}


def transliteration_data(name: str) -> dict[str, Any]:
    return dict(_shipped()["transliterations"][name])


def language_name(tag: str) -> str:
    """The language's name in English, or else its tag.

    It is named part by part: CLDR has no locale for many tags, and would name the nearest one that it has.
    """
    english = Locale("en")
    code, *subtags = tag.split("-")
    name = english.languages.get(code) or english.languages.get(_code_and_script(code)[0])
    details = [english.scripts.get(part) or english.territories.get(part) for part in subtags]
    if not name or "x" in subtags:
        return tag
    return f"{name} ({', '.join(filter(None, details))})" if any(details) else str(name)


def usual_code(tag: str) -> str | None:
    """The bare language, unless the tag names a script that tools for that language will not expect."""
    code, script = _code_and_script(tag)
    return code if code in ("sr", "zh") or script == _code_and_script(code)[1] else None


def script_of(tag: str) -> str:
    """The script that a tag names or implies, such as Latn. Empty if it is unknown."""
    return _code_and_script(tag)[1]


def _code_and_script(tag: str) -> tuple[str, str]:
    """A tag's language and script. If it names no script, that is the one which CLDR finds most likely."""
    code, *subtags = tag.split("-")
    code = get_global("language_aliases").get(code, code).partition("_")[0]
    likely = get_global("likely_subtags")
    usual = likely.get("_".join([code, *subtags[:1]])) or likely.get(code, "")
    scripts = (part for part in [*subtags, *usual.split("_")] if len(part) == _SCRIPT_LETTERS and part.istitle())
    return code, next(scripts, "")


@cache
def _shipped() -> dict[str, dict[str, Any]]:
    return tomllib.loads(resources.files(__package__).joinpath("languages.toml").read_text("utf-8"))
