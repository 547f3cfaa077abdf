"""The days that dates of other calendars stand for. ICU knows the calendars, but for Bikram Sambat."""

import datetime
import unicodedata
from bisect import bisect_left
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from icu4py.locale import Locale
from icu4py.messageformat import MessageFormat

# Fixed, so that a file gives the same dates on any day. Bikram Sambat's years begin where these end.
GREGORIAN_YEARS = range(1600, 2050)
_DAYS = range(datetime.date(1900, 1, 1).toordinal(), datetime.date(GREGORIAN_YEARS.stop, 1, 1).toordinal())
_EPOCH = datetime.date(1970, 1, 1)

# ICU's name of a calendar, and the locales whose names for its months are widely borrowed.
_ICU = {
    "gregorian": ("gregorian", "ar_SY ar_DZ ar_MA"),
    "buddhist": ("buddhist", "th"),
    "ethiopic": ("ethiopic", "am"),
    "hebrew": ("hebrew", "he"),
    "islamic": ("islamic-umalqura", "ar fa ur"),
    "minguo": ("roc", ""),
    "persian": ("persian", "fa fa_AF ps"),
}
_NEPALI_MONTHS = [
    "वैशाख बैशाख baisakh baishakh",
    "जेठ जेष्ठ ज्येष्ठ jeth jestha",
    "असार आषाढ asar ashadh",
    "साउन श्रावण saun shrawan",
    "भदौ भाद्र bhadau bhadra",
    "असोज आश्विन asoj ashwin",
    "कात्तिक कार्तिक kattik kartik",
    "मंसिर मङ्सिर मङ्गसिर मार्ग mangsir",
    "पुस पुष पौष push poush",
    "माघ magh",
    "फागुन फाल्गुन fagun falgun",
    "चैत चैत्र chait chaitra",
]
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LETTERS = str.maketrans("يىكةۃہ", "ییکههه")
# Accents, vowel points, the Arabic article and feminine ending, and the Hebrew "in".
_UNSTEADY = regex.compile(r"[\u0300-\u036f\u05b0-\u05c7\u064b-\u0655ʻ]|ال|ه$|^ב|(?<=ال\X*ل)ی$")
_VARIANTS = {
    "ثانی": "اخر",
    "ذی": "ذو",
    "امرداد": "مرداد",
    "מרחשון": "חשון",
    "וו": "ו",
    "יי": "י",
    "ሣ": "ሳ",
    "ኅ": "ሕ",
    "ህ": "ሕ",
}


class _Month(NamedTuple):
    first: datetime.date
    days: int


def day_in(calendar: str, year: int, month: int, day: int) -> datetime.date | None:
    """The Gregorian date of a day in this calendar. None if it has no such day, or none in our times."""
    months = _months(calendar, year)
    if month in months and 1 <= day <= months[month].days:
        return months[month].first + datetime.timedelta(day - 1)
    return None


def month_named(text: str, calendar: str, year: int, tag: str) -> int | None:
    """The one month of that year whose name stands in the text."""
    names = _month_names(calendar, year, tag)
    words = _WORD.findall(text) if names else []
    for length in (3, 2, 1):  # "Adar II" before "Adar"
        keys = (_key(words[start : start + length]) for start in range(len(words) - length + 1))
        if found := {names[key] for key in keys if key in names}:
            return found.pop() if len(found) == 1 else None
    return None


def _key(words: list[str]) -> str:
    """A key that is equal for the usual spellings of a month's name."""
    plain = (unicodedata.normalize("NFD", word.casefold()).translate(_LETTERS) for word in words)
    key = "".join(_UNSTEADY.sub("", word) for word in plain)
    for variant, usual in _VARIANTS.items():
        key = key.replace(variant, usual)
    return key


@lru_cache(maxsize=1024)
def _month_names(calendar: str, year: int, tag: str) -> dict[str, int]:
    """The number of each month, by the keys of its names. A Hebrew leap year numbers its months differently."""
    names: dict[str, int] = {}
    for number, month in _months(calendar, year).items():
        if calendar == "bikram-sambat":
            spellings = _NEPALI_MONTHS[number - 1].split()
        else:
            locales = [tag, "en", *_ICU[calendar][1].split()]
            spellings = [name for each in locales for name in _written(calendar, each, "MMMM|MMM|LLLL", month.first)]
        names |= {_key(_WORD.findall(name)): number for name in spellings if not regex.search(r"\d", name)}
    return names


@lru_cache(maxsize=1024)
def _months(calendar: str, year: int) -> dict[int, _Month]:
    """The months of a year, by number.

    The libraries tell the date of a given day, so its first is found by bisection.
    """
    start = bisect_left(_DAYS, year, key=lambda ordinal: _date_of(calendar, ordinal)[0])
    months: dict[int, _Month] = {}
    for ordinal in _DAYS[start:]:
        its_year, month, day = _date_of(calendar, ordinal)
        if its_year != year:
            break
        months[month] = _Month(datetime.date.fromordinal(ordinal - day + 1), day)
    return months


def _date_of(calendar: str, ordinal: int) -> tuple[int, ...]:
    """A day's year, month and day in this calendar."""
    date = datetime.date.fromordinal(ordinal)
    if calendar != "bikram-sambat":
        return tuple(map(int, _written(calendar, "en", "y|M|d", date)))
    import nepali_datetime

    try:
        nepali = nepali_datetime.date.from_datetime_date(date)
    except (OverflowError, ValueError):  # beyond its tables, on one side or the other
        return (-1 if date.year < 2000 else 10_000, 0, 0)
    return nepali.year, nepali.month, nepali.day


def _written(calendar: str, tag: str, pattern: str, date: datetime.date) -> list[str]:
    """A date as ICU writes it, in each of the patterns that | parts."""
    # As ICU's own milliseconds. A datetime would pass through the system's clock, which on Windows begins in 1970.
    moment = (date - _EPOCH) / datetime.timedelta(milliseconds=1)
    return _format(calendar, tag, pattern).format({"day": moment}).split("|")


@cache
def _format(calendar: str, tag: str, pattern: str) -> MessageFormat:
    locale = Locale(f"{tag.replace('-', '_')}@calendar={_ICU[calendar][0]};timezone=UTC")
    return MessageFormat(f"{{day,date,{pattern}}}", locale)
