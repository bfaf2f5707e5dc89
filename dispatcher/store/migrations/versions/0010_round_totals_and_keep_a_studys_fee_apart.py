"""Round totals as they are paid, and keep a study's fee apart"""

from collections import defaultdict
from decimal import ROUND_UP, Decimal

import sqlalchemy as sa
from alembic import op

from dispatcher import money

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("projects", sa.Column("spent", sa.Text(), nullable=False, server_default="0"))
    op.add_column("projects", sa.Column("study_fee_percent", sa.Text(), nullable=True))
    op.add_column("connectors", sa.Column("reward_given", sa.Boolean(), nullable=False, server_default=sa.false()))
    _sum_rounded_totals()
    _mark_given_rewards()

    # A study that is under way had put Prolific's fee in place of the project's own.
    under_way = "FROM studies WHERE project_id = projects.id AND studies.state != 'settled'"
    op.execute(
        f"UPDATE projects SET study_fee_percent = fee_percent, fee_percent = (SELECT former_fee_percent {under_way})"
        f" WHERE EXISTS (SELECT 1 {under_way})"
    )
    op.execute("ALTER TABLE studies DROP COLUMN former_fee_percent")


def _sum_rounded_totals() -> None:
    spent: dict[str, Decimal] = defaultdict(Decimal)
    workers = "SELECT p.id, p.currency, w.earned, w.fees FROM workers w JOIN projects p ON p.id = w.project_id"
    for project_id, currency, *sums in op.get_bind().execute(sa.text(workers)).all():
        spent[project_id] += sum(money.rounded(Decimal(exact), currency) for exact in sums)
    for project_id, total in spent.items():
        op.execute(
            sa.text("UPDATE projects SET spent = :total WHERE id = :id").bindparams(total=f"{total:f}", id=project_id)
        )


def _mark_given_rewards() -> None:
    """A reward that is just the stint's price is taken to be the automatic one."""
    connectors = (
        "SELECT p.id, p.currency, p.hourly_rate, c.stint_ms, c.base_reward"
        " FROM connectors c JOIN projects p ON p.id = c.project_id"
    )
    for project_id, currency, rate, stint_ms, reward in op.get_bind().execute(sa.text(connectors)).all():
        if Decimal(reward) != money.rounded(money.price(Decimal(rate), stint_ms), currency, ROUND_UP):
            op.execute(
                sa.text("UPDATE connectors SET reward_given = true WHERE project_id = :id").bindparams(id=project_id)
            )
