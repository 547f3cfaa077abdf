"""From subtitle cues to paragraphs of speech. Only what is certainly not speech is left out.

The same form may be either: FBI is a word inside a sentence, and DOG BARKING a sound between two. So most rules
ask whether a piece stands between sentences.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

import regex

from paraloom_core.text.languages import Language, script_of
from paraloom_core.text.normalizing import clean_line, is_lower
from paraloom_core.text.sentences import ends_sentence
from paraloom_crawler.ingest.paragraphs import (
    COMMAS,
    DASH,
    NEW_TURN,
    TRAILS_OFF,
    WORD,
    is_punctuated,
    joined,
    opens,
    paragraphs,
)
from paraloom_crawler.ingest.removals import Removals, without_markup
from paraloom_crawler.ingest.subtitle_files import Cue

_EDGE_CUES = 3  # at the start and at the end, where credits stand
_PAUSE_MS = 3000
_TOUCHING_MS = 100  # between two cues that roll up
_SOUND_WORDS = 3  # at most, in capitals or in round brackets
_ACRONYM_LETTERS = 4
# The least share of a track's cues that shows a habit:
_ROLLING = 0.25
_BILINGUAL = 0.4
_NAMING_SPEAKERS = 0.05

_MAY_BE_UNSEEN = regex.compile(r"[{<\[&\p{Bidi_Control}]")
_DRAWING = regex.compile(r"\{[^{}]*\\p[1-9][^{}]*\}(?:[^{]|\{(?![^{}]*\\p0)[^{}]*\})*")
_COMMENT = regex.compile(r"\{[^{}]{0,1000}\}")
_PAIR = r"\[[^][]{0,200}\]|\([^()]{0,200}\)|（[^（）]{0,200}）|【[^【】]{0,200}】"
_BRACKETS = regex.compile(rf"({_PAIR}|(?<=^[-–— ]*)\*[^*\n]{{1,200}}\*)[:：]?", regex.MULTILINE)
_BEFORE_OPENING = regex.compile(r"(?r)(?:^|[\p{Sentence_Terminal}…:♩-♬\])）】]|\n[-–—]|^[-–—>]+)[\s\"”»]*$")
# Arabic subtitles put names in round brackets.
_OPENING = regex.compile(r" *(?:$|\n(?!\p{Ll})|(?!\p{Arabic})[\p{Lu}\p{Lo}¿¡\"“«「(\[♩-♬-])")
_NOTE = regex.compile(r"[♩-♬¶🎵🎶]+|^#+(?= |.*#$)|(?<=[ \p{Ll}\p{P}])#$")
_LABEL = regex.compile(
    r"^(?:>>+ ?|[-‐–—] ?)?((?:[\p{Lu}\p{Lo}][\p{L}\p{M}\d.'’#-]{0,15} ?){1,3}+#?\d* ?)(?::(?![/\d\p{Ll}])|：) ?"
)
_CAPITALS = regex.compile(r"(?:Ma?c|D[ei]|Dr\.? |Mrs?\.? )?\p{Lu}[\p{Lu}.'’][\p{Lu}\p{M}\d .'’#-]*")
_NAME_IN_CAPITALS = regex.compile(r"^[- ]*\p{L}{0,20}\p{Lu}{3}: \p{Lu}", regex.MULTILINE)
_NEW_SPEAKER = regex.compile(r"^>>+ ?")
_LINK = regex.compile(r"(?:https?://|www\.)[!-~]+|\b[\w.]{1,64}+@\w+\.[\w.]+", regex.IGNORECASE)
_ONLY_DOMAIN = regex.compile(r"^(?:©.*|[\w.-]+\.(?:com|org|net))$", regex.MULTILINE)
_ROLE = regex.compile(
    r"(?:\S+ ){0,2}?(?i:subt[ií]t|sub(?:s|bed)\b|caption|(?:re)?sync|transcri|translat|tradu|sous-titr|untertit"
    r"|übersetz|sottotit|legenda[sd]|ondertit|vertal|undertext|översätt|overs[æe]tt|tekst|suomenn|napisy|tłumacz"
    r"|titulky|překlad|prijevod|prevod|felirat|altyaz|çevir|субтитр|перевод|переклад)"
    r"\p{L}*(?:(?: \S+){0,3}?(?: ?:| by | por )|(?: \S+)? \p{Lu})"
    r"|.{0,6}(?:字幕|翻译|翻譯|校对|时间轴|翻訳|자막|번역)\S{0,3} ?[:：]|(?:ترجمة|زیرنویس|תרגום|תורגם)\b"
)
_ROLE_AND_NAME = regex.compile(r"(?:\p{L}+ ){0,2}\p{L}+ ?:\s(?:\p{Lu}[\p{Ll}-]+\s?){2,3}\.?")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_DIRECTION_MARK = regex.compile(r"\p{Bidi_Control}")
_TURNED_LINE = regex.compile(r"(- ?)?([.!?,:;…،؟\"]*) ?(.*?) ?((?:\.\.\.|…|\")? ?-?)")
_LEADING_STOP = regex.compile(r"(?:- ?)?\"?(?:[!?,،؟]|\.(?!\.))")
_LETTERS_OF = {"Hans": "Han", "Hant": "Han", "Jpan": "Han Hiragana Katakana", "Kore": "Hangul"}


def from_cues(cues: Sequence[Cue], language: Language, removals: Removals) -> list[str]:
    """The paragraphs of a subtitle track."""
    cues = _with_texts(cues, [_visible(cue.text, removals) for cue in cues])
    cues = _with_texts(cues, _stops_at_the_end([cue.text for cue in cues]))
    cues = _with_texts(cues, _without_repeats(cues, removals))
    cues = _with_texts(cues, _in_one_language(cues, language, removals))
    with_sounds = [cue.text for cue in cues]
    cues = _with_texts(cues, _without_sounds(with_sounds, removals))
    is_for_the_deaf = with_sounds != [cue.text for cue in cues] or any(map(_NAME_IN_CAPITALS.search, with_sounds))
    has_stops = is_punctuated([cue.text for cue in cues], language)
    cues = _with_texts(cues, list(_without_asides(cues, has_stops, is_for_the_deaf, removals)))
    cues = _with_texts(cues, _without_speakers([cue.text for cue in cues], removals))
    lines: list[str] = []
    last_end = 0
    for cue in cues:
        if cue.start - last_end > _PAUSE_MS and not is_lower(cue.text[0]):
            lines.append("")
        own = cue.text.split("\n")
        if any(map(_NOTE.search, own)):  # a song is text, but no part of the speech around it
            own = [
                part.strip() for line in own for part in removals.cut("music notes", _NOTE, line, "\n\n").split("\n")
            ]
        elif not has_stops and not any(map(DASH.match, own[1:])):
            own = [joined(own, removals)]
        lines += own
        last_end = cue.end
    return paragraphs(lines, language, has_stops, removals)


def is_sound(brackets: str) -> bool:
    """Whether what stands in brackets reads like a sound or a note. A whispered sentence does not."""
    inner = brackets[1:-1].strip()
    is_short = len(inner.split()) <= _SOUND_WORDS
    if ends_sentence(inner):
        return inner.endswith(".") and len(inner.split()) < _SOUND_WORDS
    return is_short or inner.isupper() or brackets[0] != "("


def is_mostly_address(text: str) -> bool:
    """Whether web or mail addresses are over half of a text."""
    return 2 * sum(map(len, _LINK.findall(text))) > len(text)


def _with_texts(cues: Sequence[Cue], texts: Sequence[str]) -> list[Cue]:
    """Give cues their new texts, and drop the lines and cues that are left empty."""
    pairs = zip(cues, texts, strict=True)
    changed = (cue if text == cue.text else Cue(cue.start, cue.end, _tidied(text)) for cue, text in pairs)
    return [cue for cue in changed if cue.text]


def _tidied(text: str) -> str:
    return "\n".join(line for line in map(clean_line, text.split("\n")) if line.strip(f"-‐–—: {NEW_TURN}"))


def _visible(text: str, removals: Removals) -> str:
    """A cue without what a player does not show."""
    if not _MAY_BE_UNSEEN.search(text):  # as in most cues
        return _tidied(text)
    text = without_markup(removals.cut("drawings", _DRAWING, text), removals)
    return _tidied(_DIRECTION_MARK.sub("", removals.cut("comments", _COMMENT, text)))


def _stops_at_the_end(texts: list[str]) -> list[str]:
    """Put the marks of right-to-left lines in reading order. For old players, they are typed at the wrong end."""
    lines = [line for text in texts for line in text.split("\n") if _RIGHT_TO_LEFT.search(line)]
    is_habit = sum(bool(_LEADING_STOP.match(line)) for line in lines) > sum(line.endswith(".") for line in lines)

    def turned(line: str) -> str:
        parts = _TURNED_LINE.fullmatch(line)
        if not (parts and _RIGHT_TO_LEFT.search(line) and (is_habit or _LEADING_STOP.match(line))):
            return line
        dash, first, words, last = parts.groups("")
        return f"{dash}{last[::-1]}{words}{first[::-1]}"

    return ["\n".join(map(turned, text.split("\n"))) for text in texts] if lines else texts


def _without_repeats(cues: Sequence[Cue], removals: Removals) -> list[str]:
    """Take out what a cue only shows again: in captions that roll up, or in a second layer of the same words."""
    repeats = [0, *(_repeated(before, cue) for before, cue in pairwise(cues))]
    are_changed = [before.text != cue.text for before, cue in pairwise(cues)]
    rolls = sum(map(bool, compress(repeats[1:], are_changed))) >= _ROLLING * len(cues)
    texts = []
    for index, cue in enumerate(cues):
        length = repeats[index] if rolls or cue.start < cues[index - 1].end else 0
        removals.note("lines that are shown again", cue.text[:length])
        texts.append(cue.text[length:])
    return texts


def _repeated(before: Cue, cue: Cue) -> int:
    """How many characters at a cue's start are the last lines of the cue before."""
    if cue.start > before.end + _TOUCHING_MS:
        return 0
    text = cue.text.replace("\n", " ") + " "
    lines = before.text.split("\n")
    tails = (" ".join(lines[-count:]) for count in range(min(len(lines), cue.text.count("\n") + 2), 0, -1))
    return next((len(tail) for tail in tails if text.startswith(f"{tail} ")), 0)


