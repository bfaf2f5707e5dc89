"""The API reference: the OpenAPI document as one page, with no script."""

import re
from collections import defaultdict
from typing import Any

from flask import Blueprint, current_app, render_template
from markupsafe import Markup, escape

from api.rest import describing
from api.rest.routes import DOCUMENT, PREFIX

blueprint = Blueprint(
    "reference", __name__, template_folder="templates", static_folder="static", static_url_path="/static/reference"
)


@blueprint.get(f"{PREFIX}/docs")
def page() -> str:
    document, by_tag = current_app.config[DOCUMENT], defaultdict(list)
    for path, operations in document["paths"].items():
        for method in (key for key in operations if key != "parameters"):
            route = {"method": method.upper(), "path": path.removeprefix(PREFIX), **operations[method]}
            by_tag[route["tags"][0]].append(route)
    replies = [route["responses"] for routes in by_tag.values() for route in routes]
    # A request's fields are shown with its route, so only what replies and other objects link to is listed apart.
    linked = set(re.findall(r"#/components/schemas/(\w+)", str([replies, document["components"]])))
    return render_template(
        "reference/page.html", document=document, by_tag=by_tag, linked=linked, errors=describing.ERRORS
    )


@blueprint.app_template_filter()
def with_code(text: str) -> Markup:
    """Backticks are all the Markdown that the document uses."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@blueprint.app_template_filter()
def limits(schema: dict[str, Any]) -> list[str]:
    found = []
    for low, high, unit in ("minimum", "maximum", ""), ("minLength", "maxLength", " characters"):
        if high in schema:
            found.append(f"{schema.get(low, 0):,.15g} to {schema[high]:,.15g}{unit}")
    if "maxItems" in schema:
        found.append(f"at most {schema['maxItems']:,}")
    if schema.get("default") is not None:
        found.append(f"default {current_app.json.dumps(schema['default'])}")
    return found
