"""A requester's webhooks, and what has become of their deliveries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from dispatcher.errors import Conflict, NotFound
from dispatcher.receivers import addresses, sending
from dispatcher.services import events, jobs, sealing
from dispatcher.services.context import Context
from dispatcher.services.paging import PER_PAGE, Page, page_of
from dispatcher.store.tables import Delivery, DeliveryState, JobKind, Requester, Webhook

MAX_WEBHOOKS = 10
TEST_EVENT = "webhook.test"


def create(context: Context, requester: Requester, url: str, events: Sequence[str] = ()) -> tuple[Webhook, str]:
    """The webhook and its secret, which cannot be shown again."""
    secret = sending.new_secret()
    webhook = Webhook(
        requester_id=requester.id,
        url=addresses.checked_url(url, context.outside.allowed_networks),
        events=sorted(set(events)),
        sealed_secret=sealing.seal(context, secret),
        created_at=context.clock(),
    )
    with context.write() as session:
        session.get(Requester, requester.id, with_for_update={"key_share": True})
        if (
            session.execute(select(func.count()).where(Webhook.requester_id == requester.id)).scalar_one()
            >= MAX_WEBHOOKS
        ):
            raise Conflict(f"a requester may have at most {MAX_WEBHOOKS} webhooks")
        session.add(webhook)
    return webhook, secret


def listing(context: Context, requester: Requester) -> Sequence[Webhook]:
    query = select(Webhook).where(Webhook.requester_id == requester.id).order_by(Webhook.created_at, Webhook.id)
    with context.read() as session:
        return session.scalars(query).all()


def own(context: Context, requester: Requester, webhook_id: str) -> Webhook:
    with context.read() as session:
        webhook = session.get(Webhook, webhook_id)
    if webhook is None or webhook.requester_id != requester.id:
        raise NotFound("no such webhook")
    return webhook


def change(context: Context, webhook_id: str, url: str | None = None, events: Sequence[str] | None = None) -> Webhook:
    with locked(context, webhook_id) as (_, webhook):
        if url is not None:
            webhook.url = addresses.checked_url(url, context.outside.allowed_networks)
        if events is not None:
            webhook.events = sorted(set(events))
    return webhook


def replace_secret(context: Context, webhook_id: str) -> tuple[Webhook, str]:
    secret = sending.new_secret()
    with locked(context, webhook_id) as (_, webhook):
        webhook.sealed_secret = sealing.seal(context, secret)
    return webhook, secret


def delete(context: Context, webhook_id: str) -> None:
    with locked(context, webhook_id) as (session, webhook):
        jobs.forget(session, JobKind.DELIVER, webhook.id)
        session.delete(webhook)


def send_test(context: Context, webhook_id: str) -> Delivery:
    with locked(context, webhook_id) as (session, webhook):
        return events.post(session, webhook, TEST_EVENT, {}, context.clock())


def deliveries(
    context: Context, webhook_id: str, state: str | None = None, page: int = 1, per_page: int = PER_PAGE
) -> Page[Delivery]:
    query = select(Delivery).where(Delivery.webhook_id == webhook_id).order_by(Delivery.created_at.desc(), Delivery.id)
    return page_of(context, query.where(Delivery.state == state) if state else query, page, per_page)


def counts(context: Context, webhook_id: str) -> dict[str, int]:
    query = select(Delivery.state, func.count()).where(Delivery.webhook_id == webhook_id).group_by(Delivery.state)
    with context.read() as session:
        return {state.value: 0 for state in DeliveryState} | dict(session.execute(query).all())


def resend(context: Context, webhook_id: str, delivery_id: str) -> Delivery:
    """Under the same id, with a new round of retries."""
    with locked(context, webhook_id) as (session, _):
        if not _queue_again(session, webhook_id, Delivery.id == delivery_id, context.clock()):
            raise NotFound("no such delivery")
        return session.get_one(Delivery, delivery_id)


def resend_undelivered(context: Context, webhook_id: str) -> Webhook:
    with locked(context, webhook_id) as (session, webhook):
        _queue_again(session, webhook_id, Delivery.state != DeliveryState.DELIVERED, context.clock())
    return webhook


@contextmanager
def locked(context: Context, webhook_id: str) -> Iterator[tuple[Session, Webhook]]:
    with context.write() as session:
        webhook = session.get(Webhook, webhook_id, with_for_update=True)
        if webhook is None:
            raise NotFound("no such webhook")
        yield session, webhook


def _queue_again(session: Session, webhook_id: str, which: Any, now: float) -> bool:
    jobs.ask_errand(session, JobKind.DELIVER, webhook_id, now)
    chosen = update(Delivery).where(Delivery.webhook_id == webhook_id, which)
    again = chosen.values(state=DeliveryState.PENDING, attempts=0, due_at=now).returning(Delivery.id)
    return bool(session.scalars(again).all())
