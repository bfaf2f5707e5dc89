"""Add money and stints"""

from collections import Counter
from decimal import ROUND_DOWN, Decimal
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

COUNT, MONEY, FLAG, ITEMS = (sa.BigInteger, "0"), (sa.Text, "0"), (sa.Boolean, sa.false()), (sa.JSON, "[]")
TEXT, NUMBER, TIME = (sa.Text, None), (sa.BigInteger, None), (sa.Double, None)

NEW_COLUMNS: dict[str, dict[str, tuple[Any, Any]]] = {
    "projects": {
        "former_join_codes": ITEMS,
        "max_workers": NUMBER,
        **dict.fromkeys(("outcome", "budget_amount"), TEXT),
        **dict.fromkeys(("reviewed_claims", "reviewed_plan", "held_ms", "margins"), COUNT),
        **dict.fromkeys(("fee_percent", "earned", "fees"), MONEY),
    },
    "workers": {
        "stint_id": TEXT,
        "waited_ms": COUNT,
        **dict.fromkeys(("arrived_at", "started_at"), TIME),
        **dict.fromkeys(("waiting", "has_margin"), FLAG),
        **dict.fromkeys(("extra_reported_ms", "extra_paid_ms"), ITEMS),
        **dict.fromkeys(("earned", "base_earned", "paid", "base_paid", "fees", "fees_paid"), MONEY),
    },
    "ledger": {"amount": MONEY, "reference": TEXT},
}


def upgrade() -> None:
    for table, columns in NEW_COLUMNS.items():
        for name, (kind, default) in columns.items():
            op.add_column(table, sa.Column(name, kind, nullable=default is None, server_default=default))
    _create_money_tables()
    _price_earlier_work()


def _create_money_tables() -> None:
    def parent(name: str, **options: Any) -> sa.Column[str]:
        key = sa.ForeignKey(f"{name}s.id", ondelete="CASCADE")
        return sa.Column(f"{name}_id", sa.Text, key, nullable=False, **{"index": True, **options})

    def columns(kind: Any, names: str, nullable: bool = False) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=nullable) for name in names.split()]

    op.create_table(
        "problems",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        parent("worker"),
        sa.Column("segment_id", sa.Text),
        *columns(sa.Text, "text"),
        *columns(sa.Double, "created_at"),
    )
    op.create_table(
        "pay_sheets",
        sa.Column("id", sa.Text, primary_key=True),
        parent("project"),
        *columns(sa.JSON, "rows"),
        *columns(sa.Double, "created_at"),
        sa.Column("paid_at", sa.Double),
    )
    op.create_table(
        "connectors",
        parent("project", primary_key=True, index=False),
        *columns(sa.Text, "platform id_parameter base_reward"),
        *columns(sa.Text, "submission_parameter code redirect_url", nullable=True),
        *columns(sa.BigInteger, "stint_ms promised held_ms"),
        *columns(sa.Boolean, "verified"),
    )
    op.create_table(
        "stints",
        sa.Column("id", sa.Text, primary_key=True),
        parent("project"),
        parent("worker"),
        *columns(sa.Text, "state base_reward earned"),
        *columns(sa.Text, "submission_id reason code redirect_url", nullable=True),
        *columns(sa.BigInteger, "length_ms allowance_ms held_ms worked_ms waited_ms"),
        *columns(sa.Double, "created_at"),
        *columns(sa.Double, "expires_at ended_at", nullable=True),
    )
    op.create_index("ix_stints_state_expires_at", "stints", ["state", "expires_at"])


def _price_earlier_work() -> None:
    """Until now a project's rate could not change, so all of its time is priced at that rate."""
    run = op.get_bind().execute
    for project, rate in run(sa.text("SELECT id, hourly_rate FROM projects")).all():

        def price(ms: int, rate: str = rate) -> Decimal:
            return (Decimal(rate) * ms / 3_600_000).quantize(Decimal("1e-9"), ROUND_DOWN)

        entries, worked = [], Counter[str]()
        ledger = sa.text("SELECT id, worker_id, ms FROM ledger WHERE project_id = :id ORDER BY id")
        for entry, worker, ms in run(ledger, {"id": project}).all():
            entries.append({"id": entry, "amount": f"{price(worked[worker] + ms) - price(worked[worker]):f}"})
            worked[worker] += ms
        if entries:
            run(sa.text("UPDATE ledger SET amount = :amount WHERE id = :id"), entries)
            workers = [{"id": worker, "earned": f"{price(ms):f}"} for worker, ms in worked.items()]
            run(sa.text("UPDATE workers SET earned = :earned WHERE id = :id"), workers)
            total = {"id": project, "earned": f"{sum(map(price, worked.values())):f}"}
            run(sa.text("UPDATE projects SET earned = :earned WHERE id = :id"), total)
    op.execute("UPDATE workers SET has_margin = TRUE WHERE id IN (SELECT worker_id FROM batches)")
    op.execute(
        "UPDATE projects SET margins = (SELECT count(*) FROM workers WHERE project_id = projects.id AND has_margin)"
    )
