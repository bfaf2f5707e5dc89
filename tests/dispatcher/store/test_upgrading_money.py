"""What schema 0008 stored of money, once it has been upgraded."""

from decimal import Decimal

import pytest
from alembic import command
from sqlalchemy import MetaData, insert, select

from dispatcher.store.database import Database, alembic_config
from dispatcher.store.tables import Connector, Project
from tests.dispatcher.store.test_upgrading import stored_project


def blank(table):
    return {c.name: c.type.python_type() if c.type.python_type is not str else "0" for c in table.c if not c.nullable}


@pytest.mark.parametrize(("state", "reward"), [("running", "2.00"), ("settled", "2.50")])
def test_totals_are_rounded_for_each_worker_and_a_studys_fee_is_kept_apart(tmp_path, database_url, state, reward):
    rows = stored_project("0008")["rows"]
    [project] = rows["projects"]
    project |= {"fee_percent": "33.3", "hourly_rate": "12.00"}
    for worker in rows["workers"]:
        worker |= {"earned": "0.104", "fees": "0.0346"}
    database, old = Database(database_url or f"sqlite:///{tmp_path}/old.db"), MetaData()
    with database.write() as session:
        command.upgrade(alembic_config(session), "0008")
        old.reflect(session.connection())
        for name in ("requesters", "projects", "workers"):
            session.execute(insert(old.tables[name]), rows[name])
        for name, values in (
            ("studies", {"state": state, "former_fee_percent": "5"}),
            ("connectors", {"stint_ms": 600_000, "base_reward": reward}),
        ):
            session.execute(insert(table := old.tables[name]), blank(table) | values | {"project_id": project["id"]})
        command.upgrade(alembic_config(session), "head")
        upgraded, connector = session.scalar(select(Project)), session.scalar(select(Connector))
    database.close()

    assert upgraded.spent_amount == len(rows["workers"]) * Decimal("0.13")
    fees = (5, Decimal("33.3")) if state == "running" else (Decimal("33.3"), None)
    assert (upgraded.fee_percent, upgraded.study_fee_percent) == fees
    assert connector.reward_given == (reward == "2.50")
