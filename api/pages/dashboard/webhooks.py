"""A requester's webhooks, and one webhook's deliveries."""

from flask import Blueprint, render_template

from api import current
from api.pages.dashboard import query
from api.rest.events import EVENTS
from dispatcher.services import webhooks
from dispatcher.services.events import Event

DELIVERIES_PER_PAGE = 50
SUMMARIES = {event.value: EVENTS[event][0] for event in Event}

blueprint = Blueprint("webhooks", __name__)


@blueprint.get("/webhooks")
def listing() -> str:
    context = current.context()
    rows = [
        (webhook, webhooks.counts(context, webhook.id)) for webhook in webhooks.listing(context, current.requester())
    ]
    return render_template("dashboard/webhooks/listing.html", rows=rows, summaries=SUMMARIES)


@blueprint.get("/webhooks/<webhook_id>")
def show(webhook_id: str) -> str:
    context = current.context()
    webhook = webhooks.own(context, current.requester(), webhook_id)
    return render_template(
        "dashboard/webhooks/webhook.html",
        webhook=webhook,
        counts=webhooks.counts(context, webhook.id),
        deliveries=webhooks.deliveries(context, webhook.id, page=query.page(), per_page=DELIVERIES_PER_PAGE),
        summaries=SUMMARIES,
        now=context.clock(),
    )
