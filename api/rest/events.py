"""The events that webhooks carry, for the OpenAPI document."""

from typing import Any

from dispatcher.services.events import Event
from dispatcher.services.webhooks import TEST_EVENT


def _text(description: str, *choices: str) -> dict[str, Any]:
    return {"type": "string", "description": description} | ({"enum": list(choices)} if choices else {})


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": True}


PROJECT = {"project_id": _text("The project in which it happened.")}
RECORDING = PROJECT | {"recording_id": _text("The recording's id."), "name": _text("The recording's name.")}
EVENTS: dict[str, tuple[str, dict[str, Any]]] = {
    Event.RECORDING_READY: ("A recording has been imported, and can be handed out", RECORDING),
    Event.RECORDING_FAILED: ("A recording could not be imported", RECORDING | {"failure": _text("The cause.")}),
    Event.RECORDING_MISMATCHED: (
        "A recording is set aside, since its draft does not fit its audio",
        RECORDING | {"failure": _text("The cause.")},
    ),
    Event.BUDGET_SPENT: (
        "The budget buys no more work",
        PROJECT
        | {
            "budget_seconds": {"type": "number", "description": "The budget at that moment."},
            "spent_seconds": {"type": "number", "description": "What was spent of it."},
        },
    ),
    Event.PROJECT_FINISHED: (
        "No work is left, the target is reached, or the project is closed",
        PROJECT | {"reason": _text("Why it ended.", "finished", "target_reached", "incomplete", "closed")},
    ),
    Event.WORKER_STOPPED: (
        "A worker is given no more work",
        PROJECT
        | {
            "worker_id": _text("The worker's id."),
            "external_id": _text("The name that they joined under."),
            "standing": _text("Dismissed by the quality checks, or stopped by you.", "dismissed", "stopped"),
        },
    ),
    Event.STUDY_NEEDS_ATTENTION: (
        "A Prolific study or one of its payments needs your decision",
        PROJECT | {"message": _text("What is wrong.")},
    ),
    TEST_EVENT: ("You asked for a test", {}),
}
HEADERS = {
    "webhook-id": "The same in every attempt at one delivery. Use it to drop duplicates.",
    "webhook-timestamp": "When this attempt was made, in Unix seconds.",
    "webhook-signature": "`v1,` and the base64 HMAC-SHA256 of `ID.TIMESTAMP.BODY`, as in Standard Webhooks.",
}


def documented() -> dict[str, Any]:
    return {str(name): {"post": _operation(str(name), *event)} for name, event in EVENTS.items()}


def _operation(name: str, summary: str, data: dict[str, Any]) -> dict[str, Any]:
    body = _object(
        type=_text("The event.", name),
        timestamp=_text("When it happened, in ISO 8601."),
        data=_object(**data) | {"description": "What it happened to."},
    )
    return {
        "summary": summary,
        "security": [],
        "parameters": [
            {"in": "header", "name": header, "required": True, "schema": {"type": "string"}, "description": meaning}
            for header, meaning in HEADERS.items()
        ],
        "requestBody": {"required": True, "content": {"application/json": {"schema": body}}},
        "responses": {
            "2XX": {"description": "Delivered."},
            "410": {"description": "Not wanted: it is not sent again."},
            "default": {"description": "It is sent again later."},
        },
    }
