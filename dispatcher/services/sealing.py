"""Secrets that must be read again, and so cannot be hashed. Their key is never in the database."""

import base64
import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from dispatcher.errors import Conflict
from dispatcher.services.context import Context


class WrongKey(Conflict):
    """What was sealed cannot be read with the key that this process has."""


def seal(context: Context, secret: str) -> str:
    key_file = context.outside.key_file
    if not context.outside.secret_key and key_file and not key_file.exists():
        _make(key_file)
    key = _key(context)
    if not key:
        raise WrongKey("the server has no key to store secrets with; its operator should set EARMARK_SECRET_KEY")
    return _cipher(key).encrypt(secret.encode()).decode()


def unseal(context: Context, sealed: str, what: str, remedy: str) -> str:
    with suppress(InvalidToken):
        return _cipher(_key(context)).decrypt(sealed).decode()
    raise WrongKey(
        f"{what} was stored under a key that this server does not have; its operator should put back "
        f"EARMARK_SECRET_KEY or the data folder's secret.key, the same on every machine, or else {remedy}"
    )


def _key(context: Context) -> str:
    outside = context.outside
    if not outside.secret_key and outside.key_file and outside.key_file.exists():
        return outside.key_file.read_text(errors="replace").strip()
    return outside.secret_key or ""


def _cipher(key: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))


def _make(key_file: Path) -> None:
    # A temporary file has mode 0600. Linking it shows the key whole or not at all, and never replaces another's.
    with tempfile.NamedTemporaryFile("w", dir=key_file.parent) as file, suppress(FileExistsError):
        file.write(secrets.token_hex(32) + "\n")
        file.flush()
        os.fsync(file.fileno())
        os.link(file.name, key_file)
