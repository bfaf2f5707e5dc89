"""Prolific's OpenAPI file, which is not in this repository, as checks on a request and its reply."""

import re
from functools import cache

import pytest
import yaml
from jsonschema import Draft202012Validator

from tests.servers import SHARED_DATA

FILE = SHARED_DATA.with_name("reference") / "prolific-openapi.yml"
UNLISTED_STATUSES = 401, 404
"""Seen from the live service by others. Injected faults are not checked."""
PAGED_BY_OFFSET = "get-workspaces", "get-projects"
"""The file gives these no parameters, but Prolific's own command line client sends `limit` and `offset`."""


@cache
def document():
    if not FILE.is_file():
        pytest.skip("prolific-openapi.yml is not in ../shared/reference")
    return yaml.load(FILE.read_bytes(), yaml.CSafeLoader)


def route_of(method, path):
    """The template, its values and the operation. Fixed paths come before those with a value."""
    for template, operations in sorted(document()["paths"].items(), key=lambda pair: pair[0].count("{")):
        found = re.fullmatch(re.sub(r"\{\w+\}", "([^/]+)", template), path)
        if found and method.lower() in operations:
            return template.removeprefix("/api/v1/"), found.groups(), operations[method.lower()]
    raise AssertionError(f"the contract has no {method} {path}")


def check_request(operation, query, body):
    if operation["operationId"] in PAGED_BY_OFFSET:
        query = {name: value for name, value in query.items() if name not in ("limit", "offset")}
    declared = {one["name"]: one for one in operation.get("parameters", []) if one["in"] == "query"}
    assert {name for name, one in declared.items() if one["required"]} <= query.keys() <= declared.keys(), query
    for name, value in query.items():
        _validate(int(value) if declared[name]["schema"].get("type") == "integer" else value, declared[name]["schema"])
    if schema := _schema_of(operation.get("requestBody", {})):
        _validate(body, schema)
        # The contract allows any other field, which would let a misspelt one through.
        assert body.keys() <= _resolved(schema)["properties"].keys(), body
    else:
        assert body is None


def check_reply(operation, status, body):
    if status not in UNLISTED_STATUSES:
        _validate(body, _schema_of(operation["responses"][str(status)]))


def wraps_errors(operation):
    return "error" in _resolved(_schema_of(operation["responses"]["400"]))["properties"]


def _schema_of(message):
    return message.get("content", {}).get("application/json", {}).get("schema")


def _resolved(schema):
    return document()["components"]["schemas"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _validate(value, schema):
    Draft202012Validator(schema | {"components": document()["components"]}).validate(value)
