"""A stint, as its worker and the requester both see it."""

from marshmallow import Schema, fields, validate

from api.rest.fields import about
from dispatcher.store.tables import StintState


class StintSchema(Schema):
    state = fields.String(validate=validate.OneOf([state.value for state in StintState]))
    reason = fields.String(allow_none=True, metadata=about("Why it ended."))
    seconds = fields.Float(metadata=about("Its length."))
    worked_seconds = fields.Float()
    base_reward = fields.Decimal(as_string=True)
    code = fields.String(
        allow_none=True, metadata=about("Null until it is finished. It is void if `reason` is `voided`.")
    )
    redirect_url = fields.String(allow_none=True, metadata=about("Where to send the worker once it is finished."))
