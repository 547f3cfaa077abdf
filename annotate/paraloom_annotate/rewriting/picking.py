"""Choosing the sentences to rewrite, from the project or a file, and making tasks of them."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import sqlalchemy as sa

from paraloom_align.filters.sentence_filters import sentence_faults
from paraloom_align.prepare.sentence_features import ensure_key_indexes
from paraloom_annotate.rewriting.writing_tasks import wording_key
from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.files import extension, read_text
from paraloom_core.remedies import Run
from paraloom_core.store.left_out_sources import TO_USE_RESERVED, quoted_from, reserved_articles, texts_of
from paraloom_core.store.queries import Row, insert_rows
from paraloom_core.store.schema import IS_ARTICLE, articles, sentences, writing_tasks
from paraloom_core.store.stored_texts import NOT_JOINED, story_of
from paraloom_core.tables.headers import PAIR_COLUMNS
from paraloom_core.tables.pair_files import Columns
from paraloom_core.tables.reading import TABLE_EXTENSIONS, read_table
from paraloom_core.text.normalizing import clean_line
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

_COLUMNS = {"sentence": ["sentence", "text", "original", "sentence1"], "story": PAIR_COLUMNS["story"]}
_LONGEST = limits.REWRITE_CHARACTERS // 2
_LONGEST_SHARE = 0.625  # of max_words: 25 words by default, which is much to type on a phone
_WAIVER_SAMPLE = 300
_WAIVER_SHARE = 0.8
_STORIES_OF_A_TEMPLATE = 3
_EXAMPLES = 3

_SENTENCE = sa.select(sentences).where(sentences.c.id == sa.bindparam("sentence"))
_STORIES_WITH_TEMPLATE = (
    sa.select(story_of())
    .join_from(sentences, articles)
    .where(sentences.c.frame_key == sa.bindparam("template"))
    .distinct()
    .limit(_STORIES_OF_A_TEMPLATE)
)


@dataclass(frozen=True)
class Original:
    sentence: str
    sentence_id: int | None = None
    story: str | None = None


@dataclass
class RewriteReport:
    added: int = 0  # sentences
    known: int = 0  # that were there already, and now want these numbers of rewrites
    same: int = 0  # rewrites of each sentence
    changed: int = 0
    examples: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def ask_for_rewrites(
    workspace: Workspace, file: Path | None, count: int | None, wanted: Mapping[str, int], seed: int, columns: Columns
) -> RewriteReport:
    """Make writing tasks from a file, or from `count` of the project's sentences.

    `wanted` has the number of rewrites of each kind.
    """
    if not any(wanted.values()) or not all(0 <= size <= limits.REWRITES_OF_A_KIND for size in wanted.values()):
        raise ParaloomError(f"Ask for 0 to {limits.REWRITES_OF_A_KIND} rewrites of each kind, and at least one in all.")
    if count is None and file is None:
        raise ParaloomError(
            "Give sentences of your own. Or, to take some from the project, ", Run("rewrite", count="N")
        )
    if count is not None and not 1 <= count <= limits.SENTENCES_TO_REWRITE:
        raise ParaloomError(f"Take 1 to {limits.SENTENCES_TO_REWRITE:,} sentences.")
    report = RewriteReport(same=wanted["same"], changed=wanted["changed"])
    rng, tokenizer = random.Random(seed), Tokenizer(workspace.language)
    with workspace.alone("pairing"):  # which may split articles anew
        ensure_key_indexes(workspace.store)
        with workspace.store.reading() as connection:
            reserved = reserved_articles(connection, workspace.settings.export)
            if file:
                given = _from_file(file, columns, report.notes)
                quoting = quoted_from((each.sentence for each in given), texts_of(connection, reserved))
                found = [each for each in given if each.sentence not in quoting]
                originals = iter(rng.sample(found, len(found)) if count else found)
            else:
                originals = _from_project(connection, workspace, tokenizer, rng, set(reserved))
            # A count asks for more sentences; a whole file says anew what its sentences want.
            passed_over = set(connection.scalars(sa.select(writing_tasks.c.key))) if count else set()
            chosen = _distinct(originals, tokenizer, passed_over, count or limits.SENTENCES_TO_REWRITE + 1)
        with workspace.store.writing() as connection:
            new = _store(connection, chosen, wanted, rng)
    report.added, report.known = len(new), len(chosen) - len(new)
    report.examples = [original.sentence for original in new[:_EXAMPLES]]
    if count and len(chosen) < count:
        report.notes.append("No other usable sentence is left.")
    elif file and not count and (rest := len(found) - len(chosen)):
        report.notes.append(f"Lines left out because they repeat another or have no word: {rest:,}.")
    has_left_out = bool(quoting) if file else bool(reserved)
    if has_left_out:
        report.notes.append(TO_USE_RESERVED)
    return report


def stop_rewriting(workspace: Workspace) -> RewriteReport:
    """Ask for no more rewrites. What is written stays, and so does what is on its way from a writer's device."""
    with workspace.store.writing() as connection:
        connection.execute(writing_tasks.update().values(wanted=0))
        return RewriteReport(known=len(set(connection.scalars(sa.select(writing_tasks.c.key)))))


