"""A made-up Prolific: its state, and what each route does. Sums are in cents."""

import secrets
from decimal import Decimal

BONUS_DELAY_SECONDS = 240
STARTED = "2027-01-01T00:00:00Z"
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("SCHEDULED", "CANCEL_PUBLISH"): "UNPUBLISHED",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "STOP"): "COMPLETED",
}
GIVEN_UP = "RETURNED", "TIMED-OUT", "REJECTED"


class Refusal(Exception):
    """Its arguments are the status and the detail."""


def _study_of(submission):
    return submission.get("parent_study_id") or submission["study_id"]


class Model:
    def __init__(self, clock):
        self.clock = clock
        self.currency, self.funds, self.fee_share, self.vat_share = "USD", 10**7, 0.428, 0.2
        self.studies, self.submissions, self.bulks = {}, {}, {}
        self.workspaces = {"w1": ["f1"]}
        """Each with the ids of its projects."""
        self.bonuses = []
        """(submission, cents, when it shows)"""
        self.charged = 0
        self.longest_page, self.with_links, self.overlap, self.unlisted = 100, True, 0, set()
        self.routes = {
            "GET users/me/": lambda: (200, {"id": "u1", "email": "researcher@example.org"}),
            "GET workspaces/": self._workspaces,
            "GET workspaces/{workspace_id}/projects/": self._folders,
            "GET workspaces/{workspace_id}/balance/": self._balance,
            "POST study-cost-calculator/": self._calculate,
            "POST studies/": self._create,
            "GET projects/{project_id}/studies/": self._studies,
            "GET studies/{id}/": lambda id: (200, self._found(self.studies, id)),
            "DELETE studies/{id}/": self._delete,
            "POST studies/{id}/transition/": self._transition,
            "GET submissions/": self._listing,
            "GET submissions/{id}/": self._detail,
            "POST submissions/{id}/transition/": self._approve,
            "POST submissions/bonus-payments/": self._set_up,
            "POST bulk-bonus-payments/{id}/pay/": self._pay,
        }

    @property
    def study(self):
        return list(self.studies.values())[-1]

    def has_room(self):
        taken = [one for one in self.submissions.values() if _study_of(one) == self.study["id"]]
        taken = sum(one["status"] not in GIVEN_UP for one in taken)
        return self.study["status"] == "ACTIVE" and taken < self.study["total_available_places"]

    def accept(self, quota=None):
        """A participant takes a place, in a quota sample that of a child study."""
        assert self.has_room()
        ids = {"id": secrets.token_hex(12), "participant": secrets.token_hex(12), "study_id": self.study["id"]}
        if quota:
            ids |= {"study_id": quota, "parent_study_id": self.study["id"]}
        self.submissions[ids["id"]] = ids | {"status": "ACTIVE", "started_at": STARTED}
        return self.submissions[ids["id"]]

    def approve(self, submission):
        if submission["status"] != "APPROVED":
            submission["status"] = "APPROVED"
            self.charged += self._costs(self.studies[_study_of(submission)]["reward"])["total_amount"]

    def give_bonus(self, submission_id, cents, delay=BONUS_DELAY_SECONDS):
        self.bonuses.append((submission_id, cents, self.clock() + delay))
        self.charged += self._costs(cents)["total_amount"]

    def bonuses_of(self, submission):
        return [cents for whose, cents, _ in self.bonuses if whose == submission["id"]]

    def received(self, submission):
        reward = self.studies[_study_of(submission)]["reward"] * (submission["status"] == "APPROVED")
        return Decimal(reward + sum(self.bonuses_of(submission))) / 100

    def _costs(self, cents):
        vat = round(self.vat_share * (fees := round(self.fee_share * cents)))
        return {"amount": cents, "fees": fees, "vat": vat, "total_amount": cents + fees + vat}

    def _found(self, rows, id):
        if id not in rows:
            raise Refusal(404, "Not found.")
        return rows[id]

    def _workspaces(self, **paging):
        return self._from_offset([{"id": id, "title": "Lab"} for id in self.workspaces], **paging)

    def _folders(self, workspace_id, **paging):
        rows = [{"id": id, "title": "Transcripts", "type": "PRIVATE"} for id in self.workspaces[workspace_id]]
        return self._from_offset(rows, **paging)

    def _from_offset(self, rows, limit=20, offset=0):
        return self._slice(rows, int(offset), min(int(limit), self.longest_page))

    def _balance(self, _):
        return 200, {"currency_code": self.currency, "available_balance": self.funds - self.charged}

    def _calculate(self, reward, total_available_places):
        return 200, {"total_cost": self._costs(reward)["total_amount"] * total_available_places}

    def _create(self, **study):
        minutes = study["estimated_completion_time"]
        assert study["maximum_allowed_time"] >= 2 + 2 * minutes + 2 * minutes**0.5
        if 60 * study["reward"] / minutes < {"USD": 800, "GBP": 600}[self.currency]:
            raise Refusal(400, {"reward": ["The reward is below the minimum."]})
        study |= {"id": secrets.token_hex(12), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return 201, study

    def _studies(self, _, page, page_size, ordering):
        return self._page(list(self.studies.values())[::-1], page, page_size)

    def _delete(self, id):
        if self._found(self.studies, id)["status"] != "UNPUBLISHED":
            raise Refusal(400, "Only drafts can be deleted.")
        del self.studies[id]
        return 200, {}

    def _transition(self, id, action):
        study = self._found(self.studies, id)
        if (study["status"], action) not in TRANSITIONS:
            raise Refusal(400, f"Cannot {action} a study that is {study['status']}.")
        study["status"] = TRANSITIONS[study["status"], action]
        return 200, study

    def _listing(self, study, page, page_size, ordering):
        rows = [
            {key: one[key] for key in ("id", "status", "started_at")}
            | {"participant_id": one["participant"], "has_siblings": False}
            for one in self.submissions.values()
            if _study_of(one) == study and one["id"] not in self.unlisted
        ]
        return self._page(rows, page, page_size)

    def _page(self, rows, page, page_size):
        size = min(int(page_size), self.longest_page)
        first = (int(page) - 1) * size
        if first and first >= len(rows):
            raise Refusal(404, "Invalid page.")
        return self._slice(rows, first, size)

    def _slice(self, rows, first, size):
        # A link that leads nowhere, as it must not be followed.
        links = {"_links": {"next": {"href": "next" if first + size < len(rows) else None}}}
        return 200, {"results": rows[max(0, first - self.overlap) : first + size]} | (links if self.with_links else {})

    def _detail(self, id):
        shown = [cents for whose, cents, at in self.bonuses if whose == id and at <= self.clock()]
        return 200, self._found(self.submissions, id) | {"bonus_payments": shown}

    def _approve(self, id, action):
        assert action == "APPROVE"
        submission = self._found(self.submissions, id)
        if submission["status"] not in ("AWAITING REVIEW", "APPROVED"):
            raise Refusal(400, "This submission is not awaiting review.")
        self.approve(submission)
        return 200, submission

    def _set_up(self, study_id, csv_bonuses):
        submission_id, amount = csv_bonuses.split(",")
        if self.submissions.get(submission_id, {}).get("study_id") != study_id:
            raise Refusal(400, f"{submission_id} is not in the study.")
        bulk = {"id": secrets.token_hex(12), "study": study_id, **self._costs(int(100 * Decimal(amount)))}
        self.bulks[bulk["id"]] = submission_id, bulk
        return 201, bulk

    def _pay(self, id):
        submission_id, bulk = self._found(self.bulks, id)
        if self.charged + bulk["total_amount"] > self.funds:
            raise Refusal(400, "Insufficient funds.")
        self.give_bonus(submission_id, bulk["amount"])
        return 202, "The bonuses will be paid."
