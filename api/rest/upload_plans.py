"""Where each of many files should go, for a client that sends them one by one."""

from typing import Any

from marshmallow import Schema, fields, validate

from api.rest.fields import about
from api.rest.uploads import LONGEST_PATH, file_at
from dispatcher import pairing
from dispatcher.services import placing
from dispatcher.services.context import Context

MOST_PATHS = 20_000
# A text file could be a draft, and a folder may hold anything, so only these are taken for materials unasked.
DOCUMENTS = (".pdf", ".pptx", ".docx")


class PathsSchema(Schema):
    paths = fields.List(
        fields.String(validate=validate.Length(1, LONGEST_PATH)),
        required=True,
        validate=validate.Length(max=MOST_PATHS),
        metadata=about("Of all the files in the upload, with their folders: week1/talk.mp3."),
    )


class PlannedFileSchema(Schema):
    path = fields.String(metadata=about("As it was given. Send it with the file."))
    kind = fields.String(
        validate=validate.OneOf(["draft", "audio", "material", "skipped"]), metadata=about("What it is taken for.")
    )
    reason = fields.String(allow_none=True, metadata=about("Why it should not be sent."))
    prefix = fields.String(metadata=about("To send with a draft: the folders that tell its name from an equal one."))
    joins = fields.String(allow_none=True, metadata=about("To send with a draft: the recording that its audio began."))
    name = fields.String(allow_none=True, metadata=about("To send with audio: the name of its recording."))


class UploadPlanSchema(Schema):
    files = fields.List(fields.Nested(PlannedFileSchema), metadata=about("In the order in which to send them."))


def plan(context: Context, project_id: str, given: list[str]) -> dict[str, Any]:
    paths = {file_at(path): path for path in given}
    picked = {file for file in paths if not file.folder}
    slides = {file for file in picked if file.suffix in DOCUMENTS}
    upload = pairing.sort_out(paths.keys() - slides, picked)
    drafts, audio = placing.of_drafts(context, project_id, upload), placing.of_audio(context, project_id, upload)
    skipped = {paths[file]: reason for file, reason in upload.skipped.items()}
    skipped |= dict.fromkeys(set(given) - set(paths.values()), "another file has its name")
    return {
        "files": [
            *({"path": paths[file], "kind": "draft", **place._asdict()} for file, place in drafts.items()),
            *({"path": paths[file], "kind": "material"} for file in sorted(slides)),
            *(
                {"path": paths[file], "kind": "audio", "name": to.name, "reason": to.refusal}
                for file, to in audio.items()
            ),
            *({"path": path, "kind": "skipped", "reason": reason} for path, reason in skipped.items()),
        ]
    }
