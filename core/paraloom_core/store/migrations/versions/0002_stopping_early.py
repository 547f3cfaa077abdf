"""Pairs can close before they have all their ratings, and imported ones keep their story."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("pairs", sa.Column("spared", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("pairs", sa.Column("in_sample", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("pairs", sa.Column("story", sa.Text()))
    op.drop_index("ix_pairs_queue", "pairs")
    op.create_index("ix_pairs_queue", "pairs", ["place", "rated", "spared"])
