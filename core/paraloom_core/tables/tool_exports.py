"""The exports of rating tools: how each is known by its fixed headers, and how it becomes a plain table."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from paraloom_core import limits
from paraloom_core.errors import quoted
from paraloom_core.remedies import ChooseColumns, Message
from paraloom_core.tables.headers import PAIR_COLUMNS, Vocabulary, find_columns, plain_name
from paraloom_core.tables.label_studio import answer_in_cell
from paraloom_core.tables.scores import score_in
from paraloom_core.tables.structured import cell_text
from paraloom_core.tables.table import Table, two_readings


@dataclass(frozen=True)
class Tool:
    """How one tool lays out its export. Headers are given as `plain_name` spells them."""

    name: str
    signature: list[str]  # a pattern for each header that an export has
    columns: Vocabulary
    bookkeeping: str = ""  # a pattern for the headers that hold no answer, plain or in lower case
    own_id: str = ""  # the header of the tool's own numbers for its tasks, which are not the ids of the pairs
    left_out: dict[str, str] = field(default_factory=dict)  # by header, a pattern for a cell whose row does not count
    why_left_out: str = ""
    one_hot: str = ""  # a pattern for a question and a choice, where each choice has a column
    prepare: Callable[[Table], None] | None = None  # what else its table needs, before the rest
    has_json_cells: bool = False
    caution: str = ""
    raters_in_rows: bool | None = None


def _prefixed(prefix: str, *columns: str) -> Vocabulary:
    return {column: [start + name for start in (prefix, "") for name in PAIR_COLUMNS[column]] for column in columns}


def _take_question_rows(table: Table) -> None:
    """Take off the row with the questions' texts, and any row with their internal ids."""
    start = find_columns(table.header or [], {"start": ["startdate", "recordeddate"]})["start"]
    headings = list(takewhile(lambda row: not table.cell(row, start)[:1].isdigit(), table.rows[:2]))
    table.rows = table.rows[len(headings) :]
    if headings:
        table.questions = dict(enumerate(headings[0][1]))
    if headings and any("ImportId" in cell for cell in headings[-1][1]):
        # A question's display order has the question's id too, with _DO after it.
        table.ignored |= {index for index, cell in enumerate(headings[-1][1]) if "QID" not in cell or "_DO" in cell}


def _leave_out_points(table: Table) -> None:
    """Leave out the points of a quiz, which are written "2.00 / 5" under a header in any language.

    A workbook has them as bare numbers, under Score and before the first question. That may be a question too.
    """
    names = list(map(plain_name, table.header or []))
    columns = [set(table.column(index)) - {""} for index in range(table.width)]
    points = {index for index, cells in enumerate(columns) if cells and all(map(_POINTS.fullmatch, cells))}
    table.ignored |= points
    numeric = (index for index in range(1, table.width) if any(score_in(cell) is not None for cell in columns[index]))
    first = next(numeric, 0)
    if points or names[first] != "score" or names.count("score") > 1:
        return
    if all(score_in(cell) == 0 for cell in columns[first]):  # no answer was set as the right one
        table.ignored.add(first)
    elif "ignore" not in table.chosen:
        raise two_readings(
            table,
            (f"{quoted(table.name(first))} has the points of a quiz", table.choose(ignore=first)),
            ("it is a question", ChooseColumns({"ignore": ""})),
        )


def _spread_task_answers(table: Table) -> None:
    """Give each answer of a crowd form a column. They come as JSON in one cell, such as [{"alike": 5}]."""
    for index in table.unread_columns({"json": ["answertaskanswers"]}).values():
        table.ignored.add(index)
        answers = []
        for (line, _), cell in zip(table.rows, table.column(index), strict=True):
            try:
                (form,) = json.loads(cell or "[{}]")
                answers.append(dict(_flattened("Answer", dict(form))))
            except (ValueError, TypeError, RecursionError):
                raise table.error(line, f"{table.name(index)} does not hold one form's answers. Mend it.") from None
        names = dict.fromkeys(name for each in answers for name in each)
        if len(names) > limits.COLUMNS:
            raise table.error(None, f"its forms have over {limits.COLUMNS:,} different fields.")
        for name in names:
            table.add_column(name, (each.get(name, "") for each in answers))


def _flattened(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}", inner)
    else:
        yield name, cell_text(value)


