"""Note the folders of files"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("recordings", sa.Column("replacement", sa.Text(), nullable=True))
    for name in ("draft_folder", "audio_folder"):
        op.add_column("recordings", sa.Column(name, sa.Text(), server_default="", nullable=False))
