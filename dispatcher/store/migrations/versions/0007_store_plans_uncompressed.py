"""Store plans uncompressed"""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    # Compressing a large project's deep plan would hold the project's lock for 0.3 s.
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE plans ALTER COLUMN arrays SET STORAGE EXTERNAL")
