"""Leases get a kind and a due day, raters an identity, mined pairs a table, and verses their references."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_TURN_OF_A_WORKBOOK = 2**30


def upgrade() -> None:
    _give_leases_a_kind()
    _keep_imported_samples()
    _give_raters_an_identity()
    _give_answers_an_origin()
    _record_completions()
    _add_silver_pairs()
    _add_references()
    _add_key_backlog()


def _give_leases_a_kind() -> None:
    """Convert the stored leases. A workbook's came after all turns, and had its due time as `since`."""
    with op.batch_alter_table("holds") as table:
        table.add_column(sa.Column("kind", sa.Text(), nullable=False, server_default="online"))
        table.add_column(sa.Column("due", sa.Double()))
        table.alter_column("since", existing_type=sa.Double(), nullable=True)
    holds = sa.table("holds", *map(sa.column, ("kind", "due", "since", "turn")), sa.column("offline", sa.Boolean()))
    is_workbook = (holds.c.turn == _TURN_OF_A_WORKBOOK) | (holds.c.since > time.time())
    op.execute(holds.update().where(holds.c.offline).values(kind="offline"))
    op.execute(
        holds.update().where(~holds.c.offline, is_workbook).values(kind="workbook", due=holds.c.since, since=None)
    )
    with op.batch_alter_table("holds") as table:
        table.drop_column("offline")
    op.create_index(op.f("ix_holds_due"), "holds", ["due"])


def _give_raters_an_identity() -> None:
    """Make each rater's row number their identity, which no later rater can get.

    So a project and its backups agree on who is who, and unsent answers are found where browsers have kept them.
    """
    op.add_column("raters", sa.Column("identity", sa.Text(), nullable=False, server_default=""))
    raters = sa.table("raters", sa.column("id"), sa.column("identity"))
    op.execute(raters.update().values(identity=sa.cast(raters.c.id, sa.Text)))
    op.create_index("ix_raters_identity", "raters", ["identity"], unique=True)


def _record_completions() -> None:
    """Keep a completion apart from `stopped`, which a withdrawal overwrites."""
    op.add_column("raters", sa.Column("has_completed", sa.Boolean(), nullable=False, server_default=sa.false()))
    raters = sa.table("raters", sa.column("stopped"), sa.column("has_completed", sa.Boolean()))
    op.execute(raters.update().where(raters.c.stopped == "completed").values(has_completed=True))


def _add_silver_pairs() -> None:
    sides = ("sentence1_id", "sentence2_id")
    op.create_table(
        "silver_pairs",
        sa.Column("text_key", sa.BigInteger(), autoincrement=False, nullable=False),
        *(sa.Column(side, sa.Integer(), nullable=False) for side in sides),
        sa.Column("probability", sa.Double(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        *(
            sa.ForeignKeyConstraint([side], ["sentences.id"], name=op.f(f"fk_silver_pairs_{side}"), ondelete="CASCADE")
            for side in sides
        ),
        sa.PrimaryKeyConstraint("text_key", name=op.f("pk_silver_pairs")),
    )
    for side in sides:
        op.create_index(op.f(f"ix_silver_pairs_{side}"), "silver_pairs", [side])


def _add_references() -> None:
    op.add_column("articles", sa.Column("row_references", sa.JSON(none_as_null=True)))
    op.create_table(
        "sentence_references",
        sa.Column("sentence_id", sa.Integer(), nullable=False),
        sa.Column("reference", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["sentence_id"], ["sentences.id"], name=op.f("fk_sentence_references_sentence_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("sentence_id", name=op.f("pk_sentence_references")),
    )


def _add_key_backlog() -> None:
    op.create_table(
        "key_backlog",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("packed_keys", sa.LargeBinary(), nullable=False),
        sa.Column("packed_values", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_key_backlog")),
    )
    op.create_index(op.f("ix_key_backlog_part"), "key_backlog", ["part"])


def _keep_imported_samples() -> None:
    op.add_column("pairs", sa.Column("given_in_sample", sa.Boolean()))


def _give_answers_an_origin() -> None:
    """Add the columns by which answers and rewrites from several devices are put in order with no device's clock."""
    for table in ("answers", "rewrites"):
        op.add_column(table, sa.Column("device", sa.Text()))
        op.add_column(table, sa.Column("number", sa.BigInteger()))
    op.add_column("answers", sa.Column("earliest", sa.BigInteger()))
    op.add_column("answers", sa.Column("crossed", sa.Boolean(), nullable=False, server_default=sa.false()))
    is_crossed = sa.column("crossed", sa.Boolean()) == sa.true()
    op.create_index("ix_answers_crossed", "answers", ["rater_id"], sqlite_where=is_crossed, postgresql_where=is_crossed)
