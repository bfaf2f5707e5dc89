"""Add webhooks and studies"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    with op.batch_alter_table("jobs") as jobs:
        jobs.alter_column("project_id", existing_type=sa.Text(), nullable=True)
        jobs.add_column(sa.Column("wake_at", sa.Double(), nullable=True))
        jobs.create_index("ix_jobs_wake_at", ["wake_at"])
