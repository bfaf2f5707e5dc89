"""What the link-and-code connector knows of each platform. A new platform is one entry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal


@dataclass(frozen=True)
class Preset:
    title: str
    advice: str
    """What to do on the platform."""
    id_parameter: str
    submission_parameter: str | None = None
    id_macro: str | None = None
    """What the platform replaces by the worker's id. Without one, it adds the parameters to the link itself."""
    submission_macro: str | None = None
    redirect_url: str | None = None
    needs_code: bool = False
    """The platform checks one code, which the requester copies from it."""
    needs_redirect_with_id: bool = False
    pays_money: bool = True
    least_rates: Mapping[str, Decimal] = field(default_factory=dict)
    """An hour, by currency."""


PRESETS = {
    "prolific": Preset(
        "Prolific, without an API token",
        "Record ids by URL parameters, copy the study’s completion code here, and choose manual review.",
        "PROLIFIC_PID",
        "SESSION_ID",
        id_macro="{{%PROLIFIC_PID%}}",
        submission_macro="{{%SESSION_ID%}}",
        redirect_url="https://app.prolific.com/submissions/complete?cc={code}",
        needs_code=True,
        least_rates={"GBP": Decimal(6), "USD": Decimal(8)},
    ),
    "connect": Preset(
        "CloudResearch Connect",
        "Copy the project’s completion code here, and its redirect address if it has one.",
        "participantId",
        "assignmentId",
        needs_code=True,
    ),
    "clickworker": Preset(
        "Clickworker",
        "Turn on the order’s option that adds the user’s id to the link. Copy its code here if it checks a fixed one.",
        "user_id",
    ),
    "sona": Preset(
        "SONA",
        "Copy the study’s client-side completion URL here as the redirect, with {id} as its survey_code.",
        "id",
        id_macro="%SURVEY_CODE%",
        needs_redirect_with_id=True,
        pays_money=False,
    ),
    "other": Preset("Another platform", "Have it add the worker’s id to the link.", "worker"),
}
