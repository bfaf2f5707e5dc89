"""The names that the requester has yet to be asked about."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from sqlalchemy import select
from sqlalchemy.orm import Session

from dispatcher.adaptation import spelling
from dispatcher.adaptation.names import grouping
from dispatcher.adaptation.names.concordance import key_of, parted
from dispatcher.services.adapting import sources
from dispatcher.services.context import Context
from dispatcher.services.names import places, standing
from dispatcher.services.names.standing import Standing
from dispatcher.services.paging import PER_PAGE, Page
from dispatcher.store.tables import Material, MaterialState, Name, Project

SAMPLES = 3


@dataclass(frozen=True)
class Question:
    spellings: list[grouping.Spelling]
    proposal: str
    proposed_by: str
    expected_errors: float
    recordings: int
    samples: list[places.Place]

    @property
    def places(self) -> int:
        return sum(found.count for found in self.spellings)


def questions(
    context: Context, project: Project, search: str = "", page: int = 1, per_page: int = PER_PAGE
) -> Page[Question]:
    """Most valuable first. A page past the end, as after answering all of its names, is the last page."""
    with context.read() as session:
        now = standing.of_project(session, project)
        known = _known(session, project, now)
    priorities = {key: own.recording.priority for key, own in now.items()}
    groups = grouping.groups({key: own.concordance for key, own in now.items()}, priorities, known)
    if wanted := spelling.letters(search):
        groups = [g for g in groups if any(wanted in spelling.letters(t) for t in (g.proposal, *_keys(g)))]
    page = min(page, max(1, math.ceil(len(groups) / per_page)))
    shown = groups[(page - 1) * per_page :][:per_page]
    return Page([_question(group, now) for group in shown], len(groups), page, per_page)


def _keys(group: grouping.Group) -> list[str]:
    return [found.key for found in group.spellings]


def _known(session: Session, project: Project, now: Mapping[str, Standing]) -> grouping.Known:
    ready = select(Material.id).where(Material.project_id == project.id, Material.state == MaterialState.READY)
    ids = tuple(session.scalars(ready.order_by(Material.id)))
    languages = dict.fromkeys(own.recording.language for own in now.values())
    terms = [term for spoken in languages for term in sources.read_materials(session, ids, spoken).terms]
    answers = session.scalars(select(Name).where(Name.project_id == project.id).order_by(Name.created_at)).all()
    names = {key_of(name.text): name.text for name in answers if name.text}
    return grouping.Known(
        terms={key_of(term): parted(term).stem for term in reversed(terms) if " " not in term},
        names=names,
        settled={*names, *" ".join(names).split(), *(key_of(text) for name in answers for text in name.spellings)},
        apart={(key_of(text), key_of(name.text)) for name in answers if name.text for text in name.apart},
    )


def _question(group: grouping.Group, now: Mapping[str, Standing]) -> Question:
    """The samples take the spellings in turn, and the recordings that can be played first."""

    def some(found: grouping.Spelling) -> list[places.Place]:
        keys = sorted(found.found, key=lambda key: not now[key].recording.has_audio)[:SAMPLES]
        rounds = zip_longest(*([(key, first) for first in found.found[key].firsts[:SAMPLES]] for key in keys))
        chosen, text = islice(filter(None, chain(*rounds)), SAMPLES), found.text
        return [places.at(now[key], first, first + len(found.key.split()), text) for key, first in chosen]

    samples = list(filter(None, chain(*zip_longest(*map(some, group.spellings[:SAMPLES])))))[:SAMPLES]
    recordings = {key for found in group.spellings for key in found.found}
    return Question(group.spellings, group.proposal, group.backer, group.errors, len(recordings), samples)
