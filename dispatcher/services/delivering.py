"""The errand that empties one webhook's outbox. A delivery is marked after it is sent, so it may arrive twice."""

from sqlalchemy import Select, delete, func, select

from dispatcher.receivers import sending
from dispatcher.receivers.sending import Outcome
from dispatcher.services import jobs, sealing, webhooks
from dispatcher.services.access import existing
from dispatcher.services.context import Context
from dispatcher.store.tables import Delivery, DeliveryState, JobKind, Webhook

HOUR = 3600
RETRY_SECONDS = (5, 60, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
KEEP_SECONDS = 30 * 24 * HOUR
TURN_SECONDS = 20
"""After this it goes to the back of the queue."""
GONE = 410


def deliver(context: Context, webhook_id: str, _version: int) -> None:
    turn_ends = context.clock() + TURN_SECONDS
    while not context.stopping and context.clock() < turn_ends and _send_next(context, webhook_id):
        pass
    with webhooks.locked(context, webhook_id) as (session, _):
        now, its_own = context.clock(), Delivery.webhook_id == webhook_id
        old = Delivery.due_at.is_(None) & (Delivery.created_at < now - KEEP_SECONDS)
        session.execute(delete(Delivery).where(its_own, old))
        if (next_at := session.scalar(select(func.min(Delivery.due_at)).where(its_own))) is not None:
            jobs.ask_errand(session, JobKind.DELIVER, webhook_id, now, next_at)


def _send_next(context: Context, webhook_id: str) -> bool:
    now = context.clock()
    with context.read() as session:
        webhook = existing(session, Webhook, webhook_id)
        # Those not yet sent go first, so that an event which hangs the receiver cannot stand before the rest for ever.
        turn = Delivery.sent_at.nulls_first(), Delivery.created_at
        seen = session.scalar(_due(webhook_id, now).order_by(*turn).limit(1))
    if seen is None:
        return False
    outcome = _attempt(context, webhook, seen)
    with webhooks.locked(context, webhook_id) as (session, _):
        due = _due(webhook_id, now)
        # A receiver that does not answer costs one timeout for all that wait, and not one each.
        for delivery in session.scalars(due if outcome.status is None else due.where(Delivery.id == seen.id)):
            _record(delivery, outcome, context.clock())
            if delivery.id == seen.id:
                delivery.sent_at = now
    return True


def _due(webhook_id: str, now: float) -> Select[Delivery]:
    return select(Delivery).where(Delivery.webhook_id == webhook_id, Delivery.due_at <= now)


def _attempt(context: Context, webhook: Webhook, delivery: Delivery) -> Outcome:
    try:
        secret = sealing.unseal(context, webhook.sealed_secret, "the secret", "give the webhook a new secret")
    except sealing.WrongKey as error:
        return Outcome(str(error))
    allowed = context.outside.allowed_networks
    return sending.send(webhook.url, secret, delivery.id, delivery.body, context.clock(), allowed)


def _record(delivery: Delivery, outcome: Outcome, now: float) -> None:
    delivery.attempts, delivery.outcome = delivery.attempts + 1, outcome.words
    if outcome.delivered:
        delivery.state, delivery.due_at = DeliveryState.DELIVERED, None
    elif outcome.status == GONE or delivery.attempts > len(RETRY_SECONDS):
        delivery.state, delivery.due_at = DeliveryState.FAILED, None
    else:
        delivery.due_at = now + RETRY_SECONDS[delivery.attempts - 1]
