"""Draft the migration from the last one to today's tables: python tools/new_migration.py 0002 "Add x"."""

import sys
import tempfile

from alembic import command

from dispatcher.store.database import Database, alembic_config

if __name__ == "__main__":
    revision, message = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        database = Database(f"sqlite:///{folder}/scratch.db")
        database.migrate()
        with database.write() as session:
            command.revision(alembic_config(session), message, autogenerate=True, rev_id=revision)
        database.close()
