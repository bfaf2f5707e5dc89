"""What the OpenAPI document says beyond the routes' own schemas."""

from typing import Any

from marshmallow import fields

from api.rest.meanings import MEANINGS

INTRODUCTION = (
    "Send `Authorization: Bearer TOKEN`. A requester's token reaches their projects; a worker gets a token by joining. "
    "Bodies are JSON unless a route takes files. Times are in seconds, and sums of money are strings such as `12.00`."
)
TOKENS = {"token": "A requester's token", "worker": "A worker's token"}
WORKERS_TAGS = {"work", "resuming", "me"}
ERRORS = {
    "400": "The body cannot be read.",
    "401": "The token is missing, unknown or of the wrong kind.",
    "404": "It does not exist, or is somebody else's.",
    "409": "It cannot be done in the present state.",
    "413": "The body or a file is past a limit.",
    "422": "A field is wrong, and `errors` names it.",
    "429": "Too many requests. Wait for `Retry-After` seconds.",
    "503": "The database or another service is down. The same request may work later.",
}


def sum_of_money(_converter: object, field: fields.Field, ret: dict[str, Any]) -> dict[str, Any]:
    """For apispec, which calls a Decimal a number and gives its bounds as text. One is sent back as a string."""
    if not isinstance(field, fields.Decimal):
        return {}
    bounds: dict[str, float] = {name: float(ret[name]) for name in ("minimum", "maximum") if name in ret}
    return {"type": ["string", "number", *["null"] * field.allow_none], "pattern": r"^-?[0-9]+(\.[0-9]+)?$", **bounds}


def complete(document: dict[str, Any]) -> None:
    """In place, once every route is registered."""
    document["components"]["responses"]["DEFAULT_ERROR"]["description"] = " ".join(
        f"{status}: {meaning}" for status, meaning in ERRORS.items()
    )
    for owner, schema in document["components"]["schemas"].items():
        for name, field in schema.get("properties", {}).items():
            _explain(field, name, owner)
    for path, operations in document["paths"].items():
        for operation in (operations[method] for method in operations if method != "parameters"):
            for parameter in operation.get("parameters", []):
                _explain(parameter, parameter["name"])
            if WORKERS_TAGS.intersection(operation["tags"]):
                operation["security"] = [{"worker": []}]
            applies = {
                "401": operation.get("security") != [],
                "404": "{" in path,
                "422": "422" in operation["responses"],
            }
            operation["responses"] |= {status: _error(status) for status, can in applies.items() if can}


def _explain(field: dict[str, Any], name: str, owner: str = "") -> None:
    meaning = MEANINGS.get(f"{owner}.{name}") or MEANINGS.get(name)
    if not meaning and "$ref" in field.get("items", {}):
        meaning = f"The {name}."
    if meaning:
        field.setdefault("description", meaning)


def _error(status: str) -> dict[str, Any]:
    return {
        "description": ERRORS[status],
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
    }
