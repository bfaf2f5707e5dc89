"""Fields and schemas that several resources share."""

from collections.abc import Callable, Iterator
from typing import Any

from flask_smorest import Blueprint
from marshmallow import Schema, ValidationError, fields, validate

from dispatcher.services.paging import PER_PAGE
from dispatcher.transcripts import tokens

MAX_PER_PAGE = 1000


class Text(fields.String):
    """Text of a bounded length that any database can hold."""

    def __init__(self, longest: int, shortest: int = 0, **options: Any) -> None:
        super().__init__(validate=validate.Length(shortest, longest), **options)

    def _deserialize(self, *arguments: Any, **options: Any) -> str:
        return tokens.clean(super()._deserialize(*arguments, **options))


class Name(Text):
    """One line, without the spaces around it."""

    def __init__(self, longest: int = 255, **options: Any) -> None:
        super().__init__(longest, 1, **options)

    def _deserialize(self, *arguments: Any, **options: Any) -> str:
        name = super()._deserialize(*arguments, **options).strip()
        if len(name.splitlines()) > 1:
            raise ValidationError("Must be one line.")
        return name


def number(low: float, high: float, **options: Any) -> fields.Float:
    return fields.Float(validate=validate.Range(low, high), **options)


def about(description: str) -> dict[str, str]:
    return {"description": description}


class ErrorSchema(Schema):
    code = fields.Integer()
    message = fields.String()
    errors = fields.Dict(fields.String(), fields.String(), metadata=about("The cause, by field."))


class PagingSchema(Schema):
    page = fields.Integer(load_default=1, validate=validate.Range(1, 10**9))
    per_page = fields.Integer(load_default=PER_PAGE, validate=validate.Range(1, MAX_PER_PAGE))


def page_schema(key: str, item: type[Schema]) -> type[Schema]:
    return Schema.from_dict(
        {
            key: fields.List(fields.Nested(item), attribute="items"),
            "total": fields.Integer(),
            "page": fields.Integer(),
            "per_page": fields.Integer(),
            "next_page": fields.Integer(allow_none=True),
        },
        name=f"{key.title()}Page",
    )


def guarded(name: str, caller: Callable[[], object], description: str) -> Blueprint:
    """A blueprint whose caller is identified before any of the request is parsed."""
    blueprint = Blueprint(name, __name__, description=description)

    @blueprint.before_request
    def identify() -> None:
        caller()

    return blueprint


def by_field(messages: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """marshmallow's nested messages as (field, cause)."""
    if isinstance(messages, dict):
        for key, inner in messages.items():
            yield from by_field(inner, path if key == "_schema" else (*path, str(key)))
    else:
        yield ".".join(path) or "body", " ".join(messages)