def _in_one_language(cues: Sequence[Cue], language: Language, removals: Removals) -> list[str]:
    """Take the second language out of a track that shows two at once, if its script is another."""
    texts = [cue.text for cue in cues]
    script = script_of(language.tag)
    try:
        own = regex.compile("|".join(rf"\p{{Script={name}}}" for name in _LETTERS_OF.get(script, script).split()))
    except regex.error:  # the language's script is unknown
        return texts
    # Any language borrows Latin letters, and Japanese has Chinese characters.
    telltale = {
        "Latn": r"(?V1)[\p{L}--\p{Latin}--\p{Greek}--\p{Common}]",
        "Hans": r"\p{Hiragana}",
        "Hant": r"\p{Hiragana}",
    }
    other = regex.compile(telltale.get(script, "(?!)"))

    def is_foreign(line: str) -> bool:
        return bool(other.search(line) or (WORD.search(line) and not own.search(line)))

    lines = [(cue.start, line) for cue in cues for line in cue.text.split("\n")]
    foreign = {line for _, line in lines if is_foreign(line)}
    with_foreign = {start for start, line in lines if line in foreign}
    with_own = {start for start, line in lines if line not in foreign}
    if len(with_foreign & with_own) < _BILINGUAL * len(with_foreign | with_own):
        return texts
    for _, line in lines:
        if line in foreign:
            removals.note("lines in a second language", line)
    return ["\n".join(line for line in text.split("\n") if line not in foreign) for text in texts]