def _from_file(path: Path, columns: Columns, notes: list[str]) -> list[Original]:
    """Read the sentences of a text file, one on each line, or of a table."""
    if extension(path) in ("", ".txt") and not columns:
        lines = read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        rows = [(line, text, "") for line, text in enumerate(lines, 1)]
    elif extension(path) not in {".txt", *TABLE_EXTENSIONS}:
        raise file_error(path, None, "give a .txt file with a sentence on each line, or a table such as .xlsx or .csv.")
    else:
        table = read_table(path, _COLUMNS, columns)
        if table.width == 1:
            table.columns["sentence"] = 0
        table.require("sentence")
        notes.append(f"Read {path.name}: {table.understood()}")
        rows = [(row[0], table.cell(row, "sentence"), table.cell(row, "story")) for row in table.rows]
    found = []
    for line, text, story in rows:
        if len(sentence := clean_line(text)) > _LONGEST:
            raise file_error(path, line, f"it is over {_LONGEST:,} characters long. Give each sentence its own line.")
        if sentence:
            found.append(Original(sentence, story=clean_line(story) or None))
    if not found:
        raise file_error(path, None, "it holds no sentence. Check that it is the right file.")
    return found


def _from_project(
    connection: sa.Connection, workspace: Workspace, tokenizer: Tokenizer, rng: random.Random, reserved: set[int]
) -> Iterator[Original]:
    """Yield whole sentences of a handy length: one from each story, then a second from each, and so on.

    None is from the `reserved` articles.
    """
    rules = workspace.settings.pairing
    longest = max(rules.min_words, round(_LONGEST_SHARE * rules.max_words))
    query = sa.select(story_of(), articles.c.id, sentences.c.id).join_from(sentences, articles)
    query = query.where(IS_ARTICLE, articles.c.copy_of.is_(None), sentences.c.length.between(rules.min_words, longest))
    by_story: defaultdict[int, list[int]] = defaultdict(list)
    query = query.where(~sentences.c.is_title, NOT_JOINED).order_by(sentences.c.id)
    for story, article, sentence in connection.execute(query):
        if article not in reserved:
            by_story[story].append(sentence)
    if not by_story and reserved:
        raise ParaloomError("The project has no other sentence to rewrite. ", TO_USE_RESERVED)
    if not by_story:
        raise ParaloomError(
            f"The project has no sentence of {rules.min_words} to {longest} words. Name a file of sentences, or add "
            "articles and ",
            Run("pair"),
        )
    junk_phrases = [f" {' '.join(tokenizer.words(phrase))} " for phrase in workspace.language.junk_phrases]

    def read(sentence: int) -> Row:
        return connection.execute(_SENTENCE, {"sentence": sentence}).one()

    def faults(row: Row) -> set[str]:
        return set(sentence_faults(row.text, row.length, is_title=False))

    def is_boilerplate(row: Row) -> bool:
        stories = connection.execute(_STORIES_WITH_TEMPLATE, {"template": row.frame_key}).all()
        return len(stories) == _STORIES_OF_A_TEMPLATE or any(phrase in f" {row.words} " for phrase in junk_phrases)

    # What nearly every sentence has, such as no final stop, is how this language or source writes.
    every = list(chain.from_iterable(by_story.values()))
    sample = random.Random(0).sample(every, min(len(every), _WAIVER_SAMPLE))
    met = Counter(fault for sentence in sample for fault in faults(read(sentence)))
    waived = {fault for fault, times in met.items() if times > _WAIVER_SHARE * len(sample)}

    def good(story: list[int]) -> Iterator[Row]:
        for row in map(read, rng.sample(story, len(story))):
            if len(row.text) <= _LONGEST and faults(row) <= waived and not is_boilerplate(row):
                yield row

    templates = set()
    turns = [good(story) for story in rng.sample(list(by_story.values()), len(by_story))]
    while turns:
        unspent = []
        for story_rows in turns:
            if row := next(story_rows, None):
                unspent.append(story_rows)
                if row.frame_key not in templates:
                    templates.add(row.frame_key)
                    yield Original(row.text, row.id)
        turns = unspent


def _distinct(originals: Iterator[Original], tokenizer: Tokenizer, known: set[int], most: int) -> dict[int, Original]:
    """Take up to `most` sentences whose wordings differ from each other and from those `known`, by their keys."""
    chosen: dict[int, Original] = {}
    for original in originals:
        if (key := wording_key(original.sentence, tokenizer)) and key not in known:
            chosen.setdefault(key, original)
        if len(chosen) == most:
            break
    return chosen


def _store(
    connection: sa.Connection, chosen: dict[int, Original], wanted: Mapping[str, int], rng: random.Random
) -> list[Original]:
    """Store a task of each kind for each sentence, even one that wants no rewrite.

    Returns the sentences that are new.
    """
    known = set(connection.scalars(sa.select(writing_tasks.c.key)))
    if len(known | chosen.keys()) > limits.SENTENCES_TO_REWRITE:
        raise ParaloomError(
            f"A project can have {limits.SENTENCES_TO_REWRITE:,} sentences to rewrite. To take fewer, ",
            Run("rewrite", "[FILE]", count="N"),
        )
    tasks = [(key, kind) for key in chosen for kind in wanted]
    rng.shuffle(tasks)  # pairs are rated in the order of writing, which must not tell their kind
    new = [
        vars(chosen[key]) | {"key": key, "kind": kind, "wanted": wanted[kind]}
        for key, kind in tasks
        if key not in known
    ]
    insert_rows(connection, writing_tasks, new)
    if again := [{"which": key, "how": kind, "wanted": wanted[kind]} for key, kind in tasks if key in known]:
        task = (writing_tasks.c.key == sa.bindparam("which"), writing_tasks.c.kind == sa.bindparam("how"))
        connection.execute(writing_tasks.update().where(*task), again)
    return [original for key, original in chosen.items() if key not in known]
