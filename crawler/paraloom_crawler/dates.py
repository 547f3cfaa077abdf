"""Dates as people and feeds write them, in the calendars of the project's language."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parsedate
from functools import cache, partial
from typing import Literal

from paraloom_core.remedies import Message, SettingName
from paraloom_core.text.languages import language_for, usual_code
from paraloom_crawler.calendars import GREGORIAN_YEARS, day_in, month_named

DayOrder = Literal["dmy", "mdy"]

_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}|1\d\d) ?[-/.年년] ?(\d{1,2}) ?[-/.月월] ?(\d{1,2})(?!\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d|\d{4}(?=\d{4}$))(0\d|1[0-2])(\d\d)(?:T?\d{4,6}.*)?$")
_ISO = re.compile(r"\d{4}-\d\d-\d\d|\d{8}")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
_SERIAL = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?$")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?$")
_WEEKDAY = re.compile(r"^[^\d,،]{2,12}[,،] *")
_TIME = re.compile(r"\d\d?[:.]\d\d(?::\d\d)?(?!\d)")
_DIRECTION_MARK = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# The year before each era's first. Their months and days are Gregorian.
_ERAS = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925, "S": 1925, "民國": 1911, "民国": 1911}
_ERA_YEAR = re.compile(rf"^(?:中華|中华)?({'|'.join(_ERAS)}) ?(\d{{1,3}}|元)(?= ?[年./])")
_HEBREW_NUMBER = re.compile("(?<![א-ת])(?<!אדר )(?:ה['׳](?=[א-ת]))?([א-ת]+[\"״][א-ת]|[א-ת]['׳])")
_HEBREW_VALUES = dict(
    zip("אבגדהוזחטיכלמנסעפצקרשת", [*range(1, 10), *range(10, 100, 10), 100, 200, 300, 400], strict=True)
)
_ETHIOPIAN_ERA = re.compile("ዓ[./ ]?ም")
_NAMED_ANYWHERE = ("persian", "islamic", "hebrew")  # the names of their months leave no doubt, in any language
_RIVALS_FROM = datetime.date(1995, 1, 1)
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_LONGEST = 80  # characters
_CENTURY_PIVOT, _BUDDHIST_PIVOT = 70, 90  # from which a year of two digits is of the 1900s
_MOST_MONTHS, _MOST_DAYS = 13, 32  # in any calendar


class _DoubtfulYear(Exception):
    """It reads as a date, but of no calendar in use, or of two."""


def undated_note(count: int) -> Message:
    """Tell of the articles whose dates were refused for their year."""
    return Message(
        f"Articles left undated, since their year is implausible or fits two calendars: {count:,}. "
        "If their dates are of another calendar, name it under ",
        SettingName("text.calendars"),
        " in the settings.",
    )


def day_order(text: str) -> DayOrder | Literal["either"] | None:
    """What a date such as 03/04/2018 says about its own order. None if the question does not arise."""
    if not (parts := _YEAR_LAST.match(_DIRECTION_MARK.sub("", text))) or int(parts[1]) == int(parts[3]):
        return None
    if int(parts[3]) > 12 and int(parts[1]) <= 12:
        return "mdy"
    return "dmy" if int(parts[1]) > 12 or parts[2] == "." else "either"


class DateReader:
    """Reads dates in a language and its calendars, and notes those whose year is doubtful."""

    def __init__(self, tag: str, calendars: Sequence[str] | None = None) -> None:
        self._tag = tag
        self._calendars = _usual_calendars(tag) if calendars is None else calendars
        self.doubtful: set[str] = set()  # the texts that were refused for their year

    def read(self, text: str, order: DayOrder | None = None) -> datetime.date | None:
        """The day as written, in the writer's own time zone. None if unreadable or ambiguous."""
        if not 0 < len(text.strip()) <= _LONGEST:
            return None
        try:
            return self._read(_in_digits(text), order)
        except _DoubtfulYear:
            self.doubtful.add(text)
        except (ValueError, OverflowError):
            pass
        return None

    def _read(self, text: str, order: DayOrder | None) -> datetime.date | None:
        if parts := _YEAR_FIRST.match(text) or _COMPACT.match(text):
            return self._numbered(text, *map(int, parts.groups()))
        if parts := _YEAR_LAST.match(text):
            known_order = order or day_order(text)
            day, month = (parts[3], parts[1]) if known_order == "mdy" else (parts[1], parts[3])
            year = self._full_year(parts[4])
            return None if known_order == "either" else self._numbered(text, year, int(month), int(day))
        if _SERIAL.match(text):
            return _plausible(_SPREADSHEET_EPOCH + datetime.timedelta(int(text[:5])))
        if parts := _UNIX_TIME.match(text):
            return _plausible(datetime.datetime.fromtimestamp(int(parts[1]), datetime.UTC).date())
        if (mail := parsedate(text)) and mail[0] in GREGORIAN_YEARS:
            return datetime.date(*mail[:3])
        if parts := _YEAR_FIRST.search(text):
            return self._numbered(text, *map(int, parts.groups()))
        return self._in_words(text)

    def _full_year(self, digits: str) -> int:
        year = int(digits)
        if len(digits) > 2:
            return year
        if "buddhist" in self._calendars and 2000 + year not in GREGORIAN_YEARS and year < _BUDDHIST_PIVOT:
            return 2500 + year
        return year + (2000 if year < _CENTURY_PIVOT else 1900)

    def _numbered(self, text: str, year: int, month: int, day: int) -> datetime.date:
        """The date that a year, month and day stand for, in the calendar in which they make sense."""
        others = (day_in(calendar, year, month, day) for calendar in self._calendars if calendar != "gregorian")
        if year in GREGORIAN_YEARS and _ISO.match(text):  # programs write these
            return datetime.date(year, month, day)
        other = next(filter(None, others), None)
        if year in GREGORIAN_YEARS and (not other or ("gregorian" in self._calendars and month <= 12)):
            return _either(datetime.date(year, month, day), other, text)
        if other:
            return other
        if month > _MOST_MONTHS or day > _MOST_DAYS:
            raise ValueError(text)
        raise _DoubtfulYear

    def _in_words(self, text: str) -> datetime.date | None:
        """Read a date that has a month's name."""
        calendars = [calendar for calendar in (*self._calendars, *_NAMED_ANYWHERE) if calendar != "gregorian"]
        other = next(filter(None, (self._named(text, calendar) for calendar in calendars)), None)
        if other and not self._named(text, "gregorian"):
            return other
        if gregorian := _by_dateparser(text, self._tag) or self._named(text, "gregorian"):
            return _either(_plausible(gregorian), other, text) if "gregorian" in self._calendars or not other else other
        return other

    def _named(self, text: str, calendar: str) -> datetime.date | None:
        """Read a day and a year in either order, with the name of one of this calendar's months."""
        numbers = sorted(re.findall(r"\d+", _TIME.sub(" ", text))[:2], key=lambda digits: len(digits) > 2)
        if len(numbers) < 2 or (len(numbers[1]) != 4 and calendar != "buddhist"):
            return None
        day, year = int(numbers[0]), self._full_year(numbers[1])
        month = month_named(text, calendar, year, self._tag)
        return day_in(calendar, year, month, day) if month else None


