"""A requester's webhooks."""

import json
from collections.abc import Sequence
from typing import Any

from marshmallow import Schema, fields, validate

from api import current
from api.rest.fields import Name, PagingSchema, about, guarded, page_schema
from dispatcher.services import webhooks
from dispatcher.services.events import Event
from dispatcher.services.paging import Page
from dispatcher.store.tables import Delivery, DeliveryState, Webhook

STATES = validate.OneOf([state.value for state in DeliveryState])

blueprint = guarded("webhooks", current.requester, "Signed calls to your server when something happens in a project.")


class WebhookChangeSchema(Schema):
    url = Name(2000, metadata=about("Where events are posted."))
    events = fields.List(
        fields.String(validate=validate.OneOf([event.value for event in Event])),
        validate=validate.Length(max=100),
        metadata=about("The events wanted. Empty, which is the default, means all."),
    )


class NewWebhookSchema(WebhookChangeSchema):
    url = Name(2000, required=True, metadata=about("Where events are posted."))


class WebhookSchema(NewWebhookSchema):
    id = fields.String()
    created_at = fields.Float()
    deliveries = fields.Function(
        lambda webhook: webhooks.counts(current.context(), webhook.id),
        metadata={"type": "object", "description": "How many are `pending`, `delivered` and `failed`."},
    )


class WebhooksSchema(Schema):
    webhooks = fields.List(fields.Nested(WebhookSchema))


class WebhookSecretSchema(Schema):
    webhook = fields.Nested(WebhookSchema)
    secret = fields.String(metadata=about("Verifies the signatures. Shown only this once."))


class DeliverySchema(Schema):
    id = fields.String(metadata=about("Sent as the header `webhook-id`."))
    event = fields.Function(
        lambda delivery: json.loads(delivery.body), metadata={"type": "object", "description": "The body that is sent."}
    )
    state = fields.String(validate=STATES, metadata=about("`failed` once the retries are used up."))
    attempts = fields.Integer(metadata=about("Since it was made or resent."))
    outcome = fields.String(allow_none=True, metadata=about("Of the last attempt, in words."))
    sent_at = fields.Float(allow_none=True, metadata=about("When it was last sent."))
    due_at = fields.Float(allow_none=True, metadata=about("When it is next sent."))
    created_at = fields.Float()


class DeliveryQuerySchema(PagingSchema):
    state = fields.String(validate=STATES, metadata=about("Only these."))


@blueprint.post("/webhooks")
@blueprint.arguments(NewWebhookSchema)
@blueprint.response(201, WebhookSecretSchema)
def create(body: dict[str, Any]) -> dict[str, object]:
    """Add a webhook

    It hears of all your projects. A private address is refused unless the server's operator has allowed it.
    """
    return _with_secret(*webhooks.create(current.context(), current.requester(), **body))


@blueprint.get("/webhooks")
@blueprint.response(200, WebhooksSchema)
def listing() -> dict[str, Sequence[Webhook]]:
    """List your webhooks"""
    return {"webhooks": webhooks.listing(current.context(), current.requester())}


@blueprint.get("/webhooks/<webhook_id>")
@blueprint.response(200, WebhookSchema)
def show(webhook_id: str) -> Webhook:
    """Get a webhook"""
    return _own(webhook_id)


@blueprint.patch("/webhooks/<webhook_id>")
@blueprint.arguments(WebhookChangeSchema)
@blueprint.response(200, WebhookSchema)
def change(body: dict[str, Any], webhook_id: str) -> Webhook:
    """Change a webhook's URL or events"""
    return webhooks.change(current.context(), _own(webhook_id).id, **body)


@blueprint.delete("/webhooks/<webhook_id>")
@blueprint.response(204)
def delete(webhook_id: str) -> None:
    """Delete a webhook with its deliveries"""
    webhooks.delete(current.context(), _own(webhook_id).id)


@blueprint.post("/webhooks/<webhook_id>/secret")
@blueprint.response(200, WebhookSecretSchema)
def replace_secret(webhook_id: str) -> dict[str, object]:
    """Replace a webhook's secret

    The old one ends at once. What your server refuses in the meantime is retried under the new one.
    """
    return _with_secret(*webhooks.replace_secret(current.context(), _own(webhook_id).id))


@blueprint.post("/webhooks/<webhook_id>/test")
@blueprint.response(202, DeliverySchema)
def send_test(webhook_id: str) -> Delivery:
    """Send a test event"""
    return webhooks.send_test(current.context(), _own(webhook_id).id)


@blueprint.get("/webhooks/<webhook_id>/deliveries")
@blueprint.arguments(DeliveryQuerySchema, location="query")
@blueprint.response(200, page_schema("deliveries", DeliverySchema))
def deliveries(query: dict[str, Any], webhook_id: str) -> Page[Delivery]:
    """List a webhook's deliveries, newest first"""
    return webhooks.deliveries(current.context(), _own(webhook_id).id, **query)


@blueprint.post("/webhooks/<webhook_id>/deliveries/<delivery_id>/resend")
@blueprint.response(202, DeliverySchema)
def resend(webhook_id: str, delivery_id: str) -> Delivery:
    """Send a delivery again, under the same id"""
    return webhooks.resend(current.context(), _own(webhook_id).id, delivery_id)


@blueprint.post("/webhooks/<webhook_id>/resend")
@blueprint.response(202, WebhookSchema)
def resend_undelivered(webhook_id: str) -> Webhook:
    """Send now all that is pending or has failed"""
    return webhooks.resend_undelivered(current.context(), _own(webhook_id).id)


def _own(webhook_id: str) -> Webhook:
    return webhooks.own(current.context(), current.requester(), webhook_id)


def _with_secret(webhook: Webhook, secret: str) -> dict[str, object]:
    return {"webhook": webhook, "secret": secret}
