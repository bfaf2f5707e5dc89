"""The calls that Earmark makes to Prolific. Sums are given to them as Decimals in pounds or dollars."""

import math
from decimal import Decimal
from itertools import count
from typing import Any, TypeVar

import httpx

from dispatcher.platforms import prolific_replies as replies
from dispatcher.platforms.prolific_calls import Refused, call, read
from dispatcher.platforms.prolific_replies import Listing

PAGE_SIZE = 100
SPARE_MINUTES = 10
"""Beyond the least that Prolific allows for a submission, as a worker may take breaks."""

Row = TypeVar("Row", replies.Named, replies.SubmissionRow)


def least_allowed_minutes(estimated_minutes: float) -> float:
    """Prolific times no submission out sooner."""
    return 2 + 2 * estimated_minutes + 2 * math.sqrt(estimated_minutes)


class Prolific:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    def user(self) -> replies.User:
        return read(call(self._http, "GET", "users/me/"), replies.User)

    def workspaces(self) -> list[replies.Named]:
        return self._paged("workspaces/", Listing[replies.Named], by_offset=True)

    def projects(self, workspace_id: str) -> list[replies.Named]:
        return self._paged(f"workspaces/{workspace_id}/projects/", Listing[replies.Named], by_offset=True)

    def funds(self, workspace_id: str) -> replies.Funds:
        return read(call(self._http, "GET", f"workspaces/{workspace_id}/balance/"), replies.Funds)

    def cost(self, reward: Decimal, places: int) -> Decimal:
        """With fees and VAT."""
        body = {"reward": replies.minor(reward), "total_available_places": places}
        return replies.major(
            read(call(self._http, "POST", "study-cost-calculator/", json=body), replies.Cost).total_cost
        )

    def create_study(self, *, minutes: int, reward: Decimal, places: int, at_once: int, code: str, **texts: str) -> str:
        """Makes a draft each time that it is called, and gives its id."""
        body = texts | {
            "prolific_id_option": "url_parameters",
            "completion_codes": [{"code": code, "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]}],
            "total_available_places": places,
            "estimated_completion_time": minutes,
            "maximum_allowed_time": math.ceil(least_allowed_minutes(minutes)) + SPARE_MINUTES,
            "reward": replies.minor(reward),
            "device_compatibility": ["desktop"],
            "peripheral_requirements": ["audio"],
            "study_labels": ["annotation"],
            "submissions_config": {"max_submissions_per_participant": 1, "max_concurrent_submissions": at_once},
        }
        return read(call(self._http, "POST", "studies/", json=body), replies.Named).id

    def find_study(self, project_id: str, internal_name: str) -> str | None:
        listed = self._paged(f"projects/{project_id}/studies/", Listing[replies.Named], ordering="-date_created")
        return next((study.id for study in listed if study.internal_name == internal_name), None)

    def study(self, study_id: str) -> replies.Study:
        return read(call(self._http, "GET", f"studies/{study_id}/"), replies.Study)

    def delete_draft(self, study_id: str) -> None:
        call(self._http, "DELETE", f"studies/{study_id}/")

    def transition(self, study_id: str, action: str) -> None:
        call(self._http, "POST", f"studies/{study_id}/transition/", json={"action": action})

    def submissions(self, study_id: str) -> list[replies.SubmissionRow]:
        """Rows can shift between pages, so one that is missing here may still exist."""
        return self._paged("submissions/", Listing[replies.SubmissionRow], study=study_id, ordering="started_at")

    def submission(self, submission_id: str) -> replies.Submission:
        return read(call(self._http, "GET", f"submissions/{submission_id}/"), replies.Submission)

    def approve(self, submission_id: str) -> str:
        """Repeatable. Gives the new status."""
        body = call(self._http, "POST", f"submissions/{submission_id}/transition/", json={"action": "APPROVE"})
        return read(body, replies.Submission).status

    def set_up_bonus(self, study_id: str, submission_id: str, amount: Decimal) -> replies.BulkBonus:
        """Pays nothing yet. This is the one sum that Prolific takes in pounds or dollars: 30 is 30.00."""
        body = {"study_id": study_id, "csv_bonuses": f"{submission_id},{amount:.2f}"}
        return read(call(self._http, "POST", "submissions/bonus-payments/", json=body), replies.BulkBonus)

    def pay_bonus(self, bulk_id: str) -> None:
        """Pays each time that it is called."""
        call(self._http, "POST", f"bulk-bonus-payments/{bulk_id}/pay/")

    def _paged(self, path: str, shape: type[Listing[Row]], by_offset: bool = False, **query: Any) -> list[Row]:
        """By page number or offset, and never by the reply's link, so that the token goes to no other address.

        The contract gives workspaces and projects no paging, but Prolific's own client pages them by offset.
        """
        rows: dict[str, Row] = {}
        previous: list[str] = []
        for page in count(1):
            part = {"offset": len(rows), "limit": PAGE_SIZE} if by_offset else {"page": page, "page_size": PAGE_SIZE}
            try:
                listing = read(call(self._http, "GET", path, params=query | part), shape)
            except Refused as error:
                if page > 1 and error.status == httpx.codes.NOT_FOUND:
                    break
                raise
            rows |= {row.id: row for row in listing.results}
            ids = [row.id for row in listing.results]
            if listing.is_last or ids == previous:
                break
            previous = ids
        return list(rows.values())
