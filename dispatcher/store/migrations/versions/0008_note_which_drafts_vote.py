"""Note which drafts vote"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("further_drafts", sa.Column("has_vote", sa.Boolean(), nullable=True))
