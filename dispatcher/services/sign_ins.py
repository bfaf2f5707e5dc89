"""A browser's sign-in to the dashboard. Its cookie holds a random key, and the store only that key's hash."""

from sqlalchemy import delete, select

from dispatcher.errors import Unauthorized
from dispatcher.services.access import hashed, new_token
from dispatcher.services.context import Context
from dispatcher.store.tables import Requester, SignIn

LIFETIME_SECONDS = 30 * 24 * 3600


def start(context: Context, token: str) -> str:
    """Trade a requester's token for the key of a new sign-in."""
    key, now = new_token(), context.clock()
    with context.write() as session:
        # The lock keeps a token that is being rotated from leaving a sign-in behind.
        requester = session.scalar(select(Requester).where(Requester.token_hash == hashed(token)).with_for_update())
        if requester is None:
            raise Unauthorized("this needs a requester's token")
        session.execute(delete(SignIn).where(SignIn.requester_id == requester.id, SignIn.expires_at <= now))
        session.add(SignIn(hash=hashed(key), requester_id=requester.id, expires_at=now + LIFETIME_SECONDS))
    return key


def requester_for(context: Context, key: str) -> Requester:
    current = select(Requester).join(SignIn).where(SignIn.hash == hashed(key), SignIn.expires_at > context.clock())
    with context.read() as session:
        requester = session.scalar(current)
    if requester is None:
        raise Unauthorized("this sign-in has ended; sign in again")
    return requester


def end(context: Context, key: str) -> None:
    """No copy of its cookie works from now on. The requester's other browsers stay signed in."""
    with context.write() as session:
        session.execute(delete(SignIn).where(SignIn.hash == hashed(key)))
