"""Store plans uncompressed"""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    # Compressing a large project's deep plan takes 0.3 s, and every process that reads it must unpack it.
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE plans ALTER COLUMN arrays SET STORAGE EXTERNAL")
