"""The tables of the current format. A change here needs a migration, so a few keep an older name in the store."""

import secrets
from enum import StrEnum

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)

# What a stage must remember between runs, by name.
state = sa.Table(
    "state",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

sites = sa.Table(
    "sites",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("url", sa.Text, nullable=False, unique=True),
    sa.Column("may_be_private", sa.Boolean, nullable=False),  # false if it came from a stranger's link
)

# Pages that were tried. A row is written together with its article, never before.
visits = sa.Table(
    "visits",
    metadata,
    sa.Column("url_key", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("filters", sa.BigInteger),  # set when other settings might give another outcome
    sa.Column("failures", sa.Integer, nullable=False),
)

# Home pages, sections, feeds and sitemaps, kept for conditional requests.
listings = sa.Table(
    "listings",
    metadata,
    sa.Column("url_key", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("etag", sa.Text),
    sa.Column("last_modified", sa.Text),
    sa.Column("content_type", sa.Text, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),  # zlib
)

articles = sa.Table(
    "articles",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("key", sa.BigInteger, nullable=False, unique=True),
    sa.Column("url", sa.Text),
    sa.Column("outlet", sa.Text),
    sa.Column("section", sa.Text),
    sa.Column("date", sa.Date, index=True),
    sa.Column("copy_of", sa.ForeignKey("articles.id"), index=True),
    sa.Column("stage", sa.Text, nullable=False, index=True),  # new, split, paired, aligned or removed
    sa.Column("title", sa.Text),
    sa.Column("lead", sa.Text),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("story", sa.Integer, index=True),  # read it through `story_of`
    sa.Column("given_story", sa.Text),  # as an imported file named it
    sa.Column("is_version", sa.Boolean, nullable=False, server_default=sa.false()),  # of a text that has several
    sa.Column("reserved", sa.Text),  # as in `Article`
    sa.Column("row_references", sa.JSON(none_as_null=True)),  # see row_references.py
)
IMPORTED = "imported"  # the stage of a row that only holds a sentence of an imported candidate, and their route
# The articles proper. A removed one keeps its row, with no text.
IS_ARTICLE = articles.c.stage.not_in(["removed", IMPORTED])

pages = sa.Table(
    "pages",
    metadata,
    sa.Column("article_id", sa.ForeignKey("articles.id"), primary_key=True),
    sa.Column("html", sa.LargeBinary, nullable=False),  # UTF-8, zlib
)

# Articles that share a key may be copies of one text.
article_sketches = sa.Table(
    "article_sketches",
    metadata,
    sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("article_id", sa.ForeignKey("articles.id"), nullable=False),
)

# In how many articles an outlet has printed a line.
outlet_lines = sa.Table(
    "outlet_lines",
    metadata,
    sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("articles", sa.Integer, nullable=False),
)

# Rows that an import has yet to put into the two tables above. See backlog.py.
key_backlog = sa.Table(
    "key_backlog",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("target", sa.Text, nullable=False),  # the table's name
    sa.Column("part", sa.Integer, nullable=False, index=True),  # a range of keys
    sa.Column("packed_keys", sa.LargeBinary, nullable=False),
    sa.Column("packed_values", sa.LargeBinary, nullable=False),
)

sentences = sa.Table(
    "sentences",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),  # rises in reading order within an article
    sa.Column("article_id", sa.ForeignKey("articles.id"), nullable=False, index=True),
    sa.Column("is_title", sa.Boolean, nullable=False),
    sa.Column("length", sa.Integer, nullable=False),
    sa.Column("words_key", sa.BigInteger, nullable=False, index=True),
    sa.Column("frame_key", sa.BigInteger, nullable=False, index=True),  # its template: no names or numbers
    sa.Column("shows_names", sa.Boolean, nullable=False),  # capitals tell names from other words
    sa.Column("words", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
)

# Rows of `sentences` that repeat several neighbours as one: a verse, or what another version says in one sentence.
joined_sentences = sa.Table(
    "joined_sentences",
    metadata,
    sa.Column("sentence_id", sa.ForeignKey("sentences.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("first_id", sa.Integer, nullable=False),
    sa.Column("last_id", sa.Integer, nullable=False),
)

# The row that a sentence of a version stands in, such as "Genesis 1:2". Read it through `references_of`.
sentence_references = sa.Table(
    "sentence_references",
    metadata,
    sa.Column("sentence_id", sa.ForeignKey("sentences.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("reference", sa.Text, nullable=False),
)

candidates = sa.Table(
    "candidates",
    metadata,
    sa.Column("sentence1_id", sa.ForeignKey("sentences.id"), primary_key=True),
    sa.Column("sentence2_id", sa.ForeignKey("sentences.id"), primary_key=True, index=True),
    sa.Column("shared_words", sa.Integer, nullable=False),
    sa.Column("similarity", sa.Double, nullable=False),  # Jaccard, of words
    sa.Column("closeness", sa.Double, nullable=False),  # the n-gram cosine
    sa.Column("context", sa.Double, nullable=False),  # cosine, of the two articles
    sa.Column("worth", sa.Double, nullable=False),  # the margin score: of two rivals for a sentence, the higher wins
    sa.Column("route", sa.Text, nullable=False),
    sa.Column("selected", sa.Boolean, nullable=False),
)
BY_SENTENCES = (candidates.c.sentence1_id == sa.bindparam("first")) & (
    candidates.c.sentence2_id == sa.bindparam("second")
)

# What a file says of a candidate that was made elsewhere. Its pair in the queue gets a copy.
imported_candidates = sa.Table(
    "imported_candidates",
    metadata,
    sa.Column("text_key", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("sentence1_id", sa.ForeignKey("sentences.id"), nullable=False, index=True),
    sa.Column("sentence2_id", sa.ForeignKey("sentences.id"), nullable=False, index=True),
    sa.Column("name", sa.Text),
    sa.Column("story", sa.Text),
    sa.Column("given_split", sa.Text),
    sa.Column("further", sa.JSON(none_as_null=True)),
)

# Candidates that the owner dropped, by their text, so that pairing anew does not bring them back.
rejected = sa.Table(
    "rejected",
    metadata,
    sa.Column("text_key", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("sentence1", sa.Text),  # none if an earlier format dropped it, and it was no candidate at the upgrade
    sa.Column("sentence2", sa.Text),
    sa.Column("at", sa.Double, nullable=False, server_default="0"),
)

# The mined pairs, with those that were drawn for their audit. A pair goes when one of its sentences does.
silver_pairs = sa.Table(
    "silver_pairs",
    metadata,
    sa.Column("text_key", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("sentence1_id", sa.ForeignKey("sentences.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("sentence2_id", sa.ForeignKey("sentences.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("probability", sa.Double, nullable=False),
    sa.Column("turn", sa.Integer, nullable=False),  # from 0, in a random order; the audit sample is the first so many
)
AUDIT = "audit"  # the `drawn_by` of that sample in the queue

# A pair holds its own copy of the text, so that nothing upstream can change what was rated.
pairs = sa.Table(
    "pairs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),  # the id that users see
    sa.Column("text_key", sa.BigInteger, nullable=False, index=True),
    sa.Column("sentence1_id", sa.ForeignKey("sentences.id"), index=True),
    sa.Column("sentence2_id", sa.ForeignKey("sentences.id"), index=True),
    sa.Column("drawn_by", sa.Text, nullable=False),
    sa.Column("split", sa.Text),
    sa.Column("place", sa.BigInteger, nullable=False),  # in the queue
    sa.Column("rated", sa.Integer, nullable=False),  # the number of its counted ratings
    sa.Column("set_aside", sa.Boolean, nullable=False),  # dropped, or flagged and waiting for the owner
    sa.Column("decision", sa.Text),  # the latest of its decisions that is not withdrawn
    sa.Column("sentence1", sa.Text, nullable=False),
    sa.Column("sentence2", sa.Text, nullable=False),
    sa.Column("in_sample", sa.Boolean, nullable=False, server_default=sa.true()),  # for agreement; never stops early
    sa.Column("given_in_sample", sa.Boolean),  # by the file that brought its first ratings
    sa.Column("story", sa.Text),  # as an imported file named it
    sa.Column("needed", sa.Integer, nullable=False, server_default="0"),  # further ratings, by the rating policy
    sa.Column("given_split", sa.Text),  # by an imported file; `split` is set only when the pair is released
    sa.Column("further", sa.JSON(none_as_null=True)),  # that file's other cells, as text by their headers
    sa.Column("author_id", sa.Integer, index=True),  # the rater who wrote its second sentence, and may not rate it
)
sa.Index("ix_pairs_queue", pairs.c.place, pairs.c.needed)

raters = sa.Table(
    "raters",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("simulated", sa.Boolean, nullable=False),
    sa.Column("excluded", sa.Boolean, nullable=False, default=False),
    sa.Column("cap", sa.Integer),  # in place of the project's
    sa.Column("panel", sa.Integer),
    sa.Column("step", sa.Text, nullable=False, default="guidelines"),  # then warm-up, then rating
    sa.Column("admitted", sa.Boolean, nullable=False, default=False),  # needs no more practice
    sa.Column("handed", sa.Integer, nullable=False, default=0),  # how many pairs they have been given
    sa.Column("reached", sa.BigInteger),  # no pair up to this place in the queue is free for them
    sa.Column("consent", sa.Text),  # the key of the consent text that they last accepted
    sa.Column("signed_up_at", sa.Double),  # Unix time; none for those who were invited or imported
    sa.Column("stopped", sa.Text),  # why they get no work: paused, completed, withdrawn, to erase or erased
    sa.Column("stopped_at", sa.Double),  # when that last changed
    sa.Column("has_completed", sa.Boolean, nullable=False, server_default=sa.false()),  # whatever they did since
    # Who they are to a browser and to a backup. It is never reused, as `id` is after going back to a backup.
    sa.Column("identity", sa.Text, nullable=False, server_default="", default=lambda: secrets.token_hex(12)),
)
sa.Index("ix_raters_identity", raters.c.identity, unique=True)

# The id under which a crowd platform or a class knows a rater who signed up.
participant_ids = sa.Table(
    "participant_ids",
    metadata,
    sa.Column("rater_id", sa.ForeignKey("raters.id"), primary_key=True),
    sa.Column("participant_id", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False, unique=True),  # its `name_key`
)

# Every consent text that someone has accepted.
consent_texts = sa.Table(
    "consent_texts",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
)

consents = sa.Table(
    "consents",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("rater_id", sa.ForeignKey("raters.id"), nullable=False, index=True),
    sa.Column("text_key", sa.ForeignKey("consent_texts.key"), nullable=False),
    sa.Column("at", sa.Double, nullable=False),  # Unix time
)

# A row for each rater who has answered the questionnaire, or passed it over.
questionnaires = sa.Table(
    "questionnaires",
    metadata,
    sa.Column("rater_id", sa.ForeignKey("raters.id"), primary_key=True),
    sa.Column("first_language", sa.Text),
    sa.Column("region", sa.Text),
    sa.Column("age", sa.Text),  # a band
)

# A file of ratings may come back under the name that its rater had when it went out.
former_names = sa.Table(
    "former_names",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("rater_id", sa.ForeignKey("raters.id"), nullable=False),
)

# Invitations. Each is a personal link, of whose token only the hash is kept.
links = sa.Table(
    "links",
    metadata,
    sa.Column("token_hash", sa.Text, primary_key=True),
    sa.Column("rater_id", sa.ForeignKey("raters.id"), index=True),  # none for the owner
)


class LeaseKind(StrEnum):
    """Where a leased pair is, which decides how long it stays reserved."""

    ONLINE = "online"  # with a program, or back on the screen after an undo: until `hold_minutes` of silence
    OFFLINE = "offline"  # with a page, whose rater may be at work unheard: for hours, unless others run out of pairs
    WORKBOOK = "workbook"  # until it is due


# What a rater has been given and not yet answered.
leases = sa.Table(
    "holds",
    metadata,
    sa.Column("rater_id", sa.ForeignKey("raters.id"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("pair_id", sa.ForeignKey("pairs.id"), index=True),  # none for a control item
    sa.Column("turn", sa.Integer, nullable=False),
    sa.Column("kind", sa.Text, nullable=False, server_default=LeaseKind.ONLINE.value),
    sa.Column("since", sa.Double, index=True),  # Unix time at which it was given or renewed; none for a workbook's
    sa.Column("due", sa.Double, index=True),  # Unix time at which a workbook is to be back; none for the other kinds
)

# What raters have sent. Played in the order of their revisions, these give each one's rating, skip or flag.
answers = sa.Table(
    "answers",
    metadata,
    sa.Column("rater_id", sa.ForeignKey("raters.id"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),  # of the pair or control item
    sa.Column("version", sa.BigInteger, primary_key=True, autoincrement=False),  # the revision: Unix microseconds
    sa.Column("kind", sa.Text, nullable=False),  # rating, skip or flag; with no score or reason, it takes one back
    sa.Column("score", sa.Integer),
    sa.Column("reason", sa.Text),
    sa.Column("comment", sa.Text, nullable=False),
    sa.Column("undone", sa.Boolean, nullable=False),
    sa.Column("choices", sa.JSON(none_as_null=True)),
    sa.Column("device", sa.Text),  # these three are the origin of a page's answer
    sa.Column("number", sa.BigInteger),
    sa.Column("earliest", sa.BigInteger),
    sa.Column("crossed", sa.Boolean, nullable=False, server_default=sa.false()),  # the rater has yet to choose
    sqlite_with_rowid=False,
)
IS_CROSSED = answers.c.crossed == sa.true()
sa.Index("ix_answers_crossed", answers.c.rater_id, sqlite_where=IS_CROSSED, postgresql_where=IS_CROSSED)

ratings = sa.Table(
    "ratings",
    metadata,
    sa.Column("pair_id", sa.ForeignKey("pairs.id"), primary_key=True),
    sa.Column("rater_id", sa.ForeignKey("raters.id"), primary_key=True),
    sa.Column("score", sa.Integer, nullable=False),
    sa.Column("counted", sa.Boolean, nullable=False),
    sa.Column("claim", sa.Text, nullable=False),  # to be counted: always (imported), in turn, or none
    sa.Column("at", sa.Double, nullable=False),  # Unix time of its first revision
    sa.Column("choices", sa.JSON(none_as_null=True)),  # answers to further questions, in the pair's own order
)
sa.Index("ix_ratings_by_rater", ratings.c.rater_id, ratings.c.at)

# Every score that was ever given, revisions included. Rows are only added.
rating_log = sa.Table(
    "rating_log",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),  # of the pair or control item
    sa.Column("rater_id", sa.ForeignKey("raters.id"), nullable=False),
    sa.Column("score", sa.Integer),  # none for an undo
    sa.Column("source", sa.Text, nullable=False),  # app, import, superseded, crossed, or the kind of control item
    sa.Column("at", sa.Double, nullable=False),  # Unix time
    sa.Column("seconds", sa.Double),  # that the rater took
    sa.Column("choices", sa.JSON(none_as_null=True)),
)

# Pairs that a rater skipped or flagged.
skips_and_flags = sa.Table(
    "passes",
    metadata,
    sa.Column("pair_id", sa.ForeignKey("pairs.id"), primary_key=True),
    sa.Column("rater_id", sa.ForeignKey("raters.id"), primary_key=True, index=True),
    sa.Column("reason", sa.Text, nullable=False),  # skip, broken, language or other
    sa.Column("comment", sa.Text, nullable=False),
    sa.Column("open_flag", sa.Boolean, nullable=False),  # the owner has yet to see to it
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("settled_by", sa.Integer),  # the id of the decision that closed the flag
)

# The owner's decisions. No row is ever deleted, and ratings are never touched.
decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("pair_id", sa.ForeignKey("pairs.id"), nullable=False, index=True),
    sa.Column("decision", sa.Text),  # yes, no, debatable or drop; none leaves it to the raters
    sa.Column("comment", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("withdrawn_at", sa.Double),
)

# Pairs whose score the owner has given.
gold_items = sa.Table(
    "known_pairs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),  # practice or check
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("score", sa.Integer, nullable=False),
    sa.Column("comment", sa.Text, nullable=False),
    sa.Column("sentence1", sa.Text, nullable=False),
    sa.Column("sentence2", sa.Text, nullable=False),
    sa.Column("pair_id", sa.Integer),  # the rated pair that it was made from, if not from a file
)

# Questions that measure a rater and add nothing to the corpus.
control_items = sa.Table(
    "probes",
    metadata,
    sa.Column("rater_id", sa.ForeignKey("raters.id"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),  # practice, check or repeat
    sa.Column("pair_id", sa.ForeignKey("pairs.id")),  # that a repeat repeats, or that a gold item was made from
    sa.Column("expected", sa.Integer, nullable=False),
    sa.Column("score", sa.Integer),
    sa.Column("reason", sa.Text),  # if it was skipped or flagged
    sa.Column("comment", sa.Text),
    sa.Column("at", sa.Double),  # none until it is answered
    sa.Column("sentence1", sa.Text, nullable=False),
    sa.Column("sentence2", sa.Text, nullable=False),
    sa.Column("choices", sa.JSON(none_as_null=True)),
)
sa.Index("ix_probes_by_pair", control_items.c.rater_id, control_items.c.pair_id)

# What each rater wrote in the warm-up.
descriptions = sa.Table(
    "descriptions",
    metadata,
    sa.Column("rater_id", sa.ForeignKey("raters.id"), primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
)

# A sentence to be rewritten in one way. It holds its own copy of the text, as a pair does.
writing_tasks = sa.Table(
    "writing_tasks",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),  # the order in which writers get them
    sa.Column("key", sa.BigInteger, nullable=False),  # of the sentence, whatever its case, punctuation and spacing
    sa.Column("kind", sa.Text, nullable=False),  # same or changed: the meaning that is asked for
    sa.Column("wanted", sa.Integer, nullable=False),  # rewrites
    sa.Column("sentence_id", sa.ForeignKey("sentences.id"), index=True),  # none if it came from a file
    sa.Column("story", sa.Text),  # as that file named it
    sa.Column("sentence", sa.Text, nullable=False),
    sa.UniqueConstraint("key", "kind"),
)

# A row for each task that a writer has been given.
rewrites = sa.Table(
    "rewrites",
    metadata,
    sa.Column("task_id", sa.ForeignKey("writing_tasks.id"), primary_key=True),
    sa.Column("rater_id", sa.ForeignKey("raters.id"), primary_key=True, index=True),
    sa.Column("state", sa.Text, nullable=False),  # open, written, skipped or withdrawn
    sa.Column("at", sa.Double, nullable=False),  # Unix time of its last change; while it is open, of its lease
    sa.Column("version", sa.BigInteger, nullable=False, default=0),  # the revision of the latest text or withdrawal
    sa.Column("device", sa.Text),  # that sent it, if a page did
    sa.Column("number", sa.BigInteger),  # that it had on that device
    sa.Column("pair_id", sa.ForeignKey("pairs.id"), index=True),  # which holds the text, once it is written
    sa.Column("given", sa.Boolean, nullable=False, default=False),  # its pair has been leased, so it cannot change
    sa.Column("kept", sa.Text),  # a text that was refused or withdrawn
    sa.Column("refusal", sa.Text),  # why, until the writer has seen to it
)
