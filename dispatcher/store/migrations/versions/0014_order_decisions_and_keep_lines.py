"""Order the requester's decisions, keep the line that an answer was made of, and let ranges be skipped"""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("changes", sa.Column("decision", sa.BigInteger()))
    op.add_column("segments", sa.Column("own", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("recordings", sa.Column("skipped", sa.JSON(), nullable=False, server_default="[]"))
    for column in ("line", "shown"):
        op.add_column("answers", sa.Column(column, sa.Text()))
    for table in ("changes", "segments"):
        op.drop_index(f"ix_{table}_recording_id", table)
        op.create_index(
            f"ix_{table}_recording_id_first_slot_end_slot", table, ["recording_id", "first_slot", "end_slot"]
        )

    # Their order was not stored. An edit used to overrule an approved change, and that any other.
    last = op.get_bind().scalar(sa.text("SELECT coalesce(max(id), 0) FROM changes"))
    rank = "CASE WHEN undone THEN 0 WHEN source = 'requester' THEN 2 ELSE 1 END"
    op.execute(f"UPDATE changes SET decision = id + {last} * {rank} WHERE undone OR approved OR source = 'requester'")

    # Plans no longer carry the machines' changes. They are derived data, and the sweep has them made again.
    unclosed = "project_id IN (SELECT id FROM projects WHERE state != 'closed')"
    op.execute(f"DELETE FROM plans WHERE {unclosed}")
    op.execute(f"UPDATE jobs SET wanted = wanted + 1, due_at = 0 WHERE kind = 'plan_project' AND {unclosed}")
