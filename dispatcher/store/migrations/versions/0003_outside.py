"""Add webhooks and studies"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    with op.batch_alter_table("jobs") as jobs:
        jobs.alter_column("project_id", existing_type=sa.Text(), nullable=True)
        jobs.add_column(sa.Column("wake_at", sa.Double(), nullable=True))
        jobs.create_index("ix_jobs_wake_at", ["wake_at"])
    op.create_table(
        "webhooks",
        sa.Column("id", sa.Text(), primary_key=True),
        _child("requester_id", "requesters"),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("events", sa.JSON(), nullable=False),
        sa.Column("sealed_secret", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Text(), primary_key=True),
        _child("webhook_id", "webhooks", index=False),
        _child("project_id", "projects", nullable=True),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.Double()),
        sa.Column("sent_at", sa.Double()),
        sa.Column("outcome", sa.Text()),
        sa.Index("ix_deliveries_webhook_id_due_at", "webhook_id", "due_at"),
        sa.Index("ix_deliveries_webhook_id_created_at", "webhook_id", "created_at"),
    )


def _child(name: str, table: str, **options: Any) -> sa.Column[str]:
    options = {"nullable": False, "index": True} | options
    return sa.Column(name, sa.Text(), sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)
