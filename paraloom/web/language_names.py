"""Finding a language's tag by its name."""

import difflib
from functools import cache

from babel import Locale
from babel.localedata import locale_identifiers

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.text.languages import language_name, normal_tag
from paraloom_core.text.normalizing import clean_line, name_key

_NO_LANGUAGES = {"mul", "und", "zxx", "root"}


@cache
def tags_by_name() -> dict[str, str]:
    """The languages by their English names, each script and the best known regional forms among them."""
    codes = [*Locale("en").languages, *(each for each in locale_identifiers() if len(each.rpartition("_")[2]) == 4)]
    tags = sorted({code.replace("_", "-") for code in codes} - _NO_LANGUAGES, key=lambda tag: (-len(tag), tag))
    return dict(sorted({name: tag for tag in tags if (name := language_name(tag)) != tag}.items()))


def tag_of(typed: str) -> str:
    """Find the tag for a name in English or in the language itself, or for a tag."""
    wanted = name_key(clean_line(typed))
    english = {name_key(name): name for name in tags_by_name()}
    if wanted in english:
        return tags_by_name()[english[wanted]]
    try:
        return normal_tag(typed)
    except ParaloomError:
        if own := _tags_by_own_name().get(wanted):
            return own
    containing = [key for key in english if wanted and wanted in key.replace("(", " ").split()]
    close = [english[key] for key in containing[:5] or difflib.get_close_matches(wanted, english, 3, 0.7)]
    guess = f" Did you mean {' or '.join(close)}?" if close else ""
    raise ParaloomError(
        f"{quoted(typed)} is not in the list of languages.{guess} For any other, type its ISO 639 code, such as lzz."
    )


@cache
def _tags_by_own_name() -> dict[str, str]:
    codes = sorted(set(locale_identifiers()) & set(tags_by_name().values()))
    return {name_key(name): code for code in codes if (name := Locale(code).languages.get(code))}