def _in_digits(text: str) -> str:
    """Rewrite a date with 0 to 9 for all numbers, and a Gregorian year for the year of an era."""
    if not text.isascii():
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), _DIRECTION_MARK.sub("", text))
        text = _HEBREW_NUMBER.sub(_hebrew_number, text.replace("／", "/").replace("．", "."))
    return _ERA_YEAR.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text.strip())


def _hebrew_number(letters: re.Match[str]) -> str:
    if letters.string[: letters.start()].endswith("יום "):  # a weekday
        return ""
    value = sum(_HEBREW_VALUES.get(letter, 0) for letter in letters[1].translate(str.maketrans("ךםןףץ", "כמנפצ")))
    return str(value + 5000 if value > 600 else value)  # the thousands of a year are left out


def _plausible(date: datetime.date) -> datetime.date:
    if date.year not in GREGORIAN_YEARS:
        raise _DoubtfulYear
    return date


def _either(gregorian: datetime.date, other: datetime.date | None, text: str) -> datetime.date:
    """Choose between a date's Gregorian reading and another calendar's.

    Ethiopian years are so close to Gregorian ones that only the era's mark, or today's date, tells them apart.
    """
    if other and _ETHIOPIAN_ERA.search(text):
        return other
    if other and _RIVALS_FROM <= other <= datetime.datetime.now(datetime.UTC).date():
        raise _DoubtfulYear
    return gregorian


@cache
def _usual_calendars(tag: str) -> Sequence[str]:
    return language_for(tag).calendars


@cache
def _dateparser_languages(tag: str) -> list[str]:
    """dateparser's codes for the language, and English. It lists each script apart, and has a few codes of its own."""
    from dateparser.data import language_order

    code = tag.partition("-")[0]
    codes = ("nb", "nn") if code == "no" else (code, usual_code(code))
    return [*sorted(name for name in language_order if name.partition("-")[0] in codes), "en"]


def _by_dateparser(text: str, tag: str) -> datetime.date | None:
    import dateparser

    # Only whole dates: "yesterday" or "March 3" would depend on the day of the run.
    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    parse = partial(dateparser.parse, languages=_dateparser_languages(tag))
    for spelling in dict.fromkeys((text, _WEEKDAY.sub("", text))):
        with suppress(ValueError, OverflowError):
            # Given a zone, it does not look up the machine's, which can fail. But a zone in the text must stay.
            moment = parse(spelling, settings=settings | {"TIMEZONE": "UTC"})
            if moment and moment.tzinfo:
                moment = parse(spelling, settings=settings)
            if moment:
                return datetime.date(moment.year, moment.month, moment.day)
    return None
