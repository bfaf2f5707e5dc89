"""Screen drafts against their audio"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

ROWS_AT_ONCE = 5000


def upgrade() -> None:
    for table, kind, default, names in (
        ("recordings", sa.BigInteger(), "0", ("audio_version", "screened_in", "first_part_slot", "parts")),
        ("recordings", sa.Double(), "0", ("offset_seconds", "checked_share", "hidden_error_rate")),
        ("recordings", sa.Boolean(), sa.false(), ("offset_given", "lines_up", "lacks_audio", "incomplete")),
        ("recordings", sa.JSON(), "[]", ("notes", "concerns", "unresolved")),
        ("recordings", sa.Double(), None, ("error_rate", "error_rate_low", "error_rate_high")),
        ("drafts", sa.LargeBinary(), None, ("speech",)),
        ("drafts", sa.JSON(), None, ("gross_errors",)),
        ("projects", sa.BigInteger(), "0", ("unconfirmed",)),
        ("segments", sa.BigInteger(), None, ("part_slot",)),
        ("segments", sa.BigInteger(), "0", ("audio_version",)),
        ("segments", sa.Double(), "0", ("offset_seconds",)),
        ("answers", sa.Boolean(), sa.false(), ("implausible", "falls_short")),
        ("answers", sa.Double(), "0", ("coherence",)),
        ("changes", sa.Double(), None, ("start", "end")),
        ("changes", sa.Boolean(), None, ("leads",)),
    ):
        for name in names:
            op.add_column(table, sa.Column(name, kind, nullable=default is None, server_default=default))
    # It was derived from the audio, by loudness.
    op.execute("ALTER TABLE drafts DROP COLUMN voiced")

    # Each tally gains a count, of implausible answers.
    for table, key, name, kind, zero in (
        ("workers", sa.Text(), "evidence", sa.JSON(), [0.0]),
        ("workers", sa.Text(), "reviews", sa.JSON(), [0.0]),
        ("answers", sa.BigInteger(), "evidence", sa.LargeBinary(), bytes(2)),
    ):
        rows = sa.table(table, sa.column("id", key), sa.column(name, kind))
        longer = rows.update().where(rows.c.id == sa.bindparam("row")).values({name: sa.bindparam("tally")})
        page = ordered = rows.select().order_by(rows.c.id).limit(ROWS_AT_ONCE)
        while found := op.get_bind().execute(page).all():
            if tallies := [{"row": row, "tally": tally + zero} for row, tally in found if tally]:
                op.get_bind().execute(longer, tallies)
            page = ordered.where(rows.c.id > found[-1].id)

    # The sweep has the recordings screened, unless their project is closed, and the estimates made.
    unclosed = "state = 'ready' AND project_id IN (SELECT id FROM projects WHERE state != 'closed')"
    ask = "UPDATE jobs SET wanted = wanted + 1, due_at = 0 WHERE"
    op.execute(f"{ask} kind = 'import' AND key IN (SELECT id FROM recordings WHERE {unclosed})")
    op.execute(f"{ask} kind = 'plan_project'")
