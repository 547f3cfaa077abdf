"""The names that people give to the columns Paraloom reads."""

import re

from paraloom_core.text.normalizing import name_key

Vocabulary = dict[str, list[str]]
"""For each column, its usual names, the most telling first."""

ARTICLE_COLUMNS: Vocabulary = {
    "text": ["text", "body", "content", "maintext", "fulltext", "articletext", "article"],
    "title": ["title", "headline", "heading"],
    "lead": ["lead", "standfirst", "summary", "description"],
    "url": ["url", "link", "address", "sourceurl"],
    "outlet": ["outlet", "source", "publisher", "newspaper", "site", "domain", "publication", "sourcename", "sitename"],
    "date": [
        *("date", "published", "publishedat", "publishdate", "pubdate", "datepublished", "datetime"),
        *("publicationdate", "publisheddate", "datepublish"),
    ],
    "section": ["section", "category"],
    "story": ["story", "storyid", "eventid", "clusterid"],
}


def _sentence_names(number: int, letter: str, ordinal: str) -> list[str]:
    stems = ["sentence", "sent", "s", "text", "string", "question", "txt", "sen", "q", "phrase"]
    numbered = [f"{stem}{mark}" for stem in stems for mark in (number, letter)]
    return [*numbered, f"{number}string", f"{ordinal}sentence"]


PAIR_COLUMNS: Vocabulary = {
    "sentence1": [*_sentence_names(1, "a", "first"), "premise"],
    "sentence2": [*_sentence_names(2, "b", "second"), "hypothesis"],
    "id": ["id", "pairid", "itemid", "pair", "item"],
    "annotator": ["annotator", "rater", "annotatorid", "raterid", "judge", "coder", "worker", "user"],
    "score": "score rating similarity similarityscore meanscore mean average avg relatednessscore".split(),
    "comment": ["comment", "feedback", "explanation", "note", "why"],
    "label": ["label", "quality", "class", "isparaphrase", "paraphrase", "gold", "goldlabel", "isduplicate"],
    "story": ["story", "storyid", "topicid"],
    "split": ["split", "datasplit"],
    "seconds": ["seconds", "leadtime"],
    "simulated": ["simulated"],
    "in_sample": ["insample"],
    "votes_yes": ["votesyes", "yesvotes", "yes"],
    "votes_no": ["votesno", "novotes", "no"],
    "pairs": ["pairs", "count", "frequency"],
    "yes_and_no": [],  # votes in one cell, as "(5, 1)"
    "yes_of_all": [],  # the same votes as "(5, 6)"
}

LONG_COLUMNS: Vocabulary = {
    "annotator": [
        f"{name}{end}"
        for name in ("worker", "participant", "respondent", "user", "judge", "coder", "rater", "annotator", "prolificp")
        for end in ("", "id", "name")
    ],
    "id": ["stimulus", "stimulusid", "instanceid", "taskid", "questionid", "question"],
    "score": ["response", "answer", "judgement", "judgment", "value"],
}
"""Names that are sure only in a file with a row for each rating."""

SEVERAL_COLUMNS = ("raters", "ignore")  # the names for which a user may choose more than one

_LONGEST_NAME = 200

# In a file with a column for each rater, these are not raters.
_NOT_RATERS = re.compile(
    r"(comment|note|remark|source|url[12]?|outlet[12]?|createdat|updatedat|genre|dataset|year|date[12]?|time|split|fold|topic|median|std|sd"
    r"|sum|total|diff|difference|final|consensus|majority|number|num|lines|count|rating|shareyes|sharedword|index|idx|no|nr|row|unit|subject"
    r"|closeness|context|route|selected|story[12]|mended[12]|unnamed\d*|(sentence)?[12]id|[gu]?uid|q?id[12]|age|duration|finished|progress)s?"
)
_ID = re.compile(r".*([a-z]I[dD]|[ _.-](?i:id))")
_RATER = re.compile(
    r"(rater|annotator|judge|coder|worker|observer|expert)\w{0,8}|(ann|[rja]|participant|respondent|simulated)\d+"
)
_PAIR = re.compile(r"(pair|item|stimulus|sentence|question|q)\d+")
_SENTENCE_END = re.compile(r"\w \w+[.!?؟।]|\w[。！？]")
_WORDS_IN_A_QUESTION = 5
QUESTION = re.compile(r"question_(?!id$)([a-z]\w*)", re.IGNORECASE)


def plain_name(name: str) -> str:
    """A header without case, spacing and punctuation: `sentence1` for `Sentence #1`."""
    return re.sub(r"[\W_]", "", name_key(name)).replace("ı", "i")


def find_columns(header: list[str], vocabulary: Vocabulary) -> dict[str, int]:
    """Find where each of the vocabulary's columns stands in a header."""
    plain = [plain_name(cell) if len(cell) < _LONGEST_NAME else "" for cell in header]
    found = {}
    for column, names in vocabulary.items():
        if name := next((name for name in names if name in plain), None):
            found[column] = plain.index(name)
    if "sentence1" in vocabulary and "sentence1" not in found and plain.count("sentence") == 2:
        found["sentence1"], found["sentence2"] = (index for index, name in enumerate(plain) if name == "sentence")
    if ("votes_yes" in found) != ("votes_no" in found):  # a lone "No" heads the rows' numbers
        found = {column: index for column, index in found.items() if not column.startswith("votes")}
    if "votes_yes" not in found:
        found.pop("pairs", None)
    return found


def may_be_rater(name: str, may_be_pair: bool = False) -> bool:
    """Whether a header could name a rater. With `may_be_pair` it could be a form's question, such as Rating."""
    plain = plain_name(name)
    if may_be_pair and plain in ("rating", "score", "similarity", "similarityscore", "relatednessscore"):
        return True
    if not plain or any(plain in PAIR_COLUMNS[column] for column in ("id", "score", "label")):
        return False
    return not (_NOT_RATERS.fullmatch(plain) or _ID.fullmatch(name) or QUESTION.fullmatch(name))


def names_rater(header: str) -> bool:
    """Whether a header says that its column is a rater's, as `Judge 2` does."""
    return bool(_RATER.fullmatch(plain_name(header)))


def names_pair(header: str) -> bool:
    """Whether a header says that its column is a pair's, as `Item 2` or two sentences do."""
    return bool(_PAIR.fullmatch(plain_name(header))) or len(_SENTENCE_END.findall(header)) > 1


def reads_as_sentence(cell: str) -> bool:
    return len(cell.split()) >= _WORDS_IN_A_QUESTION or bool(_SENTENCE_END.search(cell))


def may_name_pair(header: str) -> bool:
    """Whether a header names a pair, or reads like a survey's question."""
    return names_pair(header) or len(header.split()) >= _WORDS_IN_A_QUESTION or "?" in header
