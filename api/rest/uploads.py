"""Files going in and out."""

import io
from collections.abc import Callable
from typing import IO

from flask import Response, request, send_file
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import HTTPException
from werkzeug.wsgi import FileWrapper

from api import current
from dispatcher.pairing import File
from dispatcher.services.recordings import Upload
from dispatcher.transcripts import tokens

MAX_UPLOAD_BYTES = 16 << 30
LONGEST_FILENAME, LONGEST_PATH = 255, 4096
BLOCK_BYTES = 1 << 16
PLAYER_BYTES = 4 << 20


def uploader(most_bytes: int) -> Callable[[], None]:
    """The caller of a blueprint that takes a requester's files."""

    def identify() -> None:
        # The limit comes first, because checking a cookie's CSRF token reads the form.
        if request.mimetype == "multipart/form-data":
            request.max_content_length = most_bytes
        current.requester()

    return identify


def upload(file: FileStorage, default_name: str, path: str | None = None) -> Upload:
    """Only a `path` gives it a folder, since some clients put a whole local path in a file's name."""
    folder, name = file_at(path or file.filename or "")
    return Upload(name or default_name, file.stream, folder if path else "")


def file_at(path: str) -> File:
    folder, name = File.at(" ".join(tokens.clean(path).replace("\\", "/").split()))
    return File(folder, name.strip()[-LONGEST_FILENAME:])


def download(content: str | IO[bytes], media_type: str, name: str) -> Response:
    stream = io.BytesIO(content.encode()) if isinstance(content, str) else content
    response = send_file(stream, media_type, as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def ranged(file: IO[bytes], media_type: str, etag: str) -> Response:
    """A file that never changes, whole or by Range. The response closes it."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    # Not the server's own wrapper, which would read a remote file on the thread that serves every socket.
    response = Response(FileWrapper(file, BLOCK_BYTES), mimetype=media_type, direct_passthrough=True)
    response.content_length = size
    response.cache_control.private = response.cache_control.no_cache = True
    response.set_etag(etag)
    environ = request.environ
    if request.headers.get("Sec-Fetch-Dest") == "audio" and (
        span := request.range and request.range.range_for_length(size)
    ):
        # A player asks for all the rest and then stops reading, which would hold a thread. It asks again for more.
        environ = environ | {"HTTP_RANGE": f"bytes={span[0]}-{min(span[1], span[0] + PLAYER_BYTES) - 1}"}
    try:
        response.make_conditional(environ, accept_ranges=True, complete_length=size)
    except HTTPException:
        file.close()
        raise
    return response