_POINTS = re.compile(r"(--|[\d.,]+) / [\d.,]+")
_TIMESTAMP = (
    "Timestamp, Zaman damgası, طابع زمني, Zeitstempel, Horodateur, Marca temporal, Marcaj de timp, "
    "Carimbo de data/hora, Informazioni cronologiche, Sygnatura czasowa, Отметка времени, タイムスタンプ"
)
_TIMESTAMPS = list(map(plain_name, _TIMESTAMP.split(",")))

_EACH_QUESTION = Message(
    "Every question with scores is taken for a pair. To leave one out, ", ChooseColumns({"ignore": None})
)
_GOOGLE_FORMS = Tool(
    "Google Forms",
    _TIMESTAMPS,
    {"annotator": ["username", "emailaddress", "email", "epostaadresi", "name", "yourname", *_TIMESTAMPS]},
    bookkeeping="|".join([*_TIMESTAMPS, "totalscore", r".*\[(score|feedback)\]"]),  # which come with a quiz
    prepare=_leave_out_points,
    caution=_EACH_QUESTION,
)
_TOOLS = [
    Tool(
        "Mechanical Turk",
        ["workerid", "assignmentstatus|hitid"],
        _prefixed("input", "sentence1", "sentence2", "story", "split")
        | _prefixed("answer", "score", "label")
        | {
            "id": [*_prefixed("input", "id")["id"], "hitid"],
            "annotator": ["workerid"],
            "seconds": ["worktimeinseconds"],
        },
        bookkeeping="input.*|hit.*|.*assignment.*|.*time|.*inseconds|.*approvalrate|reward|title|description|keywords"
        "|expiration|numberofsimilarhits|requester.*|approve|reject",
        own_id="hitid",
        left_out={"assignmentstatus": "rejected", "reject": ".+"},
        why_left_out="rejected",
        one_hot=r"(?i)(Answer\..+)[._](-?\d+)(?:\.on)?",
    ),
    Tool(
        "Qualtrics",
        ["(start|recorded)date", "responseid"],
        {"annotator": ["responseid"]},
        bookkeeping="(start|end|recorded)date|status|ipaddress|progress|durationinseconds|finished|recipient.*"
        "|external.*|location.*|distributionchannel|userlanguage|q(recaptcha|relevantid|ballot).*|sc\\d+"
        "|.*(firstclick|lastclick|pagesubmit|clickcount)|.*_do(_.*)?|do-.*",  # the last two are display orders
        left_out={"status": "survey preview|survey test|.*spam|1|2|8|9|12|17"},
        why_left_out="previews, tests or spam",
        prepare=_take_question_rows,
        caution="Qualtrics numbers choices from 1 unless you recode them. " + _EACH_QUESTION,
        raters_in_rows=True,
    ),
    Tool(
        "Label Studio",
        ["annotationid", "annotator"],
        PAIR_COLUMNS | {"id": [*PAIR_COLUMNS["id"][1:], "id"]},
        bookkeeping="annotationid|agreement",
        own_id="id",
        has_json_cells=True,
    ),
    Tool(
        "Prodigy",
        ["inputhash", "accept"],
        PAIR_COLUMNS
        | {"id": [*PAIR_COLUMNS["id"], "inputhash"], "annotator": ["annotatorid", "sessionid"], "score": ["accept"]},
        left_out={"answer": "reject|ignore"},
        why_left_out="rejected or ignored",
    ),
    Tool(
        "Toloka",
        ["assignmentworkerid"],
        _prefixed("input", "id", "sentence1", "sentence2")
        | _prefixed("output", "score", "label")
        | {"annotator": ["assignmentworkerid"]},
        bookkeeping="(input|golden|hint|assignment|task):.*",
        left_out={"assignmentstatus": "rejected"},
        why_left_out="rejected",
    ),
    Tool(
        "LimeSurvey",
        ["submitdate|datesubmitted", "lastpage"],
        {"annotator": ["token", "id", "responseid"]},
        bookkeeping="(response)?id|submitdate|datesubmitted|lastpage|startlanguage|seed|startdate|datestamp"
        r"|interviewtime|grouptime\d+|\w+\dtime",
        caution=_EACH_QUESTION,
        raters_in_rows=True,
    ),
    Tool("Potato", ["instanceid", "displayedtext"], PAIR_COLUMNS | {"id": ["instanceid"]}, one_hot=r"(.+):::\D*(\d+)"),
]


