"""Files going in and out."""

import io
from typing import IO

from flask import Response, send_file
from werkzeug.datastructures import FileStorage

from dispatcher.services.recordings import Upload
from dispatcher.transcripts import tokens

MAX_UPLOAD_BYTES = 16 << 30
LONGEST_FILENAME = 255


def upload(file: FileStorage, default_name: str) -> Upload:
    name = tokens.clean(file.filename or "").replace("\\", "/").rpartition("/")[2]
    return Upload(" ".join(name.split())[-LONGEST_FILENAME:] or default_name, file.stream)


def download(content: str | IO[bytes], media_type: str, name: str) -> Response:
    stream = io.BytesIO(content.encode()) if isinstance(content, str) else content
    response = send_file(stream, media_type, as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response