def _without_sounds(texts: list[str], removals: Removals) -> list[str]:
    """Take out the sounds in brackets. Inside a sentence, round brackets hold its words.

    "(Go away.)" has the form of "(Door slams.)", so that is a sound only in capitals or if the track repeats it.
    """
    with_stops = Counter(found for text in texts if ".)" in text for found in _BRACKETS.findall(text))
    whispers = {each for each, times in with_stops.items() if times == 1 and each.endswith(".)") and not each.isupper()}
    alone = {found[1] for text in texts if (found := _BRACKETS.fullmatch(text)) and not _RIGHT_TO_LEFT.search(text)}

    def kept(found: regex.Match[str]) -> str:
        text, inner = found.string, found[1][1:-1].strip()
        if found[0] in whispers:
            return str(found[0])
        is_between = _BEFORE_OPENING.match(text, 0, found.start()) and _OPENING.match(text, found.end())
        if is_between or found[0] != found[1]:
            goes = is_sound(found[1]) or not ends_sentence(inner)
        else:
            is_marked = (
                found[1][0] in "[【*" or found[1] in alone or (inner.isupper() and len(inner) > _ACRONYM_LETTERS)
            )
            goes = is_marked and is_sound(found[1])
        if not goes:
            return str(found[0])
        removals.note("sounds in brackets", found[1])
        is_after_name = found[0] != found[1] and text[: found.start()].rstrip()[-1:].isalpha()
        return ":" if is_after_name else ""

    return [_BRACKETS.sub(kept, text) for text in texts]