def tool_of(header: list[str]) -> Tool | None:
    """The tool whose export has this header, if any."""
    names = list(map(plain_name, header))
    for tool in _TOOLS:
        if all(any(re.fullmatch(pattern, name) for name in names) for pattern in tool.signature):
            return tool
    # Any log may begin with a time. In a form with a question for each pair, no column names the pair.
    if names and names[0] in _TIMESTAMPS and not {"id", "sentence1"} & find_columns(header, PAIR_COLUMNS).keys():
        return _GOOGLE_FORMS
    return None


def add_answer_columns(table: Table) -> None:
    """Give each question of a tool's export one column, which the user can then choose like any other."""
    if (tool := tool_of(table.header or [])) and tool.one_hot:
        _spread_task_answers(table)
        _join_choices(table, tool.one_hot)


def read_export(table: Table, tool: Tool) -> None:
    """Name the columns of a tool's export, and drop the rows and columns that hold no ratings."""
    chosen = {name: index for name, index in table.columns.items() if name in table.chosen}
    taken = {*chosen.values(), *table.raters, *table.ignored}
    table.notes.append(f"Read as an export of {tool.name}.")
    table.raters_in_rows = tool.raters_in_rows
    if tool.prepare:
        tool.prepare(table)
    _leave_out_rows(table, tool)
    if tool.caution:
        table.notes.append(tool.caution)
    header = table.header or []
    found = find_columns(header, tool.columns)
    if tool.has_json_cells:
        found |= _unpack_answers(table)
    if table.raters:
        found.pop("annotator", None)
    table.columns = {name: index for name, index in found.items() if index not in taken and name not in table.chosen}
    table.columns |= chosen
    for index, name in enumerate(header):
        if any(re.fullmatch(tool.bookkeeping, form, re.DOTALL) for form in (plain_name(name), name.strip().lower())):
            table.ignored.add(index)
    if "id" in table.columns.keys() - chosen and plain_name(header[found["id"]]) == tool.own_id:
        _set_aside_own_ids(table)
    if "annotator" in table.columns and plain_name(header[table.columns["annotator"]]) in _TIMESTAMPS:
        _tell_apart(table, table.columns["annotator"])


def _set_aside_own_ids(table: Table) -> None:
    """Know the pairs by their sentences. Without those, mark the tool's numbers so that they fit no pair by chance."""
    index = table.columns["id"]
    if table.has_text:
        table.ignored.add(table.columns.pop("id"))
        return
    for _, cells in table.rows:
        if index < len(cells) and cells[index].strip().isdecimal():
            cells[index] = f"task {cells[index].strip()}"


def _leave_out_rows(table: Table, tool: Tool) -> None:
    columns = find_columns(table.header or [], {name: [name] for name in tool.left_out})
    kept = [
        row
        for row in table.rows
        if not any(re.fullmatch(tool.left_out[name], table.cell(row, at).lower()) for name, at in columns.items())
    ]
    if len(kept) < len(table.rows):
        table.notes.append(f"Rows left out as {tool.why_left_out}: {len(table.rows) - len(kept):,}.")
    if not kept:
        raise table.error(None, f"it has no answers but those that {tool.name} marks as {tool.why_left_out}.")
    table.rows = kept


def _join_choices(table: Table, pattern: str) -> None:
    """Join the columns of a question's choices into one, unless a row has two of them."""
    questions: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for index, name in enumerate(table.header or []):
        if found := re.fullmatch(pattern, name.strip()):
            questions[found[1]][index] = found[2]
    for question, choices in questions.items():
        ticked = [
            [
                choice if cell == "true" else cell
                for index, choice in choices.items()
                if (cell := table.cell(row, index).lower()) not in ("", "false")
            ]
            for row in table.rows
        ]
        if all(len(each) <= 1 for each in ticked):
            table.ignored |= choices.keys()
            table.add_column(question, map("".join, ticked))


def _unpack_answers(table: Table) -> dict[str, int]:
    """Replace cells of JSON by their answers. A lone such column is the score, whatever came with the task."""
    answered = set()
    for _, cells in table.rows:
        for index, cell in enumerate(cells):
            if (answer := answer_in_cell(cell)) is not None:
                cells[index] = answer
                answered.add(index)
    return {"score": answered.pop()} if len(answered) == 1 else {}


def _tell_apart(table: Table, index: int) -> None:
    """Number the nameless raters who answered in the same second, since their time is their name."""
    times: Counter[str] = Counter()
    for _, cells in table.rows:
        times[cells[index]] += 1
        if times[cells[index]] > 1:
            cells[index] += f" ({times[cells[index]]})"
