"""Slides, notes and glossaries."""

from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from dispatcher.store.columns import Count, Id, Items, child_of
from dispatcher.store.tables.base import Base


class MaterialState(StrEnum):
    READING = "reading"
    READY = "ready"
    FAILED = "failed"


class Material(Base):
    """Once it is ready, its text never changes."""

    __tablename__ = "materials"
    id: Mapped[Id]
    project_id: Mapped[str] = child_of("projects")
    recording_id: Mapped[str | None] = child_of("recordings")
    """Null if it serves the whole project."""
    name: Mapped[str]
    digest: Mapped[str]
    """Of the file, so that adding it twice adds it once."""
    state: Mapped[str]
    failure: Mapped[str | None]
    """Why it could not be read. One that is ready may have lost its scanned pages to this."""
    created_at: Mapped[float]
    words: Mapped[Count]
    text: Mapped[str] = mapped_column(deferred=True, default="")
    """A line for each paragraph, bullet, glossary entry or table cell."""
    scans: Mapped[Items]
    """The pages that OCR has yet to read."""
    content: Mapped[bytes | None] = mapped_column(deferred=True)
    """The file, until those pages are read."""

    @property
    def pages_left(self) -> int:
        return len(self.scans)