def _without_asides(cues: Sequence[Cue], has_stops: bool, is_for_the_deaf: bool, removals: Removals) -> Iterator[str]:
    """Take out the credits, advertisements and sounds in capitals that stand between sentences.

    Capitals tell of sounds only in a track for the deaf. In any other they are a shout or a translated sign.
    """
    capitals_stand_out = has_stops and 2 * sum(cue.text.isupper() for cue in cues) < len(cues)
    is_open = False  # whether a sentence is under way
    for index, cue in enumerate(cues):
        is_open = is_open and cue.start - cues[index - 1].end <= _PAUSE_MS
        following = "".join(after.text for after in cues[index + 1 : index + 2] if after.start - cue.end <= _PAUSE_MS)
        is_at_edge = min(index, len(cues) - 1 - index) < _EDGE_CUES
        runs_on = has_stops and (cue.text.endswith(COMMAS) or is_lower(following[:1])) and not ends_sentence(cue.text)
        reason = "" if runs_on else _why_no_speech(cue.text, is_at_edge, has_stops, following)
        if reason and (not is_open or (reason == "credits" and opens(cue.text))):
            removals.note(reason, cue.text)
            yield ""
            continue
        kept = []
        was_open = is_open
        for line, after in pairwise([*cue.text.split("\n"), following]):
            if is_for_the_deaf and capitals_stand_out and not is_open and _is_sign(line) and not _carries_on(after):
                removals.note("sounds and signs in capitals", line)
                continue
            kept.append(line)
            is_open = has_stops and not (ends_sentence(line) or TRAILS_OFF.search(line) or _NOTE.search(line))
        is_open = is_open and (was_open or not capitals_stand_out or not cue.text.isupper())  # a sign needs no stop
        yield "\n".join(kept)


def _why_no_speech(text: str, is_at_edge: bool, has_stops: bool, following: str) -> str | None:
    """Why a cue between sentences is left out, if it is."""
    has_link = _LINK.search(text)
    if not (is_at_edge or has_link or _ONLY_DOMAIN.search(text)):
        return None
    is_sentence = ends_sentence(text)
    lacks_its_stop = has_stops and not is_sentence and (not following or opens(following))
    if has_link:
        is_advertisement = is_mostly_address(text) or lacks_its_stop or (is_at_edge and not is_sentence)
    else:
        is_advertisement = lacks_its_stop and bool(_ONLY_DOMAIN.search(text))
    if is_advertisement:
        return "web addresses"
    has_role = not is_sentence and any(_ROLE.match(line.lstrip("-=~* ")) for line in text.split("\n"))
    is_named = _ROLE_AND_NAME.fullmatch(text) and (not (is_sentence or following) or _ROLE.match(text))
    return "credits" if is_at_edge and (has_role or is_named) else None


def _is_sign(line: str) -> bool:
    """Whether a line may tell of a sound or a sign: a few words in capitals, with no mark of speech."""
    if not line.isupper():
        return False
    words = DASH.sub("", line)
    is_short = len(words) > _ACRONYM_LETTERS and len(words.split()) <= _SOUND_WORDS
    return is_short and bool(regex.fullmatch(r"\p{Lu}[\p{Lu}\p{M} ]+", words))


def _carries_on(line: str) -> bool:
    """Whether a line may carry on one in capitals: it opens no sentence, and is no sign or new turn."""
    return line[:1].isalpha() and not (opens(line) or _is_sign(line) or _label(line))


def _without_speakers(texts: list[str], removals: Removals) -> list[str]:
    """Put a dash, which marks a new turn, in place of a speaker's name. That is in capitals, or a known one."""
    names = _speakers([line for text in texts for line in text.split("\n")])
    before = ""
    kept = []
    for text in texts:
        own = []
        for line in text.split("\n"):
            if (found := _before_colon(line)) and _is_speaker(found, names, before):
                removals.note("speakers' names", found[1])
                own.append(NEW_TURN + line[found.end() :])
            else:
                own.append(removals.cut("speakers' names", _NEW_SPEAKER, line, NEW_TURN))
            before = line
        kept.append("\n".join(own))
    return kept


def _is_speaker(label: regex.Match[str], names: set[str], line_before: str) -> bool:
    name = label[1].strip()
    if _label(label.string):
        return name in names or bool(_CAPITALS.fullmatch(name))
    return bool(_CAPITALS.fullmatch(name)) and not is_lower(line_before[-1:])


def _speakers(lines: list[str]) -> set[str]:
    """The names before a colon, in a track that has this habit: those that come again, there or in speech."""
    labels = Counter(found[1].strip() for line in lines if (found := _label(line)))
    recurring = sum(times for times in labels.values() if times > 1)
    if len(labels) < 2 or recurring < _NAMING_SPEAKERS * len(lines):
        return set()
    inner = {word for line in lines for word in WORD.findall(line)[1:]}
    common = {word.title() for word in inner if word.islower()}
    return {name for name, times in labels.items() if times > 1 or (name in inner and name not in common)}


def _label(line: str) -> regex.Match[str] | None:
    """The word or name before a colon at a line's start, if a new sentence follows it."""
    found = _before_colon(line)
    return found if found and not is_lower(line[found.end() :][:1]) else None


def _before_colon(line: str) -> regex.Match[str] | None:
    return _LABEL.match(line) if ":" in line or "：" in line else None  # the pattern is slow to fail
