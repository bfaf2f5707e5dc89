"""Add materials and recognition"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "materials",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("project_id", sa.Text(), nullable=False),
        sa.Column("recording_id", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("words", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("scans", sa.JSON(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_materials_project_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["recording_id"], ["recordings.id"], name=op.f("fk_materials_recording_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_materials")),
    )
    op.create_index(op.f("ix_materials_project_id"), "materials", ["project_id"])
    op.create_index(op.f("ix_materials_recording_id"), "materials", ["recording_id"])

    for column in (
        sa.Column("draft_version", sa.BigInteger(), nullable=False, server_default="0"),
        sa.Column("came_without_draft", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("scored", sa.Boolean(), nullable=True),
        sa.Column("listening", sa.Text(), nullable=True),
        sa.Column("listened", sa.Double(), nullable=False, server_default="0"),
        sa.Column("listening_run", sa.BigInteger(), nullable=False, server_default="0"),
        sa.Column("listening_failure", sa.Text(), nullable=True),
    ):
        op.add_column("recordings", column)
    op.create_table(
        "listening_steps",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("steps", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["recording_id"], ["recordings.id"], name=op.f("fk_listening_steps_recording_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_listening_steps")),
    )
    op.create_index(op.f("ix_listening_steps_recording_id"), "listening_steps", ["recording_id"])
