"""A project's recordings, and one recording's transcript."""

from flask import Blueprint, render_template

from api import current
from api.pages.dashboard import query
from dispatcher.adaptation.materials import MATERIAL_SUFFIXES
from dispatcher.audio import AUDIO_SUFFIXES
from dispatcher.pairing import DRAFT_SUFFIXES
from dispatcher.services import exports, further_drafts, jobs, materials
from dispatcher.services.overview import listings, passages, ranges, totals

blueprint = Blueprint("recordings", __name__)


@blueprint.context_processor
def kinds_of_file() -> dict[str, object]:
    return {
        "draft_suffixes": DRAFT_SUFFIXES,
        "audio_suffixes": sorted(AUDIO_SUFFIXES),
        "material_suffixes": MATERIAL_SUFFIXES,
        "tools": current.context().tools,
        "formats": list(exports.FORMATS),
    }


@blueprint.get("/projects/<project_id>/recordings")
def listing(project_id: str) -> str:
    context, project = current.context(), current.project(project_id)
    slides = materials.listing(context, project.id)
    return render_template(
        "dashboard/project/recordings.html",
        project=project,
        materials=slides,
        owners=materials.owners(context, slides.items),
        totals=totals.of_project(context, project.id),
        recordings=listings.recordings(context, project.id, query.text("q"), query.page(), query.text("state")),
    )


@blueprint.get("/recordings/<recording_id>")
def transcript(recording_id: str) -> str:
    recording, at_seconds = current.recording(recording_id), query.seconds("at")
    # Read before the text, so that a job which ends in between is followed by one more refresh.
    pending_jobs = jobs.pending_of(current.context(), recording.project_id)
    return render_template(
        "dashboard/recording/page.html",
        project=current.project(recording.project_id),
        recording=recording,
        at_seconds=at_seconds,
        ranges=ranges.of(current.context(), recording),
        pending_jobs=pending_jobs,
        paragraphs=passages.page_of(current.context(), recording, query.page(), at_seconds)
        if recording.has_draft
        else None,
        materials=materials.listing(current.context(), recording.project_id, recording.id),
        further=further_drafts.listing(current.context(), recording),
        warning=further_drafts.warning,
    )
