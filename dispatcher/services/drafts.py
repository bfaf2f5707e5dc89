"""Stored drafts. They never change, so each process keeps the recent ones unpacked."""

import threading

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.services.access import existing
from dispatcher.store.tables import Draft, Project, Recording
from dispatcher.transcripts import codec
from dispatcher.transcripts.transcript import Transcript

CACHED_WORDS = 500_000
CACHED_PROJECTS = 64


@cached(LRUCache(CACHED_WORDS, getsizeof=len), key=lambda _, recording_id: recording_id, lock=threading.Lock())
def load(session: Session, recording_id: str) -> Transcript:
    return codec.unpack(existing(session, Draft, recording_id).packed)


@cached(LRUCache(CACHED_PROJECTS), key=lambda _, project: (project.id, project.slots), lock=threading.Lock())
def numbering(session: Session, project: Project) -> tuple[list[str], NDArray[np.int64]]:
    """The project's recordings in order, and the slot at which each begins."""
    query = select(Recording.id, Recording.first_slot).where(Recording.project_id == project.id)
    rows = session.execute(query.order_by(Recording.first_slot)).all()
    return [row.id for row in rows], np.array([row.first_slot for row in rows], np.int64)
