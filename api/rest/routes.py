"""Every route under /api/v1, and the OpenAPI document."""

from importlib.metadata import version

from flask import Flask
from flask_smorest import Api

from api.rest import (
    crowd,
    describing,
    events,
    further_drafts,
    materials,
    me,
    names,
    payments,
    projects,
    prolific,
    recordings,
    recruiting,
    resuming,
    studies,
    transcripts,
    webhooks,
    work,
)
from api.rest.fields import ErrorSchema

PREFIX = "/api/v1"
DOCUMENT = "OPENAPI_DOCUMENT"


def register(app: Flask) -> None:
    app.config.update(
        API_TITLE="Earmark",
        API_VERSION=version("earmark"),
        OPENAPI_VERSION="3.1.0",
        OPENAPI_URL_PREFIX=PREFIX,
        API_SPEC_OPTIONS={
            "info": {"description": describing.INTRODUCTION},
            "security": [{"token": []}],
            "webhooks": events.documented(),
        },
    )
    api = Api()
    api.ERROR_SCHEMA = ErrorSchema
    api.init_app(app)
    api.ma_plugin.converter.add_attribute_function(describing.sum_of_money)
    for name, description in describing.TOKENS.items():
        api.spec.components.security_scheme(name, {"type": "http", "scheme": "bearer", "description": description})
    for blueprint in (
        projects.blueprint,
        recordings.blueprint,
        materials.blueprint,
        further_drafts.blueprint,
        transcripts.blueprint,
        names.blueprint,
        crowd.blueprint,
        recruiting.blueprint,
        payments.blueprint,
        prolific.blueprint,
        studies.blueprint,
        webhooks.blueprint,
        work.joining,
        work.blueprint,
        resuming.blueprint,
        me.blueprint,
    ):
        api.register_blueprint(blueprint, url_prefix=PREFIX)
    # The dictionary shares its parts with the spec, so openapi.json gains the same.
    app.config[DOCUMENT] = api.spec.to_dict()
    describing.complete(app.config[DOCUMENT])
