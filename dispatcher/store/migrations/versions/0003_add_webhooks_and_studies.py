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
    _add_webhooks()
    _add_prolific()


def _add_webhooks() -> None:
    op.create_table(
        "webhooks",
        sa.Column("id", sa.Text(), primary_key=True),
        _child("requester_id", "requesters"),
        *_required(sa.Text, "url", "sealed_secret"),
        *_required(sa.JSON, "events"),
        *_required(sa.Double, "created_at"),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Text(), primary_key=True),
        _child("webhook_id", "webhooks", index=False),
        _child("project_id", "projects", nullable=True),
        *_required(sa.Text, "type", "body", "state"),
        *_required(sa.BigInteger, "attempts"),
        *_required(sa.Double, "created_at"),
        *_optional(sa.Double, "due_at", "sent_at"),
        *_optional(sa.Text, "outcome"),
        sa.Index("ix_deliveries_webhook_id_due_at", "webhook_id", "due_at"),
        sa.Index("ix_deliveries_webhook_id_created_at", "webhook_id", "created_at"),
    )


def _add_prolific() -> None:
    op.create_table(
        "prolific_accounts",
        _child("requester_id", "requesters", primary_key=True, index=False),
        *_required(sa.Text, "sealed_token", "email"),
        *_required(sa.JSON, "folders"),
        *_required(sa.Double, "resting_until"),
    )
    op.create_table(
        "studies",
        sa.Column("id", sa.Text(), primary_key=True),
        _child("project_id", "projects"),
        *_required(sa.Text, "state", "join_code", "entry_link", "name", "description", "workspace_id", "folder_id"),
        *_required(sa.Text, "base_reward", "fee_percent", "former_fee_percent", "base_cost", "most_cost"),
        *_required(sa.BigInteger, "places", "at_once", "minutes", "failures"),
        *_required(sa.Boolean, "may_start"),
        *_required(sa.Double, "created_at"),
        *_optional(sa.Text, "prolific_id", "prolific_status", "notice", "trouble"),
        *_optional(sa.Double, "checked_at", "quiet_since"),
        sa.UniqueConstraint("join_code"),
    )
    op.create_table(
        "submissions",
        sa.Column("id", sa.Text(), primary_key=True),
        _child("study_id", "studies"),
        *_required(sa.Text, "participant_id", "status"),
        *_required(sa.Boolean, "approve_anyway", "left_unpaid"),
        *_required(sa.Double, "created_at"),
        *_optional(sa.Text, "question", "message"),
    )
    op.create_table(
        "bonuses",
        sa.Column("id", sa.Text(), primary_key=True),
        _child("submission_id", "submissions"),
        _child("worker_id", "workers"),
        *_required(sa.Text, "state", "amount", "base_part", "fee"),
        *_required(sa.Boolean, "insisted"),
        *_required(sa.JSON, "earlier"),
        *_required(sa.Double, "created_at"),
        *_optional(sa.Text, "bulk_id", "reply"),
        *_optional(sa.Double, "sent_at"),
    )


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind(), nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind()) for name in names]


def _child(name: str, table: str, **options: Any) -> sa.Column[str]:
    options = {"nullable": False, "index": True} | options
    return sa.Column(name, sa.Text(), sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)
