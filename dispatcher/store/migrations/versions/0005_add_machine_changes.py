"""Add machine changes"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "further_drafts",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column(
            "recording_id", sa.Text(), sa.ForeignKey("recordings.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("words", sa.BigInteger(), nullable=False),
        sa.Column("agreement", sa.Double(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.create_table(
        "adaptations",
        sa.Column("recording_id", sa.Text(), sa.ForeignKey("recordings.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("heard", sa.JSON(), nullable=False),
        sa.Column("basis", sa.Text()),
        sa.Column("answers", sa.BigInteger(), nullable=False),
        sa.Column("arrays", sa.LargeBinary()),
    )
    op.create_table(
        "names",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column(
            "project_id", sa.Text(), sa.ForeignKey("projects.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("text", sa.Text()),
        sa.Column("spellings", sa.JSON(), nullable=False),
        sa.Column("apart", sa.JSON(), nullable=False),
        sa.Column("places", sa.BigInteger(), nullable=False),
        sa.Column("recordings", sa.JSON(), nullable=False),
        sa.Column("slots", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.add_column("projects", sa.Column("free_errors_removed", sa.Double(), nullable=False, server_default="0"))
    op.add_column("changes", sa.Column("name_id", sa.Text()))
    op.add_column("changes", sa.Column("both_wrong", sa.Double(), nullable=False, server_default="0"))
    op.add_column("changes", sa.Column("withdrawn", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("changes", sa.Column("fluency", sa.Double()))
    for column in ("applied", "suggested", "terms"):
        op.add_column("segments", sa.Column(column, sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("answers", sa.Column("verdicts", sa.JSON(), nullable=False, server_default="[]"))
    # Plans now carry the machines' notes. They are derived data, and the sweep has them made again.
    unclosed = "project_id IN (SELECT id FROM projects WHERE state != 'closed')"
    op.execute(f"DELETE FROM plans WHERE {unclosed}")
    op.execute(f"UPDATE jobs SET wanted = wanted + 1, due_at = 0 WHERE kind = 'plan_project' AND {unclosed}")
    op.alter_column("projects", "learn_at", new_column_name="learned_at")
    op.execute("UPDATE projects SET learned_at = answers")
