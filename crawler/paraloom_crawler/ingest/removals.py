"""What cleaning takes out of a version's text, counted by its reason, and the markup that any file may hold."""

from collections import Counter
from dataclasses import dataclass, field

import regex

from paraloom_core.text.normalizing import clean_line
from paraloom_crawler.ingest.cleaning import unescaped

_EXAMPLES = 3  # of each reason
_EXAMPLE_CHARACTERS = 40

_ELEMENTS = "a|b|big|center|div|em|font|h[1-6]|i|li|p|rp|ruby|s|small|span|strong|sub|sup|u"
_ATTRIBUTE = r"""\s+[\w:-]+ ?= ?(?:"[^"<>\n]{0,500}"|'[^'<>\n]{0,500}'|[^\s<>]{1,500})"""
# Words in angle brackets are text, unless they have a tag's name, a tag's form or a closing tag.
_MARKUP = regex.compile(
    rf"""<rt>[^<>]*</rt>                                  # a reading above a word
    | <[ ]?/?[ ]?(?i:{_ELEMENTS})[ ]?> | </[a-zA-Z][\w:.]*> | <[a-zA-Z][\w:]*[ ]?/>
    | <[a-zA-Z][\w:]*(?:{_ATTRIBUTE.replace(" ", "[ ]")}){{1,20}}[ ]?/?>
    | <([a-zA-Z]\w*)>(?=(?s:.){{0,1000}}?</\1>)
    | <[cibuv](?:\.[\w.-]+)?> | <(?:v|lang)(?:\.[\w.-]+)?[ ][^<>\n]{{1,60}}> | <\d+:[\d:.]+>  # WebVTT
    | \{{\\[^{{}}\n]{{0,1000}}\}}                         # SubStation
    """,
    regex.VERBOSE,
)
_LINE_BREAK = regex.compile(r"<br ?/?>|\[br\]", regex.IGNORECASE)


@dataclass
class Removals:
    """How many pieces were left out for each reason, with the first few of them."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)

    def note(self, reason: str, text: str) -> None:
        """Count a piece of text that is left out."""
        if not text.strip():
            return
        self.counts[reason] += 1
        examples = self.examples.setdefault(reason, [])
        if len(examples) < _EXAMPLES:
            line = clean_line(text)
            example = line if len(line) <= _EXAMPLE_CHARACTERS else f"{line[:_EXAMPLE_CHARACTERS]}…"
            if example not in examples:
                examples.append(example)

    def cut(self, reason: str, pattern: regex.Pattern[str], text: str, replacement: str = "") -> str:
        """Take every match out of a text, and count it."""
        if not pattern.search(text):  # as for most texts, and far quicker
            return text

        def replaced(match: regex.Match[str]) -> str:
            self.note(reason, match[0])
            return replacement

        return str(pattern.sub(replaced, text))

    def rows(self) -> list[list[str]]:
        """Each reason with its count and its examples, the commonest first."""
        return [
            [reason, f"{times:,}", " · ".join(self.examples[reason])] for reason, times in self.counts.most_common()
        ]


def without_markup(text: str, removals: Removals) -> str:
    """Take out tags, and resolve entities. A tag that breaks the line becomes a line break."""
    if "<" not in text and "{" not in text and "[" not in text:  # as in most cues and cells
        return unescaped(text)
    text = removals.cut("markup", _LINE_BREAK, text, "\n")
    return unescaped(removals.cut("markup", _MARKUP, text))
