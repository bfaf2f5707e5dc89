"""Reading a batch again, so that a client can finish what was begun in it after its lease has ended."""

from typing import Any

from marshmallow import fields

from api import current
from api.rest.fields import about, guarded
from api.rest.me import MeSchema
from api.rest.work import BatchSchema, OfferQuerySchema, SegmentSchema
from dispatcher.services import batches, crowd

blueprint = guarded("resuming", current.worker, "A batch that a worker was given earlier.")


class WholeBatchSchema(BatchSchema):
    seconds = fields.Float(metadata=about("Start no segment after this much active time."))
    segments = fields.List(fields.Nested(SegmentSchema))
    me = fields.Nested(MeSchema, metadata=about("Only with `me=true`."))


@blueprint.get("/batches/<batch_id>")
@blueprint.arguments(OfferQuerySchema(exclude=["returning"]), location="query")
@blueprint.alt_response(200, schema=WholeBatchSchema, success=True)
def read(query: dict[str, bool], batch_id: str) -> Any:
    """Get one of your batches, open or not

    It leases nothing. Segments that have since been withheld are left out.
    """
    context, worker = current.context(), current.worker()
    schema = WholeBatchSchema(exclude=[] if query["words"] else ["segments.words"])
    work = batches.read(context, worker, batch_id)
    totals = {"me": crowd.totals(context, worker)} if query["me"] else {}
    return schema.dump(work.batch) | schema.dump({"segments": work.segments} | totals)
