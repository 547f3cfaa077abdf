"""The works that the methods may cite, and the corpus's own citation, as BibTeX."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import quote

from paraloom_core.reports.rendering import escape_latex
from paraloom_core.text.normalizing import clean_line
from paraloom_export.documents.facts import Facts


@dataclass(frozen=True)
class Work:
    """A published work that the methods may cite."""

    key: str
    cited: str  # as a sentence names it
    kind: str
    fields: dict[str, str]  # as plain text

    def bibtex(self) -> str:
        fields = {name: _escaped(text) for name, text in self.fields.items()}
        fields |= {name: self.fields[name].replace("–", "--") for name in fields.keys() & {"pages", "url"}}
        return _entry(self.kind, self.key, fields)

    def __str__(self) -> str:
        fields = self.fields
        where = fields.get("booktitle") or f"{fields['journal']} {fields['volume']}({fields['number']})"
        place = ", ".join(filter(None, [where, fields.get("pages")]))
        who = fields["author"].replace(" and ", "; ")
        return f"{who} ({fields['year']}). {fields['title']}. {place}. {fields['url']}"


STS = Work(
    "agirre2012sts",
    "(Agirre et al., 2012)",
    "inproceedings",
    {
        "author": "Agirre, Eneko and Cer, Daniel and Diab, Mona and Gonzalez-Agirre, Aitor",
        "title": "SemEval-2012 Task 6: A Pilot on Semantic Textual Similarity",
        "booktitle": "Proceedings of the Sixth International Workshop on Semantic Evaluation (SemEval 2012)",
        "pages": "385–393",
        "year": "2012",
        "url": "https://aclanthology.org/S12-1051",
    },
)
MSRPC = Work(
    "dolan2005msrpc",
    "(Dolan and Brockett, 2005)",
    "inproceedings",
    {
        "author": "Dolan, William B. and Brockett, Chris",
        "title": "Automatically Constructing a Corpus of Sentential Paraphrases",
        "booktitle": "Proceedings of the Third International Workshop on Paraphrasing (IWP2005)",
        "year": "2005",
        "url": "https://aclanthology.org/I05-5002",
    },
)
TUPC = Work(
    "eyecioglu2018tupc",
    "(Eyecioglu and Keller, 2018)",
    "inproceedings",
    {
        "author": "Eyecioglu, Asli and Keller, Bill",
        "title": "Constructing a Turkish Corpus for Paraphrase Identification and Semantic Similarity",
        "booktitle": "Computational Linguistics and Intelligent Text Processing (CICLing 2016), Part I",
        "pages": "588–599",
        "year": "2018",
        "url": "https://doi.org/10.1007/978-3-319-75477-2_42",
    },
)
KAPPA = Work(
    "fleiss1971kappa",
    "(Fleiss, 1971)",
    "article",
    {
        "author": "Fleiss, Joseph L.",
        "title": "Measuring Nominal Scale Agreement among Many Raters",
        "journal": "Psychological Bulletin",
        "volume": "76",
        "number": "5",
        "pages": "378–382",
        "year": "1971",
        "url": "https://doi.org/10.1037/h0031619",
    },
)
ALPHA = Work(
    "hayes2007alpha",
    "(Hayes and Krippendorff, 2007)",
    "article",
    {
        "author": "Hayes, Andrew F. and Krippendorff, Klaus",
        "title": "Answering the Call for a Standard Reliability Measure for Coding Data",
        "journal": "Communication Methods and Measures",
        "volume": "1",
        "number": "1",
        "pages": "77–89",
        "year": "2007",
        "url": "https://doi.org/10.1080/19312450709336664",
    },
)


def works_cited(text: str) -> list[Work]:
    return [work for work in (STS, MSRPC, TUPC, KAPPA, ALPHA) if work.cited in text]


def citation(facts: Facts) -> str:
    """The corpus's own BibTeX entry."""
    authors, year = _authors(facts), facts.number.year
    surname = _ascii_word(authors[0].partition(",")[0], -1) if authors else ""
    key = f"{surname}{year}{_ascii_word(facts.title, 0)}"
    key = key if key[0].isalpha() else f"corpus{key}"
    fields = {
        **({"author": " and ".join(map(_name, authors))} if authors else {"key": _escaped(facts.title)}),
        "title": _escaped(facts.title),
        "year": str(year),
        "note": _escaped(f"Data set, version {facts.number.name}"),
        "url": _address(facts),
    }
    return _entry("misc", key, fields)


def citation_in_words(facts: Facts) -> str:
    who = "; ".join(_authors(facts))
    opening = f"{who} ({facts.number.year}). {facts.title}." if who else f"{facts.title} ({facts.number.year})."
    return f"{opening} Data set, version {facts.number.name}. {_address(facts)}".rstrip()


def _escaped(text: str) -> str:
    """Escape text for BibTeX, which counts a brace even behind a backslash."""
    return escape_latex(text).replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")


def _entry(kind: str, key: str, fields: dict[str, str]) -> str:
    """A BibTeX entry from fields in LaTeX. A second pair of braces keeps a title's capitals."""
    values = {name: f"{{{text}}}" if name == "title" else text for name, text in fields.items() if text}
    return f"@{kind}{{{key},\n" + "".join(f"  {name} = {{{text}}},\n" for name, text in values.items()) + "}\n"


def _authors(facts: Facts) -> list[str]:
    names = (clean_line(name).strip(", ") for name in facts.settings.export.authors)
    return [name for name in names if name]


def _name(author: str) -> str:
    """An author's name for BibTeX, in braces if it would be cut at "and" or refused for its commas."""
    is_whole = author.count(",") > 1 or re.search(r"\band\b|^others$", author, re.IGNORECASE)
    return f"{{{_escaped(author)}}}" if is_whole else _escaped(author)


def _address(facts: Facts) -> str:
    """The corpus's address, or its DOI as one. Whatever LaTeX could take for a command is percent-encoded."""
    address = re.sub(r"(?i)^(doi: ?)?(?=10\.\d+/)", "https://doi.org/", clean_line(facts.settings.export.url))
    return quote(address, safe="%/:?#[]@!$&'()*+,;=")


def _ascii_word(text: str, index: int) -> str:
    """The word of a text at this index, in the plain letters that a BibTeX key may have."""
    plain = unicodedata.normalize("NFKD", text.replace("ı", "i")).encode("ascii", "ignore").decode().lower()
    words: list[str] = re.findall(r"[a-z]+", plain)
    return words[index] if words else ""
